skidpad_layer(nn
  SOURCES chain.cpp conversion.cpp graph.cpp graph_builder.cpp hub.cpp lockstep.cpp network.cpp onnx_file.cpp
          onnx_model.cpp onnx_network.cpp onnx_runtime.cpp pickle.cpp resnet.cpp safetensors.cpp
          state_dict.cpp steadiness.cpp tile_trainer.cpp untrained.cpp vgg.cpp
          fused/arena.cpp fused/compiler.cpp fused/filter.cpp fused/nodes.cpp fused/planes.cpp
          fused/program.cpp
  KERNELS chain_kernels.cpp line_filter.cpp tile_kernels.cpp fused/activation.cpp fused/filter_kernels.cpp
          fused/pixel_kernels.cpp
  TORCH_SOURCES chain_compiler.cpp device.cpp folding.cpp interpreter.cpp ops_elementwise.cpp ops_layers.cpp
                ops_recurrent.cpp ops_resize.cpp ops_shapes.cpp tensor_limit.cpp torch_graph.cpp
                torch_session.cpp torchscript_network.cpp trainer.cpp
  USES base
  LIBRARIES ONNX::onnx protobuf::libprotobuf skidpad_highway skidpad_boost)
target_link_libraries(skidpad_nn PRIVATE onnxruntime::onnxruntime ${ONEDNN})
skidpad_hide_from_tsan(onnx_file.cpp onnx_model.cpp untrained.cpp)

# The program finds a Python even when it is started outside the environment.
find_program(SKIDPAD_PYTHON python3)
set_source_files_properties(conversion.cpp hub.cpp PROPERTIES
  COMPILE_DEFINITIONS SKIDPAD_BUILD_PYTHON="${SKIDPAD_PYTHON}")

skidpad_embed_python(skidpad_nn converter)
set_source_files_properties(tile_trainer.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-trapping-math)
