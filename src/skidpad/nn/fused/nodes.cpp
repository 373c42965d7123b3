#include "skidpad/nn/fused/nodes.h"

#include <cmath>
#include <cstring>
#include <limits>

namespace skidpad::nn::fused {
namespace {

// These keep every offset within an int, borders included.
constexpr std::int64_t kMaxImageValues = 1 << 27;
constexpr std::int64_t kMaxReach = 128;

}  // namespace

std::optional<Layout> ImageOf(const Shape& shape) {
  if ((shape.size() != 2 && shape.size() != 4) || shape[0] != 1) return std::nullopt;
  const Shape sides = shape.size() == 4 ? shape : Shape{1, shape[1], 1, 1};
  if ((sides[1] + kBlock) * sides[2] * sides[3] > kMaxImageValues) return std::nullopt;
  return Layout{static_cast<int>(sides[1]), static_cast<int>(sides[2]), static_cast<int>(sides[3])};
}

bool NodeReader::Given(std::size_t input) const {
  return input < node_.inputs.size() && !node_.inputs[input].empty();
}

const TensorData* NodeReader::Constant(std::size_t input) const {
  if (!Given(input)) return nullptr;
  const auto found = folded_.graph.weights.find(node_.inputs[input]);
  return found == folded_.graph.weights.end() ? nullptr : &found->second;
}

Shape NodeReader::Ints(std::string_view name, const Shape& fallback) const {
  const auto found = node_.attributes.find(name);
  return found == node_.attributes.end() ? fallback : found->second.ints;
}

std::int64_t NodeReader::Int(std::string_view name, std::int64_t fallback) const {
  return Ints(name).empty() ? fallback : Ints(name)[0];
}

Shape NodeReader::InputOrInts(std::size_t input, std::string_view name) const {
  const TensorData* tensor = Constant(input);
  if (tensor == nullptr || tensor->type != ElementType::kInt64 || tensor->bytes.empty())
    return Ints(name);
  Shape values(tensor->bytes.size() / sizeof(std::int64_t));
  std::memcpy(values.data(), tensor->bytes.data(), tensor->bytes.size());
  return values;
}

float NodeReader::Float(std::string_view name, float fallback) const {
  const auto found = node_.attributes.find(name);
  return found == node_.attributes.end() || found->second.floats.empty() ? fallback
                                                                         : found->second.floats[0];
}

std::optional<float> NodeReader::InputOrFloat(std::size_t input, std::string_view name,
                                              float fallback) const {
  if (!Given(input)) return Float(name, fallback);
  if (Constant(input) == nullptr || Constant(input)->Floats().size() != 1) return std::nullopt;
  return Constant(input)->Floats()[0];
}

bool NodeReader::HasText(std::string_view name, std::string_view usual) const {
  const auto found = node_.attributes.find(name);
  return found == node_.attributes.end() || found->second.texts == std::vector{std::string(usual)};
}

std::vector<float> NodeReader::ByChannel(std::size_t input) const {
  if (Constant(input) == nullptr) return {};
  const std::vector<float> values = Constant(input)->Floats();
  const Shape& shape = Constant(input)->shape;
  const std::int64_t channels = output_shape()[1];
  const std::size_t from_end = output_shape().size() - 1;
  if (values.size() == 1) return std::vector(static_cast<std::size_t>(channels), values[0]);
  const bool fits = std::ssize(values) == channels && shape.size() >= from_end &&
                    shape[shape.size() - from_end] == channels;
  return fits ? values : std::vector<float>();
}

std::optional<Filter> NodeReader::Window() const {
  const Shape kernel = Ints("kernel_shape");
  const Shape strides = Ints("strides", {1, 1});
  const Shape dilations = Ints("dilations", {1, 1});
  const Shape pads = Ints("pads", {0, 0, 0, 0});
  if (input_shape().size() != 4 || kernel.size() != 2 || strides.size() != 2 ||
      dilations.size() != 2 || pads.size() != 4 || !HasText("auto_pad", "NOTSET"))
    return std::nullopt;
  Filter filter;
  std::int64_t bordered = input_shape()[1] + kBlock;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const auto [least, most] = std::minmax(
        {kernel[axis], strides[axis], dilations[axis], pads[axis] + 1, pads[axis + 2] + 1});
    if (least < 1 || most > kMaxReach || kernel[axis] * dilations[axis] > kMaxReach)
      return std::nullopt;
    (axis == 0 ? filter.down : filter.across) =
        Slide{static_cast<int>(kernel[axis]), static_cast<int>(strides[axis]),
              static_cast<int>(dilations[axis]), static_cast<int>(pads[axis])};
    bordered *= input_shape()[axis + 2] + 2 * (most + kernel[axis] * dilations[axis]);
  }
  if (bordered > 4 * kMaxImageValues) return std::nullopt;
  return filter;
}

