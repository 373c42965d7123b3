// run_network MODEL INPUT.pb...: prints each output of one run as a JSON list.
#include <fmt/ranges.h>

#include <algorithm>

#include "skidpad/nn/network.h"
#include "skidpad/nn/onnx_file.h"

int main(int argc, char** argv) try {
  namespace nn = skidpad::nn;
  const auto network = nn::LoadNetwork(argv[1]);
  std::vector<nn::TensorData> inputs;
  std::vector<nn::Shape> shapes;
  for (int i = 2; i < argc; ++i)
    shapes.push_back(inputs.emplace_back(nn::ReadOnnxTensor(argv[i])).shape);
  const auto program = network->Compile(shapes);
  const auto session = program->NewSession();
  for (std::size_t i = 0; i < inputs.size(); ++i)
    std::ranges::copy(inputs[i].Floats(), session->Input(i).begin());
  session->Run();
  for (std::size_t i = 0; i < program->outputs.size(); ++i) fmt::print("{}\n", session->Output(i));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
