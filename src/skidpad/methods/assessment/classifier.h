#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "skidpad/methods/assessment/view.h"
#include "skidpad/nn/lent_network.h"

namespace skidpad::assessment {

inline constexpr std::string_view kDefaultModel = "microsoft/resnet-50";

// A view's red, green and blue, pixel by pixel, from 0 to 1.
using Levels = std::vector<float>;
Levels ToLevels(const Image& image);

// The agent's eyes. Threads call it at the same time.
class Classifier {
 public:
  struct Reading {
    std::vector<float> logits;
    Levels gradient;  // Empty if none was asked for, or the model has none.
  };
  // From the logits, a loss's gradient with respect to them; or nothing if none is needed.
  using Slope = std::function<std::vector<float>(std::span<const float> logits)>;

  virtual ~Classifier() = default;

  // `slope` may be null.
  [[nodiscard]] virtual Reading Read(const Levels& view, const Slope& slope) const = 0;

  std::string name;  // On Hugging Face, or an absolute path.
  std::filesystem::path card;
  std::string sha256;               // Of its files and what its card says.
  std::vector<std::string> labels;  // One for each logit. A comma and a space part synonyms.
  Framing framing;
};

// `model` is a name on Hugging Face, a folder as downloaded from there, or an ONNX or TorchScript
// file. Such a file needs a card, by default the .toml file beside it.
std::unique_ptr<Classifier> LoadClassifier(const std::string& model,
                                           const std::filesystem::path& card = {},
                                           const nn::LentNetwork* lent = nullptr);

}  // namespace skidpad::assessment
