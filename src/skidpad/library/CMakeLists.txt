# What find_package(skidpad) gives. The layers are linked in and hidden, so a user needs none of
# their headers or packages.
add_library(skidpad_library SHARED skidpad.cpp)
target_link_libraries(skidpad_library PRIVATE skidpad_workflows)
target_compile_features(skidpad_library INTERFACE cxx_std_20)
target_sources(skidpad_library PUBLIC FILE_SET HEADERS BASE_DIRS ../.. FILES ../skidpad.h)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(skidpad_library PRIVATE LINKER:--version-script=${exports})
set_target_properties(skidpad_library PROPERTIES
  OUTPUT_NAME skidpad EXPORT_NAME skidpad LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
