skidpad_layer(base
  SOURCES encoding.cpp escape.cpp fields.cpp files.cpp gzip.cpp hash.cpp image.cpp json.cpp json_lines.cpp
          parallel.cpp photo_files.cpp resize.cpp rng.cpp table.cpp text.cpp toml.cpp version.cpp
          zip_archive.cpp child_process.cpp host.cpp python.cpp video.cpp xml.cpp
  KERNELS levels.cpp
  LIBRARIES PNG::PNG libjpeg-turbo::turbojpeg tomlplusplus::tomlplusplus skidpad_boost
            skidpad_highway Iconv::Iconv pugixml::pugixml ZLIB::ZLIB ${LIBZIP})
target_link_libraries(skidpad_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  reproc++)
target_compile_definitions(skidpad_base PRIVATE ZLIB_CONST)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS SKIDPAD_VERSION="${PROJECT_VERSION}")
find_program(SKIDPAD_FFMPEG ffmpeg)
set_source_files_properties(video.cpp PROPERTIES
  COMPILE_DEFINITIONS SKIDPAD_BUILD_FFMPEG="${SKIDPAD_FFMPEG}")
