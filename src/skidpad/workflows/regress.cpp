#include "skidpad/workflows/regress.h"

#include <algorithm>

#include "skidpad/base/hash.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

struct Candidate {
  std::size_t index;
  double risk;
  std::size_t turn = 0;  // How many failures of its title come before it.
  std::string title;
};

// Failures come first, a title at a time, so that a small budget still tries every title.
void OrderFailures(std::vector<Candidate>& failures) {
  std::ranges::stable_sort(failures, std::greater(), &Candidate::risk);
  std::map<std::string, std::size_t> turns;
  for (Candidate& failure : failures) failure.turn = turns[failure.title]++;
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

// The journal is read twice, so that only the chosen cases are held.
std::vector<JournalEntry> ChooseCases(const RegressOptions& options, const CaseRunner& runner) {
  std::vector<Candidate> chosen;
  std::vector<Candidate> passes;
  JournalReader journal(options.baseline);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    const bool passed = entry->outcome.verdict == Verdict::kPass;
    if (!passed && !entry->outcome.IsFailure()) continue;
    Description description = runner.Describe(entry->test, entry->outcome);
    (passed ? passes : chosen)
        .push_back({entry->index, description.risk, 0, std::move(description.title)});
  }
  OrderFailures(chosen);
  SamplePasses(passes, options.passes, options.seed);
  chosen.insert(chosen.end(), passes.begin(), passes.end());

  std::map<std::size_t, std::size_t> places;
  for (std::size_t i = 0; i < chosen.size(); ++i) places[chosen[i].index] = i;
  std::vector<JournalEntry> entries(chosen.size());
  JournalReader again(options.baseline);
  while (std::optional<JournalEntry> entry = again.Next()) {
    const auto place = places.find(entry->index);
    if (place == places.end()) continue;
    entry->test = CheckedCase(entry->test,
                              fmt::format("{}, case {}", options.baseline.string(), entry->index),
                              options.overrides);
    entries[place->second] = std::move(*entry);
  }
  return entries;
}

// No failure is excused here: the earlier model's pass shows that the case can be passed.
Change ChangeOf(const Outcome& before, const Outcome& after) {
  const bool failed = before.verdict == Verdict::kFail;
  if (after.verdict == Verdict::kFail)
    return failed ? Change::kStillFailing : Change::kNewlyFailing;
  if (after.verdict == Verdict::kPass) return failed ? Change::kFixed : Change::kStillPassing;
  return Change::kNotJudged;
}

class StoredCases final : public CaseSource {
 public:
  explicit StoredCases(const std::vector<JournalEntry>& entries) : entries_(entries) {}

  std::vector<Case> Propose(Rng& /*rng*/) override {
    std::vector<Case> batch;
    while (batch.size() < 256 && proposed_ < entries_.size())
      batch.push_back(entries_[proposed_++].test);
    return batch;
  }
  void Observe(const Case& /*test*/, const Outcome& outcome) override {
    outcomes.push_back(outcome);
  }

  std::vector<Outcome> outcomes;

 private:
  const std::vector<JournalEntry>& entries_;
  std::size_t proposed_ = 0;
};

Rerun CompareOutcomes(JournalEntry before, const JournalEntry& after,
                      const Regression& regression) {
  const CaseRunner& runner = *regression.rig.runner;
  Rerun rerun{.outcome = after.outcome, .change = ChangeOf(before.outcome, after.outcome)};
  if (after.outcome.verdict == Verdict::kFail) {
    rerun.title = runner.Describe(before.test, after.outcome).title;
    rerun.file = CasePath(regression.folder, after);
  } else if (rerun.change == Change::kFixed) {
    rerun.title = runner.Describe(before.test, before.outcome).title;
  }
  rerun.before = std::move(before);
  return rerun;
}

void JudgeRegression(Regression& regression, std::size_t allowed) {
  const std::size_t failures = regression.Count(Change::kNewlyFailing);
  regression.passed = failures <= allowed;
  regression.verdict =
      fmt::format("{} has {} in {}{}", regression.rig.label,
                  failures == 0 ? "no new failure" : Counted(failures, "new failure"),
                  Counted(regression.reruns.size(), "case"),
                  allowed > 0 ? fmt::format(" ({} allowed)", allowed) : "");
  regression.notes = regression.rig.caveats;
  if (!regression.rig.changed)
    regression.notes.emplace_back("This is the same model that the earlier run tested.");
  if (regression.not_run > 0) {
    regression.notes.push_back(
        fmt::format("The budget ended with {} not run.", Counted(regression.not_run, "case")));
  }
  const auto unjudged = std::ranges::find(regression.reruns, Change::kNotJudged, &Rerun::change);
  if (unjudged != regression.reruns.end()) {
    regression.notes.push_back(fmt::format("{} could not be judged. The first: {}",
                                           Counted(regression.Count(Change::kNotJudged), "case"),
                                           unjudged->outcome.reason));
  }
}

}  // namespace

std::size_t Regression::Count(Change change) const {
  return static_cast<std::size_t>(std::ranges::count(reruns, change, &Rerun::change));
}

Regression Regress(const RegressOptions& options) {
  const Manifest baseline = ReadManifest(options.baseline);
  const JournalEntry first = FirstEntry(options.baseline);
  Regression regression{OpenRig(first.test.kind, baseline.subject,
                                (options.baseline / kManifestName).string(), options.subject)};
  std::vector<JournalEntry> entries = ChooseCases(options, *regression.rig.runner);
  if (entries.empty())
    throw InputError("{}: has no failure, and no pass is to be rerun", options.baseline.string());

  std::string digest;
  for (const JournalEntry& entry : entries)
    digest = Sha256(digest.append(ToText(ToJson(entry.test))));
  Run run({std::string(kRegressCommand), options.seed, {{"cases", digest}}, regression.rig.subject},
          options.budget.value_or(
              Budget{Budget::Unit::kSimulations, static_cast<double>(entries.size())}),
          *regression.rig.runner, options.run);
  StoredCases source(entries);
  run.Stage("reruns", source);

  regression.folder = run.folder();
  regression.not_run = entries.size() - source.outcomes.size();
  regression.reruns.reserve(source.outcomes.size());
  for (std::size_t i = 0; i < source.outcomes.size(); ++i) {
    regression.reruns.push_back(CompareOutcomes(
        std::move(entries[i]), {.index = i, .outcome = source.outcomes[i]}, regression));
  }
  JudgeRegression(regression, options.max_new_failures);
  WriteRegressionFiles(regression, options);
  return regression;
}

}  // namespace skidpad
