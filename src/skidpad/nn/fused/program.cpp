// Runs a plan forward, and backward within the pixels that a region of the input can reach.
#include <mutex>

#include "skidpad/nn/fused/arena.h"
#include "skidpad/nn/fused/filter_kernels.h"
#include "skidpad/nn/fused/pixel_kernels.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::nn::fused {
namespace {

class FusedProgram final : public Program {
 public:
  explicit FusedProgram(Plan given) : plan(std::move(given)) { shares_passes = true; }

  [[nodiscard]] std::unique_ptr<Session> NewSession() const override;
  void RunTogether(std::span<Session* const> sessions) const override;

  // Made on first use, because they double the memory of the weights.
  const std::vector<PackedFilter>& Adjoints() const {
    std::call_once(once_, [&] { adjoints_ = PackAll(PackAdjoint); });
    return adjoints_;
  }

  Plan plan;
  Arena sharing = Arena::Sharing(plan);
  Arena keeping = Arena::Keeping(plan);
  std::vector<PackedFilter> filters = PackAll(Pack);  // By layer.

 private:
  std::vector<PackedFilter> PackAll(decltype(Pack) pack) const {
    std::vector<PackedFilter> packed;
    packed.reserve(plan.layers.size());
    for (const Layer& layer : plan.layers) {
      packed.push_back(
          layer.kind == Layer::Kind::kFilter
              ? pack(layer.filter, plan.values[layer.inputs[0]], plan.values[layer.outputs[0]])
              : PackedFilter());
    }
    return packed;
  }

  mutable std::once_flag once_;
  mutable std::vector<PackedFilter> adjoints_;
};

// For each value, the pixels that `region` of one input can change.
std::vector<PixelWindow> ConeOf(const Plan& plan, std::size_t input, const InputRegion& region) {
  std::vector<PixelWindow> cone(plan.values.size());
  const Layout& image = plan.values[input];
  const bool is_planar = region.rows == image.rows && region.columns == image.columns &&
                         region.row_step == image.columns && region.column_step == 1;
  cone[input] = is_planar ? region.window : image.Whole();
  for (const Layer& layer : plan.layers) {
    for (const std::size_t output : layer.outputs) {
      const Layout& layout = plan.values[output];
      const auto include = [&](const PixelWindow& part) {
        if (IsEmpty(part)) return;
        if (IsEmpty(cone[output])) cone[output] = part;
        cone[output].Include(part.left, part.top);
        cone[output].Include(part.right - 1, part.bottom - 1);
      };
      if (layer.shortcut) include(cone[*layer.shortcut]);
      for (const std::size_t from : layer.inputs) {
        if (IsEmpty(cone[from])) continue;
        const bool spreads = layer.kind == Layer::Kind::kIsland ||
                             layer.kind == Layer::Kind::kMean || layer.filter.transposed ||
                             plan.values[from].pixels() == 1;
        include(spreads ? layout.Whole()
                        : Reached(layer.filter.down, layer.filter.across, cone[from], layout));
      }
    }
  }
  return cone;
}

std::span<float> AllOf(const Planes& image) { return {image.values, image.size()}; }

class FusedSession final : public ReversibleSession {
 public:
  explicit FusedSession(const FusedProgram& program)
      : program_(program), plan_(program.plan), arena_(&program.sharing), values_(arena_->size) {
    for (const std::size_t input : plan_.inputs) inputs_.emplace_back(plan_.values[input].size());
    for (const Layer& layer : plan_.layers)
      islands_.push_back(layer.island ? layer.island->NewSession() : nullptr);
    for (const std::size_t output : plan_.outputs)
      outputs_.emplace_back(plan_.values[output].size());
  }

  std::span<float> Input(std::size_t index) override { return inputs_.at(index); }
  [[nodiscard]] std::span<const float> Output(std::size_t index) const override {
    return outputs_.at(index);
  }

  void Run() override {
    for (std::size_t i = 0; i < plan_.layers.size(); ++i) Forward(i);
  }

  void Forward(std::size_t index) {
    const Layer& layer = plan_.layers[index];
    const Planes output = Value(layer.outputs[0]);
    Planes sums = output;
    sums.values = &values_[arena_->sum_starts[layer.outputs[0]]];
    const float* shortcut = layer.shortcut ? Value(*layer.shortcut).values : nullptr;
    const auto finish = [&](int block, int first, int end) {
      const int at = output.At(block, 0, first);
      Activate(layer.activation, block, end - first, shortcut != nullptr ? shortcut + at : nullptr,
               sums.values + at, output.values + at);
    };
    if (layer.kind == Layer::Kind::kIsland) {
      RunIsland(layer, *islands_[index]);
    } else if (layer.kind == Layer::Kind::kRelay) {
      Relay(Value(layer.inputs[0]), output, Writing::kOver);
    } else if (layer.kind == Layer::Kind::kFilter) {
      Convolve(program_.filters[index], Value(layer.inputs[0]), sums, std::cref(finish));
    } else {
      const std::vector<Planes> inputs = InputsOf(layer);
      for (int block = 0; block < output.planes(); ++block) {
        RunBlock(layer, inputs, sums, block);
        finish(block, 0, output.pixels());
      }
    }
  }

