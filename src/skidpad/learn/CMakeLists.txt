skidpad_layer(learn
  SOURCES extra_trees.cpp
  TORCH_SOURCES layers.cpp ppo.cpp
  USES nn)
