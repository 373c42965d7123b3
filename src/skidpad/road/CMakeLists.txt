skidpad_layer(road
  SOURCES arcs.cpp csv_roads.cpp features.cpp lane.cpp overlap.cpp plain_points.cpp polyline.cpp profile.cpp road.cpp
          road_files.cpp road_labels.cpp run_out.cpp spline.cpp validity.cpp
  USES base)
