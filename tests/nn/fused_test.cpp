#include "skidpad/nn/fused/compiler.h"
#include "skidpad/nn/graph_builder.h"
#include "skidpad/nn/reversible_session.h"
#include "skidpad/nn/steadiness.h"
#include "skidpad/nn/torch_graph.h"
#include "support/random_graph.h"
#include "support/support.h"

namespace skidpad::nn {
namespace {

using testing::FloatNear;
using testing::Pointwise;

constexpr std::uint64_t kGraphs = 26;

// Directly, because a network would hide a fault by falling back to ONNX Runtime.
std::unique_ptr<Program> FusedFor(const Graph& graph) {
  return fused::Compile(TorchGraph(graph).Fold(graph.inputs).value());
}

std::unique_ptr<Session> RunOnNoise(const Program& program, std::uint64_t seed) {
  std::unique_ptr<Session> session = program.NewSession();
  Rng rng(seed);
  for (float& value : session->Input(0)) value = static_cast<float>(rng.Uniform(-1, 1));
  session->Run();
  return session;
}

std::vector<float> OutputOf(const Session& session) {
  return {session.Output(0).begin(), session.Output(0).end()};
}

TEST(FusedGraphs, AgreeWithOnnxRuntimeAndGiveTheSameBitsAtEveryVectorWidth) {
  for (std::uint64_t seed = 0; seed < kGraphs; ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph = RandomGraph(seed);
    const auto program = FusedFor(graph);
    ASSERT_NE(program, nullptr);
    const auto network = MakeOnnxNetwork(graph);
    const auto peer = network->Compile({graph.inputs[0].shape}, Kernels::kRuntime);
    const std::vector<float> expected = OutputOf(*RunOnNoise(*peer, seed));
    const std::vector<float> widest = OutputOf(*RunOnNoise(*program, seed));
    ForEachVectorWidth([&](bool fuses) {
      const std::vector<float> output = OutputOf(*RunOnNoise(*program, seed));
      EXPECT_THAT(output, Pointwise(FloatNear(5e-5F), expected));
      EXPECT_TRUE(!fuses || output == widest);
    });
    EXPECT_EQ(
        OutputOf(*RunOnNoise(*network->Compile({graph.inputs[0].shape}, Kernels::kGeneral), seed)),
        widest);
  }
}

// The error is a sum, because rounding can put a single value on the other side of a ReLU's kink.
TEST(FusedGraphs, GiveAutogradsGradientForARegionAndForTheWholeImage) {
  const std::vector<float> weights{1, -2, 0.5};
  for (std::uint64_t seed = 0; seed < kGraphs; ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph = RandomGraph(seed);
    const auto program = FusedFor(graph);
    const TorchGraph torch(graph);
    const auto peer = torch.Compile(graph.inputs);
    const auto ours = RunOnNoise(*program, seed);
    const auto theirs = RunOnNoise(*peer, seed);
    const std::vector<float> before = OutputOf(*ours);
    const auto expected = dynamic_cast<ReversibleSession&>(*theirs).Backward(0, 0, weights, {});
    const auto rows = static_cast<int>(graph.inputs[0].shape[2]);
    const auto columns = static_cast<int>(graph.inputs[0].shape[3]);
    for (const PixelWindow window : {PixelWindow{0, 0, columns, rows}, PixelWindow{13, 18, 21, 23},
                                     PixelWindow{columns - 3, 0, columns, 4}}) {
      const auto actual = dynamic_cast<ReversibleSession&>(*ours).Backward(
          0, 0, weights, {window, rows, columns, columns, 1});
      double error = 0;
      double size = 0;
      for (int i = 0; i < std::ssize(expected); ++i) {
        const int row = i / columns % rows;
        if (i % columns < window.left || i % columns >= window.right || row < window.top ||
            row >= window.bottom)
          continue;
        error += std::abs(actual[i] - expected[i]);
        size += std::abs(expected[i]);
      }
      EXPECT_LT(error, 5e-3 * size) << "from column " << window.left;
    }
    EXPECT_EQ(OutputOf(*ours), before);
  }
}

TEST(FusedGraphs, PassNanOn) {
  for (std::uint64_t seed = 0; seed < 13; ++seed) {
    const auto program = FusedFor(RandomGraph(seed));
    const auto session = program->NewSession();
    std::ranges::fill(session->Input(0), NAN);
    session->Run();
    EXPECT_TRUE(std::isnan(session->Output(0)[0])) << seed;
  }
}

TEST(FusedGraphs, TakeASecondInputAndGiveSeveralOutputs) {
  Graph graph = RandomGraph(0);
  graph.inputs.push_back({"speed", {1, 1}});
  graph.nodes.push_back({"Mul", {graph.outputs[0].name, "speed"}, {"scaled"}});
  graph.outputs.push_back({"scaled"});
  graph.outputs.push_back({"v2"});
  const auto network = MakeOnnxNetwork(graph);
  const auto expected =
      OutputsForPattern(*network->Compile({graph.inputs[0].shape, {1, 1}}, Kernels::kRuntime), 2);
  const auto actual = OutputsForPattern(*FusedFor(graph), 2);
  ASSERT_EQ(actual.size(), 3);
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_THAT(actual[i], Pointwise(FloatNear(5e-5F), expected[i]));
}

TEST(FusedGraphs, LeaveAGraphWithoutConvolutionsToOnnxRuntime) {
  Graph graph = GraphBuilder("x", {40}, 1).Dense(30).Apply("Softmax").Finish("y");
  graph.inputs[0].shape = {1, 40};
  EXPECT_EQ(FusedFor(graph), nullptr);
}

}  // namespace
}  // namespace skidpad::nn
