#include "skidpad/methods/assessment/classifier.h"

#include <fmt/ranges.h>

#include <mutex>
#include <numeric>

#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/classifier_card.h"
#include "skidpad/nn/hub.h"
#include "skidpad/nn/lent_network.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/residual.h"
#include "skidpad/nn/resnet.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr float kLeastProbability = 1e-30F;

struct LoadedModel {
  ClassifierCard card;
  std::vector<fs::path> files;
  std::unique_ptr<nn::Network> network;  // Null if the program needs none.
  std::unique_ptr<nn::Program> program;
  std::string version;  // Stands for weights that are in no file.
};

// One colour's part in one channel of the input.
struct Feed {
  std::size_t colour;
  std::size_t channel;
  float gain;
};

class NetworkClassifier final : public Classifier {
 public:
  NetworkClassifier(std::string model_name, LoadedModel model) : model_(std::move(model)) {
    const ClassifierCard& said = model_.card;
    name = std::move(model_name);
    labels = said.labels;
    framing = said.framing;
    sha256 = Sha256(IdentityOf(said) + model_.version, model_.files);
    PlanInput();
    FindOutput();
    gives_probabilities_ =
        said.scores ? *said.scores == ClassifierCard::Scores::kProbabilities : SumsToOneOnGrey();
  }

  [[nodiscard]] Reading Read(const Levels& view, const Slope& slope) const override {
    std::unique_ptr<nn::Session> session = Borrow();
    const std::vector<float> scores = Score(view, *session);
    Reading reading{scores};
    if (gives_probabilities_) {
      for (float& logit : reading.logits) logit = std::log(std::max(logit, kLeastProbability));
    }
    std::vector<float> weights = slope ? slope(reading.logits) : std::vector<float>();
    auto* reversible = dynamic_cast<nn::ReversibleSession*>(session.get());
    if (!weights.empty() && reversible != nullptr) {
      for (std::size_t i = 0; gives_probabilities_ && i < weights.size(); ++i)
        weights[i] /= std::max(scores[i], kLeastProbability);
      reading.gradient = GradientOfView(reversible->Backward(0, output_, weights));
    }
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(session));
    return reading;
  }

 private:
  void PlanInput() {
    const ClassifierCard& said = model_.card;
    constexpr std::array kLuma{0.299, 0.587, 0.114};
    const bool grey = said.colour == ClassifierCard::Colour::kGrey;
    for (std::size_t colour = 0; colour < 3; ++colour) {
      const std::size_t channel =
          grey ? 0 : (said.colour == ClassifierCard::Colour::kBgr ? 2 - colour : colour);
      const double gain = (said.range.high - said.range.low) / said.deviation[channel];
      feeds_[colour] = {colour, channel, static_cast<float>(grey ? gain * kLuma[colour] : gain)};
      offsets_[channel] =
          static_cast<float>((said.range.low - said.mean[channel]) / said.deviation[channel]);
    }
    pixels_ = static_cast<std::size_t>(framing.width) * framing.height;
    pixel_step_ = said.channels_last ? said.channels() : 1;
    channel_step_ = said.channels_last ? 1 : pixels_;
  }

  void FindOutput() {
    const std::vector<nn::Port>& outputs = model_.program->outputs;
    const std::string& wanted = model_.card.output;
    std::vector<std::string_view> names;
    names.reserve(outputs.size());
    for (const nn::Port& port : outputs) names.emplace_back(port.name);
    output_ = wanted.empty() ? 0 : std::ranges::find(names, wanted) - names.begin();
    if (output_ >= names.size())
      throw InputError("{}: has no output '{}'. {}", name, wanted, SuggestName(wanted, names));
    if (nn::ElementCount(outputs[output_].shape) != labels.size()) {
      throw InputError(
          "{}: output '{}' has shape {}, but there are {} labels. The card's classes.labels must "
          "name each class",
          name, names[output_], nn::ShapeText(outputs[output_].shape), labels.size());
    }
  }

  [[nodiscard]] bool SumsToOneOnGrey() const {
    const std::vector<float> scores = Score(Levels(3 * pixels_, 0.5F), *Borrow());
    return std::ranges::min(scores) >= 0 &&
           std::abs(std::accumulate(scores.begin(), scores.end(), 0.0) - 1) < 1e-3;
  }

  [[nodiscard]] std::unique_ptr<nn::Session> Borrow() const {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return model_.program->NewSession();
    std::unique_ptr<nn::Session> session = std::move(idle_.back());
    idle_.pop_back();
    return session;
  }

  std::vector<float> Score(const Levels& view, nn::Session& session) const {
    float* input = session.Input(0).data();
    for (int channel = 0; channel < model_.card.channels(); ++channel) {
      for (std::size_t i = 0; i < pixels_; ++i)
        input[channel * channel_step_ + i * pixel_step_] = offsets_[channel];
    }
    for (const auto& [colour, channel, gain] : feeds_) {
      for (std::size_t i = 0; i < pixels_; ++i)
        input[channel * channel_step_ + i * pixel_step_] += gain * view[3 * i + colour];
    }
    session.Run();
    const std::span<const float> scores = session.Output(output_);
    if (scores.size() != labels.size())
      throw InputError("{}: gave {} scores for {} labels", name, scores.size(), labels.size());
    if (!std::ranges::all_of(scores, [](float score) { return std::isfinite(score); }))
      throw InputError("{}: the model gave NaN or infinity. Check its weights and its card", name);
    return {scores.begin(), scores.end()};
  }

  // Empty for a model that rounds or compares its input, and so passes nothing back.
  [[nodiscard]] Levels GradientOfView(std::span<const float> of_input) const {
    if (std::ranges::all_of(of_input, [](float slope) { return slope == 0; }) ||
        !std::ranges::all_of(of_input, [](float slope) { return std::isfinite(slope); }))
      return {};
    Levels gradient(3 * pixels_);
    for (const auto& [colour, channel, gain] : feeds_) {
      for (std::size_t i = 0; i < pixels_; ++i)
        gradient[3 * i + colour] = gain * of_input[channel * channel_step_ + i * pixel_step_];
    }
    return gradient;
  }

  LoadedModel model_;
  std::array<Feed, 3> feeds_{};
  std::array<float, 3> offsets_{};
  std::size_t pixels_ = 0, pixel_step_ = 0, channel_step_ = 0;
  std::size_t output_ = 0;
  bool gives_probabilities_ = false;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<nn::Session>> idle_;
};

