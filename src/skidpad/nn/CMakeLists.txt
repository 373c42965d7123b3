skidpad_layer(nn
  SOURCES chain.cpp graph.cpp graph_builder.cpp hub.cpp network.cpp onnx_file.cpp
          pickle.cpp residual_compiler.cpp residual_program.cpp resnet.cpp
          safetensors.cpp state_dict.cpp vgg.cpp
  KERNELS chain_kernels.cpp residual_kernels.cpp
  TORCH_SOURCES chain_compiler.cpp device.cpp interpreter.cpp onnx_network.cpp ops_elementwise.cpp
                ops_layers.cpp ops_recurrent.cpp ops_resize.cpp ops_shapes.cpp tensor_limit.cpp
                torch_session.cpp torchscript_network.cpp trainer.cpp
  USES base
  LIBRARIES ONNX::onnx protobuf::libprotobuf skidpad_highway skidpad_boost)
skidpad_hide_from_tsan(onnx_file.cpp)

# The program finds Hugging Face's client even when it is started outside the environment.
find_program(SKIDPAD_PYTHON python3)
set_source_files_properties(hub.cpp PROPERTIES
  COMPILE_DEFINITIONS SKIDPAD_BUILD_PYTHON="${SKIDPAD_PYTHON}")
