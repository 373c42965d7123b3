skidpad_layer(drivers
  SOURCES adaptation.cpp baselines_archive.cpp baselines_policy.cpp baselines_statistics.cpp calibration.cpp camera_model.cpp card_tables.cpp
          collection.cpp domain.cpp donkey_tub.cpp driving_log.cpp imitation.cpp lessons.cpp model_card.cpp
          overlay.cpp parking_agent.cpp planner.cpp planner_tuning.cpp preparation.cpp
          recordings.cpp reference.cpp speed_plan.cpp subject.cpp training.cpp
          controllers/controllers.cpp controllers/direct.cpp controllers/pid.cpp
          controllers/pure_pursuit.cpp
          decoders/decoders.cpp decoders/angle.cpp decoders/bins.cpp decoders/lane_mask.cpp
          decoders/offset.cpp decoders/path.cpp
          feeds/feeds.cpp feeds/camera.cpp feeds/constant.cpp feeds/speed.cpp feeds/state.cpp
          fitting/card_draft.cpp fitting/card_fit.cpp fitting/guesses.cpp fitting/network_facts.cpp
          fitting/screening.cpp fitting/trials.cpp
  USES learn search sim stats)
skidpad_embed(skidpad_drivers planner.toml)
target_sources(skidpad_drivers PRIVATE bundled_models.cpp)
target_link_libraries(skidpad_drivers PRIVATE ${CMAKE_DL_LIBS})
