skidpad_layer(workflows
  SOURCES assessment_kind.cpp assessment_pictures.cpp assessment_report.cpp assessment_run.cpp
          assessment_tables.cpp billboard_attack.cpp billboard_study.cpp billboard_tables.cpp
          checkup.cpp doctor.cpp doctor_log.cpp export.cpp fitted_card.cpp
          harden.cpp harden_lessons.cpp kinds.cpp
          parking_kind.cpp parking_pages.cpp parking_search.cpp parking_study.cpp
          parking_tables.cpp regress.cpp regress_files.cpp replay.cpp run_report.cpp search.cpp
  USES billboard roads selection parking assessment)
