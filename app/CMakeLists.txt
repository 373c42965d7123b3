add_subdirectory(service)

add_executable(skidpad
  evaluate.cpp select.cpp selector_flags.cpp serve.cpp train_selector.cpp
  billboard_attack.cpp billboard_study.cpp console.cpp doctor.cpp drive.cpp flags.cpp main.cpp
  replay.cpp report.cpp roads_check.cpp roads_compete.cpp roads_search.cpp test.cpp train_driver.cpp train_planner.cpp
  train_rigaa.cpp)
target_link_libraries(skidpad PRIVATE skidpad_service skidpad_workflows CLI11::CLI11 indicators::indicators)
set_target_properties(skidpad PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
