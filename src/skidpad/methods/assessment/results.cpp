#include "skidpad/methods/assessment/results.h"

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/procedure.h"
#include "skidpad/stats/summary.h"

namespace skidpad::assessment {
namespace {

// `rate` may give nothing for a photo that has no part.
template <class Rate>
std::vector<double> BySample(const std::vector<PhotoResult>& photos, const Rate& rate) {
  std::map<std::string_view, std::vector<double>> samples;
  for (const PhotoResult& photo : photos) {
    if (const std::optional<double> value = photo.counts() ? rate(photo) : std::nullopt)
      samples[photo.sample].push_back(*value);
  }
  return Column(samples, [](const auto& sample) { return Mean(sample.second); });
}

std::string SampleOf(const Instance& photo) {
  if (!photo.group.empty()) return "group " + photo.group;
  return photo.path.empty() ? photo.name : photo.sha256.substr(0, 15);
}

void AddVariant(const JournalEntry& entry, const SignCase& test, const SignMeasures& measures,
                PhotoResult& photo) {
  const bool failed = entry.outcome.verdict == Verdict::kFail;
  ++photo.done;
  photo.passed += failed ? 0 : 1;
  Trial& trial = photo.trials.at(test.FunctionIndex());
  const bool breaks = failed && trial.breaking_point == 0;  // Severities come in rising order.
  trial.tried = true;
  if (failed) trial.failed |= 1U << std::max(test.severity - 1, 0);
  if (breaks)
    trial.breaking_point =
        static_cast<std::uint16_t>(std::max(test.severity, measures.first_change));
  if (!photo.shown.empty() && (breaks || test.MaskChannel())) photo.shown.push_back(entry);
}

}  // namespace

std::vector<double> TaskResult::SampleRates() const {
  return BySample(photos, [](const PhotoResult& photo) { return std::optional(photo.rate()); });
}

std::optional<double> TaskResult::RateUnder(std::size_t function, int severity) const {
  const std::vector<double> rates = BySample(photos, [&](const PhotoResult& photo) {
    const Trial& trial = photo.trials[function];
    return trial.tried ? std::optional(1.0 - (trial.failed >> (severity - 1) & 1)) : std::nullopt;
  });
  return rates.empty() ? std::nullopt : std::optional(Mean(rates));
}

Results ReadResults(const std::filesystem::path& folder, const Plan& plan, bool vary_wrong) {
  Results results{std::vector<TaskResult>(plan.tasks.size()), plan.skipped};
  std::map<std::pair<std::size_t, std::string>, std::size_t> unfinished;  // By task and name.
  std::vector<std::size_t> shown(plan.tasks.size());
  JournalReader journal(folder);
  while (const std::optional<JournalEntry> entry = journal.Next()) {
    const std::string where = fmt::format("{}, case {}", folder.string(), entry->index);
    const SignCase test = ReadSignCase(entry->test, where);
    const Outcome& outcome = entry->outcome;
    if (outcome.verdict == Verdict::kInvalid) {
      results.skipped.push_back(outcome.reason);
      results.unread += test.function == kUntouched ? 1 : 0;
      continue;
    }
    ++results.cases;
    if (outcome.IsFailure()) results.failures.push_back(entry->index);
    const auto task = static_cast<std::size_t>(
        std::ranges::find(plan.tasks, test.task, [](const auto& one) { return one.task.name; }) -
        plan.tasks.begin());
    const auto open = unfinished.find({task, test.photo.name});
    if (task == plan.tasks.size() || (test.function != kUntouched && open == unfinished.end()))
      throw InputError("{}: is no part of this run's plan", where);
    std::vector<PhotoResult>& photos = results.tasks[task].photos;
    const SignMeasures measures = ReadMeasures(outcome, where);
    if (test.function != kUntouched) {
      AddVariant(*entry, test, measures, photos[open->second]);
      if (photos[open->second].finished()) unfinished.erase(open);
      continue;
    }
    PhotoResult& photo = photos.emplace_back(test.photo.name, SampleOf(test.photo), outcome.reason,
                                             measures.answer, measures.confidence);
    photo.planned = static_cast<int>(VariantsOf(test, outcome, plan, vary_wrong).size());
    if (photo.planned == 0) continue;
    photo.trials.resize(FunctionNames().size());
    unfinished[{task, photo.name}] = photos.size() - 1;
    if (shown[task]++ < TaskResult::kShownPhotos) photo.shown = {*entry};
  }
  for (TaskResult& task : results.tasks)
    std::ranges::stable_sort(task.photos, NaturalLess, &PhotoResult::name);
  std::ranges::sort(results.skipped, NaturalLess);
  results.skipped.erase(std::ranges::unique(results.skipped).begin(), results.skipped.end());
  return results;
}

}  // namespace skidpad::assessment