  std::span<const float> Backward(std::size_t input, std::size_t output,
                                  std::span<const float> output_gradient,
                                  const InputRegion& region) override {
    // Most sessions never give a gradient, and are faster for keeping nothing.
    if (std::exchange(arena_, &program_.keeping) != &program_.keeping) {
      values_.assign(arena_->size, 0);
      gradients_.resize(program_.sharing.size);
      Run();
    }
    cone_ = ConeOf(plan_, plan_.inputs.at(input), region);
    has_gradient_.assign(plan_.values.size(), false);
    std::ranges::copy(output_gradient, GradientOf(plan_.outputs.at(output)).values);
    for (std::size_t i = plan_.layers.size(); i-- > 0;) {
      if (!plan_.layers[i].island) {
        Back(i);
      } else if (!BackIsland(i)) {
        return {};
      }
    }
    return AllOf(GradientOf(plan_.inputs[input]));
  }

 private:
  // The ports have memory of their own, which stays in place when the arena changes.
  Planes Value(std::size_t value) {
    float* start = &values_[arena_->starts[value]];
    const Layout& layout = plan_.values[value];
    for (std::size_t i = 0; layout.flat() && i < outputs_.size(); ++i)
      start = plan_.outputs[i] == value ? outputs_[i].data() : start;
    return {layout, value < inputs_.size() ? inputs_[value].data() : start, layout.Whole()};
  }

  std::vector<Planes> InputsOf(const Layer& layer) {
    std::vector<Planes> inputs;
    inputs.reserve(layer.inputs.size());
    for (const std::size_t input : layer.inputs) inputs.push_back(Value(input));
    return inputs;
  }

  // Zero when first asked for.
  Planes GradientOf(std::size_t value) {
    const Planes gradient{plan_.values[value], &gradients_[program_.sharing.starts[value]],
                          cone_[value]};
    if (!has_gradient_[value] && !IsEmpty(gradient.window)) Clear(gradient);
    has_gradient_[value] = true;
    return gradient;
  }

  [[nodiscard]] bool Carries(std::size_t value) const {
    return has_gradient_[value] && !IsEmpty(cone_[value]);
  }

  void RunIsland(const Layer& layer, Session& island) {
    for (std::size_t i = 0; i < layer.inputs.size(); ++i)
      std::ranges::copy(AllOf(Value(layer.inputs[i])), island.Input(i).begin());
    island.Run();
    for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
      const Planes output = Value(layer.outputs[i]);
      if (island.Output(i).size() != output.size())
        throw InputError("a tensor inside the model changed its size");
      std::ranges::copy(island.Output(i), output.values);
    }
  }

  void BackFilter(const PackedFilter& adjoint, const Planes& of_output, const Planes& of_input) {
    if (!of_input.flat()) {
      AddConvolved(adjoint, of_output, of_input);
      return;
    }
    in_blocks_.resize(std::max(in_blocks_.size(), of_input.InBlocks().size()));
    const Planes blocks{of_input.InBlocks(), in_blocks_.data(), of_input.window};
    Clear(blocks);
    AddConvolved(adjoint, of_output, blocks);
    Relay(blocks, of_input, Writing::kAdding);
  }

  void Back(std::size_t index) {
    const Layer& layer = plan_.layers[index];
    if (!Carries(layer.outputs[0])) return;
    const Planes of_output = GradientOf(layer.outputs[0]);
    const float* sums = &values_[arena_->sum_starts[layer.outputs[0]]];
    of_output.ForEachRun([&](int block, int at, int pixels) {
      BackActivate(layer.activation, block, pixels, sums + at, of_output.values + at);
    });
    const std::vector<std::size_t> reads = layer.Reads();
    for (std::size_t i = 0; i < reads.size(); ++i) {
      if (IsEmpty(cone_[reads[i]])) continue;
      const Planes of_input = GradientOf(reads[i]);
      if (i == layer.inputs.size() || layer.kind == Layer::Kind::kRelay) {
        Relay(of_output, of_input, Writing::kAdding);
      } else if (layer.kind == Layer::Kind::kFilter) {
        BackFilter(program_.Adjoints()[index], of_output, of_input);
      } else {
        BackInput(layer, InputsOf(layer), i, of_output, of_input);
      }
    }
  }

  // False if it gives no gradient.
  bool BackIsland(std::size_t index) {
    const Layer& layer = plan_.layers[index];
    auto& island = dynamic_cast<ReversibleSession&>(*islands_[index]);
    for (std::size_t to = 0; to < layer.outputs.size(); ++to) {
      for (std::size_t from = 0; from < layer.inputs.size() && Carries(layer.outputs[to]); ++from) {
        if (IsEmpty(cone_[layer.inputs[from]])) continue;
        const std::span<const float> part =
            island.Backward(from, to, AllOf(GradientOf(layer.outputs[to])), {});
        if (part.empty()) return false;
        const std::span<float> total = AllOf(GradientOf(layer.inputs[from]));
        std::ranges::transform(total, part, total.begin(), std::plus());
      }
    }
    return true;
  }

  const FusedProgram& program_;
  const Plan& plan_;
  const Arena* arena_;
  AlignedFloats values_, gradients_, in_blocks_;
  std::vector<AlignedFloats> inputs_, outputs_;
  std::vector<std::unique_ptr<Session>> islands_;  // By layer.
  std::vector<PixelWindow> cone_;
  std::vector<bool> has_gradient_;
};

std::unique_ptr<Session> FusedProgram::NewSession() const {
  return std::make_unique<FusedSession>(*this);
}

// A layer's weights come from memory once, and the other sessions find them in the cache.
void FusedProgram::RunTogether(std::span<Session* const> sessions) const {
  for (std::size_t i = 0; i < plan.layers.size(); ++i) {
    for (Session* session : sessions) dynamic_cast<FusedSession&>(*session).Forward(i);
  }
}

}  // namespace

std::unique_ptr<Program> MakeProgram(Plan plan) {
  return std::make_unique<FusedProgram>(std::move(plan));
}

}  // namespace skidpad::nn::fused
