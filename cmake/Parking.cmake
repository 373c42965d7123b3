target_sources(skidpad_base PRIVATE src/skidpad/base/zip_archive.cpp)
target_link_libraries(skidpad_base PRIVATE ZLIB::ZLIB)
target_sources(skidpad_stats PRIVATE src/skidpad/stats/clustering.cpp)
target_sources(skidpad_sim PRIVATE src/skidpad/sim/parking_lot.cpp)
target_sources(skidpad_nn PRIVATE src/skidpad/nn/pickle.cpp src/skidpad/nn/state_dict.cpp)
target_sources(skidpad_learn PRIVATE src/skidpad/learn/gaussian_process.cpp)
target_sources(skidpad_learn_torch PRIVATE
  src/skidpad/learn/grid_classifier.cpp src/skidpad/learn/tqc.cpp)
target_link_libraries(skidpad_learn PUBLIC skidpad_stats)
target_sources(skidpad_drivers PRIVATE
  src/skidpad/drivers/baselines_policy.cpp src/skidpad/drivers/parking_agent.cpp)
add_subdirectory(src/skidpad/methods/parking)
target_sources(skidpad_workflows PRIVATE
  src/skidpad/workflows/parking_kind.cpp src/skidpad/workflows/parking_pages.cpp
  src/skidpad/workflows/parking_search.cpp src/skidpad/workflows/parking_study.cpp
  src/skidpad/workflows/parking_tables.cpp)
target_link_libraries(skidpad_workflows PUBLIC skidpad_parking)
target_sources(skidpad PRIVATE
  app/parking_commands.cpp app/parking_replay.cpp app/parking_search.cpp app/parking_study.cpp
  app/train_parking.cpp)

if(BUILD_TESTING)
  target_sources(skidpad_tests PRIVATE
    tests/learn/parking_learners_test.cpp tests/methods/parking_test.cpp
    tests/search/batch_search_test.cpp tests/sim/parking_lot_test.cpp
    tests/stats/clustering_test.cpp)
  find_package(benchmark REQUIRED)
  add_executable(skidpad_parking_bench bench/parking_bench.cpp)
  target_link_libraries(skidpad_parking_bench PRIVATE skidpad_drivers benchmark::benchmark_main)
  add_dependencies(skidpad_bench skidpad_parking_bench)
endif()
