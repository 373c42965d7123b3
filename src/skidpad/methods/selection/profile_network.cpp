#include "skidpad/methods/selection/profile_network.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <dnnl.h>
#include "skidpad/base/order.h"
#include "skidpad/learn/layers.h"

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

// Copies each channel's values once for each tap, moved by that tap's distance.
void Unfold(std::span<const float> values, std::int64_t dilation, std::span<float> windows) {
  const std::int64_t rows = std::ssize(values) / kChannels;
  for (std::int64_t tap = 0; tap < kTaps; ++tap) {
    const std::int64_t shift = std::clamp((tap - kTaps / 2) * dilation, -rows, rows);
    const std::span<float> copy = windows.subspan(tap * values.size(), values.size());
    std::ranges::copy(
        values.subspan(std::max<std::int64_t>(shift, 0), values.size() - std::abs(shift)),
        copy.begin() + std::max<std::int64_t>(-shift, 0));
    for (std::int64_t row = shift < 0 ? 0 : rows - shift; row < (shift < 0 ? -shift : rows);
         ++row) {
      for (std::int64_t channel = 0; channel < kChannels; ++channel) copy[channel * rows + row] = 0;
    }
  }
}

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

// As Layers::Places, but one road at a time, so that all values stay in the cache. They are laid
// out by channel, which wastes no lanes.
std::vector<double> ProfileNetwork::Logits(std::span<const RoadSignals> roads) const {
  nn::UseOneTorchThread();
  const at::NoGradGuard no_gradients;
  std::vector<std::vector<float>> matrices, shifts;
  for (std::size_t i = 0; i < layers_->norms.size(); ++i) {
    const BatchNorm& norm = layers_->norms[i];
    const at::Tensor gain = norm.scale / (norm.variance + 1e-5).sqrt();
    const at::Tensor weights =
        i == 0 ? layers_->first.weight : layers_->convolutions[i - 1].flatten(0, 1).t();
    matrices.push_back(FloatsOf((weights * gain.unsqueeze(1)).contiguous()));
    shifts.push_back(
        FloatsOf(norm.shift + gain * (i == 0 ? layers_->first.bias - norm.mean : -norm.mean)));
  }
  const std::vector<float> last = FloatsOf(layers_->last.weight);
  const float last_bias = FloatsOf(layers_->last.bias)[0];
  std::vector<float> windows, values;
  std::vector<double> logits;
  logits.reserve(roads.size());
  for (const RoadSignals& road : roads) {
    const std::int64_t size = std::ssize(road.profile);
    const std::int64_t rows = (size + 1) / 2;
    windows.assign(kTaps * kChannels * rows, 0);
    values.resize(kChannels * rows);
    for (std::int64_t tap = 0; tap < kTaps; ++tap) {
      for (std::int64_t row = 0; row < rows; ++row) {
        const std::int64_t i = 2 * row + tap - kTaps / 2;
        if (i < 0 || i >= size) continue;
        windows[2 * tap * rows + row] = Scaled(road.profile[i]);
        windows[(2 * tap + 1) * rows + row] = 1;
      }
    }
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      if (i > 0) Unfold(values, kDilations[i - 1], windows);
      const std::int64_t depth = std::ssize(matrices[i]) / kChannels;
      dnnl_sgemm('N', 'N', kChannels, rows, depth, 1, matrices[i].data(), depth, windows.data(),
                 rows, 0, values.data(), rows);
      for (std::int64_t channel = 0; channel < kChannels; ++channel) {
        const float shift = shifts[i][channel];
        for (float& value : std::span(values).subspan(channel * rows, rows))
          value = std::max(value + shift, 0.0F);
      }
    }
    std::vector<float> places(rows, last_bias);
    dnnl_sgemm('N', 'N', 1, rows, kChannels, 1, last.data(), kChannels, values.data(), rows, 1,
               places.data(), rows);
    double odds = 0;
    for (const float place : places) odds += std::exp(std::clamp(place, -kMostLogit, kMostLogit));
    logits.push_back(std::log(odds) - kLogitShift);
  }
  return logits;
}

}  // namespace skidpad::selection
