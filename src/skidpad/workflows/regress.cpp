#include "skidpad/workflows/regress.h"
#include "skidpad/run/relocation.h"

#include <fmt/ranges.h>

#include "skidpad/base/hash.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/roads/generator.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/run/ending.h"
#include "skidpad/run/given_cases.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// No failure is excused here: the earlier model's pass shows that the case can be passed.
Shift ShiftOf(const CaseRunner& runner, const JournalEntry& earlier, const Outcome& after) {
  const Outcome& before = earlier.outcome;
  const bool failed = before.verdict == Verdict::kFail;
  if (after.verdict != Verdict::kFail && after.verdict != Verdict::kPass) return Shift::kNotJudged;
  if (after.verdict == before.verdict) return failed ? Shift::kStillFailing : Shift::kStillPassing;
  if (!runner.FlipsByFar(earlier.test, failed ? after : before, failed ? before : after,
                         earlier.stage != kRandomStage))
    return Shift::kOnAHair;
  return failed ? Shift::kFixed : Shift::kNewlyFailing;
}

// A pass on easier roads than the old model had would claim too much.
std::vector<std::string_view> EasedKeys(const Domain& before, const Domain& after) {
  std::vector<std::string_view> keys;
  if (after.layout.lane_width_m > before.layout.lane_width_m) keys.emplace_back("lane_width");
  if (after.speed_limit_kmh < before.speed_limit_kmh) keys.emplace_back("speed_limit");
  if (after.oob_tolerance > before.oob_tolerance) keys.emplace_back("oob_tolerance");
  if (after.jitter < before.jitter) keys.emplace_back("jitter");
  for (const Condition& condition : AllConditions()) {
    const auto worst = [&](const Domain& domain) {
      return std::max(condition.Size(domain.Range(condition).low),
                      condition.Size(domain.Range(condition).high));
    };
    if (worst(after) < worst(before)) keys.push_back(condition.name);
  }
  return keys;
}

// The stages of a regression run, in order.
class Gate {
 public:
  Gate(const RegressOptions& options, Rig rig)
      : options_(options),
        result_{std::move(rig)},
        baseline_(options.baseline, *result_.rig.runner, options.overrides, options.passes,
                  options.seed),
        subject_(baseline_.domain ? result_.rig.driver.get() : nullptr),
        comparison_(subject_ != nullptr && subject_->sees()) {
    if (baseline_.chosen.empty() && baseline_.ordinary.empty() && !baseline_.domain)
      throw InputError("{}: has no failure, and no pass is to be rerun", options.baseline.string());
    result_.compares_roads = subject_ != nullptr;
    if (const Json& settings = baseline_.manifest.settings; settings.contains("approach"))
      CheckOverrides(WithLayers(
          {}, std::array{Fields(settings["approach"], options.baseline.string(), DomainKeys())}));
    if (subject_ == nullptr) return;
    domain_ = WithLayers(*baseline_.domain, options.overrides);
    if (baseline_.domain->hazards == true && domain_.hazards == false) {
      throw InputError(
          "{}: was driven with hazards, so the new model would have easier roads. Leave 'hazards' "
          "out, or make the baseline without them",
          options.baseline.string());
    }
    CheckOverrides(*baseline_.domain);
    // A baseline that had no hazards says nothing about them, but its model can.
    if (!domain_.hazards && OldSubject()) domain_ = subject_->WithHazards(domain_);
    search_drives_ = std::min<std::size_t>(DefaultDrives(*subject_, domain_) / 5, 400);
    elites_ = FindRoadGenerator("elites").make(GeneratorTask::For(
        *subject_, domain_, {Budget::Unit::kSimulations, static_cast<double>(search_drives_)}));
  }

