#include "skidpad/nn/fused/compiler.h"

#include <set>

#include "skidpad/nn/fused/nodes.h"

namespace skidpad::nn::fused {
namespace {

using LayerKind = Layer::Kind;

void Rescale(Filter& filter, const Scaling& scaling) {
  const std::size_t channels = scaling.gains.size();
  const std::size_t run = filter.transposed
                              ? static_cast<std::size_t>(filter.down.kernel) * filter.across.kernel
                              : filter.weights.size() / channels;
  for (std::size_t start = 0; start < filter.weights.size(); start += run) {
    const float gain = scaling.gains[start / run % channels];
    for (float& weight : std::span(filter.weights).subspan(start, run)) weight *= gain;
  }
  for (std::size_t i = 0; i < channels; ++i)
    filter.biases[i] = filter.biases[i] * scaling.gains[i] + scaling.shifts[i];
}

// In multiply-adds: what the kernels save, against what islands and changes of layout cost.
bool PaysOff(const Plan& plan) {
  constexpr double kAnIsland = 100'000;
  constexpr double kARelaidValue = 40;
  double gain = 0;
  for (const Layer& layer : plan.layers) {
    const Layout& output = plan.values[layer.outputs[0]];
    if (layer.kind == LayerKind::kIsland) gain -= kAnIsland;
    if (layer.kind == LayerKind::kRelay) gain -= kARelaidValue * output.channels * output.pixels();
    if (layer.kind == LayerKind::kFilter) {
      const int uses = (layer.filter.transposed ? plan.values[layer.inputs[0]] : output).pixels();
      gain += (uses - 1.0) * static_cast<double>(layer.filter.weights.size()) / 2;
    }
  }
  return gain > 0;
}

// Each Take method returns false for a node that it leaves to an island.
class Compiler {
 public:
  explicit Compiler(FoldedGraph folded) : folded_(std::move(folded)) {}

  std::unique_ptr<Program> Compile() {
    const Graph& graph = folded_.graph;
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.inputs) readers_[name].push_back(&node);
    }
    for (const Port& port : graph.outputs) readers_[port.name].push_back(nullptr);
    for (const Port& port : graph.inputs) plan_.inputs.push_back(AddFlat(port.name));
    for (const Node& node : graph.nodes) {
      if (absorbed_.contains(&node) || Take(node)) continue;
      waiting_.push_back(&node);
    }
    CloseIsland();
    for (const Port& port : graph.outputs)
      plan_.outputs.push_back(Relaid(Find(port.name), /*lanes=*/1));
    if (!PaysOff(plan_)) return nullptr;
    for (const auto& [index, island] : islands_) CompileIsland(island, plan_.layers[index]);
    const std::vector<Port> ports = graph.outputs;
    folded_ = {};
    std::unique_ptr<Program> program = MakeProgram(std::move(plan_));
    program->outputs = ports;
    return program;
  }

 private:
  struct Named {
    std::optional<std::size_t> flat, blocks;
    std::optional<std::size_t> open_layer;  // Whose output no other name has, so it may change.
    std::pair<int, int> padding;            // Left to the one convolution that reads it.
  };

  [[nodiscard]] bool Flows(const std::string& name) const { return folded_.shapes.contains(name); }
  [[nodiscard]] const Shape& ShapeOf(const std::string& name) const {
    return folded_.shapes.at(name);
  }
  [[nodiscard]] const Node* OnlyReader(const std::string& name) {
    return readers_[name].size() == 1 ? readers_[name][0] : nullptr;
  }
  [[nodiscard]] bool IsInBlocks(const std::string& name) const {
    return named_.contains(name) && named_.at(name).blocks;
  }

  std::size_t AddValue(const Layout& layout) {
    plan_.values.push_back(layout);
    return plan_.values.size() - 1;
  }

  std::size_t AddFlat(const std::string& name) {
    Layout layout = ImageOf(ShapeOf(name))
                        .value_or(Layout{1, 1, static_cast<int>(ElementCount(ShapeOf(name)))});
    layout.lanes = 1;
    return named_[name].flat.emplace(AddValue(layout));
  }

