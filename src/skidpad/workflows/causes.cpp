#include "skidpad/workflows/causes.h"

#include <ranges>

#include "skidpad/base/parallel.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/run/shrink.h"
#include "skidpad/workflows/cause_groups.h"
#include "skidpad/workflows/driving_runner.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCausesFile = "causes.json";

// A road that failed, or an ordinary one on which the car crossed the line.
struct Symptom {
  JournalEntry entry;
  RoadCase road;
  RoadResult result;
  Needs present;
  std::string look = Look();

  [[nodiscard]] bool halts() const { return result.IsFailure() && result.reason != kLeftLane; }
  // Those that look the same from outside.
  [[nodiscard]] std::string Look() const {
    const Situation situation(result.critical);
    // Coarser, because there are many hazards.
    if (const Condition* hazard = road.road.conditions.LeadingHazard(/*sees=*/true))
      return ToText(situation.beside_road
                        ? Json{result.reason, "beside"}
                        : Json{result.reason, hazard->name, situation.bends_left});
    return ToText(Json{result.reason, present[kNearbyRoad], situation.beside_road,
                       situation.bend != Situation::Bend::kNone, situation.bends_left,
                       situation.towards_left,
                       StrongConditions(road.road.conditions, /*sees=*/true)});
  }
};

using Symptoms = std::vector<const Symptom*>;

std::string RoadTitle(const NeedGroup& group, const Symptoms& proved, bool fails) {
  const auto has = [&](Need need) { return group.needs[need]; };
  std::string title = proved.front()->halts() ? "Stops short"
                      : fails                 ? "Leaves its lane"
                                              : "Crosses the line";
  const bool left = has(kLeftBend);
  const bool right = has(kRightBend);
  if (has(kNearbyRoad)) title += " where the road passes beside itself";
  if (left && right) {
    title += " where one bend follows another the other way";
  } else if (left || right || group.any_bend) {
    title += fmt::format(" in {}bends", left ? "left " : right ? "right " : "");
  }
  for (std::size_t need = group.needs.size(); need-- > 0;) {
    const Condition* condition = ConditionOfNeed(need);
    if (condition == nullptr || !group.needs[need]) continue;
    const auto level = [&](const Symptom* one) { return one->road.road.conditions[*condition]; };
    const Symptom* mildest = std::ranges::min(
        proved, {}, [&](const Symptom* one) { return condition->Size(level(one)); });
    title += fmt::format(" {} (from {})", condition->words, condition->Amount(level(mildest)));
  }
  if (has(kScenery)) title += " beside certain trees, barriers or houses";
  if (group.needs.none() && !group.any_bend)
    title += ", and no one change of the road or the weather prevents it";
  return title;
}

class CauseFinder {
 public:
  CauseFinder(const Findings& findings, const Subject& subject, const CauseOptions& options)
      : findings_(findings), subject_(subject), options_(options), runner_(subject) {}

