skidpad_layer(nn
  SOURCES chain.cpp chain_kernels.cpp graph.cpp graph_builder.cpp network.cpp onnx_file.cpp
  TORCH_SOURCES chain_compiler.cpp interpreter.cpp onnx_network.cpp ops_elementwise.cpp
                ops_layers.cpp ops_recurrent.cpp ops_resize.cpp ops_shapes.cpp torch_session.cpp
                torchscript_network.cpp trainer.cpp
  USES base
  LIBRARIES ONNX::onnx protobuf::libprotobuf skidpad_highway skidpad_boost)