  Regression Go() {
    if (subject_ != nullptr && !baseline_.has_ordinary_stage) ProposeFreshRoads();
    std::vector<const JournalEntry*> others;
    for (const JournalEntry& entry : baseline_.chosen) {
      if (entry.index >= own_ordinary_) others.push_back(&entry);
    }
    const auto ordinary = static_cast<double>(baseline_.ordinary.size());
    const auto reruns = static_cast<double>(others.size());
    // Without a budget this is only a limit: the nearby starts need it all only if all cases flip.
    const double usual = ordinary + reruns + static_cast<double>(search_drives_);
    const double most = usual + 3 * (ordinary + reruns);
    const Budget budget = options_.budget.value_or(Budget{Budget::Unit::kSimulations, most});
    Run run = Open(budget, options_.budget ? 1 : most / std::max(usual, 1.0));
    if (options_.on_start && subject_ != nullptr)
      options_.on_start(Forecast(
          *subject_, domain_, options_.budget.value_or(Budget{Budget::Unit::kSimulations, usual}),
          options_.run.threads));

    // A budget is shared as the usual work is, but the comparison gets enough to decide.
    const bool shared = options_.budget && subject_ != nullptr;
    const double enough =
        budget.unit == Budget::Unit::kSeconds ? 0 : 1.2 * kLeastOrdinaryRoads / budget.amount;
    const double first = std::clamp(std::max(ordinary / usual, enough), 0.4, 0.7);
    CompareOnOrdinaryRoads(run, shared ? first : 1);
    RerunCases(run, others, shared ? std::lerp(first, 1, 0.55) : 1);
    TryNearbyStarts(run, shared ? std::lerp(first, 1, 0.7) : 1);
    if (subject_ != nullptr) Search(run);
    if (!settled_) MarkFinished(run.findings());

    result_.simulations = run.findings().total.simulations;
    result_.not_run = baseline_.chosen.size() - chosen_run_;
    NoteWhatIsUntested();
    result_.judgement = JudgeRegression(result_, options_);
    if (result_.judgement.ruling == Ruling::kInconclusive) AskTheDoctor();
    WriteRegressionFiles(result_, options_);
    return std::move(result_);
  }

 private:
  void CheckOverrides(const Domain& before) {
    const Domain after = WithLayers(before, options_.overrides);
    if (!IsSameWorld(*after.world, *before.world)) {
      throw InputError(
          "{}: was driven in another world, so the two models cannot be compared. Leave --world "
          "out, or make the baseline there",
          options_.baseline.string());
    }
    if (const std::vector<std::string_view> eased = EasedKeys(before, after); !eased.empty())
      result_.doubts.push_back(fmt::format("its drives were made easier than the baseline's, in {}",
                                           fmt::join(eased, " and ")));
  }

