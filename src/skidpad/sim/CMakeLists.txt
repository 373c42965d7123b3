skidpad_layer(sim
  SOURCES builtin_simulator.cpp car.cpp drive.cpp lane_path.cpp lighting.cpp parking_lot.cpp
          renderer.cpp scenery.cpp
  KERNELS shading.cpp
  USES road
  LIBRARIES skidpad_highway)
