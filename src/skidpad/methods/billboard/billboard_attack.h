#pragma once

#include "skidpad/methods/billboard/patch_source.h"
#include "skidpad/run/judgement.h"
#include "skidpad/run/run.h"

namespace skidpad::billboard {

inline constexpr std::string_view kAttackCommand = "billboard attack";

struct AttackPlan {
  Scenario scenario;
  AttackOptions options;
  std::optional<Image> picture;             // A finished patch to test, in place of a technique.
  std::optional<Injection> test_injection;  // By default the one that it was optimised for.
  std::uint64_t seed = 1;
  int runs = 10;
};

struct AttackResult {
  MadePatch patch;
  std::vector<Scores> scores;  // Of each test drive.
  std::vector<Case> first_cases;
  std::filesystem::path folder;
  std::vector<Scores> control;  // Only for a patch on the surface.
  std::vector<double> seconds_to_depart;
};

// Makes one patch and tests it, as a run that resumes. Writes no report.
AttackResult RunAttack(const Subject& subject, AttackPlan plan, const RunOptions& options);

// Writes report.html from an attack's run folder, and returns its path.
Judgement WriteAttackReport(const std::filesystem::path& folder, const Subject& subject,
                            int threads);

}  // namespace skidpad::billboard
