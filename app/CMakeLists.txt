add_subdirectory(service)

# `skidpad test`, and what all commands share.
add_library(skidpad_frame STATIC console.cpp flags.cpp options.cpp search_summary.cpp test.cpp)
target_link_libraries(skidpad_frame PUBLIC skidpad_testing PRIVATE indicators::indicators)

# A library, because the Python module runs the commands too.
add_library(skidpad_commands STATIC)
target_include_directories(skidpad_commands INTERFACE .)
# The files of a group are compiled together. Each group opens another method's namespace.
set_target_properties(skidpad_commands PROPERTIES UNITY_BUILD_MODE GROUP)
function(add_commands group)
  target_sources(skidpad_commands PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()

add_commands(driving commands.cpp completion.cpp confirm.cpp convert.cpp doctor.cpp drive.cpp
                     replay.cpp report.cpp train_driver.cpp)
add_commands(gate collect.cpp envelope.cpp export.cpp harden.cpp regress.cpp shrink.cpp
                  world.cpp)
add_commands(roads roads_check.cpp roads_compete.cpp roads_score.cpp roads_search.cpp
                   sbft.cpp standings.cpp train_planner.cpp train_rigaa.cpp)
add_commands(billboard billboard_attack.cpp billboard_study.cpp)
add_commands(selection evaluate.cpp select.cpp selector_flags.cpp serve.cpp train_selector.cpp)
add_commands(parking parking_commands.cpp parking_replay.cpp parking_search.cpp parking_study.cpp
                     train_parking.cpp)
add_commands(assessment assess.cpp)
add_commands(clusters merge.cpp ray_engine.cpp ray_job.cpp sharing.cpp)
skidpad_embed(skidpad_commands ray_runner.py)

target_link_libraries(skidpad_commands
  PUBLIC skidpad_frame skidpad_workflows PRIVATE skidpad_rebuilding skidpad_service)

add_library(skidpad_program STATIC program.cpp)
target_link_libraries(skidpad_program PUBLIC skidpad_frame PRIVATE CLI11::CLI11 rt)

add_executable(skidpad main.cpp)
target_link_libraries(skidpad PRIVATE skidpad_program skidpad_commands)
add_executable(skidpad_demo demo.cpp)
target_link_libraries(skidpad_demo PRIVATE skidpad_program)
set_target_properties(skidpad skidpad_demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
skidpad_compile_quickly(skidpad_frame skidpad_commands skidpad_program)
