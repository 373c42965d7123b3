#include "skidpad/methods/selection/profile_network.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>

#include "skidpad/base/order.h"
#include "skidpad/learn/layers.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

using namespace learn;

constexpr std::int64_t kChannels = 24;
constexpr std::array kDilations{1, 1, 2, 4};
constexpr std::size_t kBatch = 32;
constexpr std::size_t kMostBatchPlaces = 50'000;
constexpr int kEpochs = 30;
constexpr int kMostSteps = 8000;  // A large history needs fewer epochs.

using Batch = std::vector<std::size_t>;

// Roads of like length go together, which halves the padding. `blur` varies who meets whom.
std::vector<Batch> Batches(std::span<const RoadSignals> roads, double blur, Rng& rng) {
  std::vector<Batch> batches;
  std::size_t longest = 0;
  for (const std::size_t i : RisingOrder(Column(roads, [&](const RoadSignals& road) {
         return static_cast<double>(road.profile.size()) * rng.Uniform(1, 1 + blur);
       }))) {
    longest = std::max(longest, roads[i].profile.size());
    if (batches.empty() || batches.back().size() == kBatch ||
        longest * batches.back().size() > kMostBatchPlaces)
      batches.emplace_back();
    batches.back().push_back(i);
  }
  return batches;
}

// Road, then curvature and mask, then a row of places.
at::Tensor Inputs(std::span<const RoadSignals> roads, const Batch& batch) {
  std::size_t length = 0;
  // Few different sizes, because torch prepares a kernel for each.
  for (const std::size_t i : batch)
    length = std::max(length, (roads[i].profile.size() + 15) / 16 * 16);
  std::vector<float> values(batch.size() * length * 2);
  for (std::size_t row = 0; row < batch.size(); ++row) {
    float* place = &values[row * length * 2];
    for (const float curvature : roads[batch[row]].profile) {
      *place++ = std::clamp(25 * curvature, -4.0F, 4.0F);
      *place++ = 1;
    }
  }
  return TensorOf(values, {std::ssize(batch), 1, -1, 2}).permute({0, 3, 1, 2});
}

}  // namespace

struct ProfileNetwork::Layers {
  explicit Layers(Rng& rng) {
    for (std::size_t i = 0; i < convolutions.size(); ++i) {
      convolutions[i] = {{kChannels, i == 0 ? 2 : kChannels, 1, 5}, rng};
      norms[i] = BatchNorm(kChannels);
    }
    last = {{1, kChannels, 1, 1}, rng};
  }

  [[nodiscard]] at::Tensor Logits(at::Tensor value, bool training) const {
    // Padding stays zero in every layer, so a road's logit does not depend on its neighbours.
    const at::Tensor mask = value.slice(1, 1).slice(3, 0, std::nullopt, 2).contiguous();
    for (std::size_t i = 0; i < convolutions.size(); ++i) {
      value = convolutions[i].Convolve(value, i == 0 ? 2 : 1, kDilations[i]);
      value = norms[i](value, training).relu() * mask;
    }
    return (last.Convolve(value) + (mask - 1) * 1e4).flatten(1).logsumexp(1) - 3;
  }

  [[nodiscard]] Tensors Parameters() const {
    Tensors parameters;
    for (std::size_t i = 0; i < convolutions.size(); ++i) {
      convolutions[i].AddParametersTo(parameters);
      norms[i].AddParametersTo(parameters);
    }
    last.AddParametersTo(parameters);
    return parameters;
  }

  [[nodiscard]] Tensors State() const {
    Tensors state = Parameters();
    for (const BatchNorm& norm : norms) state.insert(state.end(), {norm.mean, norm.variance});
    return state;
  }

  std::array<Affine, 4> convolutions;
  std::array<BatchNorm, 4> norms;
  Affine last;
};

ProfileNetwork::ProfileNetwork(std::span<const RoadSignals> roads, const std::vector<bool>& failed,
                               std::uint64_t seed) {
  nn::UseOneTorchThread();
  Rng rng(seed, "profile network");
  layers_ = std::make_shared<Layers>(rng);
  Adam adam(layers_->Parameters(), {.weight_decay = 0.05});
  const int steps = std::min(kMostSteps, kEpochs * static_cast<int>(Batches(roads, 0, rng).size()));
  std::vector<Batch> waiting;
  for (int step = 0; step < steps; ++step, waiting.pop_back()) {
    if (waiting.empty()) {
      waiting = Batches(roads, 0.6, rng);
      waiting = Pick(waiting, rng.Permutation(waiting.size()));
    }
    const double done = (step + 0.5) / steps;
    adam.options.rate = 0.01 * std::min(done / 0.3, (1 - done) / 0.7);
    std::vector<float> labels;
    for (const std::size_t i : waiting.back()) labels.push_back(failed[i] ? 1 : 0);
    adam.Minimise(at::binary_cross_entropy_with_logits(
        layers_->Logits(Inputs(roads, waiting.back()), true), TensorOf(labels, {-1})));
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

std::vector<double> ProfileNetwork::Logits(std::span<const RoadSignals> roads) const {
  nn::UseOneTorchThread();
  const at::NoGradGuard no_gradients;
  std::vector<double> logits(roads.size());
  Rng unused(0);
  for (const Batch& batch : Batches(roads, 0, unused)) {
    const std::vector<float> values = FloatsOf(layers_->Logits(Inputs(roads, batch), false));
    for (std::size_t row = 0; row < batch.size(); ++row) logits[batch[row]] = values[row];
  }
  return logits;
}

}  // namespace skidpad::selection
