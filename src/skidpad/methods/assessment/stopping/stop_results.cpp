#include "skidpad/methods/assessment/stopping/stop_results.h"

#include "skidpad/stats/summary.h"

namespace skidpad::assessment {
namespace {

struct PhotoDrives {
  std::string sample;
  std::size_t variants = 0;
  Share stops, stills;
  std::optional<bool> stops_untouched;
};

struct SpeedRange {
  double stops_kmh = kSpeedsKmh.low - 5;
  double fails_kmh = kSpeedsKmh.high + 5;
};

}  // namespace

StopResults::StopResults(const std::filesystem::path& folder) {
  std::map<std::string, PhotoDrives> by_photo;
  std::map<std::pair<std::string, std::uint64_t>, SpeedRange> speeds;
  JournalReader journal(folder);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    if (entry->outcome.verdict == Verdict::kInvalid) {
      skipped.insert(entry->outcome.reason);
      continue;
    }
    const StopCase test = ReadStopCase(entry->test, folder.string());
    const StopMeasures measures = ReadStopMeasures(entry->outcome);
    const bool passed = entry->outcome.verdict == Verdict::kPass;
    const SignCase& sign = test.sign;
    if (test.roadside != Roadside::kStopSign) {
      false_stops[test.roadside].Add(!passed);
      continue;
    }
    if (entry->stage == kSpeedStage) {
      SpeedRange& range = speeds[{sign.function, sign.seed}];
      (passed ? range.stops_kmh : range.fails_kmh) = test.settings.speed_limit_kmh;
      continue;
    }
    PhotoDrives& photo = by_photo[sign.photo.name];
    photo.sample = !sign.photo.group.empty() ? "group " + sign.photo.group
                   : sign.photo.path.empty() ? sign.photo.name
                                             : sign.photo.sha256;
    photo.variants += sign.severity > 0 ? 1 : 0;
    if (entry->outcome.excused) {
      ++excused;
      continue;
    }
    EffectResult& effect = effects[sign.function];
    effect.stops.Add(passed);
    effect.stills.Add(measures.seen_in_still);
    effect.first_seen_m.push_back(measures.first_seen_m.value_or(0));
    if (sign.severity == 0) {
      photo.stops_untouched = photo.stops_untouched.value_or(passed);
      continue;
    }
    effect.stops_by_severity[sign.severity - 1].Add(passed);
    effect.stills_by_severity[sign.severity - 1].Add(measures.seen_in_still);
    if (!effect.examples[sign.severity - 1]) effect.examples[sign.severity - 1] = entry->test;
    photo.stops.Add(passed);
    photo.stills.Add(measures.seen_in_still);
  }

  for (const auto& [key, range] : speeds) {
    if (range.fails_kmh - range.stops_kmh <= 5)
      effects[key.first].highest_kmh.push_back(range.stops_kmh < kSpeedsKmh.low ? 0
                                                                                : range.stops_kmh);
  }
  const std::size_t planned =
      kSeverities * ReadManifest(folder).settings.value("functions", Json()).size();
  std::map<std::string, std::vector<double>> by_sample;
  for (const auto& [name, photo] : by_photo) {
    const std::optional<double> rate = photo.stops.rate();
    if (photo.variants < planned || !rate) continue;
    by_sample[photo.sample].push_back(*rate);
    stills = {stills.hits + photo.stills.hits, stills.count + photo.stills.count};
    ++photos;
    photos_failing_untouched += photo.stops_untouched == false ? 1 : 0;
  }
  for (const auto& [sample, rates] : by_sample) sample_rates.push_back(Mean(rates));
}

}  // namespace skidpad::assessment