std::optional<Filter> NodeReader::Convolution() const {
  const bool transposed = node_.op == "ConvTranspose";
  if ((node_.op != "Conv" && !transposed) || Constant(1) == nullptr ||
      (Given(2) && Constant(2) == nullptr) || !Ints("output_shape").empty())
    return std::nullopt;
  std::optional<Filter> filter = Window();
  if (!filter) return std::nullopt;
  const std::int64_t from = input_shape()[1];
  const std::int64_t to = output_shape()[1];
  const std::int64_t groups = Int("group", 1);
  filter->transposed = transposed;
  filter->depthwise = groups > 1;
  if (filter->depthwise && (groups != from || groups != to)) return std::nullopt;
  filter->weights = Constant(1)->Floats();
  filter->biases = Given(2) ? Constant(2)->Floats() : std::vector<float>(to);
  if (std::ssize(filter->biases) != to || std::ssize(filter->weights) != from / groups * to *
                                                                             filter->down.kernel *
                                                                             filter->across.kernel)
    return std::nullopt;
  return filter;
}

std::optional<Filter> NodeReader::Dense(const Layout& input) const {
  if ((node_.op != "Gemm" && node_.op != "MatMul") || input_shape().size() != 2 ||
      Constant(1) == nullptr || Constant(1)->shape.size() != 2 || Int("transA", 0) != 0)
    return std::nullopt;
  const std::size_t from = ElementCount(input_shape());
  const std::size_t to = ElementCount(output_shape());
  const std::vector<float> matrix = Constant(1)->Floats();
  Filter filter{.down = {input.rows},
                .across = {input.columns},
                .weights = matrix,
                .biases = Given(2) ? ByChannel(2) : std::vector<float>(to)};
  if (matrix.size() != from * to || filter.biases.size() != to) return std::nullopt;
  if (Int("transB", 0) == 0) {
    for (std::size_t i = 0; i < matrix.size(); ++i)
      filter.weights[i % to * from + i / to] = matrix[i];
  }
  const float alpha = Float("alpha", 1);
  for (float& weight : filter.weights) weight *= alpha;
  for (float& bias : filter.biases) bias *= Float("beta", 1);
  return filter;
}

std::optional<Filter> NodeReader::AveragePool() const {
  std::optional<Filter> filter = node_.op == "AveragePool" ? Window() : std::nullopt;
  if (!filter || Int("ceil_mode", 0) != 0 ||
      (Int("count_include_pad", 0) == 0 && Ints("pads") != Shape(4)))
    return std::nullopt;
  const int taps = filter->down.kernel * filter->across.kernel;
  filter->depthwise = true;
  filter->weights.assign(output_shape()[1] * taps, 1 / static_cast<float>(taps));
  filter->biases.assign(output_shape()[1], 0);
  return filter;
}

std::optional<Filter> NodeReader::MaxPool() const {
  return node_.op == "MaxPool" && Ints("dilations", {1, 1}) == Shape{1, 1} ? Window()
                                                                           : std::nullopt;
}