void CompileAnyGraph(LoadedModel& model, const std::string& name) {
  try {
    model.program = model.network->Compile({model.card.InputShape()}, nn::Kernels::kGeneral);
  } catch (const InputError& error) {
    throw InputError("{}: cannot run on an input of {}: {}", name,
                     nn::ShapeText(model.card.InputShape()), error.what());
  }
}

LoadedModel LoadPretrained(const std::string& name, const fs::path& card) {
  const fs::path folder = nn::FindHubModel(name);
  nn::Graph graph = nn::ReadResNet(folder);
  LoadedModel model{CardFromHubFolder(folder), {folder / nn::kHubWeights}};
  if (!card.empty()) model.card = ReadClassifierCard(card, model.card);
  model.program = nn::CompileResidual(graph, model.card.InputShape());
  if (!model.program) {
    model.network = nn::MakeOnnxNetwork(graph);
    CompileAnyGraph(model, name);
  }
  return model;
}

LoadedModel LoadLent(const std::string& name, const nn::LentNetwork& lent) {
  LoadedModel model{.card = ParseClassifierCard(*lent.card, lent.card_where, {}),
                    .network = lent.load(),
                    .version = lent.version};
  CompileAnyGraph(model, name);
  return model;
}

std::unique_ptr<nn::Program> CompileIfResidual(const nn::Network& network, const nn::Shape& input) {
  try {
    return network.onnx() != nullptr ? nn::CompileResidual(nn::GraphOf(*network.onnx()), input)
                                     : nullptr;
  } catch (const nn::Unsupported&) {
    return nullptr;
  }
}

LoadedModel LoadFile(const fs::path& path, const fs::path& card) {
  LoadedModel model{.network = nn::LoadNetwork(path)};
  model.files = model.network->files;
  if (model.network->inputs.size() != 1) {
    throw InputError("{}: has {} inputs, and a classifier has one, the image", path.string(),
                     model.network->inputs.size());
  }
  const ClassifierCard known = CardFromInput(model.network->inputs[0]);
  if (!fs::exists(card)) {
    throw InputError(
        "{}: the model needs a card, which says how a photo is prepared and names the classes. "
        "Save this as {} and edit it:\n\n{}",
        path.string(), card.string(), StarterCard(known));
  }
  model.card = ReadClassifierCard(card, known);
  model.program = CompileIfResidual(*model.network, model.card.InputShape());
  if (model.program) {
    model.network.reset();
  } else {
    CompileAnyGraph(model, path.string());
  }
  return model;
}

// "models/signs.onnx" has the form of a name on Hugging Face, but is a mistyped path.
bool LooksLikeFile(const fs::path& path) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".onnx", ".pt", ".pth", ".ts", ".torchscript", ".h5", ".keras", ".pt2", ".tflite"});
  return std::ranges::count(kExtensions, Lowercase(path.extension().string())) > 0;
}

fs::path Absolute(const fs::path& path) {
  return path.empty() ? path : fs::absolute(path).lexically_normal();
}

}  // namespace

Levels ToLevels(const Image& image) {
  Levels levels(image.bytes.size());
  std::ranges::transform(image.bytes, levels.begin(),
                         [](std::uint8_t byte) { return static_cast<float>(byte) / 255; });
  return levels;
}

std::unique_ptr<Classifier> LoadClassifier(const std::string& model, const fs::path& card,
                                           const nn::LentNetwork* lent) {
  if (lent != nullptr) return std::make_unique<NetworkClassifier>(model, LoadLent(model, *lent));
  const fs::path path(model);
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  if (exists && path.filename() == nn::kHubWeights)
    return LoadClassifier(Absolute(path).parent_path(), card);
  const bool is_file = exists ? !fs::is_directory(path) : LooksLikeFile(path);
  LoadedModel loaded =
      is_file ? LoadFile(path, card.empty() ? fs::path(path).replace_extension(".toml") : card)
              : LoadPretrained(model, card);
  auto classifier = std::make_unique<NetworkClassifier>(exists ? Absolute(path).string() : model,
                                                        std::move(loaded));
  classifier->card = Absolute(card);
  return classifier;
}

}  // namespace skidpad::assessment
