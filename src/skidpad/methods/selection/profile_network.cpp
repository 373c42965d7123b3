#include "skidpad/methods/selection/profile_network.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include "skidpad/base/order.h"
#include "skidpad/learn/layers.h"
#include "skidpad/nn/fused/activation.h"
#include "skidpad/nn/fused/filter_kernels.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

using namespace learn;

constexpr std::int64_t kChannels = 24;
constexpr std::int64_t kTaps = 5;
constexpr std::array kDilations{1, 2, 4};  // After the first layer, whose stride is 2.
constexpr std::int64_t kGap = kTaps / 2 * kDilations.back();
constexpr std::size_t kBatch = 32;
constexpr std::size_t kMostBatchPlaces = 50'000;

constexpr float kMostLogit = 30;
constexpr double kLogitShift = 3;

float Scaled(float curvature) { return std::clamp(25 * curvature, -4.0F, 4.0F); }

// A larger history needs fewer epochs.
int StepsFor(int batches) { return std::min({30 * batches, 300 + 12 * batches, 8000}); }

using Batch = std::vector<std::size_t>;

std::vector<Batch> Batches(std::span<const RoadSignals> roads, const Batch& order) {
  std::vector<Batch> batches;
  std::size_t places = 0;
  for (const std::size_t i : order) {
    places += roads[i].profile.size();
    if (batches.empty() || batches.back().size() == kBatch || places > kMostBatchPlaces) {
      batches.emplace_back();
      places = roads[i].profile.size();
    }
    batches.back().push_back(i);
  }
  return batches;
}

// A batch's roads end to end, a row for every 4 m, with gaps that keep them out of each other's
// sight.
struct Packed {
  Packed(std::span<const RoadSignals> roads, const Batch& batch) : count(std::ssize(batch)) {
    std::vector<float> values;
    std::vector<float> on_road;
    std::vector<float> driven_m;
    std::vector<std::size_t> owners;
    for (std::size_t owner = 0; owner < batch.size(); ++owner) {
      const RoadSignals& road = roads[batch[owner]];
      const std::int64_t size = std::ssize(road.profile);
      for (std::int64_t centre = 0; centre < size; centre += 2) {
        for (std::int64_t i = centre - kTaps / 2; i <= centre + kTaps / 2; ++i) {
          const bool inside = i >= 0 && i < size;
          values.push_back(inside ? Scaled(road.profile[i]) : 0);
          values.push_back(inside ? 1 : 0);
        }
        on_road.push_back(1);
        driven_m.push_back(road.offsets_m[centre]);
      }
      on_road.resize(on_road.size() + kGap);
      driven_m.resize(on_road.size());
      values.resize(on_road.size() * 2 * kTaps);
      owners.resize(on_road.size(), owner);
    }
    windows = TensorOf(values, {-1, 2 * kTaps});
    mask = TensorOf(on_road, {-1, 1});
    offsets_m = TensorOf(driven_m, {-1, 1});
    road_of_row = IndexTensor(owners);
  }

  std::int64_t count;
  at::Tensor windows, mask, offsets_m, road_of_row;
};

// A convolution down the rows, as one matrix product for each tap. At this size torch's own spends
// most of its time rearranging. Weights are by tap, input and output.
struct RowConvolution : torch::autograd::Function<RowConvolution> {
  // Calls `visit(tap, first input row, first output row, rows)`.
  template <class Visit>
  static void ForEachTap(std::int64_t rows, std::int64_t dilation, const Visit& visit) {
    for (std::int64_t tap = 0; tap < kTaps; ++tap) {
      const std::int64_t shift = (tap - kTaps / 2) * dilation;
      visit(tap, std::max<std::int64_t>(shift, 0), std::max<std::int64_t>(-shift, 0),
            rows - std::abs(shift));
    }
  }

  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& input,
                            const at::Tensor& weights, std::int64_t dilation) {
    context->save_for_backward({input, weights});
    context->saved_data["dilation"] = dilation;
    const at::Tensor output = at::zeros_like(input);
    ForEachTap(input.size(0), dilation, [&](auto tap, auto from, auto to, auto rows) {
      output.narrow(0, to, rows).addmm_(input.narrow(0, from, rows), weights[tap]);
    });
    return output;
  }

  static Tensors backward(torch::autograd::AutogradContext* context, const Tensors& slopes) {
    const Tensors saved = context->get_saved_variables();
    const at::Tensor of_input = at::zeros_like(saved[0]);
    const at::Tensor of_weights = at::zeros_like(saved[1]);
    ForEachTap(saved[0].size(0), context->saved_data["dilation"].toInt(),
               [&](auto tap, auto from, auto to, auto rows) {
                 const at::Tensor slope = slopes[0].narrow(0, to, rows);
                 of_input.narrow(0, from, rows).addmm_(slope, saved[1][tap].t());
                 of_weights[tap].addmm_(saved[0].narrow(0, from, rows).t(), slope);
               });
    return {of_input, of_weights, {}};
  }
};

}  // namespace

