#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "skidpad/base/files.h"
#include "skidpad/nn/network.h"
#include "skidpad/nn/onnx_file.h"
#include "support/support.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// Widened by the Cast operator, whose own cases are compared with plain floats.
std::vector<float> AsFloats(const nn::TensorData& tensor) {
  nn::Graph graph{.inputs = {{"x"}}, .outputs = {{"y"}}, .nodes = {{"Cast", {"x"}, {"y"}}}};
  graph.nodes[0].attributes["to"].ints = {static_cast<int>(nn::ElementType::kFloat)};
  return tensor.type == nn::ElementType::kFloat ? tensor.Floats()
                                                : nn::RunGraph(graph, {tensor})[0].Floats();
}

void ExpectSame(const nn::TensorData& actual, const nn::TensorData& expected) {
  ASSERT_EQ(actual.type, expected.type);
  ASSERT_EQ(actual.shape, expected.shape);
  const std::vector<float> got = AsFloats(actual);
  const std::vector<float> wanted = AsFloats(expected);
  const float relative =
      expected.type == nn::ElementType::kBfloat16 ? 0x1p-7F : 1e-3F;  // As in ONNX's runner.
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const bool same = got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i])) ||
                      std::abs(got[i] - wanted[i]) <= 1e-6F + relative * std::abs(wanted[i]);
    ASSERT_TRUE(same) << "element " << i << " is " << got[i] << ", not " << wanted[i];
  }
}

std::vector<nn::TensorData> ReadTensors(const fs::path& folder, std::string_view kind,
                                        std::size_t count) {
  std::vector<nn::TensorData> tensors(count);
  for (std::size_t i = 0; i < count; ++i)
    tensors[i] = nn::ReadOnnxTensor(folder / "test_data_set_0" / fmt::format("{}_{}.pb", kind, i));
  return tensors;
}

// Runs ONNX's own node tests, from the installed Python package. A case may be skipped only because
// the product refuses it by name, and docs/onnx-skipped-cases.txt must list exactly those.
// SKIDPAD_REWRITE=1 writes that list.
TEST(OnnxNodeTests, EverySupportedOperatorPassesItsCases) {
  const char* peers = std::getenv("SKIDPAD_PEERS");
  if (peers == nullptr) GTEST_SKIP() << "needs the Python environment; use ./dev test";
  const std::vector<std::string> operators = nn::SupportedOperators();
  const auto supported = [&](const std::string& op) {
    return std::ranges::binary_search(operators, op);
  };
  std::set<std::string> passed_alone;
  std::map<std::string, std::set<std::string>> skipped;
  int passed = 0;
  for (const auto& entry : fs::directory_iterator(
           fs::path(peers) / "lib/python3.13/site-packages/onnx/backend/test/data/node")) {
    const std::string name = entry.path().filename().string();
    SCOPED_TRACE(name);
    if (!std::ranges::all_of(nn::OperatorsIn(entry.path() / "model.onnx"), supported)) continue;
    try {
      const nn::Graph graph = nn::ReadOnnx(entry.path() / "model.onnx");
      const auto expected = ReadTensors(entry.path(), "output", graph.outputs.size());
      const auto actual =
          nn::RunGraph(graph, ReadTensors(entry.path(), "input", graph.inputs.size()));
      for (std::size_t i = 0; i < expected.size(); ++i) ExpectSame(actual[i], expected[i]);
      if (graph.nodes.size() == 1) passed_alone.insert(graph.nodes[0].op);
      ++passed;
    } catch (const nn::Unsupported& refusal) {
      skipped[refusal.what()].insert(name);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  }
  EXPECT_THAT(passed_alone, testing::ElementsAreArray(operators));

  std::string list = fmt::format(
      "ONNX's node tests that use only supported operators: {} pass, and these are skipped.\n",
      passed);
  for (const auto& [reason, names] : skipped) {
    list += fmt::format("\n{} ({})\n", reason, names.size());
    for (const std::string& name : names) list += fmt::format("  {}\n", name);
  }
  const fs::path documented = SKIDPAD_SOURCE_DIR "/docs/onnx-skipped-cases.txt";
  if (std::getenv("SKIDPAD_REWRITE") != nullptr) WriteFileAtomically(documented, list);
  EXPECT_EQ(list, ReadFile(documented, kMegabyte));
}

}  // namespace
}  // namespace skidpad
