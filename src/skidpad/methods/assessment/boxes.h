#pragma once

// The `boxes` decoder: from a detector's outputs to what it has found.

#include "skidpad/base/fields.h"
#include "skidpad/methods/assessment/picture.h"
#include "skidpad/nn/network.h"

namespace skidpad::assessment {

struct Detection {
  Area box;  // In pixels of the model's input.
  std::size_t label = 0;
  float score = 0;
};

// A card's [boxes]. docs/reference/stopping.md describes each format.
struct BoxFormat {
  enum class Kind { kYoloV5, kYoloV8, kYoloEndToEnd, kSsd, kFastestDet };
  static constexpr std::array<std::string_view, 5> kKindNames{"yolov5", "yolov8", "yolo-end-to-end",
                                                              "ssd", "fastestdet"};

  Kind kind = Kind::kYoloV8;
  double threshold = 0.5;
  double overlap = 0.45;
  bool in_shares = false;  // Of the input, and not in its pixels.
  bool y_first = false;
  int first_class = 0;                  // The number of the first label, in an output of numbers.
  std::string output, scores, classes;  // Names of outputs. The last two are an SSD's.
};

// From the card's top table.
BoxFormat ReadBoxFormat(const Fields& card);
Json ToJson(const BoxFormat& format);

class BoxDecoder {
 public:
  // Throws an InputError, which starts with `where`, if the outputs do not have this format.
  BoxDecoder(BoxFormat format, std::span<const nn::Port> outputs, std::size_t labels,
             Vec2 input_size, std::string where);

  // Every box and class with at least that score, overlapping ones too.
  [[nodiscard]] std::vector<Detection> Decode(const nn::Session& session, float least) const;

 private:
  void FitRows(const nn::Port& port, std::size_t width, std::string_view meaning);
  void FitSsd(std::span<const nn::Port> outputs);
  [[noreturn]] void Refuse(const nn::Port& port, std::string_view wanted) const;
  [[nodiscard]] std::size_t Find(std::span<const nn::Port> outputs, const std::string& name,
                                 std::string_view key) const;
  [[nodiscard]] Area FromCorners(float a, float b, float c, float d) const;
  [[nodiscard]] std::size_t LabelOf(float number) const;

  [[nodiscard]] std::vector<Detection> DecodeRows(std::span<const float> values, float least) const;
  [[nodiscard]] std::vector<Detection> DecodeGrid(std::span<const float> values, float least) const;
  [[nodiscard]] std::vector<Detection> DecodeSsd(const nn::Session& session, float least) const;

  BoxFormat format_;
  std::size_t labels_;
  Vec2 size_;
  std::string where_;
  std::size_t output_ = 0, scores_ = 0;
  std::optional<std::size_t> classes_;
  std::size_t width_ = 0;  // Of a box's values, or of a grid.
  bool boxes_last_ = false;
};

// The area that two boxes share, over the area that either covers.
double OverlapOf(const Area& a, const Area& b);

// Best first, without those that overlap a better one of their class by more than `overlap`.
std::vector<Detection> WithoutOverlaps(std::vector<Detection> found, double overlap);

}  // namespace skidpad::assessment
