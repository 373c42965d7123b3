# Helpers that give every folder the same target shape and compiler options.

add_library(skidpad_options INTERFACE)
target_include_directories(skidpad_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
# Contraction into fused multiply-adds would make a drive depend on the compiler's mood.
target_compile_options(skidpad_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
  -fno-semantic-interposition)

add_library(skidpad_sanitizers INTERFACE)
if(SKIDPAD_SANITIZE)
  # GCC's flow warnings misfire on instrumented code; the release build keeps them.
  target_compile_options(skidpad_sanitizers INTERFACE
    -fsanitize=${SKIDPAD_SANITIZE} -fno-sanitize-recover=all -fno-sanitize=vptr
    $<IF:$<BOOL:$<TARGET_PROPERTY:SKIDPAD_OPTIMISED>>,-O2,-Og> -g1
    -D_GLIBCXX_ASSERTIONS -Wno-maybe-uninitialized)
  target_link_options(skidpad_sanitizers INTERFACE -fsanitize=${SKIDPAD_SANITIZE} -fno-sanitize=vptr)
endif()

# skidpad_layer(NAME SOURCES ... [KERNELS ...] [TORCH_SOURCES ...] [USES layer...] [LIBRARIES ...])
#
# KERNELS include themselves once for each instruction set, so they are compiled alone.
# TORCH_SOURCES are slow to compile. They are instrumented only for fuzzing, so the sanitizer
# builds take them from the compiler cache.
function(skidpad_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;TORCH_SOURCES;USES;LIBRARIES")
  list(TRANSFORM arg_USES PREPEND skidpad_)
  add_library(skidpad_${name} STATIC ${arg_SOURCES} ${arg_KERNELS})
  set_source_files_properties(${arg_KERNELS} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(SKIDPAD_SANITIZE)
    # Where the tests spend their time, inlining saves more than it costs to compile.
    # Watching the scope of their arrays of vectors would keep those out of registers.
    set_source_files_properties(${arg_KERNELS} PROPERTIES
      COMPILE_OPTIONS "-O2;-fno-sanitize-address-use-after-scope")
    if(name MATCHES "^(base|stats|search|road|sim|learn|drivers|roads|assessment)$"
       AND NOT SKIDPAD_SANITIZE MATCHES fuzzer)
      set_target_properties(skidpad_${name} PROPERTIES SKIDPAD_OPTIMISED ON)
    endif()
  endif()
  target_link_libraries(skidpad_${name}
    PUBLIC skidpad_options skidpad_sanitizers ${arg_USES}
    PRIVATE ${arg_LIBRARIES})
  if(arg_TORCH_SOURCES)
    add_library(skidpad_${name}_torch OBJECT ${arg_TORCH_SOURCES})
    target_link_libraries(skidpad_${name}_torch
      PRIVATE skidpad_options skidpad_torch fmt::fmt ${arg_LIBRARIES})
    if(SKIDPAD_SANITIZE MATCHES fuzzer)
      target_link_libraries(skidpad_${name}_torch PRIVATE skidpad_sanitizers)
    endif()
    target_sources(skidpad_${name} PRIVATE $<TARGET_OBJECTS:skidpad_${name}_torch>)
    target_link_libraries(skidpad_${name} PRIVATE skidpad_torch)
  endif()
endfunction()

# For targets that only hand out work and write results. They compile in two thirds of the time.
function(skidpad_compile_quickly)
  foreach(target IN LISTS ARGN)
    if(NOT SKIDPAD_SANITIZE)
      target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()
  endforeach()
endfunction()

# Under ThreadSanitizer, protobuf's and Abseil's headers disagree with their prebuilt libraries.
function(skidpad_hide_from_tsan)
  if(SKIDPAD_SANITIZE MATCHES thread)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
  endif()
endfunction()

# skidpad_embed(TARGET FILE...) lets the target `#include "FILE.inc"` as a string literal.
function(skidpad_embed target)
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# The folder's Python files travel inside the program, so they need nothing installed.
# FOLDER_sources.inc sets `sources[NAME]` to the text of each.
function(skidpad_embed_python target folder)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.py)
  skidpad_embed(${target} ${files})
  list(TRANSFORM files REPLACE "${folder}/(.+)" "sources[\"\\1\"] =\n#include \"\\0.inc\"\n")
  file(CONFIGURE OUTPUT ${folder}_sources.inc CONTENT "@files@;\n" @ONLY)
endfunction()

# skidpad_list(TARGET HEADER TYPE FUNCTION SUFFIX name...) makes the list of one kind of part.
#
# The part `lane_mask` is lane_mask.cpp beside the header, and defines `TYPE LaneMaskSUFFIX()`.
# `FUNCTION()` then gives all parts in this order.
function(skidpad_list target header type function suffix)
  cmake_path(GET header PARENT_PATH folder)
  foreach(name IN LISTS ARGN)
    target_sources(${target} PRIVATE ${folder}/${name}.cpp)
    string(REPLACE _ ";" words ${name})
    set(maker "")
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 first)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${first} first)
      string(APPEND maker ${first}${rest})
    endforeach()
    string(APPEND declarations "${type} ${maker}${suffix}();\n")
    string(APPEND calls "${maker}${suffix}(), ")
  endforeach()
  file(CONFIGURE OUTPUT ${function}.cpp CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${header}\"
namespace skidpad {
${declarations}std::span<const ${type}> ${function}() {
  static const std::array all{${calls}};
  return all;
}
}\n")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
