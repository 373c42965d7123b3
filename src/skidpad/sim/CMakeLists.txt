skidpad_layer(sim
  SOURCES blind_drives.cpp car.cpp drive.cpp lane_path.cpp lighting.cpp parking_lot.cpp renderer.cpp scenery.cpp
          centre_line.cpp road_survey.cpp shot.cpp stop_line.cpp surface_patch.cpp viewer.cpp visibility.cpp
          conditions/condition.cpp worlds/world.cpp recorded/finish.cpp recorded/laid_look.cpp
          recorded/recording.cpp recorded/texels.cpp recorded/warped_frames.cpp
  KERNELS road_spans.cpp shading.cpp
  USES road
  LIBRARIES skidpad_highway)
skidpad_list(skidpad_sim worlds/world.h WorldKind WorldKinds WorldKind drawn recorded)
# Where two end a drive at once, the earlier one counts.
skidpad_list(skidpad_sim oracles/oracle.h OracleKind OracleKinds Oracle
  crash stop_line finish stall lane time_limit waypoints trust)
# Painters work in this order: on the road, in the air, and then in the camera.
skidpad_list(skidpad_sim conditions/condition.h Condition AllConditions Condition
  dusk fog steering_offset latency dropped_frames camera_height camera_pitch camera_yaw
  worn_paint patched_asphalt old_lines tar_seams wet_road shadows rain glare night
  camera_roll lens_dirt blur exposure sensor_noise)
# So that painters become vectors. It changes no value.
target_compile_options(skidpad_sim PRIVATE -fno-trapping-math)
