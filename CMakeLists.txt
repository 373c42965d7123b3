cmake_minimum_required(VERSION 3.25)
project(skidpad VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Most of a file's compile time is its headers, so a folder's files are compiled together.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "How many; 0 for a whole folder")
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
set(SKIDPAD_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
option(SKIDPAD_PYTHON_MODULE "Build the module behind 'import skidpad'" ON)
include(CTest)
include(cmake/Layers.cmake)

include(cmake/Dependencies.cmake)

# Each folder uses only those before it, and no method uses another. `./dev lint` checks that.
foreach(layer base stats search road sim nn learn drivers run report methods/roads
        methods/billboard methods/selection methods/parking methods/assessment
        methods/rebuilding workflows)
  add_subdirectory(src/skidpad/${layer})
endforeach()
add_subdirectory(app)
if(SKIDPAD_PYTHON_MODULE)
  add_subdirectory(python)
endif()

if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

include(cmake/Install.cmake)
