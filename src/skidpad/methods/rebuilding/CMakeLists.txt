skidpad_layer(rebuilding
  SOURCES alignment.cpp calibration.cpp footage.cpp odometer.cpp paths.cpp pyramid.cpp tracking.cpp
          assembly.cpp edge_map.cpp edges.cpp ground.cpp look_ground.cpp rebuilding.cpp
          warped_pixels.cpp world_page.cpp
  USES drivers report
  LIBRARIES Eigen3::Eigen)
# So that loops with a choice become vectors. It changes no value.
target_compile_options(skidpad_rebuilding PRIVATE -fno-trapping-math)
