find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(skidpad_core NB_SUPPRESS_WARNINGS
  bindings/driving.cpp bindings/environment.cpp bindings/module.cpp bindings/network.cpp
  bindings/trace.cpp)
target_link_libraries(skidpad_core PRIVATE skidpad_commands)
set_target_properties(skidpad_core PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/skidpad)

# Links beside the module make this folder of the build a whole package, for PYTHONPATH.
file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} skidpad/*)
list(FILTER entries EXCLUDE REGEX __pycache__)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/skidpad)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${CMAKE_CURRENT_BINARY_DIR}/${entry} SYMBOLIC)
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS skidpad)
