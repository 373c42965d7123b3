skidpad_layer(drivers
  SOURCES adaptation.cpp baselines_archive.cpp baselines_policy.cpp baselines_statistics.cpp calibration.cpp camera_model.cpp card_tables.cpp
          collection.cpp domain.cpp donkey_tub.cpp driving_log.cpp deepmaneuver_recipe.cpp imitation.cpp lessons.cpp model_card.cpp
          overlay.cpp parking_agent.cpp planner.cpp planner_tuning.cpp preparation.cpp
          recordings.cpp reference.cpp speed_plan.cpp subject.cpp training.cpp
          checkup.cpp feeds/camera.cpp
          fitting/card_draft.cpp fitting/card_fit.cpp fitting/guesses.cpp fitting/network_facts.cpp
          fitting/screening.cpp fitting/trials.cpp
  USES learn search sim stats)
skidpad_list(skidpad_drivers decoders/decoder.h DecoderKind DecoderKinds Decoding
  angle bins offset path lane_mask)
skidpad_list(skidpad_drivers controllers/controller.h ControllerKind ControllerKinds Control
  direct pure_pursuit pid)
skidpad_list(skidpad_drivers feeds/feed.h FeedKind FeedKinds Feed speed state constant)
skidpad_embed(skidpad_drivers planner.toml planner-1.toml)
target_sources(skidpad_drivers PRIVATE bundled_models.cpp)
target_link_libraries(skidpad_drivers PRIVATE ${CMAKE_DL_LIBS})
# So that loops with a clamp become vectors. It changes no value.
target_compile_options(skidpad_drivers PRIVATE -fno-trapping-math)
