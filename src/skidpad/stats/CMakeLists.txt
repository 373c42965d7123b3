skidpad_layer(stats
  SOURCES classification.cpp clustering.cpp equivalence.cpp intervals.cpp paired.cpp rank_tests.cpp
          regression.cpp summary.cpp t_tests.cpp
  USES base
  LIBRARIES skidpad_boost)