std::optional<Scaling> NodeReader::AsScaling() const {
  const auto channels = static_cast<std::size_t>(output_shape()[1]);
  Scaling scaling{std::vector<float>(channels, 1), std::vector<float>(channels, 0)};
  if (node_.op == "BatchNormalization") {
    std::vector<std::vector<float>> parts;
    for (std::size_t i = 1; i <= 4; ++i) {
      if (Constant(i) == nullptr || parts.emplace_back(Constant(i)->Floats()).size() != channels)
        return std::nullopt;
    }
    for (std::size_t i = 0; i < channels; ++i) {
      scaling.gains[i] = parts[0][i] / std::sqrt(parts[3][i] + Float("epsilon", 1e-5F));
      scaling.shifts[i] = parts[1][i] - parts[2][i] * scaling.gains[i];
    }
    return scaling;
  }
  const std::string& op = node_.op;
  const bool flows_first = Constant(0) == nullptr;
  if (op != "Add" && op != "Sub" && op != "Mul" && (op != "Div" || !flows_first))
    return std::nullopt;
  const std::vector<float> values = ByChannel(flows_first ? 1 : 0);
  if (values.empty()) return std::nullopt;
  for (std::size_t i = 0; i < channels; ++i) {
    if (op == "Mul" || op == "Div") {
      scaling.gains[i] = op == "Mul" ? values[i] : 1 / values[i];
    } else {
      scaling.gains[i] = op == "Sub" && !flows_first ? -1 : 1;
      scaling.shifts[i] = op == "Sub" && flows_first ? -values[i] : values[i];
    }
  }
  return scaling;
}

std::optional<Activation> NodeReader::AsActivation() const {
  using enum Activation::Kind;
  constexpr float kEndless = std::numeric_limits<float>::infinity();
  const std::string& op = node_.op;
  if (op == "Relu") return Activation{kClip, 0, kEndless};
  if (op == "Elu") return Activation{kElu, Float("alpha", 1)};
  if (op == "Tanh") return Activation{kTanh};
  if (op == "Sigmoid") return Activation{kSigmoid};
  if (op == "HardSwish") return Activation{kHardSigmoid, 1.0F / 6, 0.5F, /*gates=*/true};
  if (op == "HardSigmoid")
    return Activation{kHardSigmoid, Float("alpha", 0.2F), Float("beta", 0.5F)};
  if (op == "Clip") {
    const std::optional<float> low = InputOrFloat(1, "min", -kEndless);
    const std::optional<float> high = InputOrFloat(2, "max", kEndless);
    if (low && high) return Activation{kClip, *low, *high};
  }
  if (op != "LeakyRelu" && op != "PRelu") return std::nullopt;
  const std::vector<float> slopes =
      op == "PRelu" ? ByChannel(1) : std::vector(output_shape()[1], Float("alpha", 0.01F));
  if (slopes.empty()) return std::nullopt;
  Activation leaky{.kind = kLeaky, .slopes = {slopes.begin(), slopes.end()}};
  leaky.slopes.resize(slopes.size() + kBlock);
  return leaky;
}

std::optional<std::pair<int, int>> NodeReader::Padding() const {
  if (node_.op != "Pad" || Given(3) || !HasText("mode", "constant") ||
      InputOrFloat(2, "value", 0) != 0.0F)
    return std::nullopt;
  const Shape pads = InputOrInts(1, "pads");
  if (pads.size() != 8 || std::ranges::min(pads) < 0 || std::ranges::max(pads) > kMaxReach ||
      pads[0] + pads[1] + pads[4] + pads[5] != 0)
    return std::nullopt;
  return std::pair(static_cast<int>(pads[2]), static_cast<int>(pads[3]));
}

bool NodeReader::IsMeanOfImage() const {
  if (node_.op != "ReduceMean") return node_.op == "GlobalAveragePool";
  Shape axes = InputOrInts(1, "axes");
  for (std::int64_t& axis : axes) axis += axis < 0 ? 4 : 0;
  return input_shape().size() == 4 && std::ranges::is_permutation(axes, Shape{2, 3});
}

bool NodeReader::JoinsChannels() const {
  const std::int64_t axis = Int("axis", 0);
  return node_.op == "Concat" && (axis == 1 || axis == 1 - std::ssize(output_shape()));
}

}  // namespace skidpad::nn::fused
