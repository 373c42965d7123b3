#include "skidpad/nn/tile_trainer.h"

#include <dnnl.h>

#include <algorithm>
#include "skidpad/base/vectorised.h"
#include "skidpad/nn/tile_kernels.h"

namespace skidpad::nn {

void UseOneTorchThread();  // oneDNN shares its threads. Its header would bring all of torch.

namespace {

constexpr int kExamplesAPass = 16;  // So that the first layer's values stay in the cache.

using Floats = std::vector<float>;

void TilesForward(TileLayer& layer, const float* input, int examples, bool is_last, Rng& rng) {
  if (layer.is_tiled) {
    ConvolveTiles(layer, input, examples);
    return;
  }
  for (int example = 0; example < examples; ++example) {
    std::copy_n(layer.weights.end() - layer.channels, layer.channels,
                &layer.outputs[example * layer.out_size()]);
  }
  dnnl_sgemm('N', 'N', examples, layer.channels, layer.inputs, 1, input, layer.inputs,
             layer.weights.data(), layer.channels, 1, layer.outputs.data(), layer.channels);
  for (std::size_t i = 0; !is_last && i < examples * layer.out_size(); ++i) {
    const bool is_dropped = layer.dropout > 0 && rng.Chance(layer.dropout);
    layer.outputs[i] =
        std::max(layer.outputs[i], 0.0F) * static_cast<float>(!is_dropped) * layer.gain();
  }
}

// Of the ReLU, the dropout and the bias.
void GateSlopes(TileLayer& layer, int examples, bool is_last) {
  const int channels = layer.channels;
  const float gain = layer.gain();
  const float off = is_last ? 1 : 0;
  float* __restrict of_biases = &layer.gradient[layer.gradient.size() - channels];
  for (std::size_t first = 0; first < examples * layer.out_size(); first += channels) {
    float* __restrict slopes = &layer.of_outputs[first];
    const float* __restrict outputs = &layer.outputs[first];
    for (int c = 0; c < channels; ++c) {
      slopes[c] *= outputs[c] > 0 ? gain : off;
      of_biases[c] += slopes[c];
    }
  }
}

void TilesBackward(TileLayer& layer, const float* input, int examples, Floats* of_input) {
  float* slopes = nullptr;
  if (of_input != nullptr) {
    std::ranges::fill(*of_input, 0);
    slopes = of_input->data();
  }
  if (layer.is_tiled) {
    // The image is taken a few rows at a time, which stay in the cache.
    const std::size_t size = examples * layer.out_size();
    const std::size_t step = of_input != nullptr ? size : layer.out_size() / layer.out_height();
    for (std::size_t first = 0; first < size; first += step)
      UnconvolveTiles(layer, input, first, first + step, slopes);
    return;
  }
  dnnl_sgemm('T', 'N', layer.inputs, layer.channels, examples, 1, input, layer.inputs,
             layer.of_outputs.data(), layer.channels, 1, layer.gradient.data(), layer.channels);
  dnnl_sgemm('N', 'T', examples, layer.inputs, layer.channels, 1, layer.of_outputs.data(),
             layer.channels, layer.weights.data(), layer.channels, 0, slopes, layer.inputs);
}

void DescendTiles(TileLayer& layer, float rate, float epsilon) {
  for (std::size_t i = 0; i < layer.weights.size(); ++i) {
    // The least slope keeps a dead unit's averages from the slow numbers next to zero.
    const float slope = layer.gradient[i] + 1e-15F;
    layer.momentum[i] += 0.1F * (slope - layer.momentum[i]);
    layer.spread[i] += 0.001F * (slope * slope - layer.spread[i]);
    layer.weights[i] -= rate * layer.momentum[i] / (std::sqrt(layer.spread[i]) + epsilon);
    layer.gradient[i] = 0;
  }
}

}  // namespace

struct TileTrainer::State {
  Graph graph;
  std::vector<TileLayer> layers;
  Floats images;
  int steps = 0;