struct ProfileNetwork::Layers {
  explicit Layers(Rng& rng) : first({kChannels, 2 * kTaps}, rng), last({2, kChannels}, rng) {
    const double bound = 1 / std::sqrt(kTaps * kChannels);
    for (at::Tensor& weights : convolutions)
      weights = UniformTensor({kTaps, kChannels, kChannels}, {-bound, bound}, rng).requires_grad_();
    for (BatchNorm& norm : norms) norm = BatchNorm(kChannels);
  }

  // For each row, the logit of failing there and the car's offset.
  [[nodiscard]] at::Tensor Places(const Packed& roads) const {
    at::Tensor value = norms[0](first.Dense(roads.windows), /*training=*/true).relu_();
    for (std::size_t i = 0; i < convolutions.size(); ++i) {
      value = RowConvolution::apply(value * roads.mask, convolutions[i], kDilations[i]);
      value = norms[i + 1](value, /*training=*/true).relu_();
    }
    return last.Dense(value);
  }

  static at::Tensor Logits(const Packed& roads, const at::Tensor& places) {
    const at::Tensor odds =
        (places.narrow(1, 0, 1).clamp(-kMostLogit, kMostLogit).exp() * roads.mask).squeeze(1);
    return odds.new_zeros({roads.count}).index_add(0, roads.road_of_row, odds).log() - kLogitShift;
  }

  // With the running statistics folded in, and only the logit as the last one's output.
  [[nodiscard]] std::vector<nn::fused::Filter> Filters() const {
    nn::UseOneTorchThread();
    const at::NoGradGuard no_gradients;
    std::vector<nn::fused::Filter> filters;
    for (std::size_t i = 0; i < norms.size(); ++i) {
      const BatchNorm& norm = norms[i];
      const at::Tensor gain = norm.scale / (norm.variance + 1e-5).sqrt();
      const at::Tensor weights = i == 0
                                     ? first.weight.reshape({kChannels, kTaps, 2}).transpose(1, 2)
                                     : convolutions[i - 1].permute({2, 1, 0});
      const int dilation = i == 0 ? 1 : kDilations[i - 1];
      filters.push_back(
          {.across = {kTaps, i == 0 ? 2 : 1, dilation, static_cast<int>(kTaps / 2 * dilation)},
           .weights = FloatsOf((weights * gain.reshape({-1, 1, 1})).contiguous()),
           .biases = FloatsOf(norm.shift + gain * (i == 0 ? first.bias - norm.mean : -norm.mean))});
    }
    filters.push_back({.weights = FloatsOf(last.weight[0]), .biases = {FloatsOf(last.bias)[0]}});
    return filters;
  }

  [[nodiscard]] Tensors Parameters() const {
    Tensors parameters(convolutions.begin(), convolutions.end());
    for (const BatchNorm& norm : norms) norm.AddParametersTo(parameters);
    first.AddParametersTo(parameters);
    last.AddParametersTo(parameters);
    return parameters;
  }

  [[nodiscard]] Tensors State() const {
    Tensors state = Parameters();
    for (const BatchNorm& norm : norms) state.insert(state.end(), {norm.mean, norm.variance});
    return state;
  }

  Affine first;
  std::array<at::Tensor, kDilations.size()> convolutions;
  std::array<BatchNorm, kDilations.size() + 1> norms;
  Affine last;
};

