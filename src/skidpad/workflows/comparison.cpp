#include "skidpad/workflows/comparison.h"

#include "skidpad/methods/roads/road_runner.h"

namespace skidpad {
namespace {

using Measure = Change::Measure;

constexpr std::size_t kLeastPairs = 4;
constexpr double kMostChangeARoad = 0.5;

struct Differences {
  Measure measure;
  std::string slice;
  std::vector<double> values;
};

Change Judged(const Differences& of, const Tolerances& tolerances, double joint_confidence) {
  const auto estimate = of.measure == Measure::kCrossings ? RateChange : MeanChange;
  const PairedChange joint = estimate(of.values, joint_confidence);
  Change judged{of.measure, of.slice, of.values.size(),
                of.slice.empty() ? estimate(of.values, 0.95) : joint};
  const Interval interval = judged.change.interval;
  if (of.measure == Measure::kCrossings) {
    judged.worse = joint.interval.low > 0 && joint.mean > tolerances.crossings;
    // Yes or no says less than a distance, and proving the tolerance itself would take thousands.
    judged.no_worse = interval.high < tolerances.crossings + 0.1;
  } else {
    const double tolerance =
        of.measure == Measure::kMargin ? tolerances.margin_m : tolerances.speed;
    judged.worse = joint.interval.high < 0 && joint.mean < -tolerance;
    // One road that flips moves by metres, either way. That is for the count of failures to judge.
    std::vector<double> capped = of.values;
    for (double& value : capped) value = std::clamp(value, -kMostChangeARoad, kMostChangeARoad);
    judged.no_worse =
        joint.mean >= -tolerance && MeanChange(capped, 0.95).interval.low >= -tolerance;
  }
  return judged;
}

std::string Amount(Measure measure, double value, bool with_unit) {
  if (measure == Measure::kMargin) return fmt::format("{:+.3f}{}", value, with_unit ? " m" : "");
  return fmt::format("{:+.1f}{}", 100 * value,
                     !with_unit                   ? ""
                     : measure == Measure::kSpeed ? "%"
                                                  : " points");
}

std::string AmountAndInterval(const Change& of) {
  return fmt::format("{} ({} to {})", Amount(of.measure, of.change.mean, true),
                     Amount(of.measure, of.change.interval.low, false),
                     Amount(of.measure, of.change.interval.high, false));
}

Json ToJson(const Change* of) {
  if (of == nullptr) return {{"mean", nullptr}, {"interval", nullptr}, {"roads", 0}};
  return {{"mean", of->change.mean},
          {"interval", {of->change.interval.low, of->change.interval.high}},
          {"roads", of->roads},
          {"worse", of->worse}};
}

}  // namespace

std::string Change::Words() const {
  constexpr std::array<std::string_view, 3> kSubjects{
      "its margin", "the share of roads with a line crossing", "its speed"};
  return fmt::format("{} changes by {}{}", NameOf(measure, kSubjects), AmountAndInterval(*this),
                     slice.empty() ? "" : " in the slice '" + slice + "'");
}

void Comparison::Add(const JournalEntry& before, const Outcome& after) {
  const RoadResult old_result = RoadResultFrom(before.outcome);
  const RoadResult new_result = RoadResultFrom(after);
  if (!old_result.WasDriven() || !new_result.WasDriven() || old_result.excused) {
    ++left_out_;
    return;
  }
  pairs_.push_back({{old_result, MeanSpeedKmh(before.outcome)},
                    {new_result, MeanSpeedKmh(after)},
                    RoadCaseFrom(before.test, "case").road.conditions});
}

bool Comparison::knows_bends() const {
  return std::ranges::any_of(pairs_, [](const Pair& pair) {
    return pair.before.result.margins_m != decltype(RoadResult::margins_m)();
  });
}

std::vector<Change> Comparison::Changes(const Tolerances& tolerances, double error_rate) const {
  std::vector<Differences> all;
  const auto note = [&](Measure measure, std::string_view slice, double difference) {
    auto found = std::ranges::find_if(
        all, [&](const Differences& of) { return of.measure == measure && of.slice == slice; });
    if (found == all.end()) found = all.insert(found, {measure, std::string(slice)});
    found->values.push_back(difference);
  };
  const auto note_margins = [&](std::string_view slice, double before_m, double after_m) {
    note(Measure::kMargin, slice, after_m - before_m);
    note(Measure::kCrossings, slice, (after_m < 0 ? 1 : 0) - (before_m < 0 ? 1 : 0));
  };
  for (const auto& [before, after, conditions] : pairs_) {
    const std::vector<std::string_view> strong = StrongConditions(conditions, sees_);
    std::vector<std::string_view> slices{""};
    for (const Condition& condition : AllConditions()) {
      const std::string_view slice = std::ranges::count(strong, condition.name) > 0
                                         ? condition.name
                                         : condition.when_not_strong;
      if (!slice.empty() && condition.Affects(sees_)) slices.push_back(slice);
    }
    // A car that left its lane had less road to gather speed on.
    const bool both_stayed = before.result.reason != kLeftLane && after.result.reason != kLeftLane;
    for (const std::string_view slice : slices) {
      note_margins(slice, before.result.min_margin_m, after.result.min_margin_m);
      if (both_stayed && before.speed_kmh > 0)
        note(Measure::kSpeed, slice, after.speed_kmh / before.speed_kmh - 1);
    }
    for (std::size_t i = 0; i < kStretchNames.size(); ++i) {
      const auto before_m = before.result.margins_m[i];
      const auto after_m = after.result.margins_m[i];
      if (before_m && after_m) note_margins(kStretchNames[i], *before_m, *after_m);
    }
  }
  std::erase_if(all, [](const Differences& of) { return of.values.size() < kLeastPairs; });
  std::ranges::stable_sort(all, {}, &Differences::slice);
  std::vector<Change> changes;
  changes.reserve(all.size());
  for (const Differences& of : all)  // Bonferroni's correction.
    changes.push_back(Judged(of, tolerances, 1 - error_rate / static_cast<double>(all.size())));
  return changes;
}

const Change* Overall(std::span<const Change> changes, Measure measure) {
  const auto found = std::ranges::find_if(
      changes, [&](const Change& of) { return of.measure == measure && of.slice.empty(); });
  return found == changes.end() ? nullptr : &*found;
}

ResultsTable ChangesTable(std::span<const Change> changes) {
  ResultsTable table{.title = "New against old, on the same ordinary roads",
                     .note =
                         "Intervals are at 95%: for all the roads each alone, and for the slices "
                         "all at once.",
                     .header = {"Slice", "Roads", "Margin", "Roads with a line crossing", "Speed"}};
  for (const Change& of : changes) {
    if (of.measure == Measure::kMargin) {
      table.rows.push_back({of.slice.empty() ? "all" : of.slice, std::to_string(of.roads)});
      table.rows.back().resize(table.header.size(), std::string(kMissingCell));
    }
    table.rows.back()[2 + static_cast<int>(of.measure)] =
        AmountAndInterval(of) + (of.worse ? ": WORSE" : "");
  }
  return table;
}

Json ToJson(std::span<const Change> changes) {
  Json json{{"margin_change_m", ToJson(Overall(changes, Measure::kMargin))},
            {"crossing_change", ToJson(Overall(changes, Measure::kCrossings))},
            {"speed_change", ToJson(Overall(changes, Measure::kSpeed))},
            {"slices", Json::array()}};
  for (const Change& of : changes) {
    if (of.slice.empty()) continue;
    if (of.measure == Measure::kMargin) {
      json["slices"].push_back(ToJson(&of));
      json["slices"].back()["name"] = of.slice;
    } else {
      json["slices"].back()[of.measure == Measure::kSpeed ? "speed_change" : "crossing_change"] =
          ToJson(&of);
    }
  }
  return json;
}

}  // namespace skidpad