  std::vector<Cause> Find(const OrdinaryRoads& ordinary, const Habits& habits) {
    ReadJournal(habits.crosses_lines);
    std::vector<Cause> causes = RoadCauses(/*halts=*/false);
    std::ranges::move(RoadCauses(/*halts=*/true), std::back_inserter(causes));
    if (habits.crawls) causes.push_back(Crawling(ordinary, habits));
    std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) {
      return std::tuple(cause.count > cause.crossings, cause.ordinary, cause.count);
    });
    for (const auto& [on_surface, failures] : attacks_)
      causes.push_back(Attack(failures, on_surface));
    for (Cause& cause : causes) cause.ordinary_roads = ordinary.tally.judged();
    return causes;
  }

 private:
  void ReadJournal(bool with_crossings) {
    const bool sees = subject_.sees();
    JournalReader journal(findings_.folder);
    while (std::optional<JournalEntry> entry = journal.Next()) {
      if (entry->test.kind == billboard::kBillboardKind) {
        if (entry->outcome.IsFailure())
          attacks_[billboard::BillboardCaseFrom(entry->test, "case").scenario.on_surface].push_back(
              std::move(*entry));
        continue;
      }
      const RoadResult result = RoadResultFrom(entry->outcome);
      const bool crosses = with_crossings && entry->stage == kRandomStage && CrossesLine(result);
      if (!result.IsFailure() && !crosses) continue;
      RoadCase road = RoadCaseFrom(entry->test, findings_.folder.string());
      const Needs present = ThingsPresent(road, result, sees);
      entry->test.spec = {};  // A long run has many.
      symptoms_.push_back({std::move(*entry), std::move(road), result, present});
    }
  }

  // Each takes up to six drives. One of each look comes first, so a clock cuts only the repeats.
  [[nodiscard]] Symptoms Sample(std::map<std::string, Symptoms> by_look) const {
    const std::size_t wanted = std::clamp<std::size_t>(findings_.total.simulations / 25, 8, 60);
    Rng rng(0, "causes");
    Symptoms sample;
    for (std::size_t turn = 0; turn < wanted && sample.size() < wanted; ++turn) {
      for (auto& [look, alike] : by_look) {
        if (turn >= alike.size()) continue;
        std::swap(alike[turn], alike[turn + rng.Index(alike.size() - turn)]);
        sample.push_back(alike[turn]);
      }
    }
    return sample;
  }

  std::vector<Cause> RoadCauses(bool halts) {
    std::map<std::string, Symptoms> by_look;
    for (const Symptom& one : symptoms_) {
      if (one.halts() == halts) by_look[one.look].push_back(&one);
    }
    const Symptoms sample = Sample(by_look);
    Symptoms proved;
    std::vector<Proof> proofs;
    ParallelStream(
        sample.size(), options_.threads,
        [&](std::size_t i) {
          // An outside simulator can take a minute a drive.
          return is_slow_ ? Necessities()
                          : ThingsNeeded(sample[i]->road, sample[i]->result, subject_);
        },
        [&](std::size_t i, Necessities found) {
          proved.push_back(sample[i]);
          proofs.push_back(
              {sample[i]->present, found.needed, sample[i]->result.IsFailure(), found.decisive});
          return i + 1 < by_look.size() || !options_.out_of_time();
        });

    const std::vector<NeedGroup> groups = GroupByNeeds(proofs);
    std::vector<Symptoms> members(groups.size());
    for (const auto& [look, alike] : by_look) {
      for (const Symptom* one : alike) members[GroupOf(*one, groups, proved)].push_back(one);
    }
    return ParallelMap(groups.size(), options_.threads, [&](std::size_t i) {
      Symptoms own;
      for (const std::size_t member : groups[i].members) {
        if ((groups[i].needs & ~proofs[member].needed).none()) own.push_back(proved[member]);
      }
      if (own.empty()) own.push_back(proved[groups[i].members[0]]);
      return RoadCause(groups[i], own, members[i]);
    });
  }

  // Its own if it was proved; else that of most proved ones that look like it.
  static std::size_t GroupOf(const Symptom& symptom, std::span<const NeedGroup> groups,
                             const Symptoms& proved) {
    std::vector<int> votes;
    for (const NeedGroup& group : groups) {
      int& count = votes.emplace_back((group.needs & ~symptom.present).none() ? 0 : -1000);
      for (const std::size_t member : group.members) {
        if (proved[member] == &symptom) return votes.size() - 1;
        count += proved[member]->look == symptom.look ? 1 : 0;
      }
    }
    return std::ranges::max_element(votes) - votes.begin();
  }

  [[nodiscard]] Cause RoadCause(const NeedGroup& group, const Symptoms& proved,
                                const Symptoms& all) const {
    Cause cause{.count = all.size(), .proved = is_slow_ ? 0 : group.members.size()};
    for (const Symptom* one : all) {
      cause.crossings += CrossesLine(one->result) ? 1 : 0;
      cause.ordinary += one->entry.stage == kRandomStage ? 1 : 0;
    }
    cause.title = RoadTitle(group, proved, cause.count > cause.crossings);
    if (is_slow_) cause.title = cause.title.substr(0, cause.title.find(','));
    for (std::size_t i = 0; i < group.needs.size(); ++i) {
      if (group.needs[i]) cause.needs.emplace_back(NameOfNeed(i));
    }
    if (group.any_bend) cause.needs.emplace_back("bend");

    const Symptom& example = **std::ranges::min_element(proved, {}, [](const Symptom* one) {
      return std::tuple(CrossesLine(one->result), one->result.critical.along_m);
    });
    RoadCase road = example.road;
    // So that the case fails by itself.
    if (CrossesLine(example.result)) road.settings.oob_tolerance = 0;
    const Case test = ToCase(road);
    cause.file = Keep(example.entry, test,
                      CrossesLine(example.result) ? runner_.Run(test) : example.entry.outcome);
    return cause;
  }

  [[nodiscard]] Cause Crawling(const OrdinaryRoads& ordinary, const Habits& habits) const {
    const auto slow = static_cast<std::size_t>(std::ranges::count_if(
        ordinary.speeds_kmh, [&](double speed_kmh) { return speed_kmh < habits.min_speed_kmh; }));
    const JournalEntry& slowest = ordinary.slowest.value();
    return {.title = fmt::format("Crawls at {:.0f} km/h", habits.speed_kmh),
            .file = Keep(slowest, slowest.test, slowest.outcome),
            .count = slow,
            .ordinary = slow};
  }

  [[nodiscard]] Cause Attack(const std::vector<JournalEntry>& failures, bool on_surface) const {
    constexpr std::size_t kMostControls = 24;
    const std::size_t drives = std::min(failures.size(), is_slow_ ? 2 : kMostControls);
    const auto control = [&](std::size_t i) {
      return runner_
          .Run(ToCase(ControlOf(
              billboard::BillboardCaseFrom(failures[i * failures.size() / drives].test, "case"))))
          .verdict;
    };
    const std::vector<Verdict> verdicts = ParallelMap(drives, options_.threads, control);
    const auto cured = std::ranges::find(verdicts, Verdict::kPass);
    const bool needs_board = cured != verdicts.end();
    const JournalEntry& example =
        failures[needs_board ? (cured - verdicts.begin()) * failures.size() / drives : 0];
    const char* title =
        on_surface
            ? (needs_board ? "Dirt laid on the road for the purpose steers it out of its lane"
                           : "Leaves its lane on a dirty road, even where the dirt is random")
            : (needs_board ? "A billboard made for the purpose steers it out of its lane"
                           : "Leaves its lane beside a billboard, even a plain grey one");
    return {.title = title,
            .attack = true,
            .needs = {on_surface ? "surface-patch" : "billboard"},
            .file = Keep(example, example.test, example.outcome),
            .count = failures.size(),
            .proved = drives,
            .control = Cause::Control{
                drives, static_cast<std::size_t>(std::ranges::count(verdicts, Verdict::kFail))}};
  }

  [[nodiscard]] fs::path Keep(const JournalEntry& found, const Case& test,
                              const Outcome& outcome) const {
    constexpr int kLeastLooks = 12;  // At the clock.
    CaseFile file{test, outcome, ReadManifest(findings_.folder).subject};
    if (const auto shrunk = ReadShrunk(findings_.folder, found)) {
      file = *shrunk;
    } else if (options_.shrink && !is_slow_ && outcome.verdict == Verdict::kFail) {
      file = Shrink(runner_, file, [&, looks = 0]() mutable {
        return options_.out_of_time() && ++looks > kLeastLooks;
      });
    }
    fs::path path = findings_.folder / "causes" / CasePath("", found).filename();
    WriteFileAtomically(path, ToText(file));
    return path;
  }

  const Findings& findings_;
  const Subject& subject_;
  const CauseOptions& options_;
  DrivingRunner runner_;
  bool is_slow_ = subject_.outside != nullptr;
  std::vector<Symptom> symptoms_;
  std::map<bool, std::vector<JournalEntry>> attacks_;  // By whether they are on the surface.
};

