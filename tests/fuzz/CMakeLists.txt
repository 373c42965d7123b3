add_library(skidpad_fuzz_readers STATIC readers.cpp)
target_include_directories(skidpad_fuzz_readers PUBLIC ..)
target_link_libraries(skidpad_fuzz_readers
  PUBLIC skidpad_roads skidpad_billboard skidpad_selection skidpad_parking skidpad_assessment)
target_compile_definitions(skidpad_fuzz_readers PRIVATE SKIDPAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(skidpad_fuzz_readers PRIVATE -O0)

# Other builds have no libFuzzer. They only list these files, for the linter.
add_library(skidpad_fuzz_entry OBJECT EXCLUDE_FROM_ALL fuzzer.cpp mutations.cpp)
target_link_libraries(skidpad_fuzz_entry PUBLIC skidpad_fuzz_readers)
if(SKIDPAD_SANITIZE MATCHES fuzzer)
  add_executable(skidpad_fuzz)
  target_link_libraries(skidpad_fuzz PRIVATE skidpad_fuzz_entry)
  target_link_options(skidpad_fuzz PRIVATE -fsanitize=fuzzer)
endif()
