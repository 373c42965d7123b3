#include "skidpad/methods/selection/drvn_network.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/rot90.h>

#include <mutex>

#include "skidpad/base/hash.h"
#include "skidpad/base/parallel.h"
#include "skidpad/learn/layers.h"
#include "skidpad/methods/selection/drvn_picture.h"
#include "skidpad/nn/hub.h"
#include "skidpad/nn/interpreter.h"
#include "skidpad/nn/resnet.h"
#include "skidpad/nn/vgg.h"

namespace skidpad::selection {

using namespace learn;

// The frozen layers' outputs, by picture. Once it is full, further ones are computed each time.
class FeatureCache {
 public:
  at::Tensor Get(std::uint64_t key, const std::function<at::Tensor()>& compute) {
    std::unique_lock lock(mutex_);
    if (const auto found = outputs_.find(key); found != outputs_.end()) return found->second;
    lock.unlock();
    const at::Tensor output = compute();
    lock.lock();
    if ((outputs_.size() + 1) * output.nbytes() <= kMostBytes) outputs_.emplace(key, output);
    return output;
  }

 private:
  static constexpr std::size_t kMostBytes = std::size_t{1} << 30U;
  std::mutex mutex_;
  std::map<std::uint64_t, at::Tensor> outputs_;
};

std::shared_ptr<FeatureCache> MakeFeatureCache() { return std::make_shared<FeatureCache>(); }

namespace {

constexpr std::size_t kPicturesABatch = 16;
constexpr int kViews = 4;  // Of each road's eight flips and quarter turns.
constexpr std::int64_t kHeadWidth = 256;
constexpr double kDropout = 0.3;

struct Backbone {
  nn::Graph frozen;
  nn::Graph learning;
  std::string sha256;
};

// The last four layers are VGG16's last block. Of a ResNet, the last stage learns.
Backbone ReadBackbone(const std::string& name) {
  const std::filesystem::path folder = [&] {
    try {
      return nn::FindHubModel(name);
    } catch (const InputError& error) {
      throw InputError(
          "{}\nFor DRVN, name that folder or another VGG16 or ResNet with --backbone, "
          "such as timm/resnet18.a1_in1k",
          error.what());
    }
  }();
  const std::array weights{folder / nn::kHubWeights};
  nn::TensorMap tensors = nn::ReadSafetensors(weights[0]).tensors;
  const bool is_vgg = tensors.contains("features.0.weight");
  nn::Graph whole = is_vgg ? nn::Vgg16Graph(std::move(tensors)) : nn::ReadResNet(folder);
  const std::string cut = is_vgg ? "stage4" : "stage3";
  Backbone backbone{whole, {}, Sha256("", weights)};
  nn::CutGraph(backbone.frozen, cut);
  whole.nodes.erase(whole.nodes.begin(), whole.nodes.begin() + std::ssize(backbone.frozen.nodes));
  whole.inputs = {{cut}};
  nn::CutGraph(whole, is_vgg ? "stage5" : "stage4");
  backbone.learning = std::move(whole);
  return backbone;
}

std::uint64_t FingerprintOf(const RoadRecord& road) {
  Fingerprint fingerprint;
  for (const Vec2 point : road.points) {
    fingerprint.Add(point.x);
    fingerprint.Add(point.y);
  }
  return fingerprint.value();
}

// `turn` 0 is the picture as drawn; 1 to 3 rotate it, and 4 to 7 flip it too.
at::Tensor Picture(const RoadRecord& road, int turn) {
  at::Tensor grey = TensorOf(DrawRoad(road.points), {1, 1, kPictureSize, kPictureSize});
  grey = at::rot90(turn >= 4 ? grey.flip({3}) : grey, turn % 4, {2, 3});
  return grey.sub(TensorOf(std::array{0.485F, 0.456F, 0.406F}, {1, 3, 1, 1}))
      .div(TensorOf(std::array{0.229F, 0.224F, 0.225F}, {1, 3, 1, 1}))
      .contiguous(at::MemoryFormat::ChannelsLast);
}

}  // namespace

struct DrvnNetwork::State {
  State(const SelectorOptions& chosen, Backbone backbone)
      : options(chosen),
        cache(chosen.drvn.cache ? chosen.drvn.cache : MakeFeatureCache()),
        sha256(backbone.sha256),
        frozen(std::move(backbone.frozen)),
        learning(std::move(backbone.learning)) {
    const RoadRecord straight{.points = {{0, 0}, {1, 1}}};
    const std::int64_t width = learning.Run({Frozen(straight, 0).to(at::kFloat)})[0].size(1);
    Rng rng(options.seed, "drvn head");
    hidden = {{kHeadWidth, width}, rng};
    last = {{1, kHeadWidth}, rng};
  }

