#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "skidpad/base/fields.h"
#include "skidpad/drivers/preparation.h"
#include "skidpad/nn/network.h"
#include "skidpad/sim/camera.h"

namespace skidpad {

inline constexpr int kCardFormatVersion = 1;
inline constexpr std::array<std::string_view, 10> kCardTables{
    "format_version", "camera",   "image",    "speed",  "state",
    "constant",       "steering", "throttle", "domain", "origin"};
inline constexpr std::array<std::string_view, 10> kCameraKeys{
    "width",     "height", "vertical_fov_deg", "horizontal_fov_deg",
    "forward_m", "left_m", "height_m",         "pitch_deg",
    "yaw_deg",   "rate_hz"};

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

  std::vector<nn::Shape> input_shapes;
  std::shared_ptr<const nn::Program> program;  // The network, compiled for these inputs.
};

// "model.onnx" has the card "model.toml".
std::filesystem::path CardPathFor(const std::filesystem::path& model);

// Errors start with `where`. The card's [domain] is left to the caller.
ModelCard ParseModelCard(const Json& toml, const std::string& where, const nn::Network& network);

// `camera` and `rate_hz` with the keys that `table` has.
void ReadCamera(const Fields& table, Camera& camera, double& rate_hz);

// The layout that a tensor of this shape most likely has, or nothing if it is no image.
std::optional<std::string> GuessImageLayout(const nn::Shape& shape);

// The text of a card, guessed from the network, with each guess marked.
std::string StarterCard(const nn::Network& network);

}  // namespace skidpad
