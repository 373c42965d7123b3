#include <algorithm>

#include "skidpad/nn/device.h"
#include "skidpad/nn/graph_builder.h"
#include "skidpad/nn/network.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/trainer.h"
#include "support/support.h"

namespace torch::lazy {
void InitTorchScriptBackend();
}

namespace skidpad {
namespace {

std::vector<float> RandomValues(std::size_t count, std::uint64_t seed = 1) {
  Rng rng(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(rng.Uniform(-1, 1));
  return values;
}

std::vector<float> Forward(const nn::Program& program, std::span<const float> input) {
  const auto session = program.NewSession();
  std::ranges::copy(input, session->Input(0).begin());
  session->Run();
  return {session->Output(0).begin(), session->Output(0).end()};
}

nn::Shape BatchOfOne(const nn::Network& network) {
  nn::Shape shape = network.inputs[0].shape;
  shape[0] = 1;
  return shape;
}

nn::Graph RandomChain(std::uint64_t seed) {
  Rng rng(seed);
  const std::array<std::string, 6> activations{"Relu", "Elu",     "LeakyRelu",
                                               "Tanh", "Sigmoid", "Identity"};
  nn::GraphBuilder net("x", {rng.Integer(1, 4), rng.Integer(64, 70), rng.Integer(64, 70)}, seed);
  for (int layer = 0; layer < 2; ++layer) {
    net.Conv(rng.Integer(1, 70), rng.Integer(1, 4), rng.Integer(2, 3), rng.Integer(0, 1))
        .Apply(activations[rng.Index(6)]);
    if (rng.Chance(0.5)) net.MaxPool(2, rng.Integer(0, 1));
  }
  nn::Graph graph =
      net.Dense(rng.Integer(1, 100)).Apply(activations[rng.Index(6)]).Dense(3).Finish("y");
  for (auto& [name, weight] : graph.weights) {
    if (name.ends_with("bias"))
      weight = nn::TensorData::FromFloats(weight.shape,
                                          RandomValues(nn::ElementCount(weight.shape), seed));
  }
  // Scaling before the first layer and after the last, as exporters write it.
  graph.weights["k"] = nn::TensorData::FromFloats({}, std::array{0.7F});
  graph.nodes.front().inputs[0] = "scaled";
  graph.nodes.insert(graph.nodes.begin(),
                     {{"Sub", {"k", "x"}, {"shifted"}}, {"Div", {"shifted", "k"}, {"scaled"}}});
  graph.nodes.push_back({"Mul", {"k", "y"}, {graph.outputs[0].name = "z"}});
  return graph;
}

// Torch's "lazy" device stands in for a GPU: its tensors, too, cannot be read or mixed with the
// CPU's.
TEST(Device, ANetworkRunsAndLearnsOnAnotherDeviceAsOnTheCpu) {
  torch::lazy::InitTorchScriptBackend();
  const nn::Graph graph =
      nn::GraphBuilder("x", {2, 6, 6}, 1).Conv(3, 3, 1, 0).Apply("Relu").Dense(1).Finish("y");
  const std::vector<float> input = RandomValues(72);
  const auto results = [&](const char* device) {
    const nn::DeviceScope scope(device);
    const auto network = nn::MakeOnnxNetwork(graph);
    const auto program = network->Compile({{1, 2, 6, 6}});
    EXPECT_EQ(program->first_input_read.empty(), nn::CurrentDevice() != "cpu");
    const auto session = program->NewSession();
    std::ranges::copy(input, session->Input(0).begin());
    session->Run();
    std::vector<float> all{session->Output(0)[0]};
    std::ranges::copy(session->Gradient(0, 0, 0, {{0, 0, 6, 6}, 6, 6, 6, 1}),
                      std::back_inserter(all));
    nn::Trainer trainer(graph, {});
    trainer.Step(std::array{nn::Examples{{1, 2, 6, 6}, input}}, std::array{3.0F}, 0.1);
    std::ranges::copy(trainer.Result().weights.begin()->second.Floats(), std::back_inserter(all));
    return all;
  };
  EXPECT_THAT(results("lazy"), testing::Pointwise(testing::FloatNear(1e-5), results("cpu")));
}

TEST(FusedKernels, AgreeWithTorchAndWithEachOtherAtEveryVectorWidth) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const auto network = nn::MakeOnnxNetwork(RandomChain(seed));
    const auto fused = network->Compile({BatchOfOne(*network)});
    ASSERT_FALSE(fused->first_input_read.empty()) << "the chain was not recognised";
    const std::vector<float> input = RandomValues(fused->first_input_read.size());
    const std::vector<float> expected =
        Forward(*network->Compile({BatchOfOne(*network)}, nn::Kernels::kTorch), input);
    const std::vector<float> widest = Forward(*fused, input);
    ForEachVectorWidth([&](bool fuses) {
      EXPECT_THAT(Forward(*fused, input), testing::Pointwise(testing::FloatNear(2e-4F), expected));
      EXPECT_TRUE(!fuses || Forward(*fused, input) == widest);
    });
  }
}

TEST(FusedKernels, InputsThatAreNotMarkedAsReadChangeNothingInTorch) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const auto network = nn::MakeOnnxNetwork(RandomChain(seed));
    const std::vector<bool> read = network->Compile({BatchOfOne(*network)})->first_input_read;
    const auto plain = network->Compile({BatchOfOne(*network)}, nn::Kernels::kTorch);
    std::vector<float> input = RandomValues(read.size());
    const std::vector<float> before = Forward(*plain, input);
    for (std::size_t i = 0; i < read.size(); ++i) input[i] = read[i] ? input[i] : 1000;
    EXPECT_EQ(Forward(*plain, input), before);
  }
}

