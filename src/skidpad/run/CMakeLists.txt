skidpad_layer(run
  SOURCES budget.cpp case.cpp ending.cpp findings.cpp folder_checks.cpp relocation.cpp run.cpp run_folder.cpp
          shards.cpp shrink.cpp study.cpp
  USES base)
