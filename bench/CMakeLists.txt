find_package(benchmark REQUIRED)
add_executable(skidpad_bench bench.cpp roads_bench.cpp)
target_link_libraries(skidpad_bench PRIVATE skidpad_workflows benchmark::benchmark_main)