TEST(FusedKernels, GiveAutogradsGradientAndTheSameOutputFromARegionAlone) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const auto network = nn::MakeOnnxNetwork(RandomChain(seed));
    const nn::Shape shape = BatchOfOne(*network);
    const auto rows = static_cast<int>(shape[2]);
    const auto columns = static_cast<int>(shape[3]);
    Rng rng(seed);
    const nn::InputRegion region{
        {rng.Integer(0, 20), rng.Integer(0, 20), rng.Integer(21, columns), rng.Integer(21, rows)},
        rows,
        columns,
        columns,
        1};
    const auto inside = [&](int i) {
      return i % columns >= region.window.left && i % columns < region.window.right &&
             i / columns % rows >= region.window.top && i / columns % rows < region.window.bottom;
    };
    const auto fused_program = network->Compile({shape});
    const auto plain_program = network->Compile({shape}, nn::Kernels::kTorch);
    const auto fused = fused_program->NewSession();
    const auto plain = plain_program->NewSession();
    std::vector<float> input = RandomValues(nn::ElementCount(shape));
    std::ranges::copy(input, fused->Input(0).begin());
    fused->Run();
    for (int i = 0; i < std::ssize(input); ++i)
      fused->Input(0)[i] = plain->Input(0)[i] = input[i] *= inside(i) ? -0.5F : 1;
    fused->RunChanged(region);
    EXPECT_THAT(Forward(*fused_program, input), testing::ElementsAreArray(fused->Output(0)));

    plain->Run();
    const std::span<const float> expected = plain->Gradient(0, 0, 1, region);
    const std::span<const float> actual = fused->Gradient(0, 0, 1, region);
    const float largest =
        std::abs(std::ranges::max(expected, {}, [](float value) { return std::abs(value); }));
    for (int i = 0; i < std::ssize(input); ++i) {
      ASSERT_NEAR(inside(i) ? actual[i] : expected[i], expected[i], 1e-4 * largest) << i;
    }
  }
}

TEST(FusedKernels, PassNanOn) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const auto network = nn::MakeOnnxNetwork(RandomChain(seed));
    const auto program = network->Compile({BatchOfOne(*network)});
    EXPECT_TRUE(std::isnan(
        Forward(*program, std::vector<float>(program->first_input_read.size(), NAN))[0]));
  }
}

// The expected values are ONNX Runtime's, from the data's README.
TEST(OutsideNetworks, GiveTheirListedOutputs) {
  if (OutsideData().empty()) GTEST_SKIP() << "needs SKIDPAD_DATA";
  for (const auto& [file, top, on_pattern, on_grey] :
       {std::tuple{"shastri-lake.onnx", 255.0, 0.137467, -0.060826},
        std::tuple{"deepmaneuver-dave2.onnx", 1.0, -0.000205, -0.000796},
        std::tuple{"udacity-pilotnet.onnx", 255.0, -0.193912, 0.032050},
        std::tuple{"tartu-pilotnet.onnx", 1.0, -0.004789, -0.004800}}) {
    const auto network = nn::LoadNetwork(OutsideData() / "models" / file);
    EXPECT_EQ(network->scales_bytes, top == 255) << file;
    std::vector<float> pattern(nn::ElementCount(BatchOfOne(*network)));
    for (std::size_t i = 0; i < pattern.size(); ++i)
      pattern[i] = static_cast<float>(top * static_cast<double>(7919 * i % 251) / 250);
    for (const nn::Kernels kernels : {nn::Kernels::kFastest, nn::Kernels::kGeneral,
                                      nn::Kernels::kRuntime, nn::Kernels::kTorch}) {
      const auto program = network->Compile({BatchOfOne(*network)}, kernels);
      EXPECT_EQ(program->first_input_read.empty(), kernels != nn::Kernels::kFastest) << file;
      EXPECT_NEAR(Forward(*program, pattern)[0], on_pattern, 1e-5) << file;
      EXPECT_NEAR(Forward(*program, std::vector(pattern.size(), static_cast<float>(top / 2)))[0],
                  on_grey, 1e-5)
          << file;
    }
  }
}

