skidpad_layer(drivers
  SOURCES camera_model.cpp domain.cpp lessons.cpp model_card.cpp planner.cpp preparation.cpp reference.cpp
          speed_plan.cpp starter_card.cpp subject.cpp training.cpp
  USES sim nn)
set_source_files_properties(subject.cpp PROPERTIES
  COMPILE_DEFINITIONS SKIDPAD_SOURCE_MODELS="${PROJECT_SOURCE_DIR}/models")
