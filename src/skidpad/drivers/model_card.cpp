#include "skidpad/drivers/model_card.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/fields.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/steadiness.h"
#include "skidpad/sim/driver.h"

namespace skidpad {
namespace {

constexpr Interval kPixels{1, kMaxCameraPixelsASide};
constexpr Interval kCropPixels{0, kMaxCameraPixelsASide};
constexpr std::size_t kMaxInputValues = 100'000'000;

class CardParser {
 public:
  CardParser(const Json& toml, const std::string& where, const nn::Network& network)
      : where_(where),
        network_(network),
        top_(toml, where, CardTables()),
        shapes_(network.inputs.size()) {}

  ModelCard Parse(const ModelCard* similar) {
    if (network_.inputs.empty())
      throw InputError("{}: the model has no input", network_.files.at(0).string());
    ReadImageAndCamera();
    // A feed may name an output, whose shape is known only once every input has one.
    std::vector<std::tuple<const FeedKind*, Fields, std::size_t>> feeds;
    for (const FeedKind& kind : FeedKinds()) {
      KeyList keys = kind.keys;
      keys.insert(keys.end(), {"input", "shape"});
      for (const Fields& table : top_.Tables(kind.table, keys))
        feeds.emplace_back(&kind, table, AssignNamed(table));
    }
    Compile(similar);
    for (const auto& [kind, table, input] : feeds) {
      card_.feeds.push_back(kind->read(table, *shapes_[input], card_.program->outputs));
      card_.feeds.back().input = input;
    }
    ReadSteering();
    if (top_.Has("throttle")) ReadThrottle();
    return std::move(card_);
  }

 private:
  // The size of the image's axis as the card or the graph gives it; 0 if neither does.
  [[nodiscard]] int AxisSize(const Fields& image, std::string_view key, char axis) const {
    const nn::Shape& shape = network_.inputs[card_.image_input].shape;
    const std::size_t at = card_.image.layout.find(axis);
    const int fixed = shape.empty() || at == std::string::npos
                          ? 0
                          : static_cast<int>(std::clamp<std::int64_t>(shape[at], 0, 1 << 30));
    const int size = key.empty() ? fixed : image.Integer(key, kPixels, fixed);
    if (fixed != 0 && size != fixed)
      image.Reject(key, fmt::format("the model's input is {}, so it must be {}",
                                    nn::ShapeText(shape), fixed));
    if (size > kPixels.high)
      image.Reject("layout", fmt::format("the model's input is {}, and the limit is {} a side",
                                         nn::ShapeText(shape), kPixels.high));
    return size;
  }

  void ReadLayout(const Fields& image) {
    const auto is_image = [](const nn::Port& port) {
      return GuessImageLayout(port.shape).has_value();
    };
    const auto likely = std::ranges::find_if(network_.inputs, is_image);
    if (likely != network_.inputs.end())
      card_.image_input = static_cast<std::size_t>(likely - network_.inputs.begin());
    if (image.Has("input")) card_.image_input = FindPort(image, "input", network_.inputs);

    const nn::Shape& shape = network_.inputs[card_.image_input].shape;
    const std::string& layout = card_.image.layout =
        Lowercase(image.Text("layout", GuessImageLayout(shape).value_or("nchw")));
    const auto once = [&](char axis) {
      return std::string_view("ntchw").find(axis) != std::string::npos &&
             std::ranges::count(layout, axis) == 1;
    };
    if (!std::ranges::all_of(layout, once) || !once('h') || !once('w')) {
      image.Reject("layout", "must be the letters h and w and any of n, t and c, such as \"nchw\"");
    }
    if (!shape.empty() && shape.size() != layout.size()) {
      image.Reject("layout",
                   fmt::format("must have a letter for each axis of the model's input, {}",
                               nn::ShapeText(shape)));
    }
  }

