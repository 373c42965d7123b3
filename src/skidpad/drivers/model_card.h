#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "skidpad/base/fields.h"
#include "skidpad/drivers/controllers/controller.h"
#include "skidpad/drivers/decoders/bins.h"
#include "skidpad/drivers/feeds/feed.h"
#include "skidpad/nn/network.h"
#include "skidpad/sim/camera.h"

namespace skidpad {

inline constexpr int kCardFormatVersion = 1;
// In the order in which they are written.
Fields::Names CardTables();
inline constexpr std::array<std::string_view, 10> kCameraKeys{
    "width",     "height", "vertical_fov_deg", "horizontal_fov_deg",
    "forward_m", "left_m", "height_m",         "pitch_deg",
    "yaw_deg",   "rate_hz"};

inline constexpr std::array<std::string_view, 15> kImageKeys{
    "input",  "layout", "crop_top", "crop_bottom", "crop_left", "crop_right", "width",     "height",
    "resize", "colour", "range",    "mean",        "std",       "frames",     "frame_step"};

// A stretch of one of a model's outputs.
struct OutputValues {
  std::size_t output = 0;
  std::size_t index = 0;
  std::size_t size = 1;
};

// A model card, checked against its network: names are indices, and nothing is left to infer.
// docs/reference/models.md describes the file.
struct ModelCard {
  Camera camera;
  double rate_hz = 0;

  std::size_t image_input = 0;
  ImageFormat image;
  int frame_step = 1;

  std::vector<Feed> feeds;  // All but the camera's.

  OutputValues steering;
  std::shared_ptr<const Decoder> decoder;
  bool gives_path = false;
  Controller controller;

  std::optional<OutputValues> throttle;
  std::optional<Bins> throttle_bins;

  std::vector<nn::Shape> input_shapes;
  std::shared_ptr<const nn::Program> program;  // The network, compiled for these inputs.

  [[nodiscard]] bool HasMemory() const {
    return image.frames > 1 ||
           std::ranges::any_of(feeds, [](const Feed& feed) { return !!feed.carried_output; });
  }
};

// "model.onnx" has the card "model.toml".
std::filesystem::path CardPathFor(const std::filesystem::path& model);

// Errors start with `where`. The card's [domain] is left to the caller. If `similar` is a card of
// the same network with the same input shapes, its program is shared.
ModelCard ParseModelCard(const Json& toml, const std::string& where, const nn::Network& network,
                         const ModelCard* similar = nullptr);

// `camera` and `rate_hz` with the keys that `table` has.
void ReadCamera(const Fields& table, Camera& camera, double& rate_hz);

// The layout that a tensor of this shape most likely has, or nothing if it is no image.
std::optional<std::string> GuessImageLayout(const nn::Shape& shape);

}  // namespace skidpad
