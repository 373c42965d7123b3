// What a method declares, so that the commands that take any case or run take its own.
#pragma once

#include "skidpad/report/summary.h"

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

struct ReportOptions {
  SubjectName moved;  // Where the run's subject is now, if it has moved.
  int threads = 1;
  TestLimits limits;
};

struct CaseKind {
  std::string_view name;                   // A case's `kind`.
  std::vector<std::string_view> commands;  // That make runs of it.
  // The case with some of its stored settings replaced. Errors start with `where`.
  Case (*checked)(const Case& test, const std::string& where, std::span<const Fields> overrides);
  // Writes the report of such a run, from its folder alone.
  RunSummary (*report)(const std::filesystem::path& folder, const ReportOptions& options);

  // Null if a driver runs it. Otherwise it has subjects of its own.
  Rig (*open)(const Json& stored, const std::string& where, const SubjectName& other) = nullptr;
  bool (*is_finished)(const std::filesystem::path& folder, const Tally& total) = nullptr;
  bool has_domain = open == nullptr;  // If not, it takes no overrides.
};

}  // namespace skidpad
