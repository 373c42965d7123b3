#include "skidpad/workflows/baseline.h"

#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/run/ending.h"
#include "skidpad/run/relocation.h"

namespace skidpad {
namespace {

constexpr std::size_t kMostOrdinaryRoads = 400;

struct Candidate {
  std::size_t index;
  double risk;
  std::size_t turn = 0;  // How many failures of its key come before it.
  Json key;
};

// Failures come first, a key at a time, so that a small budget still tries every key.
void OrderFailures(std::vector<Candidate>& failures) {
  std::ranges::stable_sort(failures, std::greater(), &Candidate::risk);
  std::map<Json, std::size_t> turns;
  for (Candidate& failure : failures) failure.turn = turns[failure.key]++;
  std::ranges::stable_sort(failures, {}, &Candidate::turn);
}

// Half are the closest calls. The rest are random, because a new model has new weaknesses.
void SamplePasses(std::vector<Candidate>& passes, std::size_t count, std::uint64_t seed) {
  std::ranges::stable_sort(passes, std::greater(), &Candidate::risk);
  if (passes.size() <= count) return;
  Rng rng(seed, "passes");
  for (std::size_t i = (count + 1) / 2; i < count; ++i)
    std::swap(passes[i], passes[i + rng.Index(passes.size() - i)]);
  passes.resize(count);
  std::ranges::stable_sort(passes, std::greater(), &Candidate::risk);
}

// Evenly, so that a budget that ends early has tried its share of both.
std::vector<Candidate> Mixed(std::span<const Candidate> failures,
                             std::span<const Candidate> passes) {
  std::vector<Candidate> mixed;
  for (std::size_t f = 0, p = 0; f < failures.size() || p < passes.size();) {
    const bool failure_is_due =
        p == passes.size() || (f < failures.size() && f * passes.size() <= p * failures.size());
    mixed.push_back(failure_is_due ? failures[f++] : passes[p++]);
  }
  return mixed;
}

}  // namespace

std::string TroubleOf(const RoadResult& result) {
  const Situation situation(result.critical);
  if (result.verdict == Verdict::kFail && result.reason != kLeftLane) return "by stopping";
  if (situation.beside_road) return "beside another stretch of road";
  if (situation.bend == Situation::Bend::kNone) return "on a straight";
  return situation.bends_left ? "in a left bend" : "in a right bend";
}

std::string HazardOf(const Conditions& conditions) {
  if (const Condition* leading = conditions.LeadingHazard(/*sees=*/true))
    return std::string(leading->words);
  const bool has_mild = std::ranges::any_of(conditions.Active(), [](const auto& active) {
    return active.first->IsHazard() &&
           active.first->Size(active.second) >= active.first->noticeable;
  });
  return has_mild ? "among mild hazards" : "";
}

// The journal is read twice, so that only the cases that are used are held.
Baseline::Baseline(std::filesystem::path run_folder, const CaseRunner& runner,
                   std::span<const Fields> overrides, std::size_t most_passes, std::uint64_t seed)
    : folder(std::move(run_folder)), manifest(ReadManifest(folder)) {
  manifest.subject = Relocated(manifest.subject, folder);
  const Json& settings = manifest.settings;
  if (settings.contains("domain")) {
    domain = WithLayers({}, std::array{Fields(settings["domain"], (folder / kManifestName).string(),
                                              DomainKeys())});
  }
  const std::string last_stage = PlainText(settings.value("generator", Json(kSearchStage)));
  has_ordinary_stage = manifest.command == kTestCommand || last_stage == kRandomStage;

  std::vector<Candidate> failures;
  std::vector<Candidate> passes;
  bool reached_last_stage = !domain;
  JournalReader journal(folder);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    total.Add(entry->outcome);
    reached_last_stage = reached_last_stage || entry->stage == last_stage;
    const bool passed = entry->outcome.verdict == Verdict::kPass;
    if (!passed && !entry->outcome.IsFailure()) continue;
    Description description = runner.Describe(entry->test, entry->outcome);
    (passed ? passes : failures)
        .push_back({entry->index, description.risk, 0, std::move(description.key)});
    if (entry->test.kind != kRoadKind) continue;
    if (const RoadResult result = RoadResultFrom(entry->outcome); !passed || CrossesLine(result))
      known_trouble.insert({TroubleOf(result),
                            HazardOf(RoadCaseFrom(entry->test, folder.string()).road.conditions)});
  }
  const CaseKind* kind = KindOfCommand(manifest.command);
  finished = kind != nullptr && kind->is_finished != nullptr
                 ? kind->is_finished(folder, total)
                 : IsFinished(folder, total, reached_last_stage);
  OrderFailures(failures);
  SamplePasses(passes, most_passes, seed);

  std::map<std::size_t, std::size_t> places;
  for (const Candidate& one : Mixed(failures, passes)) places.emplace(one.index, places.size());
  chosen.resize(places.size());
  JournalReader again(folder);
  while (std::optional<JournalEntry> entry = again.Next()) {
    const auto place = places.find(entry->index);
    const bool is_ordinary =
        domain && entry->stage == kRandomStage && ordinary.size() < kMostOrdinaryRoads;
    if (place == places.end() && !is_ordinary) continue;
    entry->test = CheckedCase(entry->test,
                              fmt::format("{}, case {}", folder.string(), entry->index), overrides);
    entry->test.spec = Relocated(std::move(entry->test.spec), folder);
    if (is_ordinary) ordinary.push_back(*entry);
    if (place != places.end()) chosen[place->second] = std::move(*entry);
  }
}

}  // namespace skidpad
