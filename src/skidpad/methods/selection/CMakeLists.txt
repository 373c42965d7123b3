skidpad_layer(selection
  SOURCES baselines.cpp drvn.cpp drvn_greedy.cpp drvn_picture.cpp ensemble.cpp evaluation.cpp
          evaluation_report.cpp metrics.cpp near_duplicates.cpp ranker.cpp road_signals.cpp
          selector.cpp
  TORCH_SOURCES drvn_network.cpp profile_network.cpp
  USES drivers report run)
