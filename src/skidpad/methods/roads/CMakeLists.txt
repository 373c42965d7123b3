skidpad_layer(roads
  SOURCES asam_files.cpp contest.cpp contest_report.cpp generator.cpp guarded_generator.cpp
          export.cpp frontier.cpp needs.cpp pipeline_process.cpp road_case.cpp road_runner.cpp road_shrinking.cpp
          road_suite.cpp sbft_results_reader.cpp
          sbft_results_writer.cpp score.cpp shapes.cpp
          generators/crag.cpp generators/elites.cpp generators/elites_breeding.cpp
          generators/elites_surrogate.cpp generators/evombt.cpp
          generators/evombt_machine.cpp generators/random.cpp generators/rigaa.cpp
          generators/rigaa_policy.cpp generators/rigaa_road.cpp generators/roadsign.cpp
          generators/spirale.cpp generators/wogan.cpp sbft_entrant.cpp
  TORCH_SOURCES generators/wogan_networks.cpp
  USES drivers report)
skidpad_embed_python(skidpad_roads pipeline)