  void ReadColours(const Fields& image) {
    ImageFormat& format = card_.image;
    const int channels = AxisSize(image, "", 'c');
    const bool grey = format.layout.find('c') == std::string::npos || channels % 3 != 0;
    format.colour = image.Choice<ColourSpace>("colour", kColourNames,
                                              grey ? ColourSpace::kGrey : ColourSpace::kRgb);
    const int stacked = format.layout.find('t') != std::string::npos ? AxisSize(image, "", 't')
                                                                     : channels / format.channels();
    format.frames = image.Integer("frames", {1, 64}, std::clamp(stacked, 1, 64));
    card_.frame_step = image.Integer("frame_step", {1, 30}, 1);
    if (format.layout.find('c') == std::string::npos &&
        (format.channels() > 1 || (format.frames > 1 && stacked == 0))) {
      image.Reject("layout", "needs a c for the channels");
    }

    const bool bytes = network_.inputs[card_.image_input].type == nn::ElementType::kUint8;
    format.range = image.Range("range", kModestNumber, {0, bytes ? 255.0 : 1.0});
    if (format.range.high - format.range.low < 1e-6)
      image.Reject("range", "must be the values for black and white, such as [0, 1]");
    const auto by_channel = [&](std::string_view key, Interval allowed,
                                std::array<double, 3>& target) {
      const std::vector<double> values = image.Numbers(key, allowed);
      if (values.size() > 1 && std::ssize(values) != format.channels())
        image.Reject(key, "must be one number, or one for each channel");
      for (std::size_t i = 0; i < target.size() && !values.empty(); ++i)
        target[i] = values[i % values.size()];
    };
    by_channel("mean", kModestNumber, format.mean);
    by_channel("std", {1e-6, 1e9}, format.deviation);
  }

  void ReadImageAndCamera() {
    const Fields image = top_.Table("image", kImageKeys);
    const Fields camera = top_.Table("camera", kCameraKeys);
    ReadLayout(image);
    ReadColours(image);
    ImageFormat& format = card_.image;
    format.resampling = image.Choice<Resampling>("resize", kResamplingNames, Resampling::kBilinear);

    // Returns the camera's size along one axis.
    const auto read_axis = [&](std::string_view size_key, char axis, std::string_view before_key,
                               std::string_view after_key, int& size, int& first, int& end) {
      size = AxisSize(image, size_key, axis);
      first = image.Integer(before_key, kCropPixels, 0);
      const int after = image.Integer(after_key, kCropPixels, 0);
      const bool implied = size != 0 && first + size + after <= kPixels.high;
      const int whole = camera.Integer(
          size_key, kPixels, implied ? std::optional(first + size + after) : std::nullopt);
      end = whole - after;
      if (end <= first)
        image.Reject(first > 0 ? before_key : after_key,
                     fmt::format("the crop leaves nothing of the camera's {} pixels", whole));
      if (size == 0) size = end - first;
      return whole;
    };
    card_.camera.width = read_axis("width", 'w', "crop_left", "crop_right", format.width,
                                   format.crop.left, format.crop.right);
    card_.camera.height = read_axis("height", 'h', "crop_top", "crop_bottom", format.height,
                                    format.crop.top, format.crop.bottom);
    card_.rate_hz = kDefaultRateHz;
    ReadCamera(camera, card_.camera, card_.rate_hz);
    Assign(image, "layout", card_.image_input, format.TensorShape());
  }

