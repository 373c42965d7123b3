#include "skidpad/base/files.h"
#include "skidpad/nn/hub.h"
#include "skidpad/nn/network.h"
#include "skidpad/nn/resnet.h"
#include "support/support.h"

namespace skidpad::nn {
namespace {

TensorData Filled(const Shape& shape, float value) {
  return TensorData::FromFloats(shape, std::vector(ElementCount(shape), value));
}

std::string WithHeader(const std::string& header, const std::string& data) {
  const std::uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data;
}

TEST(Safetensors, ReadsBackWhatItWrote) {
  const ScratchFolder folder;
  const TensorMap tensors{{"a", {ElementType::kUint8, {3}, "xyz"}}, {"b", Filled({2, 3}, 1.5)}};
  const Safetensors read =
      ReadSafetensors(folder.Write("w.safetensors", EncodeSafetensors(tensors, {{"k", "v"}})));
  EXPECT_EQ(read.metadata, (Metadata{{"k", "v"}}));
  EXPECT_EQ(read.tensors.at("a").bytes, "xyz");
  EXPECT_THAT(read.tensors.at("b").shape, ElementsAre(2, 3));
  EXPECT_EQ(read.tensors.at("b").Floats(), std::vector(6, 1.5F));
}

TEST(Safetensors, WidensHalfPrecision) {
  using namespace std::string_literals;
  EXPECT_THAT(ToFloats({ElementType::kHalf, {3}, "\x00\x3c\x00\xc1\x01\x00"s}),
              ElementsAre(1, -2.5, 0x1p-24));
  EXPECT_THAT(ToFloats({ElementType::kBfloat16, {1}, "\x20\xc0"s}), ElementsAre(-2.5));
}

TEST(Safetensors, NamesWhatIsWrongBeforeTakingMemory) {
  const ScratchFolder folder;
  const auto error = [&](const std::string& content) {
    return InputErrorOf([&] { ReadSafetensors(folder.Write("w.safetensors", content)); });
  };
  const auto tensor = [](std::string_view shape, std::string_view offsets) {
    return fmt::format(R"({{"w":{{"dtype":"F32","shape":{},"data_offsets":{}}}}})", shape, offsets);
  };
  EXPECT_THAT(error("short"), AllOf(HasSubstr("w.safetensors"), HasSubstr("cut short")));
  EXPECT_THAT(error("version https://git-lfs"), HasSubstr("Git LFS"));
  EXPECT_THAT(error(WithHeader(tensor("[2]", "[0,4]"), "1234")), HasSubstr("needs 8 bytes"));
  EXPECT_THAT(error(WithHeader(tensor("[-1]", "[0,4]"), "1234")), HasSubstr("tensor 'w'"));
  EXPECT_THAT(error(WithHeader(tensor("[1]", "[4,8]"), "12345678")), HasSubstr("must follow"));
  EXPECT_THAT(error(WithHeader(tensor("[500000000]", "[0,2000000000]"), "1234")),
              HasSubstr("cut short"));
}

// One channel throughout. Each convolution has one tap, and its normalisation maps x to 2x - 1.
TensorMap TinyResNet() {
  TensorMap tensors{{"fc.weight", Filled({2, 1}, 3)}, {"fc.bias", Filled({2}, 0.5)}};
  const auto unit = [&](const std::string& conv, const std::string& norm, int inputs) {
    tensors[conv + ".weight"] = Filled({1, inputs, 1, 1}, 1);
    for (const auto& [part, value] :
         {std::pair{".weight", 4.0F}, {".bias", 1}, {".running_mean", 1}, {".running_var", 4}})
      tensors[norm + part] = Filled({1}, value);
  };
  unit("conv1", "bn1", 3);
  unit("layer1.0.conv1", "layer1.0.bn1", 1);
  unit("layer1.0.conv2", "layer1.0.bn2", 1);
  return tensors;
}

TEST(ResNet, FoldsNormalisationAndCanBeCut) {
  Graph graph = ResNetGraph(TinyResNet());
  const TensorData images = Filled({2, 3, 8, 8}, 1);
  // The stem gives 5, the block 5 + 17, and the classifier three times that and a half.
  EXPECT_THAT(RunGraph(graph, {images}).at(0).Floats(),
              testing::Each(testing::FloatNear(66.5, 1e-3)));
  CutGraph(graph, "stage1");
  EXPECT_FALSE(graph.weights.contains("classifier.weight"));
  EXPECT_THAT(RunGraph(graph, {images}).at(0).shape, ElementsAre(2, 1, 2, 2));
}

TEST(ResNet, RefusesTensorsThatItWouldIgnoreOrLacks) {
  TensorMap tensors = TinyResNet();
  tensors["layer1.0.se.fc1.weight"] = Filled({1}, 0);
  EXPECT_THAT(InputErrorOf([&] { ResNetGraph(tensors); }), HasSubstr("layer1.0.se.fc1.weight"));
  tensors.erase("bn1.bias");
  EXPECT_THAT(InputErrorOf([&] { ResNetGraph(tensors); }), HasSubstr("'bn1.bias'"));
}

TEST(Hub, AFolderMustHoldTheWeights) {
  const ScratchFolder folder;
  folder.Write(kHubConfig, "{}");
  EXPECT_THAT(InputErrorOf([&] { FindHubModel(folder.path()); }),
              HasSubstr("has no model.safetensors"));
  folder.Write(kHubWeights, "");
  EXPECT_EQ(FindHubModel(folder.path()), folder.path());
  EXPECT_THAT(InputErrorOf([] { FindHubModel("--help"); }), HasSubstr("neither a folder nor"));
}

}  // namespace
}  // namespace skidpad::nn
