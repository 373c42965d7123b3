skidpad_layer(learn
  SOURCES boosted_trees.cpp extra_trees.cpp
  TORCH_SOURCES layers.cpp ppo.cpp
  USES nn
  LIBRARIES ${LIGHTGBM})
