add_subdirectory(service)

add_executable(skidpad
  assess.cpp billboard_attack.cpp billboard_study.cpp console.cpp doctor.cpp drive.cpp evaluate.cpp
  flags.cpp main.cpp parking_commands.cpp parking_replay.cpp parking_search.cpp parking_study.cpp
  replay.cpp report.cpp roads_check.cpp roads_compete.cpp roads_search.cpp select.cpp
  selector_flags.cpp serve.cpp test.cpp train_driver.cpp train_parking.cpp train_planner.cpp
  train_rigaa.cpp train_selector.cpp)
target_link_libraries(skidpad
  PRIVATE skidpad_service skidpad_workflows CLI11::CLI11 indicators::indicators)
set_target_properties(skidpad PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