  std::size_t Relaid(std::size_t value, int lanes) {
    Layout layout = plan_.values[value];
    layout.lanes = lanes;
    plan_.layers.push_back({LayerKind::kRelay, {value}, {AddValue(layout)}});
    return plan_.values.size() - 1;
  }

  // In whichever layout it has. Islands stay open until a layer needs one of their values.
  std::size_t Find(const std::string& name) {
    if (!named_.contains(name)) CloseIsland();
    const Named& named = named_.at(name);
    return named.blocks ? *named.blocks : named.flat.value();
  }

  std::size_t InBlocks(const std::string& name) {
    const std::size_t value = Find(name);
    return IsInBlocks(name) ? value : named_[name].blocks.emplace(Relaid(value, kBlock));
  }

  std::size_t Flat(const std::string& name) {
    Named& named = named_.at(name);
    return named.flat ? *named.flat : named.flat.emplace(Relaid(Find(name), 1));
  }

  void CloseIsland() {
    const std::vector<const Node*> nodes = std::exchange(waiting_, {});
    const std::set<const Node*> inside(nodes.begin(), nodes.end());
    Graph graph{.opset = folded_.graph.opset};
    Layer layer{LayerKind::kIsland};
    std::set<std::string> known;
    for (const Node* node : nodes) {
      graph.nodes.push_back(*node);
      for (const std::string& name : node->inputs) {
        if (!Flows(name) || !known.insert(name).second) continue;
        graph.inputs.push_back({name, ShapeOf(name)});
        layer.inputs.push_back(Flat(name));
      }
      for (const std::string& name : node->outputs) {
        known.insert(name);
        if (!Flows(name) || std::ranges::all_of(readers_[name], [&](const Node* reader) {
              return inside.contains(reader);
            }))
          continue;
        graph.outputs.push_back({name, ShapeOf(name)});
        layer.outputs.push_back(AddFlat(name));
      }
    }
    if (layer.outputs.empty()) return;
    islands_[plan_.layers.size()] = std::move(graph);
    plan_.layers.push_back(std::move(layer));
  }

