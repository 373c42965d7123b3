add_subdirectory(src/skidpad/methods/assessment)
target_sources(skidpad_base PRIVATE
  src/skidpad/base/gzip.cpp src/skidpad/base/photo_files.cpp src/skidpad/base/resize.cpp)
target_link_libraries(skidpad_base PRIVATE ZLIB::ZLIB)
target_sources(skidpad_stats PRIVATE src/skidpad/stats/equivalence.cpp src/skidpad/stats/t_tests.cpp)
target_sources(skidpad_workflows PRIVATE
  src/skidpad/workflows/assessment_kind.cpp
  src/skidpad/workflows/assessment_pictures.cpp
  src/skidpad/workflows/assessment_report.cpp
  src/skidpad/workflows/assessment_run.cpp
  src/skidpad/workflows/assessment_tables.cpp)
target_link_libraries(skidpad_workflows PUBLIC skidpad_assessment)
target_sources(skidpad PRIVATE app/assess.cpp)
if(BUILD_TESTING)
  target_sources(skidpad_tests PRIVATE
    tests/methods/assessment_effects_test.cpp tests/methods/assessment_inputs_test.cpp
    tests/methods/assessment_test.cpp tests/nn/pretrained_test.cpp tests/nn/residual_test.cpp
    tests/stats/alignment_test.cpp)
  # Lets the Python tests compare logits with those of the models' own libraries.
  add_executable(classify tests/support/classify.cpp)
  target_link_libraries(classify PRIVATE skidpad_assessment)
  set_target_properties(classify PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
