#pragma once

#include "skidpad/base/json.h"
#include "skidpad/methods/assessment/boxes.h"
#include "skidpad/methods/assessment/view.h"
#include "skidpad/nn/graph.h"
#include "skidpad/sim/camera.h"

namespace skidpad::assessment {

// How a classifier's input is prepared, and what its output means.
struct ClassifierCard {
  enum class Colour { kRgb, kBgr, kGrey };
  enum class Scores { kLogits, kProbabilities };

  Framing framing;
  Colour colour = Colour::kRgb;
  Interval range{0, 1};
  std::array<double, 3> mean{0, 0, 0};
  std::array<double, 3> deviation{1, 1, 1};
  bool channels_last = false;
  std::string output;            // Empty for the first.
  std::optional<Scores> scores;  // By default, told from the output itself.
  std::vector<std::string> labels;
  // A detector's. Its camera is by default the size of its input.
  std::optional<BoxFormat> boxes;
  Camera camera;
  double rate_hz = 10;

  [[nodiscard]] int channels() const { return colour == Colour::kGrey ? 1 : 3; }
  [[nodiscard]] nn::Shape InputShape() const;
};

// What the graph's input says. Sizes that it leaves open are 0.
ClassifierCard CardFromInput(const nn::Port& input);
// What the files of a pretrained model say.
ClassifierCard CardFromHubFolder(const std::filesystem::path& folder);
// `known`, with what the card at `path` adds or overrides.
ClassifierCard ReadClassifierCard(const std::filesystem::path& path, ClassifierCard known);
// The same for a card that has been read.
ClassifierCard ParseClassifierCard(const Json& toml, const std::filesystem::path& path,
                                   ClassifierCard known);

// Whether that card, or else the one beside the model, has [boxes].
bool IsDetectorCard(const std::filesystem::path& model, const std::filesystem::path& card);

// For a user to save and edit.
std::string StarterCard(const ClassifierCard& known);
// All that can change an answer.
std::string IdentityOf(const ClassifierCard& card);

}  // namespace skidpad::assessment
