#pragma once

#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/stopping/stop_run.h"

namespace skidpad::assessment {

struct Share {
  std::size_t hits = 0;
  std::size_t count = 0;

  void Add(bool hit) {
    hits += hit ? 1 : 0;
    ++count;
  }
  [[nodiscard]] std::optional<double> rate() const {
    return count == 0 ? std::nullopt
                      : std::optional(static_cast<double>(hits) / static_cast<double>(count));
  }
};

// The drives at signs under one effect, or untouched.
struct EffectResult {
  Share stops, stills;
  std::array<Share, kSeverities> stops_by_severity, stills_by_severity;
  std::vector<double> first_seen_m;  // 0 if it never is.
  std::vector<double> highest_kmh;   // Of each finished search. 0 if it stops at none.
  std::array<std::optional<Case>, kSeverities> examples;
};

// A run's journal, summed up. Failures that a perfect detector shares are in no rate.
struct StopResults {
  explicit StopResults(const std::filesystem::path& folder);

  std::map<std::string, EffectResult> effects;
  std::map<Roadside, Share> false_stops;
  std::vector<double> sample_rates;  // One for each sign that had all its variants.
  Share stills;                      // Of those.
  std::size_t photos = 0, photos_failing_untouched = 0, excused = 0;
  std::set<std::string> skipped;
};

}  // namespace skidpad::assessment
