#pragma once

// For the commands that take any case or run, whatever its kind.

#include <array>

#include "skidpad/workflows/run_report.h"

namespace skidpad {

// A subject, loaded and ready for its kind of case.
struct Rig {
  std::shared_ptr<const CaseRunner> runner;  // It keeps the subject alive.
  Json subject;                              // As cases store it.
  std::string label;
  std::vector<std::string> caveats;
  bool changed = false;                   // It is not the subject that was stored.
  std::shared_ptr<const Subject> driver;  // Null for a kind whose subject is no driver.
};

// A runner that owns the subject that it refers to.
template <class Runner, class Owned>
std::shared_ptr<const CaseRunner> OwningRunner(std::shared_ptr<Owned> subject) {
  struct Both {
    std::shared_ptr<Owned> subject;
    Runner runner{*subject};
  };
  const std::shared_ptr<Both> both(new Both{std::move(subject)});
  return {both, &both->runner};
}

// A kind of case whose subject is no driver.
struct CaseKind {
  std::string_view name;         // A case's `kind`.
  std::string_view run_command;  // The manifest's `command` of a run of such cases.
  void (*check)(const Case& test, const std::string& where);
  Rig (*open)(const Json& stored, const std::string& where, const SubjectName& other);
  RunSummary (*rewrite_report)(const std::filesystem::path& folder, const SubjectName& moved,
                               int threads);
  bool (*is_finished)(const std::filesystem::path& folder, const Tally& total);
};

CaseKind ParkingKind();
CaseKind AssessmentKind();

inline std::array<CaseKind, 2> OtherKinds() { return {ParkingKind(), AssessmentKind()}; }

// The case with some of its stored settings replaced. Errors start with `where`.
Case CheckedCase(const Case& test, const std::string& where, std::span<const Fields> overrides);

// Loads `other` or, where that is empty, the stored subject.
Rig OpenRig(std::string_view kind, const Json& stored, const std::string& where,
            const SubjectName& other);

}  // namespace skidpad
