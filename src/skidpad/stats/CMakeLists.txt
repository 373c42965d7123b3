skidpad_layer(stats SOURCES intervals.cpp rank_tests.cpp regression.cpp USES base
  LIBRARIES skidpad_boost)