  // The baseline's own model, if it is still where it was.
  [[nodiscard]] std::optional<Subject> OldSubject() const {
    try {
      return SubjectOfRun(options_.baseline, {});
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  // A search has no ordinary roads, so the old model must drive some now.
  void ProposeFreshRoads() {
    const std::optional<Subject> old = result_.rig.changed ? OldSubject() : *subject_;
    if (!old) return;
    const std::size_t count =
        std::clamp<std::size_t>(2 * search_drives_, kLeastOrdinaryRoads + 10, 200);
    Rng rng(options_.seed, "fresh roads");
    std::vector<Case> cases;
    while (cases.size() < count) {
      const Domain& domain = *baseline_.domain;
      cases.push_back(
          ToCase({{RandomRoad(domain.Roads(), rng).points(), domain.DrawConditions(rng)}, domain}));
    }
    const RoadRunner runner(*old);
    baseline_.ordinary = ParallelMap(count, options_.run.threads, [&](std::size_t i) {
      return JournalEntry{baseline_.total.simulations + baseline_.total.invalid + i,
                          std::string(kRandomStage),
                          CheckedCase(cases[i], "case", options_.overrides), runner.Run(cases[i])};
    });
  }

  Run Open(Budget budget, double progress_scale) {
    std::string digest;
    for (const auto* entries : {&baseline_.ordinary, &baseline_.chosen}) {
      for (const JournalEntry& entry : *entries)
        digest = Sha256(digest.append(ToText(ToJson(entry.test))));
    }
    Manifest manifest{std::string(kRegressCommand),
                      options_.seed,
                      {{"cases", digest}, {"budget", budget.Text()}},
                      result_.rig.subject};
    if (subject_ != nullptr) manifest.settings["search_domain"] = ToJson(domain_);
    RunOptions run = options_.run;
    if (!run.folder.empty() && !fs::equivalent(options_.baseline, run.folder, ignored_))
      ShelveEarlierRun(run.folder, manifest);
    run.on_progress = [this, progress_scale](double share, const Tally& tally) {
      if (options_.run.on_progress)
        options_.run.on_progress(std::min(1.0, share * progress_scale), tally);
    };
    run.is_settled = [this](const Findings& findings) {
      return settled_ ||
             (searching_ && !options_.budget && findings.total.simulations >= search_until_);
    };
    return {std::move(manifest), budget, *result_.rig.runner, std::move(run)};
  }

  void Record(const Run& run, const JournalEntry& before, const Outcome& after, bool is_chosen) {
    const CaseRunner& runner = *result_.rig.runner;
    Rerun rerun{before, after, ShiftOf(runner, before, after)};
    chosen_run_ += is_chosen ? 1 : 0;
    const bool flips = after.verdict != before.outcome.verdict && !before.outcome.excused &&
                       before.outcome.verdict != Verdict::kError;
    if (!is_chosen && !flips) return;
    if (after.verdict == Verdict::kFail) {
      rerun.title = runner.Describe(before.test, after).title;
      rerun.file = CasePath(run.folder(), {.index = run.count() - 1, .outcome = after});
    } else if (before.outcome.verdict == Verdict::kFail) {
      rerun.title = runner.Describe(before.test, before.outcome).title;
    }
    result_.reruns.push_back(std::move(rerun));
  }

  void CompareOnOrdinaryRoads(Run& run, double until_share) {
    constexpr std::size_t kRoadsALook = 8;
    constexpr double kErrorRateALook = 1e-3;
    result_.folder = run.folder();
    std::set<std::size_t> chosen;
    for (const JournalEntry& entry : baseline_.chosen) chosen.insert(entry.index);
    std::vector<Case> cases;
    cases.reserve(baseline_.ordinary.size());
    for (const JournalEntry& entry : baseline_.ordinary) cases.push_back(entry.test);
    GivenCases source(std::move(cases), [&](std::size_t i, const Outcome& outcome) {
      const JournalEntry& before = baseline_.ordinary[i];
      comparison_.Add(before, outcome);
      Record(run, before, outcome, chosen.contains(before.index));
      if (elites_)
        elites_->Observe(RoadCaseFrom(before.test, "case").road, RoadResultFrom(outcome));
      if (options_.stop_early && (i + 1) % kRoadsALook == 0)
        settled_ = std::ranges::any_of(comparison_.Changes(options_.tolerances, kErrorRateALook),
                                       &Change::worse);
    });
    run.Stage("ordinary", source, until_share);
    result_.ordinary_roads = comparison_.roads();
    result_.changes = comparison_.Changes(options_.tolerances);
    if (options_.stop_early) settled_ = std::ranges::any_of(result_.changes, &Change::worse);
  }

  void RerunCases(Run& run, std::span<const JournalEntry* const> entries, double until_share) {
    std::vector<Case> cases;
    for (const JournalEntry* entry : entries) cases.push_back(entry->test);
    GivenCases source(std::move(cases), [&](std::size_t i, const Outcome& outcome) {
      Record(run, *entries[i], outcome, /*is_chosen=*/true);
    });
    run.Stage("reruns", source, until_share);
  }

  // A flip counts only if the new verdict holds from nearby starts too.
  void TryNearbyStarts(Run& run, double until_share) {
    std::vector<Case> cases;
    std::vector<Rerun*> owners;
    for (const Shift shift : {Shift::kNewlyFailing, Shift::kFixed}) {
      for (Rerun& rerun : result_.reruns) {
        if (rerun.shift != shift) continue;
        std::ranges::move(result_.rig.runner->FromNearbyStarts(rerun.before.test),
                          std::back_inserter(cases));
        owners.resize(cases.size(), &rerun);
      }
    }
    GivenCases source(std::move(cases), [&](std::size_t i, const Outcome& outcome) {
      if (outcome.verdict == owners[i]->before.outcome.verdict) owners[i]->shift = Shift::kOnAHair;
    });
    run.Stage("nearby-starts", source, until_share);
  }

  void Search(Run& run) {
    searching_ = true;
    search_until_ = run.findings().total.simulations + search_drives_;
    std::map<std::string, std::vector<JournalEntry>> unknown;
    RoadSource source(*elites_, domain_, [&](const RoadTest& road, const RoadResult& result) {
      // Weather that every road has is the baseline's too.
      const std::string hazard = domain_.Occasional().empty() ? "" : HazardOf(road.conditions);
      const std::string trouble = hazard.empty() ? TroubleOf(result) : hazard;
      if (result.IsFailure() && !baseline_.known_trouble.contains(trouble))
        unknown[trouble].push_back(
            {run.count() - 1, "", ToCase({road, domain_}), ToOutcome(result)});
    });
    // Under a name of its own, so that it does not draw the baseline's roads again.
    const std::string stage = "own-search";
    run.Stage(stage, source);
    if (run.findings().by_stage.contains(stage)) result_.search = run.findings().by_stage.at(stage);
    const std::optional<Subject> old = unknown.empty() ? std::nullopt : OldSubject();
    for (const auto& [where, entries] : unknown) {
      // No search tries every hazard hard enough for its silence to count.
      if (!old && where != TroubleOf(RoadResultFrom(entries[0].outcome))) {
        unconfirmed_.push_back(where);
        continue;
      }
      if (!IsNew(entries, old)) continue;
      NewTrouble& trouble = result_.new_trouble.emplace_back(where);
      for (const JournalEntry& entry : entries)
        trouble.files.push_back(CasePath(run.folder(), entry));
    }
  }

  // The baseline's search may have missed it. The old model can tell, if it is at hand.
  bool IsNew(std::span<const JournalEntry> failures, const std::optional<Subject>& old) {
    constexpr std::size_t kLeastFailures = 3;
    if (old) {
      const RoadRunner runner(*old);
      failures = failures.first(std::min<std::size_t>(failures.size(), 8));
      const auto passes = std::ranges::count_if(failures, [&](const JournalEntry& entry) {
        RoadCase before = RoadCaseFrom(entry.test, "case");
        before.settings = *baseline_.domain;
        return ShiftOf(runner, {.test = entry.test, .outcome = runner.Run(ToCase(before))},
                       entry.outcome) == Shift::kNewlyFailing;
      });
      return passes == std::ssize(failures) && failures.size() > 1;
    }
    if (failures.size() < kLeastFailures) return false;
    const std::size_t searched = baseline_.total.simulations - baseline_.ordinary.size();
    if (searched >= result_.search.simulations) return true;
    result_.doubts.push_back(fmt::format(
        "its own search finds {} {}, where the baseline's shorter search found none",
        Counted(failures.size(), "failure"), TroubleOf(RoadResultFrom(failures[0].outcome))));
    return false;
  }

  void NoteWhatIsUntested() {
    std::vector<std::string>& caveats = result_.caveats = result_.rig.caveats;
    if (!baseline_.finished) {
      const std::string words =
          fmt::format("the baseline {} is unfinished after {}", options_.baseline.string(),
                      Counted(baseline_.total.simulations, "case"));
      result_.doubts.push_back(words);
      caveats.push_back("Some failures may be unknown, because " + words + ".");
    }
    if (result_.not_run > 0) {
      caveats.push_back(fmt::format("{} with {} of the baseline not run.",
                                    settled_ ? "It stopped early" : "The budget ended",
                                    Counted(result_.not_run, "case")));
    }
    if (subject_ == nullptr) return;
    if (2 * comparison_.left_out() > comparison_.left_out() + comparison_.roads())
      result_.doubts.emplace_back("most of the ordinary roads could not be judged");
    if (baseline_.ordinary.empty()) {
      caveats.emplace_back(
          "Margin, line crossings and speed were not compared: the baseline has no ordinary roads. "
          "'skidpad test' makes one that has.");
    } else if (comparison_.roads() > 0 && !comparison_.knows_bends()) {
      caveats.emplace_back(
          "Left bends, right bends and straights were not compared apart: the baseline is of "
          "version 1, which did not record them.");
    }
    if (Overall(result_.changes, Change::Measure::kMargin) != nullptr &&
        Overall(result_.changes, Change::Measure::kSpeed) == nullptr)
      caveats.emplace_back("Speed was not compared: too few drives stayed in their lane.");
    if (!unconfirmed_.empty()) {
      caveats.push_back(fmt::format(
          "Its own search finds failures {}, where the baseline's found none. They do not count, "
          "because only the old model could show that they are new, and it is gone.",
          fmt::join(unconfirmed_, ", and ")));
    }
    NoteIgnoredDomain();
    if (baseline_.manifest.settings.value("billboards", Json()) == true)
      result_.untested.emplace_back(
          "No billboard or dirt was made against the new model; only the old ones were shown to "
          "it.");
    std::ranges::copy(Untested(domain_, subject_->sees()), std::back_inserter(result_.untested));
  }

  void NoteIgnoredDomain() {
    if (!subject_->card_toml) return;
    const Fields stated = Fields(*subject_->card_toml, subject_->card_where, CardTables())
                              .Table("domain", DomainKeys());
    const Json wanted = ToJson(subject_->DomainWith(options_.overrides));
    const Json used = ToJson(domain_);
    std::vector<std::string> differences;
    for (const std::string_view key : DomainKeys()) {
      if (stated.Has(key) && wanted.value(key, Json()) != used.value(key, Json()))
        differences.push_back(fmt::format("{} is {}, not {}", key, ToText(used.value(key, Json(0))),
                                          ToText(wanted.value(key, Json(0)))));
    }
    if (differences.empty()) return;
    result_.caveats.push_back(
        fmt::format("The card's [domain] was not tested: both models must drive the baseline's, "
                    "where {}. Test the new domain with 'skidpad test'.",
                    fmt::join(differences, "; ")));
  }

  // However small the budget, a model that cannot drive at all fails.
  void AskTheDoctor() {
    const bool old_drove =
        2 * baseline_.total.failures < baseline_.total.judged() ||
        ReadRunFile(options_.baseline, kCheckupFile).value_or(Json::object()).value("ok", Json()) ==
            true;
    if (subject_ == nullptr || !result_.rig.changed || !old_drove) return;
    const Checkup checkup = Examine(*subject_, domain_, options_.run.threads);
    if (checkup.share_passed >= 0.5) return;
    result_.judgement = {
        Ruling::kFail,
        result_.rig.label +
            " is worse than the baseline: it fails most of the doctor's easy roads."};
    result_.caveats.insert(result_.caveats.begin(), checkup.findings.begin(),
                           checkup.findings.end());
  }

  const RegressOptions& options_;
  Regression result_;
  Baseline baseline_;
  std::size_t own_ordinary_ = baseline_.ordinary.size();  // They are its first cases.
  const Subject* subject_;                                // Null unless the baseline is of roads.
  Domain domain_;
  Comparison comparison_;
  std::unique_ptr<RoadGenerator> elites_;
  std::vector<std::string> unconfirmed_;
  std::size_t search_drives_ = 0;
  std::size_t search_until_ = 0;
  std::size_t chosen_run_ = 0;
  bool searching_ = false;
  bool settled_ = false;
  std::error_code ignored_;
};

}  // namespace

Regression Regress(const RegressOptions& options) {
  const Manifest baseline = ReadManifest(options.baseline);
  // A test can end before its first case.
  const std::string kind = baseline.settings.contains("domain")
                               ? std::string(kRoadKind)
                               : FirstEntry(options.baseline).test.kind;
  return Gate(options, OpenRig(kind, Relocated(baseline.subject, options.baseline),
                               (options.baseline / kManifestName).string(), options.subject))
      .Go();
}

}  // namespace skidpad
