add_subdirectory(service)

add_executable(skidpad)
# The files of a group are compiled together. Each group opens another method's namespace.
set_target_properties(skidpad PROPERTIES UNITY_BUILD_MODE GROUP)
function(add_commands group)
  target_sources(skidpad PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()

add_commands(frame console.cpp flags.cpp main.cpp)
add_commands(driving doctor.cpp drive.cpp replay.cpp report.cpp test.cpp train_driver.cpp)
add_commands(roads roads_check.cpp roads_compete.cpp roads_search.cpp train_planner.cpp
                   train_rigaa.cpp)
add_commands(billboard billboard_attack.cpp billboard_study.cpp)
add_commands(selection evaluate.cpp select.cpp selector_flags.cpp serve.cpp train_selector.cpp)
add_commands(parking parking_commands.cpp parking_replay.cpp parking_search.cpp parking_study.cpp
                     train_parking.cpp)
add_commands(assessment assess.cpp)
add_commands(clusters completion.cpp merge.cpp ray_engine.cpp ray_job.cpp sharing.cpp)
skidpad_embed(skidpad ray_runner.py)

target_link_libraries(skidpad
  PRIVATE skidpad_service skidpad_workflows CLI11::CLI11 indicators::indicators)
set_target_properties(skidpad PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
