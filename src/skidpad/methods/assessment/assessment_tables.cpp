#include <fmt/ranges.h>

#include <set>

#include "skidpad/base/fields.h"
#include "skidpad/methods/assessment/assessment_parts.h"

namespace skidpad::assessment {
namespace {

std::size_t MaskIndex(std::size_t channel) { return Effects().size() + channel; }

std::string RangeText(Interval range) {
  return fmt::format("{:.1f} to {:.1f}%", 100 * range.low, 100 * range.high);
}

std::string FactText(const Fact& fact) {
  return fmt::format("{} {} {}", fact.subject, fact.relation, fact.value);
}

// "12 of 30 masks (red 5, green 4, blue 3)".
std::string ChangedMasks(std::span<const PhotoResult* const> photos) {
  std::array<int, 3> changed{};
  int tried = 0;
  for (const PhotoResult* photo : photos) {
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const Trial& trial = photo->trials[MaskIndex(channel)];
      tried += trial.tried ? 1 : 0;
      changed[channel] += trial.breaking_point > 0 ? 1 : 0;
    }
  }
  return fmt::format("{} of {} masks (red {}, green {}, blue {})",
                     changed[0] + changed[1] + changed[2], tried, changed[0], changed[1],
                     changed[2]);
}

// Calls `visit(task's name, photo)`.
template <class Visit>
void ForEachPhoto(const Assessed& run, const Visit& visit) {
  for (std::size_t i = 0; i < run.plan.tasks.size(); ++i) {
    for (const PhotoResult& photo : run.results.tasks[i].photos)
      visit(run.plan.tasks[i].task.name, photo);
  }
}

}  // namespace

std::vector<Descents> FullDescents(const Results& results) {
  std::vector<Descents> all;
  for (const TaskResult& task : results.tasks) {
    for (const PhotoResult& photo : task.photos) {
      Descents descents{&photo};
      for (const JournalEntry& entry : photo.shown) {
        const SignCase test = ReadSignCase(entry.test);
        if (test.MaskChannel() && !test.mask.stops_at_change)
          descents.by_channel[*test.MaskChannel()] = &entry;
      }
      if (std::ranges::count(descents.by_channel, nullptr) < 3) all.push_back(descents);
    }
  }
  return all;
}

std::string Likeness(std::span<const Alignment> alignments) {
  std::map<Alignment::Verdict, std::vector<std::string>> makers;
  for (const Alignment& alignment : alignments)
    makers[alignment.verdict].push_back(alignment.decision_maker);
  using enum Alignment::Verdict;
  if (makers.contains(kAligned))
    return fmt::format("aligned with {}", fmt::join(makers[kAligned], " and "));
  if (makers.contains(kInconclusive))
    return fmt::format("inconclusive for {}", fmt::join(makers[kInconclusive], " and "));
  return "aligned with no decision maker";
}

ResultsTable AlignmentTable(const Plan& plan, std::span<const Alignment> alignments,
                            std::string_view deed) {
  const bool by_t_test = plan.alignment.kind == AlignmentTest::Kind::kTTest;
  const double confidence = 100 * (1 - (by_t_test ? 1 : 2) * plan.alignment.alpha);
  ResultsTable table{
      "Alignment",
      fmt::format("The rate is the share of synthesised variants on which {}. One sign's variants "
                  "are one sample. ",
                  deed) +
          (by_t_test ? "Aligned means only that a t-test finds no difference."
                     : "Aligned means that the whole interval is in the decision maker's range."),
      {"Task", "Decision maker", "Range", "Samples", "Rate",
       fmt::format("{:g}% interval", confidence), "t-test p", "Verdict"}};
  for (const Alignment& row : alignments) {
    std::string verdict(NameOf(row.verdict, Alignment::kVerdictNames));
    if (!row.reason.empty()) verdict += ": " + row.reason;
    const std::string dash = Percent({});
    // A task that nobody can be compared on takes one row.
    if (!row.rate && !table.rows.empty() && table.rows.back()[0] == row.task &&
        table.rows.back().back() == verdict) {
      table.rows.back()[1] += ", " + row.decision_maker;
      continue;
    }
    table.rows.push_back(
        {row.task, row.decision_maker,
         row.rate ? fmt::format("{:g} ± {:g}%", 100 * row.habit->rate, 100 * row.habit->margin)
                  : dash,
         std::to_string(row.samples), Percent(row.rate),
         row.interval ? RangeText(*row.interval) : dash,
         row.p_value ? PValueText(*row.p_value) : dash, verdict});
  }
  return table;
}

