find_package(gRPC CONFIG REQUIRED)

# Generated while configuring, because the linter reads the headers without a build.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
find_program(PROTOC protoc REQUIRED)
find_program(GRPC_PLUGIN grpc_cpp_plugin REQUIRED)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS competition.proto)
if(${CMAKE_CURRENT_SOURCE_DIR}/competition.proto IS_NEWER_THAN ${generated}/competition.pb.h
   OR NOT SKIDPAD_GENERATED_BY STREQUAL PROTOC)
  file(MAKE_DIRECTORY ${generated})
  execute_process(
    COMMAND ${PROTOC} --plugin=protoc-gen-grpc=${GRPC_PLUGIN} --cpp_out=${generated}
            --grpc_out=${generated} competition.proto
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
  set(SKIDPAD_GENERATED_BY ${PROTOC} CACHE INTERNAL "")
endif()

add_library(skidpad_wire STATIC ${generated}/competition.pb.cc ${generated}/competition.grpc.pb.cc)
target_include_directories(skidpad_wire SYSTEM PUBLIC ${generated})
target_link_libraries(skidpad_wire PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_compile_options(skidpad_wire PRIVATE -O1)
set_target_properties(skidpad_wire PROPERTIES UNITY_BUILD OFF)

skidpad_layer(service SOURCES client.cpp server.cpp USES selection LIBRARIES skidpad_wire)
skidpad_hide_from_tsan(client.cpp server.cpp)
