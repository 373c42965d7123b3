skidpad_layer(rebuilding
  SOURCES alignment.cpp calibration.cpp footage.cpp odometer.cpp paths.cpp pyramid.cpp tracking.cpp
          assembly.cpp edge_map.cpp edges.cpp ground.cpp look_ground.cpp rebuilding.cpp
          world_page.cpp
  USES drivers report
  LIBRARIES Eigen3::Eigen)