  void Assign(const Fields& table, std::string_view key, std::size_t input,
              const nn::Shape& shape) {
    const nn::Port& port = network_.inputs[input];
    if (shapes_[input])
      table.Reject("input", "this input is already fed by another part of the card");
    nn::Shape fitted = shape;
    // A graph exported with a fixed batch gets the same frame in each place of it.
    if (input == card_.image_input && card_.image.layout[0] == 'n' && !port.shape.empty() &&
        port.shape[0] > 1)
      fitted[0] = port.shape[0];
    const auto fits = [](std::int64_t wanted, std::int64_t given) {
      return wanted == nn::kFreeSize || wanted == given;
    };
    if (!port.shape.empty() && !std::ranges::equal(port.shape, fitted, fits)) {
      table.Reject(key,
                   fmt::format("the card gives input '{}' the shape {}, and the model takes {}",
                               port.name, nn::ShapeText(shape), nn::ShapeText(port.shape)));
    }
    double count = 1;
    for (const std::int64_t size : fitted) count *= static_cast<double>(size);
    if (count < 1 || count > kMaxInputValues) {
      table.Reject(key, fmt::format("an input must have from 1 to {} values, and '{}' is {}",
                                    kMaxInputValues, port.name, nn::ShapeText(fitted)));
    }
    shapes_[input] = fitted;
  }

  // Free sizes are 1, and an input of unknown shape is one row, as long as the table's `values`.
  std::size_t AssignNamed(const Fields& table) {
    const std::size_t count =
        std::max<std::size_t>(table.Numbers("values", kModestNumber).size(), 1);
    const std::size_t input = FindPort(table, "input", network_.inputs);
    nn::Shape shape = network_.inputs[input].shape;
    std::ranges::replace(shape, nn::kFreeSize, 1);
    if (shape.empty() && !network_.knows_shapes) shape = {1, static_cast<std::int64_t>(count)};
    if (table.Has("shape")) {
      shape.clear();
      for (const double size : table.Numbers("shape", {1, 1e8}))
        shape.push_back(static_cast<std::int64_t>(size));
    }
    Assign(table, "shape", input, shape);
    return input;
  }

  void Compile(const ModelCard* similar) {
    std::vector<nn::Shape> shapes;
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      if (!shapes_[i]) {
        throw InputError(
            "{}: nothing feeds the model's input '{}'. Name it under [speed], [[state]] or "
            "[[constant]]",
            where_, network_.inputs[i].name);
      }
      shapes.push_back(*shapes_[i]);
    }
    try {
      card_.program = similar != nullptr && similar->input_shapes == shapes
                          ? similar->program
                          : network_.Compile(shapes);
    } catch (const nn::RandomModel& error) {
      throw InputError("{}: {}", network_.files.at(0).string(), error.what());
    } catch (const InputError& error) {
      throw InputError("{}: the model does not run on the {} image that this card describes: {}",
                       where_, nn::ShapeText(shapes[card_.image_input]), error.what());
    }
    card_.input_shapes = shapes;
    if (card_.program->outputs.empty()) throw InputError("{}: the model returns no tensor", where_);
  }

  // All from `index` on.
  [[nodiscard]] OutputValues ReadOutput(const Fields& table) const {
    const std::vector<nn::Port>& outputs = card_.program->outputs;
    const std::size_t output = table.Has("output") ? FindPort(table, "output", outputs) : 0;
    const auto index = static_cast<std::size_t>(table.Integer("index", {0, 1e9}, 0));
    if (index >= nn::ElementCount(outputs[output].shape)) {
      table.Reject("index",
                   fmt::format("counts from 0, and output '{}' is {}", outputs[output].name,
                               nn::ShapeText(outputs[output].shape)));
    }
    return {output, index, nn::ElementCount(outputs[output].shape) - index};
  }

  void ReadSteering() {
    const auto [table, kind] =
        TableOfKind(top_, "steering", DecoderKinds(), {"output", "index"}, "angle");
    OutputValues& values = card_.steering = ReadOutput(table);
    card_.decoder = kind->read(
        table, {card_.program->outputs[values.output], values.size, card_.camera, card_.image});
    values.size = card_.decoder->size();
    card_.gives_path = kind->gives_path;

    const auto [control, controller] =
        TableOfKind(top_, "controller", ControllerKinds(), {}, card_.decoder->usual_controller());
    if (controller->takes_path != kind->gives_path) {
      control.Reject("kind", fmt::format(R"(cannot follow steering of the kind "{}". Try "{}")",
                                         kind->name, card_.decoder->usual_controller()));
    }
    card_.controller = controller->read(control);
  }

