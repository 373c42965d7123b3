skidpad_layer(drivers
  SOURCES adaptation.cpp baselines_policy.cpp calibration.cpp camera_model.cpp collection.cpp
          domain.cpp driving_log.cpp imitation.cpp lessons.cpp model_card.cpp parking_agent.cpp
          planner.cpp planner_tuning.cpp preparation.cpp recordings.cpp reference.cpp speed_plan.cpp
          starter_card.cpp subject.cpp training.cpp
  USES learn search sim stats)
skidpad_embed(skidpad_drivers planner.toml)
target_sources(skidpad_drivers PRIVATE bundled_models.cpp)
target_link_libraries(skidpad_drivers PRIVATE ${CMAKE_DL_LIBS})
