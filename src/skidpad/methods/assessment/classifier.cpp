#include "skidpad/methods/assessment/classifier.h"

#include <fmt/ranges.h>

#include <numeric>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/detector.h"
#include "skidpad/nn/hub.h"
#include "skidpad/nn/lent_network.h"
#include "skidpad/nn/resnet.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr float kLeastProbability = 1e-30F;

class NetworkClassifier final : public Classifier {
 public:
  NetworkClassifier(std::string model_name, LoadedModel model) : network_(std::move(model)) {
    const ClassifierCard& said = network_.model.card;
    network_.Introduce(*this, std::move(model_name));
    FindOutput();
    gives_probabilities_ =
        said.scores ? *said.scores == ClassifierCard::Scores::kProbabilities : SumsToOneOnGrey();
  }

  [[nodiscard]] Reading Read(const Levels& view, const Slope& slope) const override {
    const ImageNetwork::Lease session = network_.Run(view);
    const std::vector<float> scores = ScoresIn(*session);
    Reading reading{scores};
    if (gives_probabilities_) {
      for (float& logit : reading.logits) logit = std::log(std::max(logit, kLeastProbability));
    }
    std::vector<float> weights = slope ? slope(reading.logits) : std::vector<float>();
    auto* reversible = dynamic_cast<nn::ReversibleSession*>(session.get());
    if (!weights.empty() && reversible != nullptr) {
      for (std::size_t i = 0; gives_probabilities_ && i < weights.size(); ++i)
        weights[i] /= std::max(scores[i], kLeastProbability);
      reading.gradient = network_.GradientOfView(reversible->Backward(0, output_, weights, {}));
    }
    return reading;
  }

 private:
  void FindOutput() {
    const std::vector<nn::Port>& outputs = network_.model.program->outputs;
    const std::string& wanted = network_.model.card.output;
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
    const std::vector<float> scores =
        ScoresIn(*network_.Run(Levels(3UL * framing.width * framing.height, 0.5F)));
    return std::ranges::min(scores) >= 0 &&
           std::abs(std::accumulate(scores.begin(), scores.end(), 0.0) - 1) < 1e-3;
  }

  [[nodiscard]] std::vector<float> ScoresIn(const nn::Session& session) const {
    const std::span<const float> scores = session.Output(output_);
    if (scores.size() != labels.size())
      throw InputError("{}: gave {} scores for {} labels", name, scores.size(), labels.size());
    if (!std::ranges::all_of(scores, [](float score) { return std::isfinite(score); }))
      throw InputError("{}: the model gave NaN or infinity. Check its weights and its card", name);
    return {scores.begin(), scores.end()};
  }

  ImageNetwork network_;
  std::size_t output_ = 0;
  bool gives_probabilities_ = false;
};

void CompileForPhotos(LoadedModel& model, const std::string& name) {
  try {
    model.program = model.network->Compile({model.card.InputShape()}, nn::Kernels::kGeneral);
  } catch (const InputError& error) {
    throw InputError("{}: cannot run on an input of {}: {}", name,
                     nn::ShapeText(model.card.InputShape()), error.what());
  }
}

LoadedModel LoadPretrained(const std::string& name, const fs::path& card) {
  const fs::path folder = nn::FindHubModel(name);
  std::unique_ptr<nn::Network> network = nn::MakeOnnxNetwork(nn::ReadResNet(folder));
  LoadedModel model{CardFromHubFolder(folder), {folder / nn::kHubWeights}};
  if (!card.empty()) model.card = ReadClassifierCard(card, model.card);
  model.network = std::move(network);
  CompileForPhotos(model, name);
  return model;
}

LoadedModel LoadLent(const std::string& name, const nn::LentNetwork& lent) {
  LoadedModel model{.card = ParseClassifierCard(*lent.card, lent.card_where, {}),
                    .network = lent.load(),
                    .version = lent.version};
  CompileForPhotos(model, name);
  return model;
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
  CompileForPhotos(model, path.string());
  return model;
}

// "models/signs.onnx" has the form of a name on Hugging Face, but is a mistyped path.
bool LooksLikeFile(const fs::path& path) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".onnx", ".pt", ".pth", ".ts", ".torchscript", ".h5", ".keras", ".pt2", ".tflite"});
  return std::ranges::count(kExtensions, Lowercase(path.extension().string())) > 0;
}

std::unique_ptr<Classifier> ClassifierOf(std::string name, LoadedModel model) {
  if (model.card.boxes) return std::make_unique<Detector>(std::move(name), std::move(model));
  return std::make_unique<NetworkClassifier>(std::move(name), std::move(model));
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
  if (lent != nullptr) return ClassifierOf(model, LoadLent(model, *lent));
  const fs::path path(model);
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  if (exists && path.filename() == nn::kHubWeights)
    return LoadClassifier(Absolute(path).parent_path(), card);
  const bool is_file = exists ? !fs::is_directory(path) : LooksLikeFile(path);
  LoadedModel loaded =
      is_file ? LoadFile(path, card.empty() ? fs::path(path).replace_extension(".toml") : card)
              : LoadPretrained(model, card);
  auto classifier = ClassifierOf(exists ? Absolute(path).string() : model, std::move(loaded));
  classifier->card = Absolute(card);
  return classifier;
}

}  // namespace skidpad::assessment
