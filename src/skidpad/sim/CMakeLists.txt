skidpad_layer(sim
  SOURCES car.cpp drive.cpp lane_path.cpp lighting.cpp parking_lot.cpp renderer.cpp scenery.cpp
          viewer.cpp conditions/condition.cpp worlds/world.cpp
  KERNELS shading.cpp
  USES road
  LIBRARIES skidpad_highway)
skidpad_list(skidpad_sim worlds/world.h WorldKind WorldKinds WorldKind drawn)
# Where two end a drive at once, the earlier one counts.
skidpad_list(skidpad_sim oracles/oracle.h OracleKind OracleKinds Oracle
  crash finish stall lane time_limit waypoints)
skidpad_list(skidpad_sim conditions/condition.h Condition AllConditions Condition
  dusk fog)
