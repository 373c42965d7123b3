#include "support/random_graph.h"

#include <cmath>

#include "skidpad/base/rng.h"

namespace skidpad {
namespace {

class GraphDice {
 public:
  explicit GraphDice(std::uint64_t seed) : rng_(seed) {
    now_ = {"x", {1, rng_.Integer(1, 4), rng_.Integer(30, 45), rng_.Integer(30, 45)}};
    graph_.inputs = {now_};
    now_ = Activated(Conv(now_, rng_.Integer(25, 45), 3, rng_.Integer(1, 2), 1));
    now_ = Activated(Conv(now_, rng_.Integer(17, 70), 3, 1, 1));
    for (std::uint64_t block = 0; block < 3; ++block) now_ = Block((seed + 5 * block) % 13);
    Finish();
  }

  nn::Graph Take() { return std::move(graph_); }

 private:
  using Value = nn::Port;
  using Attributes = decltype(nn::Node::attributes);

  static nn::Attribute Ints(nn::Shape values) { return {.ints = std::move(values)}; }
  static nn::Attribute Int(std::int64_t value) { return {nn::Attribute::Kind::kInt, {value}}; }

  std::string Store(nn::TensorData tensor) {
    const std::string name = fmt::format("w{}", graph_.weights.size());
    graph_.weights[name] = std::move(tensor);
    return name;
  }

  std::string Weight(const nn::Shape& shape, Interval range) {
    std::vector<float> values(nn::ElementCount(shape));
    for (float& value : values) value = static_cast<float>(rng_.Uniform(range));
    return Store(nn::TensorData::FromFloats(shape, values));
  }

  std::string Integers(const nn::Shape& values) {
    return Store(
        {nn::ElementType::kInt64,
         {std::ssize(values)},
         {reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]}});
  }

  Value Add(const std::string& op, std::vector<std::string> inputs, nn::Shape shape,
            Attributes attributes = {}) {
    const std::string name = fmt::format("v{}", graph_.nodes.size());
    graph_.nodes.push_back({op, std::move(inputs), {name}, std::move(attributes)});
    return {name, std::move(shape)};
  }

  Value Conv(const Value& x, std::int64_t channels, std::int64_t kernel, std::int64_t stride,
             std::int64_t pad, std::int64_t dilation = 1, std::int64_t groups = 1) {
    const std::int64_t inputs = x.shape[1] / groups;
    const double size = std::sqrt(4.0 / static_cast<double>(inputs * kernel * kernel));
    const auto side = [&](std::int64_t from) {
      return (from + 2 * pad - (kernel - 1) * dilation - 1) / stride + 1;
    };
    return Add("Conv",
               {x.name, Weight({channels, inputs, kernel, kernel}, {-size, size}),
                Weight({channels}, {-0.3, 0.3})},
               {1, channels, side(x.shape[2]), side(x.shape[3])},
               {{"strides", Ints({stride, stride})},
                {"pads", Ints({pad, pad, pad, pad})},
                {"dilations", Ints({dilation, dilation})},
                {"group", Int(groups)}});
  }

  Value Activated(const Value& x) {
    constexpr std::array kOps{"Relu",    "LeakyRelu",   "Elu",  "Tanh", "HardSwish",
                              "Sigmoid", "HardSigmoid", "Clip", "PRelu"};
    const std::string op = kOps[rng_.Index(kOps.size())];
    std::vector inputs{x.name};
    if (op == "Clip") inputs = {x.name, Weight({}, {-0.5, 0}), Weight({}, {1, 2})};
    if (op == "PRelu") inputs.push_back(Weight({x.shape[1], 1, 1}, {-0.5, 0.5}));
    const Value y = Add(op, inputs, x.shape);
    return op.ends_with("Sigmoid") ? Add("Mul", {y.name, x.name}, x.shape) : y;
  }

  Value Normalised(const Value& x) {
    const nn::Shape each{x.shape[1]};
    return Add("BatchNormalization",
               {x.name, Weight(each, {0.5, 1.5}), Weight(each, {-1, 1}), Weight(each, {-1, 1}),
                Weight(each, {0.5, 1.5})},
               x.shape);
  }

