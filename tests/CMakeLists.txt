find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
add_subdirectory(fuzz)

add_executable(skidpad_tests
  base/base_test.cpp
  drivers/calibration_test.cpp
  drivers/decoders_test.cpp
  drivers/model_card_test.cpp
  fuzz/inputs_test.cpp
  learn/learn_test.cpp
  learn/parking_learners_test.cpp
  methods/assessment_effects_test.cpp
  methods/assessment_inputs_test.cpp
  methods/assessment_test.cpp
  methods/billboard_test.cpp
  methods/contest_test.cpp
  methods/parking_test.cpp
  methods/roads_test.cpp
  methods/selection_test.cpp
  methods/stopping_test.cpp
  nn/fused_test.cpp
  nn/lockstep_test.cpp
  nn/network_test.cpp
  nn/onnx_node_test.cpp
  nn/pretrained_test.cpp
  nn/tile_trainer_test.cpp
  properties/contract_properties_test.cpp
  properties/format_properties_test.cpp
  properties/road_properties_test.cpp
  report/results_table_test.cpp
  road/conformance_test.cpp
  road/road_files_test.cpp
  road/road_test.cpp
  run/run_test.cpp
  search/algorithms_test.cpp
  search/batch_search_test.cpp
  search/elite_archive_test.cpp
  sim/car_test.cpp
  sim/contracts_test.cpp
  sim/drive_test.cpp
  sim/hazards_test.cpp
  sim/parking_lot_test.cpp
  sim/recorded_test.cpp
  sim/renderer_test.cpp
  stats/alignment_test.cpp
  stats/clustering_test.cpp
  stats/comparisons_test.cpp
  stats/paired_test.cpp
  stats/stats_test.cpp
  support/leaks_test.cpp
  support/random_graph.cpp
  support/recorded_copy.cpp
  support/support.cpp
  workflows/causes_test.cpp
  workflows/gate_test.cpp)
set_target_properties(skidpad_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 27)
target_include_directories(skidpad_tests PRIVATE .)
target_link_libraries(skidpad_tests
  PRIVATE skidpad_workflows skidpad_fuzz_readers skidpad_highway rapidcheck
          GTest::gmock GTest::gtest_main)
target_compile_definitions(skidpad_tests PRIVATE SKIDPAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the library, and compile far quicker this way.
target_compile_options(skidpad_tests PRIVATE -O0)
if(SKIDPAD_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # The shared runtime spends a fifth of the time finding its thread-local state.
  target_link_options(skidpad_tests PRIVATE -static-libasan -static-libubsan)
endif()
# Loading libtorch takes longer than most tests, so they share a few processes.
foreach(shard RANGE 7)
  add_test(NAME shard-${shard} COMMAND skidpad_tests --gtest_brief=1)
  set_tests_properties(shard-${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard};RC_PARAMS=seed=1 max_success=40;ASAN_OPTIONS=malloc_context_size=8:allocator_release_to_os_interval_ms=-1")
endforeach()

# Through the installed header and the shared library alone.
add_executable(library_test library/library_test.cpp)
target_link_libraries(library_test
  PRIVATE skidpad_library skidpad_options GTest::gmock GTest::gtest_main)
if(NOT SKIDPAD_SANITIZE)
  add_test(NAME library COMMAND library_test --gtest_brief=1)
endif()

# Lets the Python tests compare a network's outputs with those of its own framework.
add_executable(run_network support/run_network.cpp)
target_link_libraries(run_network PRIVATE skidpad_nn)

# The same for a classifier's logits, from the photo's file on.
add_executable(classify support/classify.cpp)
target_link_libraries(classify PRIVATE skidpad_assessment)

add_library(fork_server MODULE support/fork_server.cpp)
target_link_libraries(fork_server PRIVATE skidpad_options ${CMAKE_DL_LIBS})
