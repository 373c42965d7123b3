skidpad_layer(workflows
  SOURCES doctor.cpp replay.cpp run_report.cpp search.cpp
  USES roads report stats)
