skidpad_layer(roads
  SOURCES elites_generator.cpp generator.cpp random_generator.cpp road_case.cpp
          road_runner.cpp road_suite.cpp
  USES drivers report search)
