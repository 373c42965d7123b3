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
find_package(hwy REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX REQUIRED)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)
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
find_library(TORCH_CPU torch_cpu REQUIRED)
find_library(TORCH_C10 c10 REQUIRED)
find_path(TORCH_HEADERS ATen/ATen.h REQUIRED)
add_library(skidpad_torch INTERFACE)
target_link_libraries(skidpad_torch INTERFACE ${TORCH_CPU} ${TORCH_C10})
target_include_directories(skidpad_torch SYSTEM INTERFACE
  ${TORCH_HEADERS} ${TORCH_HEADERS}/torch/csrc/api/include)
