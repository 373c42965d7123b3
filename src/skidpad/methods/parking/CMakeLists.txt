skidpad_layer(parking
  SOURCES adaptive_strategy.cpp configuration_text.cpp diversity.cpp drawings.cpp encoding.cpp
          episode_files.cpp episode_replay.cpp model_selection.cpp parking_case.cpp
          published_strategies.cpp strategy.cpp surrogate.cpp training.cpp variation.cpp
          parking_kind.cpp parking_pages.cpp parking_search.cpp parking_study.cpp
          parking_tables.cpp
  USES drivers learn report search stats)
