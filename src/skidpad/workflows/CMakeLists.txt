# What `skidpad test` needs, and so all of this folder that the demo builds.
skidpad_layer(testing
  SOURCES cause_groups.cpp causes.cpp default_budget.cpp doctor.cpp doctor_log.cpp
          driving_runner.cpp fitted_card.cpp ordinary_roads.cpp run_report.cpp search.cpp
          test_verdict.cpp
  USES billboard roads)

skidpad_layer(workflows
  SOURCES baseline.cpp comparison.cpp envelope.cpp envelope_report.cpp folder_report.cpp harden.cpp
          harden_lessons.cpp kinds.cpp proving_ground.cpp regress.cpp regress_files.cpp
          regress_verdict.cpp replay.cpp
  USES testing selection parking assessment)
skidpad_compile_quickly(skidpad_testing skidpad_workflows)
