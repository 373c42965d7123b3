#include "skidpad/nn/residual.h"

#include "skidpad/base/rng.h"
#include "skidpad/nn/resnet.h"
#include "skidpad/nn/reversible_session.h"
#include "support/support.h"

namespace skidpad::nn {
namespace {

using testing::FloatNear;
using testing::Pointwise;

const Shape kInput{1, 3, 27, 22};

std::vector<float> Random(Rng& rng, std::size_t count, Interval range) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(rng.Uniform(range));
  return values;
}

// A basic block, and a bottleneck with a stride. No width is a whole number of vectors.
Graph SmallResNet() {
  Rng rng(5);
  TensorMap tensors;
  const auto add = [&](const std::string& name, const Shape& shape, Interval range) {
    tensors[name] = TensorData::FromFloats(shape, Random(rng, ElementCount(shape), range));
  };
  const auto unit = [&](const std::string& conv, const std::string& norm, int to, int from, int k) {
    const double size = 2 / std::sqrt(from * k * k);
    add(conv + ".weight", {to, from, k, k}, {-size, size});
    for (const char* part : {".weight", ".running_var"}) add(norm + part, {to}, {0.8, 1.2});
    for (const char* part : {".bias", ".running_mean"}) add(norm + part, {to}, {-0.2, 0.2});
  };
  unit("conv1", "bn1", 10, 3, 7);
  unit("layer1.0.conv1", "layer1.0.bn1", 10, 10, 3);
  unit("layer1.0.conv2", "layer1.0.bn2", 10, 10, 3);
  unit("layer2.0.conv1", "layer2.0.bn1", 5, 10, 1);
  unit("layer2.0.conv2", "layer2.0.bn2", 5, 5, 3);
  unit("layer2.0.conv3", "layer2.0.bn3", 37, 5, 1);
  unit("layer2.0.downsample.0", "layer2.0.downsample.1", 37, 10, 1);
  add("fc.weight", {4, 37}, {-1, 1});
  add("fc.bias", {4}, {-1, 1});
  return ResNetGraph(tensors);
}

struct Pass {
  std::vector<float> output, gradient;
};

Pass RunTwice(const Program& program) {
  const std::unique_ptr<Session> session = program.NewSession();
  Pass pass;
  // The second run finds the buffers used.
  for (const std::uint64_t seed : {1, 2}) {
    Rng rng(seed);
    std::ranges::copy(Random(rng, ElementCount(kInput), {-1, 1}), session->Input(0).begin());
    session->Run();
    const std::span<const float> gradient =
        dynamic_cast<ReversibleSession&>(*session).Backward(0, 0, std::vector<float>{1, -2, 0, 3});
    pass = {{session->Output(0).begin(), session->Output(0).end()},
            {gradient.begin(), gradient.end()}};
  }
  return pass;
}

TEST(ResidualKernels, GiveTorchsOutputsAndGradients) {
  const Graph graph = SmallResNet();
  const Pass expected = RunTwice(*MakeOnnxNetwork(graph)->Compile({kInput}, Kernels::kTorch));
  ASSERT_GT(std::ranges::max(expected.gradient), 0.05);
  const std::unique_ptr<Program> program = CompileResidual(graph, kInput);
  ASSERT_NE(program, nullptr);
  const Pass pass = RunTwice(*program);
  EXPECT_THAT(pass.output, Pointwise(FloatNear(1e-4), expected.output));
  EXPECT_THAT(pass.gradient, Pointwise(FloatNear(1e-5), expected.gradient));
}

TEST(ResidualKernels, LeaveToTorchWhatTheyWouldGetWrong) {
  const auto compiles = [](const std::function<void(Graph&)>& change, const Shape& input = kInput) {
    Graph graph = SmallResNet();
    change(graph);
    return CompileResidual(graph, input) != nullptr;
  };
  EXPECT_FALSE(compiles([](Graph&) {}, {2, 3, 27, 22}));
  EXPECT_FALSE(compiles([](Graph&) {}, {1, 1, 27, 22}));
  EXPECT_FALSE(compiles([](Graph& graph) { graph.nodes[1].op = "Elu"; }));
  EXPECT_FALSE(
      compiles([](Graph& graph) { graph.nodes[0].attributes["dilations"].ints = {2, 2}; }));
  EXPECT_FALSE(compiles([](Graph& graph) { graph.nodes[0].attributes["pads"].ints[3] = 2; }));
  // The pool reads the stem before its ReLU, so the two cannot be fused.
  EXPECT_FALSE(compiles([](Graph& graph) { graph.nodes[2].inputs = {"stem.conv"}; }));
  EXPECT_FALSE(compiles([](Graph& graph) { CutGraph(graph, "stage1"); }));
}

}  // namespace
}  // namespace skidpad::nn