  Value Block(std::uint64_t kind) {
    const Value x = now_;
    const std::int64_t channels = x.shape[1];
    const nn::Shape halved{1, channels, (x.shape[2] + 1) / 2, (x.shape[3] + 1) / 2};
    switch (kind) {
      case 0: {
        const Value inner = Normalised(Conv(Activated(Conv(x, 21, 3, 1, 1)), channels, 3, 1, 1));
        return Activated(Add("Add", {inner.name, x.name}, x.shape));
      }
      case 1: {
        const Value inner = Conv(x, 35, 3, 2, 1);
        return Activated(Add("Add", {inner.name, Conv(x, 35, 1, 2, 0).name}, inner.shape));
      }
      case 2:
        return Activated(Conv(x, channels, rng_.Integer(2, 5), rng_.Integer(1, 2), 2, 1, channels));
      case 3: {
        const Value mean = Add("GlobalAveragePool", {x.name}, {1, channels, 1, 1});
        const Value gate = Conv(Activated(Conv(mean, 5, 1, 1, 0)), channels, 1, 1, 0);
        return Add("Mul", {Add("Sigmoid", {gate.name}, gate.shape).name, x.name}, x.shape);
      }
      case 4:
        return Activated(Normalised(
            Add("Concat", {Conv(x, 7, 3, 1, 2, 2).name, x.name, Conv(x, 12, 1, 1, 0).name},
                {1, channels + 19, x.shape[2], x.shape[3]}, {{"axis", Int(1)}})));
      case 5:
      case 6: {
        Attributes window{{"kernel_shape", Ints({3, 3})},
                          {"strides", Ints({2, 2})},
                          {"pads", Ints({1, 1, 1, 1})}};
        if (kind == 6) window["count_include_pad"] = Int(rng_.Integer(0, 1));
        return Add(kind == 5 ? "MaxPool" : "AveragePool", {Conv(x, channels, 1, 1, 0).name}, halved,
                   window);
      }
      case 7:
        return Activated(
            Normalised(Add("ConvTranspose", {x.name, Weight({channels, 9, 3, 2}, {-0.3, 0.3})},
                           {1, 9, 2 * x.shape[2], 2 * x.shape[3]},
                           {{"strides", Ints({2, 2})},
                            {"pads", Ints({1, 0, 1, 0})},
                            {"output_padding", Ints({1, 0})}})));
      case 8:
        return Conv(Add("Pad", {x.name, Integers({0, 0, 0, 2, 0, 0, 1, 1})},
                        {1, channels, x.shape[2] + 1, x.shape[3] + 3}),
                    18, 3, rng_.Integer(1, 2), 0);
      case 9: {
        const Value other = Add("Sub", {Weight({channels, 1, 1}, {-1, 1}), x.name}, x.shape);
        return Add("Div", {Add("Mul", {other.name, x.name}, x.shape).name, Weight({}, {1, 2})},
                   x.shape);
      }
      case 10: {
        const Value odd = Add("Sin", {x.name}, x.shape);
        return Add("Add", {Conv(odd, channels, 3, 1, 1).name, odd.name}, x.shape);
      }
      case 11:
        return Activated(Conv(Conv(x, 12, 1, 1, 0), 20, 3, 1, 1, 1, /*groups=*/4));
      default:
        return Activated(Conv(Conv(x, 80, 4, 4, 1), 90, 3, 1, 1));
    }
  }

  void Finish() {
    const std::int64_t channels = now_.shape[1];
    const Value flat = rng_.Chance(0.5) ? Add("ReduceMean", {now_.name}, {1, channels},
                                              {{"axes", Ints({2, 3})}, {"keepdims", Int(0)}})
                                        : Add("Reshape", {now_.name, Integers({1, -1})},
                                              {1, channels * now_.shape[2] * now_.shape[3]});
    const double size = 1 / std::sqrt(static_cast<double>(flat.shape[1]));
    const Value hidden =
        Add("MatMul", {flat.name, Weight({flat.shape[1], 20}, {-size, size})}, {1, 20});
    graph_.outputs = {Add("Gemm",
                          {Add("Tanh", {hidden.name}, hidden.shape).name, Weight({3, 20}, {-1, 1}),
                           Weight({3}, {-1, 1})},
                          {1, 3}, {{"transB", Int(1)}})};
  }

  nn::Graph graph_;
  Rng rng_;
  Value now_;
};

}  // namespace

nn::Graph RandomGraph(std::uint64_t seed) { return GraphDice(seed).Take(); }

}  // namespace skidpad
