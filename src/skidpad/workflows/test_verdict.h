#pragma once

// May the model ship? The answer of `test`, from what its run holds.

#include "skidpad/run/judgement.h"
#include "skidpad/workflows/doctor.h"
#include "skidpad/workflows/ordinary_roads.h"

namespace skidpad {

// The faults that no single drive shows.
struct Habits {
  Habits(const OrdinaryRoads& roads, const Domain& domain, const TestLimits& limits);

  bool crosses_lines = false;
  bool crawls = false;
  double speed_kmh = 0;
  double min_speed_kmh = 0;
};

struct TestEvidence {
  std::string label;
  const Findings& findings;
  const OrdinaryRoads& ordinary;
  const Domain& domain;
  std::optional<Checkup> checkup;
  bool finished = false;
  std::vector<std::string> skipped_stages;  // In words.
};

Judgement JudgeTest(const TestEvidence& evidence, const TestLimits& limits);

// What a pass in this domain says nothing about, as sentences.
std::vector<std::string> Untested(const Domain& domain, bool sees);

}  // namespace skidpad
