skidpad_layer(learn
  SOURCES boosted_trees.cpp extra_trees.cpp gaussian_process.cpp
  TORCH_SOURCES grid_classifier.cpp layers.cpp ppo.cpp tqc.cpp
  USES nn stats
  LIBRARIES ${LIGHTGBM})
