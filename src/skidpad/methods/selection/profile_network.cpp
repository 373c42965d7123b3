#include "skidpad/methods/selection/profile_network.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include "skidpad/base/aligned.h"
#include "skidpad/base/order.h"
#include "skidpad/learn/layers.h"
#include "skidpad/nn/line_filter.h"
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

// Scoring works on a stretch of rows at a time, which so stays in the cache. Its ends lack their
// neighbours, so stretches overlap.
constexpr int kStretch = 20 * nn::kLineBlock;
constexpr int kReach = kTaps / 2 * (kDilations[0] + kDilations[1] + kDilations[2]);
constexpr int kBorder = 16;
constexpr int kLineStep = kStretch + kBorder;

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
struct Rows {
  Rows(std::span<const RoadSignals> roads, const Batch& batch) {
    std::size_t count = 0;
    for (const std::size_t i : batch) count += (roads[i].profile.size() + 1) / 2 + kGap;
    windows.resize(count * 2 * kTaps);
    on_road.resize(count);
    driven_m.resize(count);
    std::size_t row = 0;
    for (std::size_t owner = 0; owner < batch.size(); ++owner) {
      const RoadSignals& road = roads[batch[owner]];
      const std::int64_t size = std::ssize(road.profile);
      for (std::int64_t centre = 0; centre < size; centre += 2, ++row) {
        float* values = &windows[row * 2 * kTaps];
        for (std::int64_t i = centre - kTaps / 2; i <= centre + kTaps / 2; ++i, values += 2) {
          if (i < 0 || i >= size) continue;
          values[0] = Scaled(road.profile[i]);
          values[1] = 1;
        }
        on_road[row] = 1;
        driven_m[row] = road.offsets_m[centre];
      }
      row += kGap;
      owners.resize(row, owner);
    }
  }

  std::vector<float> windows, on_road, driven_m;
  std::vector<std::size_t> owners;
};

struct Packed {
  explicit Packed(const Rows& rows)
      : count(static_cast<std::int64_t>(rows.owners.back()) + 1),
        windows(TensorOf(rows.windows, {-1, 2 * kTaps})),
        mask(TensorOf(rows.on_road, {-1, 1})),
        offsets_m(TensorOf(rows.driven_m, {-1, 1})),
        road_of_row(IndexTensor(rows.owners)) {}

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
  [[nodiscard]] std::vector<nn::LineFilter> Filters() const {
    nn::UseOneTorchThread();
    const at::NoGradGuard no_gradients;
    std::vector<nn::LineFilter> filters;
    const auto taps = [](std::int64_t lines, int count, int dilation) {
      std::vector<int> offsets;
      for (int tap = 0; tap < count; ++tap) {
        for (int line = 0; line < lines; ++line)
          offsets.push_back(line * kLineStep + (tap - count / 2) * dilation);
      }
      return offsets;
    };
    for (std::size_t i = 0; i < norms.size(); ++i) {
      const BatchNorm& norm = norms[i];
      const at::Tensor gain = norm.scale / (norm.variance + 1e-5).sqrt();
      const at::Tensor weights = i == 0 ? first.weight.t() : convolutions[i - 1];
      filters.push_back(
          {.taps = i == 0 ? taps(2 * kTaps, 1, 1) : taps(kChannels, kTaps, kDilations[i - 1]),
           .weights = FloatsOf((weights * gain).contiguous()),
           .biases = FloatsOf(norm.shift + gain * (i == 0 ? first.bias - norm.mean : -norm.mean))});
    }
    filters.push_back({.taps = taps(kChannels, 1, 1),
                       .weights = FloatsOf(last.weight[0]),
                       .biases = {FloatsOf(last.bias)[0]},
                       .floor = -kMostLogit});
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
    const Packed batch(Rows(roads, waiting.back()));
    const at::Tensor places = layers_->Places(batch);
    // A verdict is one bit a road. The simulated path teaches much more about what bends do.
    const at::Tensor error_m = (places.narrow(1, 1, 1) - batch.offsets_m) * batch.mask;
    adam.Minimise(at::binary_cross_entropy_with_logits(Layers::Logits(batch, places),
                                                       TensorOf(labels, {-1})) +
                  error_m.square().mean());
  }
  filters_ = layers_->Filters();
}

ProfileNetwork::ProfileNetwork(const nn::TensorMap& tensors, const std::string& prefix) {
  Rng unused(0);
  layers_ = std::make_shared<Layers>(unused);
  RestoreTensors(tensors, prefix, layers_->State());
  filters_ = layers_->Filters();
}

void ProfileNetwork::Save(nn::TensorMap& tensors, const std::string& prefix) const {
  StoreTensors(layers_->State(), prefix, tensors);
}

// As Layers::Places and Layers::Logits, without torch.
std::vector<double> ProfileNetwork::MeanLogits(std::span<const ProfileNetwork> networks,
                                               std::span<const RoadSignals> roads) {
  const Rows rows(roads, Indices(roads.size()));
  const std::ptrdiff_t count = std::ssize(rows.owners);
  // Inputs, and two sets of lines between which the layers alternate.
  thread_local AlignedFloats lines(kBorder + (2 * kTaps + 2 * kChannels) * kLineStep);
  float* const inputs = &lines[kBorder];
  const std::array hidden{inputs + 2 * kTaps * kLineStep,
                          inputs + (2 * kTaps + kChannels) * kLineStep};
  std::vector<std::vector<double>> odds(networks.size(), std::vector<double>(roads.size()));
  std::vector<float> mask;
  for (std::ptrdiff_t first = -kReach; first + kReach < count; first += kStretch - 2 * kReach) {
    const std::ptrdiff_t used = std::min<std::ptrdiff_t>(kStretch, count + kReach - first);
    mask.assign((used + nn::kLineBlock - 1) / nn::kLineBlock * nn::kLineBlock, 0);
    for (std::ptrdiff_t at = std::max<std::ptrdiff_t>(-first, 0); at < used && first + at < count;
         ++at) {
      mask[at] = rows.on_road[first + at];
      for (std::ptrdiff_t line = 0; line < 2 * kTaps; ++line)
        inputs[line * kLineStep + at] = rows.windows[(first + at) * 2 * kTaps + line];
    }
    for (std::size_t member = 0; member < networks.size(); ++member) {
      const float* values = inputs;
      for (const nn::LineFilter& filter : networks[member].filters_) {
        float* const output = hidden[values == hidden[0] ? 1 : 0];
        RunLineFilter(filter, values, mask, kLineStep, output);
        values = output;
      }
      for (std::ptrdiff_t at = kReach; at < used - kReach; ++at) {
        if (mask[at] != 0)
          odds[member][rows.owners[first + at]] += std::exp(std::min(values[at], kMostLogit));
      }
    }
  }
  return Column(Indices(roads.size()), [&](std::size_t road) {
    return Mean(Column(odds, [&](const auto& own) { return std::log(own[road]); })) - kLogitShift;
  });
}

}  // namespace skidpad::selection