  void CompileIsland(Graph graph, Layer& layer) const {
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.inputs) {
        if (!name.empty() && !Flows(name)) graph.weights[name] = folded_.graph.weights.at(name);
      }
    }
    std::vector<Shape> shapes(graph.inputs.size());
    std::ranges::transform(graph.inputs, shapes.begin(), &Port::shape);
    layer.island_network = MakeOnnxNetwork(graph);
    layer.island = layer.island_network->Compile(shapes, Kernels::kRuntime);
  }

  Layer& AddLayer(const std::string& name, Layer layer) {
    layer.outputs = {AddValue(ImageOf(ShapeOf(name)).value())};
    named_[name] = {.blocks = layer.outputs[0], .open_layer = plan_.layers.size()};
    return plan_.layers.emplace_back(std::move(layer));
  }

  // The layer that makes `name` and has no activation yet, if all `uses` of it are the caller's.
  Layer* OpenLayer(const std::string& name, std::size_t uses = 1) {
    const std::optional<std::size_t> index = named_.at(name).open_layer;
    return index && readers_[name].size() == uses &&
                   plan_.layers[*index].activation.kind == Activation::Kind::kNone
               ? &plan_.layers[*index]
               : nullptr;
  }

  // Makes `to` from `from`, in the layer `open` or else in a new one that only copies.
  Layer& Continue(const std::string& from, const std::string& to, Layer* open) {
    if (open != nullptr) {
      named_[to] = named_.at(from);
      return *open;
    }
    const std::size_t input = InBlocks(from);
    const auto lanes = static_cast<std::size_t>(plan_.values[input].planes()) * kBlock;
    return AddLayer(
        to, {.kind = LayerKind::kScale,
             .inputs = {input},
             .filter = {.weights = std::vector(lanes, 1.0F), .biases = std::vector(lanes, 0.0F)}});
  }

  bool Take(const Node& node) {
    std::vector<std::string> flowing;
    std::ranges::copy_if(node.inputs, std::back_inserter(flowing),
                         [&](const std::string& name) { return Flows(name); });
    const auto is_image = [&](const std::string& name) {
      return Flows(name) && ImageOf(ShapeOf(name));
    };
    if (node.outputs.size() != 1 || !is_image(node.outputs[0]) ||
        !std::ranges::all_of(flowing, is_image))
      return false;
    const bool flows_first = flowing.size() == 1 && Flows(node.inputs[0]);
    if (flows_first && (TakeConvolution(node) || TakePadding(node))) return true;
    // Any other node is not worth a change of layout.
    if (std::ranges::none_of(flowing, [&](const std::string& name) { return IsInBlocks(name); }))
      return false;
    if (flows_first && (TakeDense(node) || TakePool(node) || TakeRenaming(node))) return true;
    // A flattened image is still laid out as an image.
    if (std::ranges::any_of(flowing, [&](const std::string& name) {
          return IsInBlocks(name) && plan_.values[Find(name)] != ImageOf(ShapeOf(name));
        }))
      return false;
    if (flowing.size() > 1)
      return flowing.size() == node.inputs.size() && (TakeJoin(node) || TakePair(node));
    return ShapeOf(flowing[0]) == ShapeOf(node.outputs[0]) &&
           (TakeScaling(node, flowing[0]) || (flows_first && TakeActivation(node)));
  }

  void AddFilter(const Node& node, Filter filter) {
    const std::string& name = node.inputs[0];
    // An image of a few channels is read as it comes.
    const bool as_it_comes = !filter.depthwise && ShapeOf(name)[1] < kBlock;
    const std::size_t input = as_it_comes ? Find(name) : InBlocks(name);
    filter.down.pad += named_.at(name).padding.first;
    filter.across.pad += named_.at(name).padding.second;
    AddLayer(node.outputs[0], {.inputs = {input}, .filter = std::move(filter)});
    for (const std::string& weight : std::span(node.inputs).subspan(1)) {
      if (OnlyReader(weight) != nullptr) folded_.graph.weights.erase(weight);
    }
  }

  bool TakeConvolution(const Node& node) {
    std::optional<Filter> filter = NodeReader(folded_, node).Convolution();
    if (filter) AddFilter(node, std::move(*filter));
    return filter.has_value();
  }

  bool TakeDense(const Node& node) {
    std::optional<Filter> filter =
        NodeReader(folded_, node).Dense(plan_.values[Find(node.inputs[0])]);
    if (filter) AddFilter(node, std::move(*filter));
    return filter.has_value();
  }

  bool TakePadding(const Node& node) {
    const std::optional<std::pair<int, int>> padding = NodeReader(folded_, node).Padding();
    const Node* reader = OnlyReader(node.outputs[0]);
    if (!padding || reader == nullptr || reader->op != "Conv" ||
        reader->inputs[0] != node.outputs[0] || reader->outputs.size() != 1 ||
        !ImageOf(ShapeOf(reader->outputs[0])) || !NodeReader(folded_, *reader).Convolution())
      return false;
    Find(node.inputs[0]);
    const Named& plain = named_.at(node.inputs[0]);
    named_[node.outputs[0]] = {plain.flat, plain.blocks, std::nullopt, *padding};
    return true;
  }

  bool TakePool(const Node& node) {
    const NodeReader reader(folded_, node);
    const std::size_t input = Find(node.inputs[0]);
    if (reader.IsMeanOfImage()) {
      AddLayer(node.outputs[0], {LayerKind::kMean, {input}});
    } else if (std::optional<Filter> window = reader.MaxPool()) {
      AddLayer(node.outputs[0], {LayerKind::kMaxPool, {input}, {}, std::move(*window)});
    } else if (std::optional<Filter> average = reader.AveragePool()) {
      AddFilter(node, std::move(*average));
    }
    return named_.contains(node.outputs[0]);
  }

  bool TakeRenaming(const Node& node) {
    static const std::set<std::string> renaming{"Identity", "Flatten", "Reshape", "Squeeze",
                                                "Unsqueeze"};
    const std::size_t value = Find(node.inputs[0]);
    const Shape& shape = ShapeOf(node.outputs[0]);
    if (!renaming.contains(node.op) || (shape.size() == 4 && plan_.values[value] != ImageOf(shape)))
      return false;
    named_[node.outputs[0]] = {.blocks = value};
    return true;
  }

  bool TakeScaling(const Node& node, const std::string& input) {
    const std::optional<Scaling> scaling = NodeReader(folded_, node).AsScaling();
    if (!scaling) return false;
    Layer* open = OpenLayer(input);
    if (open != nullptr && (open->kind != LayerKind::kFilter || open->shortcut)) open = nullptr;
    Filter& filter = Continue(input, node.outputs[0], open).filter;
    if (open != nullptr) {
      Rescale(filter, *scaling);
    } else {
      std::ranges::copy(scaling->gains, filter.weights.begin());
      std::ranges::copy(scaling->shifts, filter.biases.begin());
    }
    return true;
  }

  bool TakeActivation(const Node& node) {
    std::optional<Activation> activation = NodeReader(folded_, node).AsActivation();
    if (!activation) return false;
    const std::string& input = node.inputs[0];
    const Node* last = OnlyReader(node.outputs[0]);
    const bool gates = last != nullptr && last->op == "Mul" && last->outputs.size() == 1 &&
                       std::ranges::count(last->inputs, input) == 1 && !activation->gates &&
                       activation->NeedsItsInput();
    if (gates) absorbed_.insert(last);
    activation->gates = activation->gates || gates;
    Continue(input, (gates ? *last : node).outputs[0], OpenLayer(input, gates ? 2 : 1)).activation =
        std::move(*activation);
    return true;
  }

  bool TakeJoin(const Node& node) {
    if (!NodeReader(folded_, node).JoinsChannels()) return false;
    Layer layer{LayerKind::kJoin};
    for (const std::string& name : node.inputs) layer.inputs.push_back(InBlocks(name));
    AddLayer(node.outputs[0], std::move(layer));
    return true;
  }

  bool TakePair(const Node& node) {
    if (node.op != "Add" && node.op != "Mul") return false;
    const Shape& shape = ShapeOf(node.outputs[0]);
    std::string first = node.inputs[0];
    std::string second = node.inputs[1];
    if (ShapeOf(first) != shape) std::swap(first, second);
    const bool is_gate = node.op == "Mul" && ShapeOf(second) == Shape{1, shape[1], 1, 1};
    if (ShapeOf(first) != shape || (ShapeOf(second) != shape && !is_gate)) return false;
    const std::vector<std::size_t> values{InBlocks(first), InBlocks(second)};
    if (node.op == "Mul") {
      AddLayer(node.outputs[0], {LayerKind::kMultiply, values});
      return true;
    }
    // Values are numbered as they are made, and the later one's layer can add the earlier.
    const std::string& later = values[0] > values[1] ? first : second;
    Layer* open = OpenLayer(later);
    Continue(later, node.outputs[0], open != nullptr && !open->shortcut ? open : nullptr).shortcut =
        std::ranges::min(values);
    return true;
  }

  FoldedGraph folded_;
  std::map<std::string, std::vector<const Node*>> readers_;  // Null for the graph's output.
  std::map<std::string, Named> named_;
  std::vector<const Node*> waiting_;      // For the next island.
  std::map<std::size_t, Graph> islands_;  // By layer, without their weights.
  std::set<const Node*> absorbed_;
  Plan plan_;
};

}  // namespace

std::unique_ptr<Program> Compile(FoldedGraph folded) {
  return Compiler(std::move(folded)).Compile();
}

}  // namespace skidpad::nn::fused
