#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include <optional>
#include "skidpad/base/json.h"

namespace skidpad {

// One test, complete in itself. The method that `kind` names gives `spec` its meaning.
struct Case {
  std::string kind;
  std::uint64_t seed = 0;
  Json spec;

  bool operator==(const Case&) const = default;
};

enum class Verdict {
  kPass,
  kFail,
  kInvalid,  // The case breaks the rules, and was not simulated.
  kError,    // The simulator broke down. That says nothing about the subject.
};
inline constexpr std::array<std::string_view, 4> kVerdictNames{"PASS", "FAIL", "INVALID", "ERROR"};

// What running a case gave. It holds no clock time, so a replay gives an equal one.
struct Outcome {
  Verdict verdict = Verdict::kPass;
  std::string reason;
  // A failure that a careful reference suffers too. It is the case's fault, and is counted apart.
  bool excused = false;
  Json measures = Json::object();

  [[nodiscard]] bool IsFailure() const { return verdict == Verdict::kFail && !excused; }
  // Equal, but for measures that the release which recorded it did not take.
  [[nodiscard]] bool Repeats(const Outcome& recorded) const;
  bool operator==(const Outcome&) const = default;
};

Json ToJson(const Case& test);
Json ToJson(const Outcome& outcome);
// Errors start with `where`.
Case CaseFromJson(const Json& stored, const std::string& where);
Outcome OutcomeFromJson(const Json& stored, const std::string& where);

inline constexpr int kCaseFormatVersion = 2;
inline constexpr std::size_t kMaxCaseBytes = std::size_t{64} << 20U;

// What shrinking a failure came to.
struct Shrinkage {
  std::string what_matters;  // Such as "a left bend of 19 m radius, at dusk only".
  std::string unit;          // What the sizes count.
  double size_before = 0;
  double size_after = 0;
  std::size_t runs = 0;

  // Such as "48 of its 210 m of road".
  [[nodiscard]] std::string SizeText() const;
};
inline constexpr std::string_view kRoadLength = "m of road";

Json ToJson(const Shrinkage& shrinkage);

// A case as it is kept in a file of its own.
struct CaseFile {
  Case test;
  Outcome outcome;
  Json subject;
  std::optional<Shrinkage> shrinkage;  // If it is the simplest form of another case.
};

std::string ToText(const CaseFile& file);
CaseFile ReadCaseFile(const std::filesystem::path& path);
// What to type, in any folder, to replay that file.
std::string ReplayCommandFor(const std::filesystem::path& path);

}  // namespace skidpad
