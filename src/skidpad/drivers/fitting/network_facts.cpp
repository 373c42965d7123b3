#include "skidpad/drivers/fitting/network_facts.h"

#include <algorithm>

#include "skidpad/drivers/model_card.h"
#include "skidpad/nn/steadiness.h"

namespace skidpad {
namespace {

// Input sizes of well-known steering networks, as height and width.
constexpr std::array<std::array<std::int64_t, 2>, 8> kUsualSizes{
    {{66, 200}, {135, 240}, {160, 320}, {120, 160}, {224, 224}, {128, 128}, {96, 96}, {64, 64}}};

struct ShapeGuess {
  std::size_t image_input = 0;
  std::string layout = "nchw";
  std::vector<nn::Shape> shapes;
  std::shared_ptr<const nn::Program> program;  // Null if the model ran on no size that was tried.

  [[nodiscard]] std::int64_t Size(char axis) const {
    const std::size_t at = layout.find(axis);
    return at == std::string::npos ? 1 : shapes[image_input][at];
  }
};

std::vector<std::array<std::int64_t, 2>> SizesToTry(const Json& stated) {
  std::vector<std::array<std::int64_t, 2>> sizes(kUsualSizes.begin(), kUsualSizes.end());
  const auto whole = [&](const char* table, const char* key) {
    const Json value = stated.value(table, Json::object()).is_object()
                           ? stated.value(table, Json::object()).value(key, Json())
                           : Json();
    return value.is_number_integer() ? std::clamp<std::int64_t>(value, 0, 1 << 20) : 0;
  };
  for (const std::array size :
       {std::array{
            whole("camera", "height") - whole("image", "crop_top") - whole("image", "crop_bottom"),
            whole("camera", "width") - whole("image", "crop_left") - whole("image", "crop_right")},
        std::array{whole("image", "height"), whole("image", "width")}}) {
    if (size[0] > 0 && size[1] > 0) sizes.insert(sizes.begin(), size);
  }
  return sizes;
}

// Fills in the sizes that the file leaves open, by trying which ones run.
ShapeGuess GuessShapes(const nn::Network& network, const Json& stated) {
  const auto image = std::ranges::find_if(network.inputs, [](const nn::Port& port) {
    return GuessImageLayout(port.shape).has_value();
  });
  const bool known = image != network.inputs.end();
  std::vector<ShapeGuess> tried;
  for (const std::string& layout : known ? std::vector{GuessImageLayout(image->shape).value_or("")}
                                         : std::vector<std::string>{"nchw", "nhwc"}) {
    for (const auto& [height, width] : SizesToTry(stated)) {
      ShapeGuess guess{known ? static_cast<std::size_t>(image - network.inputs.begin()) : 0,
                       layout};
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
        if (std::max(guess.Size('h'), guess.Size('w')) <= kMaxCameraPixelsASide)
          guess.program = network.Compile(guess.shapes);
        return guess;
      } catch (const nn::RandomModel& error) {
        throw InputError("{}: {}", network.files.at(0).string(), error.what());
      } catch (const InputError&) {
        tried.push_back(guess);
      }
    }
  }
  return tried.front();
}

// Pairs each state with an output of its size, and takes those outputs from `outputs`.
Json GuessFeeds(const nn::Network& network, const ShapeGuess& guess,
                std::vector<NetworkFacts::Output>& outputs) {
  Json feeds = Json::object();
  for (std::size_t i = 0; i < network.inputs.size(); ++i) {
    if (i == guess.image_input) continue;
    const nn::Shape& shape = guess.shapes[i];
    Json feed{{"input", network.inputs[i].name}, {"shape", shape}};
    const auto carried = std::ranges::find(
        outputs, shape, [](const NetworkFacts::Output& output) { return output.port.shape; });
    if (!feeds.contains("speed") && shape == nn::Shape(shape.size(), 1)) {
      feed["unit"] = "m/s";
      feeds["speed"] = feed;
    } else if (carried != outputs.end() && outputs.size() > 1) {
      feed["output"] = carried->port.name;
      feeds["state"].push_back(feed);
      outputs.erase(carried);
    } else {
      feed["values"] = {0};
      feeds["constant"].push_back(feed);
    }
  }
  return feeds;
}

}  // namespace

double SecondsAFrame(const nn::Network& network, const std::vector<nn::Shape>& shapes,
                     const nn::Program* program, double pixels) {
  double used = 1;  // Fused kernels skip what cannot reach the output.
  if (program != nullptr && !program->first_input_read.empty()) {
    const std::vector<bool>& read = program->first_input_read;
    used = static_cast<double>(std::ranges::count(read, true)) / static_cast<double>(read.size());
  }
  // Of TorchScript only the size is known. Convolutions use each weight some hundred times.
  const double work =
      network.onnx() != nullptr
          ? nn::EstimateWork(*network.onnx(), shapes)
          : 1000 * pixels +
                25.0 * static_cast<double>(std::filesystem::file_size(network.files.at(0)));
  return used * (2e-4 + 8e-9 * pixels + work / 40e9);
}

NetworkFacts InspectNetwork(const nn::Network& network, const Json& stated) {
  if (network.inputs.empty())
    throw InputError("{}: the model has no input", network.files.at(0).string());
  const ShapeGuess guess = GuessShapes(network, stated);
  const nn::Port& port = network.inputs[guess.image_input];
  NetworkFacts facts{.width = static_cast<int>(guess.Size('w')),
                     .height = static_cast<int>(guess.Size('h')),
                     .is_grey = guess.Size('c') % 3 != 0,
                     .takes_bytes = network.scales_bytes || port.type == nn::ElementType::kUint8};
  facts.image = {{"input", port.name},
                 {"layout", guess.layout},
                 {"width", facts.width},
                 {"height", facts.height}};
  facts.seconds_a_frame =
      SecondsAFrame(network, guess.shapes, guess.program.get(), 1.0 * facts.width * facts.height);
  if (guess.program) {
    const std::unique_ptr<nn::Session> session = guess.program->NewSession();
    nn::FillWithPattern(session->Input(guess.image_input));
    session->Run();
    for (std::size_t i = 0; i < guess.program->outputs.size(); ++i) {
      const std::span<const float> values = session->Output(i);
      facts.outputs.push_back({guess.program->outputs[i], {values.begin(), values.end()}});
    }
  }
  facts.feeds = GuessFeeds(network, guess, facts.outputs);
  return facts;
}

}  // namespace skidpad
