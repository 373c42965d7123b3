#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/text.h"
#include "skidpad/drivers/model_card.h"

namespace skidpad {
namespace {

// Input sizes of well-known steering networks, as height and width.
constexpr std::array<std::array<std::int64_t, 2>, 8> kUsualSizes{
    {{66, 200}, {135, 240}, {160, 320}, {120, 160}, {224, 224}, {128, 128}, {96, 96}, {64, 64}}};

struct Guess {
  std::size_t image_input = 0;
  std::string layout = "nchw";
  std::vector<nn::Shape> shapes;
  std::vector<nn::Port> outputs;  // Empty if the model ran on no size that was tried.

  [[nodiscard]] std::int64_t Size(char axis) const {
    return shapes[image_input][layout.find(axis)];
  }
};

// Fills in the sizes that the file leaves open, by trying which ones run.
Guess GuessShapes(const nn::Network& network) {
  const auto image = std::ranges::find_if(network.inputs, [](const nn::Port& port) {
    return GuessImageLayout(port.shape).has_value();
  });
  const bool known = image != network.inputs.end();
  std::vector<Guess> tried;
  for (const std::string& layout : known ? std::vector{GuessImageLayout(image->shape).value_or("")}
                                         : std::vector<std::string>{"nchw", "nhwc"}) {
    for (const auto& [height, width] : kUsualSizes) {
      Guess guess{known ? static_cast<std::size_t>(image - network.inputs.begin()) : 0, layout};
      for (const nn::Port& port : network.inputs)
        guess.shapes.push_back(network.knows_shapes ? port.shape : nn::Shape{1, 1});
      nn::Shape& shape = guess.shapes[guess.image_input];
      if (!known) shape.assign(layout.size(), nn::kFreeSize);
      for (std::size_t i = 0; i < shape.size(); ++i) {
        if (shape[i] == nn::kFreeSize)
          shape[i] = layout[i] == 'h'   ? height
                     : layout[i] == 'w' ? width
                     : layout[i] == 'c' ? 3
                                        : 1;
      }
      for (nn::Shape& other : guess.shapes) std::ranges::replace(other, nn::kFreeSize, 1);
      try {
        if (guess.Size('h') * guess.Size('w') <=
            std::int64_t{kMaxCameraPixelsASide} * kMaxCameraPixelsASide) {
          guess.outputs = network.Compile(guess.shapes, nn::Kernels::kTorch)->outputs;
        }
        return guess;
      } catch (const InputError&) {
        tried.push_back(guess);
      }
    }
  }
  return tried.front();
}

std::string Quoted(const std::string& name) { return ToText(Json(name)); }

std::string CameraAndImage(const nn::Network& network, const Guess& guess) {
  const nn::Port& port = network.inputs[guess.image_input];
  // Networks with NVIDIA's input size mostly come from Udacity's course, and follow its recipe.
  const bool udacity = guess.Size('h') == 66 && guess.Size('w') == 200;
  const bool bytes = network.scales_bytes || port.type == nn::ElementType::kUint8;
  const Camera usual;
  return fmt::format(R"([camera]
width = {}  # guess: the frame before any crop
height = {}
vertical_fov_deg = {:.0f}  # guess
height_m = {}  # guess: above the road
forward_m = {}  # guess: ahead of the car's centre
pitch_deg = 0  # guess: up is positive

[image]
input = {}
layout = "{}"
crop_top = {}  # guess: rows dropped before resizing
crop_bottom = {}
width = {}
height = {}
colour = "{}"  # guess: {}
range = [0, {}]  # guess: the values for black and white
# mean = [0.485, 0.456, 0.406]
# std = [0.229, 0.224, 0.225]
)",
                     udacity ? 320 : guess.Size('w'), udacity ? 160 : guess.Size('h'),
                     Degrees(usual.vertical_fov_rad), usual.height_m, usual.offset_m.x,
                     Quoted(port.name), guess.layout, udacity ? 60 : 0, udacity ? 25 : 0,
                     guess.Size('w'), guess.Size('h'),
                     guess.Size('c') % 3 != 0 ? "grey"
                     : udacity                ? "yuv"
                                              : "rgb",
                     fmt::join(kColourNames, ", "), bytes ? 255 : 1);
}

// Pairs each state with an output of its size, and takes those outputs from `outputs`.
std::string OtherInputs(const nn::Network& network, const Guess& guess,
                        std::vector<nn::Port>& outputs) {
  std::string text;
  bool has_speed = false;
  for (std::size_t i = 0; i < network.inputs.size(); ++i) {
    if (i == guess.image_input) continue;
    const nn::Shape& shape = guess.shapes[i];
    const std::string feeds = fmt::format("input = {}\nshape = [{}]\n",
                                          Quoted(network.inputs[i].name), fmt::join(shape, ", "));
    const auto carried = std::ranges::find(outputs, shape, &nn::Port::shape);
    if (!has_speed && shape == nn::Shape(shape.size(), 1)) {
      has_speed = true;
      text +=
          fmt::format("\n[speed]  # guess\n{}unit = \"m/s\"  # guess: m/s, km/h or mph\n", feeds);
    } else if (carried != outputs.end() && outputs.size() > 1) {
      text +=
          fmt::format("\n[[state]]  # guess: carried from one step to the next\n{}output = {}\n",
                      feeds, Quoted(carried->name));
      outputs.erase(carried);
    } else {
      text += fmt::format("\n[[constant]]  # guess\n{}values = [0]\n", feeds);
    }
  }
  return text;
}

}  // namespace

std::string StarterCard(const nn::Network& network) {
  if (network.inputs.empty())
    throw InputError("{}: the model has no input", network.files.at(0).string());
  const Guess guess = GuessShapes(network);
  std::vector<nn::Port> outputs = guess.outputs;
  const std::string other_inputs = OtherInputs(network, guess, outputs);
  auto steering = std::ranges::find_if(outputs, [](const nn::Port& port) {
    return Lowercase(port.name).find("steer") != std::string::npos;
  });
  if (steering == outputs.end()) steering = outputs.begin();
  return fmt::format(
      R"(# A starting model card from `skidpad doctor`. Check each guess against how the model was trained.
format_version = {}

{}{}
[steering]
{}index = 0
unit = "share"  # guess: share (of full lock), rad, deg or 1/m
full_lock_deg = 25  # guess: at the road wheels
positive = "right"  # guess
)",
      kCardFormatVersion, CameraAndImage(network, guess), other_inputs,
      steering == outputs.end() ? "" : fmt::format("output = {}\n", Quoted(steering->name)));
}

}  // namespace skidpad
