#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "skidpad/base/json.h"
#include "skidpad/drivers/preparation.h"
#include "skidpad/nn/network.h"
#include "skidpad/sim/camera.h"

namespace skidpad {

inline constexpr int kCardFormatVersion = 1;
inline constexpr std::array<std::string_view, 9> kCardTables{
    "format_version", "camera",   "image",    "speed", "state",
    "constant",       "steering", "throttle", "domain"};

// One number among a model's outputs.
struct OutputValue {
  std::size_t output = 0;
  std::size_t index = 0;
};

struct SteeringOutput {
  OutputValue value;
  // Times this, the value is a road-wheel angle in radians with left positive, or a curvature.
  double gain = 1;
  bool is_curvature = false;
  bool is_share = false;  // Of full lock, so it saturates at 1.
};

// A model card, checked against its network: names are indices, and nothing is left to infer.
// docs/models.md describes the file.
struct ModelCard {
  Camera camera;
  double rate_hz = 0;

  std::size_t image_input = 0;
  ImageFormat image;
  int frame_step = 1;

  struct Speed {
    std::size_t input;
    double per_mps;
  };
  struct State {  // Starts at zero, and is then the output of the step before.
    std::size_t input;
    std::size_t output;
  };
  struct Constant {
    std::size_t input;
    std::vector<double> values;
  };
  std::optional<Speed> speed;
  std::vector<State> states;
  std::vector<Constant> constants;

  SteeringOutput steering;
  std::optional<OutputValue> throttle;

  std::shared_ptr<const nn::Program> program;  // The network, compiled for these inputs.
};

// "model.onnx" has the card "model.toml".
std::filesystem::path CardPathFor(const std::filesystem::path& model);

// Errors start with `where`. The card's [domain] is left to the caller.
ModelCard ParseModelCard(const Json& toml, const std::string& where, const nn::Network& network);

// The layout that a tensor of this shape most likely has, or nothing if it is no image.
std::optional<std::string> GuessImageLayout(const nn::Shape& shape);

// The text of a card, guessed from the network, with each guess marked.
std::string StarterCard(const nn::Network& network);

}  // namespace skidpad
