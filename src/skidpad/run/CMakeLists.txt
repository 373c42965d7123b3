skidpad_layer(run SOURCES budget.cpp case.cpp findings.cpp run.cpp run_folder.cpp shrink.cpp USES base)
