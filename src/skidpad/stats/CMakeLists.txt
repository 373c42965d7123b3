skidpad_layer(stats 
  SOURCES classification.cpp intervals.cpp rank_tests.cpp regression.cpp summary.cpp
  USES base
  LIBRARIES skidpad_boost)