ProfileNetwork::ProfileNetwork(std::span<const RoadSignals> roads, const std::vector<bool>& failed,
                               std::uint64_t seed) {
  nn::UseOneTorchThread();
  Rng rng(seed, "profile network");
  layers_ = std::make_shared<Layers>(rng);
  Adam adam(layers_->Parameters(), {.weight_decay = 0.05});
  const int steps = StepsFor(static_cast<int>(Batches(roads, Indices(roads.size())).size()));
  std::vector<Batch> waiting;
  for (int step = 0; step < steps; ++step, waiting.pop_back()) {
    if (waiting.empty()) waiting = Batches(roads, rng.Permutation(roads.size()));
    const double done = (step + 0.5) / steps;
    adam.options.rate = 0.01 * std::min(done / 0.3, (1 - done) / 0.7);
    std::vector<float> labels;
    for (const std::size_t i : waiting.back()) labels.push_back(failed[i] ? 1 : 0);
    const Packed batch(roads, waiting.back());
    const at::Tensor places = layers_->Places(batch);
    // A verdict is one bit a road. The simulated path teaches much more about what bends do.
    const at::Tensor error_m = (places.narrow(1, 1, 1) - batch.offsets_m) * batch.mask;
    adam.Minimise(at::binary_cross_entropy_with_logits(Layers::Logits(batch, places),
                                                       TensorOf(labels, {-1})) +
                  error_m.square().mean());
  }
}

ProfileNetwork::ProfileNetwork(const nn::TensorMap& tensors, const std::string& prefix) {
  Rng unused(0);
  layers_ = std::make_shared<Layers>(unused);
  RestoreTensors(tensors, prefix, layers_->State());
}

void ProfileNetwork::Save(nn::TensorMap& tensors, const std::string& prefix) const {
  StoreTensors(layers_->State(), prefix, tensors);
}

// As Layers::Places, in the fused kernels and one road at a time, which keeps it in the cache.
std::vector<double> ProfileNetwork::Logits(std::span<const RoadSignals> roads) const {
  namespace fused = nn::fused;
  int longest = 0;
  for (const RoadSignals& road : roads) longest = std::max<int>(longest, std::ssize(road.profile));
  const fused::Layout profile{2, 1, longest, /*lanes=*/1};
  const fused::Layout hidden{kChannels, 1, (longest + 1) / 2};
  const fused::Layout places{1, 1, hidden.columns};
  const std::vector<fused::Filter> filters = layers_->Filters();
  std::vector<fused::Planes> values{{profile}};
  std::vector<fused::PackedFilter> packed;
  for (const fused::Filter& filter : filters) {
    const fused::Layout output = &filter == &filters.back() ? places : hidden;
    packed.push_back(Pack(filter, values.back(), output));
    values.push_back({output});
  }
  std::vector<AlignedFloats> memory;
  memory.reserve(values.size());
  for (fused::Planes& value : values) value.values = memory.emplace_back(value.size()).data();

  const fused::Activation relu{fused::Activation::Kind::kClip, 0, INFINITY};
  return Column(roads, [&](const RoadSignals& road) {
    const auto size = static_cast<int>(road.profile.size());
    const int rows = (size + 1) / 2;
    values[0].window = {0, 0, size, 1};
    std::ranges::transform(road.profile, values[0].Pixel(0), Scaled);
    std::fill_n(values[0].Pixel(1), size, 1.0F);
    for (std::size_t i = 0; i < packed.size(); ++i) {
      fused::Planes& output = values[i + 1];
      output.window = {0, 0, rows, 1};
      Convolve(packed[i], values[i], output, [&](int block, int, int) {
        if (i + 1 < packed.size())
          Activate(relu, block, rows, nullptr, output.Pixel(block), output.Pixel(block));
      });
    }
    double odds = 0;
    for (int row = 0; row < rows; ++row)
      odds += std::exp(std::clamp(*values.back().Pixel(0, 0, row), -kMostLogit, kMostLogit));
    return std::log(odds) - kLogitShift;
  });
}

}  // namespace skidpad::selection
