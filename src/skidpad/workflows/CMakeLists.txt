skidpad_layer(workflows
  SOURCES billboard_attack.cpp billboard_study.cpp billboard_tables.cpp doctor.cpp
          replay.cpp run_report.cpp search.cpp
  USES billboard roads selection)