TEST(LoadNetwork, NamesAnOperatorThatNothingRuns) {
  const nn::Graph graph = nn::GraphBuilder("x", {4}, 1).Apply("Wobble").Finish("y");
  EXPECT_THAT(InputErrorOf([&] { nn::MakeOnnxNetwork(graph); }), HasSubstr("Wobble"));
}

TEST(LoadNetwork, AnOperatorThatOnlyOnnxRuntimeKnowsRunsWithoutGradients) {
  const auto gradient_after = [](const char* operation, float expected) {
    const auto network =
        nn::MakeOnnxNetwork(nn::GraphBuilder("x", {1}, 1).Apply(operation).Finish("y"));
    const auto program = network->Compile({{1, 1}}, nn::Kernels::kGeneral);
    const auto session = program->NewSession();
    session->Input(0)[0] = 0.5;
    session->Run();
    EXPECT_NEAR(session->Output(0)[0], expected, 1e-6);
    const std::span<const float> gradient = session->Gradient(0, 0, 0, {{0, 0, 1, 1}, 1, 1, 1, 1});
    return std::vector(gradient.begin(), gradient.end());
  };
  EXPECT_THAT(gradient_after("Sin", std::sin(0.5F)),
              ElementsAre(testing::FloatNear(std::cos(0.5F), 1e-6F)));
  EXPECT_THAT(gradient_after("Sinh", std::sinh(0.5F)), testing::IsEmpty());
}

TEST(LoadNetwork, ExplainsFilesThatAreNoModel) {
  const ScratchFolder folder;
  const auto error = [&](std::string_view name, std::string_view content) {
    return InputErrorOf([&] { nn::LoadNetwork(folder.Write(name, content)); });
  };
  EXPECT_THAT(error("m.pt", "\x80\x02"), HasSubstr("torch.onnx.export"));
  EXPECT_THAT(error("m.onnx", "version https://git-lfs.github.com/spec/v1"),
              HasSubstr("git lfs pull"));
  EXPECT_THAT(error("m.onnx", ""), HasSubstr("not an ONNX"));
  EXPECT_THAT(error("m.onnx", nn::EncodeOnnx(RandomChain(1)).substr(0, 999)),
              HasSubstr("cut short"));
}

TEST(Trainer, FindsTheWeightsOfALinearFunction) {
  nn::Trainer trainer(nn::GraphBuilder("x", {2}, 1).Dense(1).Finish("y"), {});
  const std::vector<float> inputs = RandomValues(64);
  std::vector<float> targets;
  for (std::size_t i = 0; i < inputs.size(); i += 2)
    targets.push_back(0.5F * inputs[i] - 0.25F * inputs[i + 1]);
  for (int step = 0; step < 400; ++step)
    trainer.Step(std::array{nn::Examples{{1, 2}, inputs}}, targets, 0.03 * (1 - step / 400.0));
  EXPECT_THAT(trainer.Result().weights.at("Gemm0.weight").Floats(),
              testing::Pointwise(testing::FloatNear(0.002F), {0.5F, -0.25F}));
}

TEST(FoldNormalisation, MakesTheNetworkTakeRawValues) {
  nn::Graph graph = nn::GraphBuilder("x", {2, 3, 3}, 1).Conv(4, 3, 1).Finish("y");
  std::vector<float> values = RandomValues(18);
  const auto run = [&] {
    return nn::RunGraph(graph, {nn::TensorData::FromFloats({1, 2, 3, 3}, values)})[0].Floats();
  };
  const std::vector<float> expected = run();
  nn::FoldNormalisation(graph, std::array{0.5, -1.0}, std::array{2.0, 0.25});
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = i < 9 ? values[i] * 2 + 0.5F : values[i] * 0.25F - 1;
  EXPECT_THAT(run(), testing::Pointwise(testing::FloatNear(1e-5F), expected));
}

}  // namespace
}  // namespace skidpad
