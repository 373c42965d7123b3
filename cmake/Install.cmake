# `cmake --install` gives the program, its data and the C++ library. A wheel has the Python module
# in place of the library.

# The program looks for share/skidpad/models above itself, in the build folder as in a prefix.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/skidpad)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/share/skidpad/models SYMBOLIC)

if(SKBUILD)
  set(programs ${SKBUILD_SCRIPTS_DIR})
  set(data ${SKBUILD_DATA_DIR}/share)
  set(binaries skidpad skidpad_core)
  install(TARGETS skidpad_core LIBRARY DESTINATION skidpad)
else()
  set(programs bin)
  set(data share)
  set(binaries skidpad skidpad_library)
  add_subdirectory(src/skidpad/library)
  install(TARGETS skidpad_library EXPORT skidpad LIBRARY DESTINATION lib FILE_SET HEADERS)
  install(EXPORT skidpad FILE skidpadConfig.cmake NAMESPACE skidpad:: DESTINATION lib/cmake/skidpad)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(skidpadConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES ${PROJECT_BINARY_DIR}/skidpadConfigVersion.cmake DESTINATION lib/cmake/skidpad)
endif()

install(TARGETS skidpad RUNTIME DESTINATION ${programs})
install(DIRECTORY models DESTINATION ${data}/skidpad)
install(FILES packaging/completion.bash RENAME skidpad
  DESTINATION ${data}/bash-completion/completions)
install(FILES packaging/completion.fish RENAME skidpad.fish
  DESTINATION ${data}/fish/vendor_completions.d)

# Wherever they are installed, the binaries use the libraries that they were built with.
cmake_path(GET LIGHTGBM PARENT_PATH libraries)
set_property(TARGET ${binaries} APPEND PROPERTY INSTALL_RPATH ${SKIDPAD_TORCH_LIBRARIES} ${libraries})