  // In half precision, whether or not it is cached.
  [[nodiscard]] at::Tensor Frozen(const RoadRecord& road, int view) const {
    nn::UseOneTorchThread();
    const std::uint64_t fingerprint = FingerprintOf(road);
    const auto turn =
        view == 0 ? 0 : 1 + static_cast<int>(Rng(fingerprint, "views").Permutation(7)[view]);
    return cache->Get(fingerprint + turn, [&] {
      const at::NoGradGuard no_gradients;
      return frozen.Run({Picture(road, turn)})[0].to(at::kHalf);
    });
  }

  [[nodiscard]] at::Tensor Logits(const Tensors& outputs, double dropout, Rng& rng) const {
    const at::Tensor pooled = learning.Run({at::cat(outputs).to(at::kFloat)})[0].mean({2, 3});
    return last.Dense(Dropout(hidden.Dense(pooled).relu(), dropout, rng)).squeeze(1);
  }

  [[nodiscard]] Tensors Parameters() const {
    Tensors parameters;
    for (const auto& [name, weight] : learning.weights()) parameters.push_back(weight);
    hidden.AddParametersTo(parameters);
    last.AddParametersTo(parameters);
    return parameters;
  }

  SelectorOptions options;
  std::shared_ptr<FeatureCache> cache;
  std::string sha256;
  nn::Interpreter frozen;
  nn::Interpreter learning;
  Affine hidden;
  Affine last;
};

DrvnNetwork::DrvnNetwork(const SelectorOptions& options)
    : state_(std::make_unique<State>(options, ReadBackbone(options.drvn.backbone))) {}

DrvnNetwork::~DrvnNetwork() = default;

void DrvnNetwork::Train(Roads history) {
  const SelectorOptions& options = state_->options;
  const Tensors parameters = state_->Parameters();
  for (const at::Tensor& parameter : parameters) {
    parameter.set_data(parameter.contiguous());
    parameter.requires_grad_();
  }
  Adam adam(parameters, {});
  Rng rng(options.seed, "drvn");
  const auto total = static_cast<double>(options.drvn.epochs * history.size());
  double done = 0;
  for (int epoch = 0; epoch < options.drvn.epochs; ++epoch) {
    const std::vector<std::size_t> order = rng.Permutation(history.size());
    for (std::size_t first = 0; first < order.size(); first += kPicturesABatch) {
      const auto batch =
          std::span(order).subspan(first, std::min(kPicturesABatch, order.size() - first));
      const Tensors outputs = ParallelMap(batch.size(), options.threads, [&](std::size_t i) {
        const RoadRecord& road = *history[batch[i]];
        // The last epoch shows each road as drawn, which is how it will be asked about.
        return state_->Frozen(road, (options.drvn.epochs - 1 - epoch) % kViews);
      });
      std::vector<float> labels;
      for (const std::size_t i : batch) labels.push_back(*history[i]->failed ? 1 : 0);
      nn::UseOneTorchThread();
      done += static_cast<double>(batch.size());
      adam.options.rate = 1e-4 * std::min(10 * done / total, 1.05 - done / total);
      adam.Minimise(at::binary_cross_entropy_with_logits(state_->Logits(outputs, kDropout, rng),
                                                         TensorOf(labels, {-1})));
    }
  }
}

std::vector<double> DrvnNetwork::Probabilities(Roads roads) const {
  return ParallelMap(roads.size(), state_->options.threads, [&](std::size_t i) {
    const at::NoGradGuard no_gradients;
    Rng unused(0);
    return state_->Logits({state_->Frozen(*roads[i], 0)}, 0, unused).sigmoid().item<double>();
  });
}

void DrvnNetwork::Save(nn::Safetensors& file) const {
  file.metadata["backbone_sha256"] = state_->sha256;
  StoreTensors(state_->Parameters(), "drvn.", file.tensors);
}

void DrvnNetwork::Restore(const nn::Safetensors& file) {
  if (SavedText(file, "backbone_sha256") != state_->sha256)
    throw InputError("it was trained on other weights than {}", state_->options.drvn.backbone);
  RestoreTensors(file.tensors, "drvn.", state_->Parameters());
}

}  // namespace skidpad::selection
