skidpad_layer(assessment
  SOURCES alignment.cpp assessment.cpp classifier.cpp classifier_card.cpp colour_mask.cpp corpus.cpp
          corpus_json.cpp corpus_list.cpp corpus_voc.cpp corpus_yolo.cpp
          drawn_signs.cpp effect.cpp knowledge.cpp labels.cpp
          picture.cpp plan.cpp procedure.cpp results.cpp settings_lists.cpp sign_case.cpp
          sign_runner.cpp triples.cpp view.cpp
          effects/background_blur.cpp effects/dirt.cpp effects/fading.cpp effects/fog.cpp
          effects/glare.cpp effects/graffiti.cpp effects/motion_blur.cpp effects/night.cpp
          effects/occlusion.cpp effects/rain.cpp effects/removal.cpp effects/shadow.cpp
          effects/snow.cpp effects/stickers.cpp effects/tilt.cpp
          assessment_kind.cpp assessment_pictures.cpp assessment_report.cpp
          assessment_run.cpp assessment_tables.cpp boxes.cpp detector.cpp image_network.cpp
          stopping/approach.cpp stopping/junction.cpp stopping/stop_case.cpp
          stopping/stop_exhibit.cpp stopping/stop_report.cpp stopping/stop_results.cpp
          stopping/stop_run.cpp stopping/stop_runner.cpp stopping/tracker.cpp
  USES report
  LIBRARIES pugixml::pugixml yaml-cpp::yaml-cpp)
skidpad_embed(skidpad_assessment assessment.toml coco_classes.txt imagenet_classes.txt road_signs.tsv)