  void ReadThrottle() {
    struct Kind {
      std::string_view name;
      KeyList keys;
    };
    const std::array kinds{Kind{"pedal"}, Kind{"bins", Bins::Keys()}};
    const auto [table, kind] =
        TableOfKind<Kind>(top_, "throttle", kinds, {"output", "index"}, "pedal");
    OutputValues& values = card_.throttle.emplace(ReadOutput(table));
    if (kind->name == "bins") card_.throttle_bins.emplace(table, values.size, Interval{0, 1});
    values.size = card_.throttle_bins ? card_.throttle_bins->size() : 1;
  }

  const std::string& where_;
  const nn::Network& network_;
  Fields top_;
  std::vector<std::optional<nn::Shape>> shapes_;
  ModelCard card_;
};

}  // namespace

Fields::Names CardTables() {
  static const KeyList names = [] {
    KeyList all{"format_version", "camera", "image"};
    for (const FeedKind& kind : FeedKinds()) all.push_back(kind.table);
    all.insert(all.end(), {"steering", "controller", "throttle", "domain", "origin"});
    return all;
  }();
  return names;
}

void ReadCamera(const Fields& table, Camera& camera, double& rate_hz) {
  camera.width = table.Integer("width", kPixels, camera.width);
  camera.height = table.Integer("height", kPixels, camera.height);
  constexpr Interval kFieldsOfView{1, 170};
  camera.vertical_fov_rad =
      Radians(table.Number("vertical_fov_deg", kFieldsOfView, Degrees(camera.vertical_fov_rad)));
  if (table.Has("horizontal_fov_deg")) {
    if (table.Has("vertical_fov_deg"))
      table.Reject("horizontal_fov_deg", "give this or vertical_fov_deg, not both");
    const double half_width =
        std::tan(Radians(table.Number("horizontal_fov_deg", kFieldsOfView)) / 2);
    camera.vertical_fov_rad = 2 * std::atan(half_width * camera.height / camera.width);
  }
  camera.offset_m = {table.Number("forward_m", {-20, 20}, camera.offset_m.x),
                     table.Number("left_m", {-20, 20}, camera.offset_m.y)};
  camera.height_m = table.Number("height_m", {0.05, 50}, camera.height_m);
  camera.pitch_rad = Radians(table.Number("pitch_deg", {-85, 85}, Degrees(camera.pitch_rad)));
  camera.yaw_rad = Radians(table.Number("yaw_deg", {-180, 180}, Degrees(camera.yaw_rad)));
  rate_hz = table.Number("rate_hz", {1, 200}, rate_hz);
}

std::filesystem::path CardPathFor(const std::filesystem::path& model) {
  return std::filesystem::path(model).replace_extension(".toml");
}

ModelCard ParseModelCard(const Json& toml, const std::string& where, const nn::Network& network,
                         const ModelCard* similar) {
  CheckOptionalVersion(toml, where, kCardFormatVersion);
  if (toml.contains("boxes"))
    throw InputError(
        "{}: this is a detector's card, with [boxes]. 'skidpad assess --drive' tests one", where);
  return CardParser(toml, where, network).Parse(similar);
}

std::optional<std::string> GuessImageLayout(const nn::Shape& shape) {
  const auto few = [&](std::size_t from_end) {
    const std::int64_t size = shape[shape.size() - from_end];
    return size != nn::kFreeSize && size <= 15;
  };
  if (shape.size() < 3 || shape.size() > 5) return std::nullopt;
  const std::string front = std::string("nt").substr(0, shape.size() - 3);
  if (few(2)) return std::nullopt;
  if (few(1)) return few(3) ? std::nullopt : std::optional(front + "hwc");
  return front + "chw";
}

}  // namespace skidpad
