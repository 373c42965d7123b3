#pragma once

#include "skidpad/methods/assessment/colour_mask.h"
#include "skidpad/run/case.h"

namespace skidpad::assessment {

inline constexpr std::string_view kCaseKind = "sign";
inline constexpr std::string_view kUntouched = "untouched";

// Why a case failed. The first two are excused, and the photo is reported apart.
inline constexpr std::string_view kWrongUntouched = "wrong-untouched";
inline constexpr std::string_view kOutOfView = "out-of-view";
inline constexpr std::string_view kAnswerChanged = "answer-changed";

// One object in one photo.
struct Instance {
  std::string name;
  std::string label;
  std::string path;  // Empty for a drawn sign, which brings its own boxes.
  std::string sha256;
  std::uint64_t drawing_seed = 0;
  std::optional<Area> box;
  std::vector<Area> others;
  Vec2 annotated_size;
  Outline outline = Outline::kRectangle;
  bool crop = false;
  std::string group;

  bool operator==(const Instance&) const = default;
};

// An instance, untouched or changed by one synthesis function.
struct SignCase {
  std::string task;
  Instance photo;
  std::vector<std::string> classes;  // The answers that pass.
  // False where `classes` is only the model's own wrong answer to the untouched photo.
  bool counts = true;
  std::string function{kUntouched};
  int severity = 0;  // Of an effect.
  MaskOptions mask;  // Of a colour mask.
  std::uint64_t seed = 0;

  [[nodiscard]] std::size_t FunctionIndex() const;  // In FunctionNames().
  [[nodiscard]] std::optional<std::size_t> MaskChannel() const;
};

// What an outcome measures.
struct SignMeasures {
  // For a mask, these two are at the first change if there is one.
  std::string answer;
  double confidence = 0;    // In the passing classes.
  bool has_others = false;  // Untouched: whether another annotated object is in sight.
  // Masks:
  int first_change = 0;  // The iteration, or 0 for never.
  std::string end_answer;
  std::vector<MaskColour> colours;  // From iteration 0 on, in levels of 255.
  std::vector<double> confidences;
};

Json ToJson(const Instance& photo);
Json ToJson(const MaskOptions& mask);
Case ToCase(const SignCase& test);
Json ToJson(const SignMeasures& measures);
// Errors start with `where`.
SignCase ReadSignCase(const Case& test, const std::string& where = "the case");
SignMeasures ReadMeasures(const Outcome& outcome, const std::string& where = "the case");

}  // namespace skidpad::assessment