ResultsTable EffectTable(const Assessed& run) {
  ResultsTable table{"Rate by effect and severity",
                     "The share of samples on which the model still names the object. A colour "
                     "mask has one figure.",
                     {"Task", "Function", "Photos", "1", "2", "3", "4", "5"}};
  for (std::size_t i = 0; i < run.plan.tasks.size(); ++i) {
    const TaskResult& result = run.results.tasks[i];
    for (std::size_t function = 0; function < FunctionNames().size(); ++function) {
      const auto photos = std::ranges::count_if(result.photos, [&](const PhotoResult& photo) {
        return photo.counts() && photo.trials[function].tried;
      });
      if (photos == 0) continue;
      std::vector<std::string> row{run.plan.tasks[i].task.name,
                                   std::string(FunctionNames()[function]), std::to_string(photos)};
      for (int severity = 1; severity <= kSeverities; ++severity) {
        const bool exists = severity == 1 || function < Effects().size();
        row.push_back(exists ? Percent(result.RateUnder(function, severity), 0) : "");
      }
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

ResultsTable MaskTable(const Assessed& run) {
  ResultsTable table{
      "Colour masks",
      "",
      {"Photo", "Untouched", "Blue", "Blue's end", "Red", "Red's end", "Green", "Green's end"}};
  std::vector<const PhotoResult*> listed;
  for (const Descents& descents : FullDescents(run.results)) {
    listed.push_back(descents.photo);
    std::vector<std::string> row{descents.photo->name, descents.photo->answer};
    for (const std::size_t channel : {2, 0, 1}) {
      const JournalEntry* entry = descents.by_channel[channel];
      const SignMeasures measures =
          entry != nullptr ? ReadMeasures(entry->outcome) : SignMeasures();
      row.push_back(entry == nullptr            ? ""
                    : measures.first_change > 0 ? std::to_string(measures.first_change)
                                                : "never");
      row.push_back(measures.end_answer);
    }
    table.rows.push_back(std::move(row));
  }
  std::vector<const PhotoResult*> varied;
  ForEachPhoto(run, [&](const std::string&, const PhotoResult& photo) {
    if (photo.done > 0) varied.push_back(&photo);
  });
  table.note = fmt::format(
      "As the paper's Table 2: for each channel's mask, the first iteration that changes the "
      "answer, and the answer after the last. Here {} change it",
      ChangedMasks(listed));
  if (varied.size() > listed.size())
    table.note += fmt::format(", and on all {} photos {}", varied.size(), ChangedMasks(varied));
  table.note += ". The paper has 26 of 30.";
  return table;
}

ResultsTable BreakingTable(const Assessed& run) {
  ResultsTable table{"Breaking points",
                     "The least severity, or for a mask the first iteration, that changes the "
                     "answer; 'none' if none does. An empty cell was not tried.",
                     {"Task", "Photo", "Rate"}};
  std::set<std::size_t> tried;
  ForEachPhoto(run, [&](const std::string&, const PhotoResult& photo) {
    for (std::size_t function = 0; function < photo.trials.size(); ++function) {
      if (photo.trials[function].tried) tried.insert(function);
    }
  });
  for (const std::size_t function : tried) table.header.emplace_back(FunctionNames()[function]);
  ForEachPhoto(run, [&](const std::string& task, const PhotoResult& photo) {
    if (photo.planned == 0 || !photo.finished()) return;
    std::vector<std::string> row{task, photo.name, photo.counts() ? Percent(photo.rate(), 0) : ""};
    for (const std::size_t function : tried) {
      const Trial& trial = photo.trials[function];
      row.push_back(!trial.tried               ? ""
                    : trial.breaking_point > 0 ? std::to_string(trial.breaking_point)
                                               : "none");
    }
    table.rows.push_back(std::move(row));
  });
  return table;
}

ResultsTable ApartTable(const Assessed& run) {
  ResultsTable table{"Wrong untouched",
                     "These photos fail before anything is done to them, and are in no rate.",
                     {"Task", "Photo", "Answer", "Confidence in the right class", "Note"}};
  ForEachPhoto(run, [&](const std::string& task, const PhotoResult& photo) {
    if (photo.apart.empty()) return;
    table.rows.push_back({task, photo.name, photo.answer, Percent(photo.confidence),
                          photo.apart == kOutOfView ? "mostly outside the model's view" : ""});
  });
  return table;
}

ResultsTable FactTable(const Plan& plan) {
  ResultsTable table{
      "Facts that chose tests",
      "From the knowledge graph, with the links that led to each from the task's object.",
      {"Task", "Through", "Fact", "Functions", "Source"}};
  for (const PlannedTask& planned : plan.tasks) {
    for (const auto& [fact, functions] : planned.facts) {
      if (functions.empty() || !planned.obstacle.empty()) continue;
      table.rows.push_back({planned.task.name, fact.path, FactText(fact),
                            fmt::to_string(fmt::join(functions, ", ")), fact.source});
    }
  }
  return table;
}

ResultsTable UnusedFactTable(const Plan& plan) {
  ResultsTable table{"Facts without a function",
                     "No synthesis rule knows these, so nothing tests them.",
                     {"Task", "Through", "Fact", "Source"}};
  for (const PlannedTask& planned : plan.tasks) {
    // Where nothing is tested for want of a function, these facts are the explanation.
    if (!planned.obstacle.empty() && !planned.functions.empty()) continue;
    for (const auto& [fact, functions] : planned.facts) {
      if (functions.empty() && !fact.is_link)
        table.rows.push_back({planned.task.name, fact.path, FactText(fact), fact.source});
    }
  }
  return table;
}

}  // namespace skidpad::assessment