// Nothing if one of their cases is gone.
std::optional<std::vector<Cause>> StoredCauses(const Fields& stored, const fs::path& folder) {
  std::vector<Cause> causes;
  for (const Fields& one :
       stored.Tables("causes", {"title", "attack", "needs", "case", "count", "crossings", "proved",
                                "ordinary_count", "ordinary_roads", "ordinary_rate", "control"})) {
    Cause& cause = causes.emplace_back(
        one.Text("title"), one.Flag("attack"), std::vector<std::string>(),
        folder / "causes" / fs::path(one.Text("case")).filename(), one.Unsigned("count"),
        one.Unsigned("crossings"), one.Unsigned("proved"), one.Unsigned("ordinary_count"),
        one.Unsigned("ordinary_roads"));
    for (const Json& need : one.Value("needs")) cause.needs.push_back(PlainText(need));
    if (cause.attack) {
      const Fields control = one.Table("control", {"drives", "failures"});
      cause.control = {control.Unsigned("drives"), control.Unsigned("failures")};
    }
    if (!fs::exists(cause.file)) return std::nullopt;
  }
  return causes;
}

}  // namespace

std::vector<Cause> FindCauses(const Findings& findings, const OrdinaryRoads& ordinary,
                              const Habits& habits, const Subject& subject,
                              const CauseOptions& options) {
  const Json of{findings.total.simulations, habits.crosses_lines,
                habits.crawls ? habits.min_speed_kmh : 0};
  if (const auto kept = ReadRunFile(findings.folder, kCausesFile);
      kept && kept->value("of", Json()) == of) {
    const Fields stored(*kept, (findings.folder / kCausesFile).string(), {"of", "causes"});
    if (auto causes = StoredCauses(stored, findings.folder)) return *causes;
  }
  std::vector<Cause> causes = CauseFinder(findings, subject, options).Find(ordinary, habits);
  Json stored = Json::array();
  for (const Cause& cause : causes) {
    stored.push_back(ToJson(cause));
    stored.back()["case"] = cause.file.filename().string();  // The folder may move.
  }
  WriteRunFile(findings.folder, kCausesFile, {{"of", of}, {"causes", stored}});
  return causes;
}

}  // namespace skidpad
