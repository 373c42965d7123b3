# Activating an environment does not tell CMake, which would then mix in the system's libraries.
if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix, end='')"
    OUTPUT_VARIABLE environment COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_PREFIX_PATH ${environment})
elseif(NOT CMAKE_PREFIX_PATH)
  set(CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()
find_path(TORCH_HEADERS ATen/ATen.h)
if(NOT TORCH_HEADERS)
  message(FATAL_ERROR "libtorch was not found. skidpad builds inside the conda environment of "
    "environment.yml; docs/reference/install.md has the commands.")
endif()

# gRPC caches the opposite, which would change every compile command on the second configure.
set(THREADS_HAVE_PTHREAD_ARG FALSE)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)
find_package(inja REQUIRED)
find_package(PNG REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(hwy REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX REQUIRED)
find_package(onnxruntime REQUIRED)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(Iconv REQUIRED)
find_package(reproc++ REQUIRED)
find_library(ONEDNN dnnl REQUIRED) # libtorch brings it.
find_library(LIBZIP zip REQUIRED)
find_library(LIGHTGBM _lightgbm REQUIRED)

find_path(BOOST_HEADERS boost/hash2/sha2.hpp REQUIRED)
add_library(skidpad_boost INTERFACE)
target_include_directories(skidpad_boost SYSTEM INTERFACE ${BOOST_HEADERS})

# One baseline and the widths that matter. The kernels keep vectors in arrays, which rules out SVE.
add_library(skidpad_highway INTERFACE)
target_link_libraries(skidpad_highway INTERFACE hwy::hwy)
target_compile_definitions(skidpad_highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")

# Torch's own package file adds run paths that do not exist and warns about parts we do not use.
set(SKIDPAD_TORCH_LIBRARIES "" CACHE PATH "Another build of the same libtorch, such as one for GPUs")
if(SKIDPAD_TORCH_LIBRARIES)
  set(only_there PATHS ${SKIDPAD_TORCH_LIBRARIES} NO_DEFAULT_PATH)
endif()
find_library(TORCH_CPU torch_cpu ${only_there} NO_CACHE REQUIRED)
find_library(TORCH_C10 c10 ${only_there} NO_CACHE REQUIRED)
add_library(skidpad_torch INTERFACE)
target_link_libraries(skidpad_torch INTERFACE ${TORCH_CPU} ${TORCH_C10})
# The GPU build's kernels register themselves on loading, so no symbol of theirs is ever named.
find_library(TORCH_CUDA torch_cuda ${only_there} NO_CACHE)
if(TORCH_CUDA)
  target_link_libraries(skidpad_torch INTERFACE
    "-Wl,--push-state,--no-as-needed,${TORCH_CUDA},--pop-state")
endif()
target_include_directories(skidpad_torch SYSTEM INTERFACE
  ${TORCH_HEADERS} ${TORCH_HEADERS}/torch/csrc/api/include)