  // Returns the sum of the squared errors.
  double Pass(std::span<const float> targets, int batch, Rng& rng) {
    const int examples = static_cast<int>(targets.size());
    const auto input = [&](std::size_t i) {
      return (i > 0 ? layers[i - 1].outputs : images).data();
    };
    for (std::size_t i = 0; i < layers.size(); ++i)
      TilesForward(layers[i], input(i), examples, i + 1 == layers.size(), rng);
    double squared = 0;
    for (int example = 0; example < examples; ++example) {
      const float error = layers.back().outputs[example] - targets[example];
      layers.back().of_outputs[example] = 2 * error / static_cast<float>(batch);
      squared += error * error;
    }
    for (std::size_t i = layers.size(); i-- > 0;) {
      Vectorised([&] { GateSlopes(layers[i], examples, i + 1 == layers.size()); });
      TilesBackward(layers[i], input(i), examples, i > 0 ? &layers[i - 1].of_outputs : nullptr);
    }
    return squared;
  }
};

TileTrainer::TileTrainer(Graph graph, int width, int height, std::vector<double> dropout)
    : state_(std::make_unique<State>(std::move(graph))) {
  std::vector<TileLayer>& layers = state_->layers;
  std::size_t dense = 0;
  int channels = 3;
  for (const Node& node : state_->graph.nodes) {
    if (node.op != "Conv" && node.op != "Gemm") continue;
    const Floats weights = state_->graph.weights.at(node.inputs[1]).Floats();
    const Floats biases = state_->graph.weights.at(node.inputs[2]).Floats();
    TileLayer layer{.weight_name = node.inputs[1],
                    .bias_name = node.inputs[2],
                    .inputs = static_cast<int>(weights.size() / biases.size()),
                    .channels = static_cast<int>(biases.size()),
                    .in_width = width,
                    .in_height = height,
                    .in_channels = channels,
                    .is_tiled = node.op == "Conv"};
    if (!layer.is_tiled && dense < dropout.size()) layer.dropout = dropout[dense++];
    for (int input = 0; input < layer.inputs; ++input) {
      for (int channel = 0; channel < layer.channels; ++channel)
        layer.weights.push_back(weights[layer.OnnxIndex(input, channel)]);
    }
    layer.weights.insert(layer.weights.end(), biases.begin(), biases.end());
    layer.gradient = layer.momentum = layer.spread = Floats(layer.weights.size());
    layer.outputs = layer.of_outputs = Floats(kExamplesAPass * layer.out_size());
    layer.winners.resize(layer.outputs.size());
    width = layer.out_width();
    height = layer.out_height();
    channels = layer.channels;
    layers.push_back(std::move(layer));
  }
  state_->images.resize(kExamplesAPass * layers.front().in_size() + kTileSlack);
}

TileTrainer::~TileTrainer() = default;

double TileTrainer::Step(int examples, const std::function<float(int, std::span<float>)>& fill,
                         double learning_rate, Rng& rng) {
  UseOneTorchThread();
  const std::size_t size = state_->layers.front().in_size();
  double squared = 0;
  for (int first = 0; first < examples; first += kExamplesAPass) {
    Floats targets;
    for (int i = 0; i < std::min(kExamplesAPass, examples - first); ++i)
      targets.push_back(fill(first + i, std::span(state_->images).subspan(i * size, size)));
    squared += state_->Pass(targets, examples, rng);
  }
  const double settled = std::sqrt(1 - std::pow(0.999, ++state_->steps));
  const double rate = learning_rate * settled / (1 - std::pow(0.9, state_->steps));
  for (TileLayer& layer : state_->layers)
    Vectorised(
        [&] { DescendTiles(layer, static_cast<float>(rate), static_cast<float>(1e-8 * settled)); });
  return squared / examples;
}

Graph TileTrainer::Result() const {
  Graph graph = state_->graph;
  for (const TileLayer& layer : state_->layers) {
    Floats weights(layer.weights.size() - layer.channels);
    auto own = layer.weights.begin();
    for (int input = 0; input < layer.inputs; ++input) {
      for (int channel = 0; channel < layer.channels; ++channel)
        weights[layer.OnnxIndex(input, channel)] = *own++;
    }
    TensorData& kernel = graph.weights.at(layer.weight_name);
    kernel = TensorData::FromFloats(kernel.shape, weights);
    graph.weights.at(layer.bias_name) =
        TensorData::FromFloats({layer.channels}, Floats(own, layer.weights.end()));
  }
  return graph;
}

}  // namespace skidpad::nn
