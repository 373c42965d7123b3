skidpad_layer(workflows
  SOURCES assessment_kind.cpp assessment_pictures.cpp assessment_report.cpp assessment_run.cpp
          assessment_tables.cpp baseline.cpp billboard_attack.cpp billboard_study.cpp
          billboard_tables.cpp cause_groups.cpp causes.cpp checkup.cpp comparison.cpp
          default_budget.cpp doctor.cpp doctor_log.cpp export.cpp fitted_card.cpp flips.cpp
          folder_report.cpp harden.cpp harden_lessons.cpp kinds.cpp ordinary_roads.cpp
          parking_kind.cpp parking_pages.cpp parking_search.cpp parking_study.cpp
          parking_tables.cpp regress.cpp regress_files.cpp regress_verdict.cpp replay.cpp
          run_report.cpp search.cpp test_verdict.cpp
  USES billboard roads selection parking assessment)
