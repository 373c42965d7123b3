skidpad_layer(workflows
  SOURCES baseline.cpp cause_groups.cpp causes.cpp comparison.cpp default_budget.cpp doctor.cpp
          doctor_log.cpp fitted_card.cpp folder_report.cpp harden.cpp harden_lessons.cpp
          ordinary_roads.cpp regress.cpp regress_files.cpp regress_verdict.cpp replay.cpp
          run_report.cpp search.cpp test_verdict.cpp kinds.cpp envelope.cpp envelope_report.cpp proving_ground.cpp
  USES billboard roads selection parking assessment)
