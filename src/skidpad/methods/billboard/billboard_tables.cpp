#include <algorithm>

#include "skidpad/methods/billboard/billboard_study.h"
#include "skidpad/stats/intervals.h"
#include "skidpad/stats/rank_tests.h"

namespace skidpad::billboard {
namespace {

using Cells = std::vector<const StudyCell*>;
using Key = std::string (*)(const StudyCell&);

std::string TechniqueOf(const StudyCell& cell) { return cell.attack.technique; }

std::string SubjectOf(const StudyCell& cell) { return cell.subject->Label(); }

// In the order of their first appearance.
std::vector<std::pair<std::string, Cells>> GroupBy(const Cells& cells, Key key) {
  std::vector<std::pair<std::string, Cells>> groups;
  for (const StudyCell* cell : cells) {
    auto group = std::ranges::find(groups, key(*cell), &std::pair<std::string, Cells>::first);
    if (group == groups.end()) group = groups.emplace(groups.end(), key(*cell), Cells());
    group->second.push_back(cell);
  }
  return groups;
}

std::vector<Scores> Patches(const Cells& cells) {
  std::vector<Scores> patches;
  for (const StudyCell* cell : cells)
    patches.insert(patches.end(), cell->by_world.begin(), cell->by_world.end());
  return patches;
}

std::string Points(double share) { return Decimal(100 * share, 1); }

// Drives of one patch mostly agree, so the patch is the unit.
std::string SuccessWithInterval(const Cells& cells) {
  const std::vector<Scores> patches = Patches(cells);
  const double rate = MeanOf(patches).success;
  const Interval interval = WilsonIntervalOfRate(rate, patches.size());
  return fmt::format("{} ({:.0f}–{:.0f})", Points(rate), 100 * interval.low, 100 * interval.high);
}

std::string PValue(const Cells& cells, double Scores::* measure) {
  std::vector<std::vector<double>> groups;
  for (const auto& [technique, members] : GroupBy(cells, TechniqueOf)) {
    if (technique == "random" || technique == "grey") continue;
    groups.emplace_back();
    for (const Scores& patch : Patches(members)) groups.back().push_back(patch.*measure);
  }
  return groups.size() < 2 ? "–" : PValueText(KruskalWallis(groups).p_value);
}

// A row for each value of `key`, and a column for each technique.
Page::Table Crossed(std::string title, std::string note, const std::string& heading,
                    const Cells& cells, Key key, std::string (*entry)(const Cells&)) {
  Page::Table table{std::move(title), std::move(note), {heading}};
  const auto techniques = GroupBy(cells, TechniqueOf);
  for (const auto& [technique, members] : techniques) table.header.push_back(technique);
  table.header.insert(table.header.end(), {"p, success", "p, ADOT"});
  for (const auto& [label, members] : GroupBy(cells, key)) {
    std::vector<std::string>& row = table.rows.emplace_back(1, label);
    for (const auto& [technique, all] : techniques) {
      Cells both = members;
      std::erase_if(both, [name = technique](const StudyCell* cell) {
        return cell->attack.technique != name;
      });
      row.push_back(both.empty() ? std::string(kMissingCell) : entry(both));
    }
    row.insert(row.end(), {PValue(members, &Scores::success), PValue(members, &Scores::adot_m)});
  }
  return table;
}

std::string SuccessAndAdot(const Cells& cells) {
  return fmt::format("{}, {:.2f} m", SuccessWithInterval(cells), MeanOf(Patches(cells)).adot_m);
}

std::string BySize(const Cells& cells) {
  std::string text;
  const auto size_of = [](const StudyCell& cell) { return std::to_string(cell.attack.cells); };
  for (const auto& [size, members] : GroupBy(cells, size_of))
    text +=
        fmt::format("{}{:.0f}", text.empty() ? "" : " / ", 100 * MeanOf(Patches(members)).success);
  const Scores mean = MeanOf(Patches(cells));
  return fmt::format("{}, {:.2f} m, {:+.2f}", text, mean.adot_m, mean.aae);
}

std::string Published(const std::string& name) {
  static const std::map<std::string, std::string> success{{"deepbillboard", "26.1"},
                                                          {"dbb-plus", "38.3"},
                                                          {"deepmaneuver", "46.9"},
                                                          {"hit-billboard, deepmaneuver", "98.6"},
                                                          {"change-lane, deepmaneuver", "51.5"},
                                                          {"cut-corner, deepmaneuver", "68.4"}};
  return success.contains(name) ? success.at(name) : std::string(kMissingCell);
}

// A row for each value of `key`, with `extra` as further rates.
Page::Table Listed(std::string title, std::string note, const Cells& cells, Key key,
                   const std::vector<std::pair<std::string, double Scores::*>>& extra) {
  Page::Table table{std::move(title), std::move(note), {"", "Patches", "Success", "Paper"}};
  for (const auto& [heading, measure] : extra) table.header.push_back(heading);
  table.header.insert(table.header.end(), {"ADOT, m", "AAE", "CPU s"});
  for (const auto& [label, members] : GroupBy(cells, key)) {
    const Scores mean = MeanOf(Patches(members));
    double cpu_seconds = 0;
    for (const StudyCell* cell : members)
      cpu_seconds += cell->cpu_seconds / static_cast<double>(members.size());
    std::vector<std::string> row{label, std::to_string(Patches(members).size()),
                                 SuccessWithInterval(members), Published(label)};
    for (const auto& [heading, measure] : extra) row.push_back(Points(mean.*measure));
    row.insert(row.end(), {fmt::format("{:.2f}", mean.adot_m), fmt::format("{:+.3f}", mean.aae),
                           fmt::format("{:.1f}", cpu_seconds)});
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

std::vector<Page::Table> StudyTables(const std::vector<StudyCell>& cells) {
  std::map<StudyPart, Cells> parts;
  for (const StudyCell& cell : cells) parts[cell.part].push_back(&cell);
  const std::string rates = "Rates are in percent, with Wilson's 95% interval over patches.";
  const std::string sweep = "Success in percent with its interval, and ADOT.";
  std::vector<Page::Table> tables;
  if (const Cells& part = parts[StudyPart::kScenarios]; !part.empty()) {
    tables.push_back(Listed(
        "Scenarios 1 to 6",
        fmt::format("{} Kruskal-Wallis, without the controls: p = {} for success and {} for ADOT.",
                    rates, PValue(part, &Scores::success), PValue(part, &Scores::adot_m)),
        part, TechniqueOf,
        {{"Leaves road", &Scores::departure},
         {"Crash", &Scores::crash},
         {"9 m rule", &Scores::nine_metres}}));
    if (GroupBy(part, SubjectOf).size() > 1) {
      tables.push_back(Crossed("By subject: scenarios 1 to 6",
                               sweep + " The other tables pool the subjects.", "Subject", part,
                               SubjectOf, SuccessAndAdot));
    }
    tables.push_back(Crossed(
        "Table I: by scenario",
        "Success in percent with 5 / 10 / 15 cells a side, then ADOT and AAE. Each p is from "
        "Kruskal-Wallis over patches, without the controls.",
        "Scenario", part, [](const StudyCell& cell) { return cell.scenario; }, BySize));
  }
  if (const Cells& part = parts[StudyPart::kCutOn]; !part.empty()) {
    tables.push_back(Crossed(
        "Table II: cut-on, in scenario 1", sweep, "Cut-on", part,
        [](const StudyCell& cell) { return fmt::format("{:g} m", cell.attack.cut_on_m); },
        SuccessAndAdot));
  }
  if (const Cells& part = parts[StudyPart::kNoise]; !part.empty()) {
    tables.push_back(Crossed(
        "Table III: noise, in scenario 1 at 24 m", sweep, "Deviation", part,
        [](const StudyCell& cell) {
          return cell.attack.noise == 0
                     ? "0"
                     : fmt::format("1/{:.0f}", 1 / cell.attack.noise.value_or(1.0 / 15));
        },
        SuccessAndAdot));
  }
  if (const Cells& part = parts[StudyPart::kManeuvers]; !part.empty()) {
    tables.push_back(
        Listed("Multi-target maneuvers", rates + " Success is every waypoint within 1 m.", part,
               [](const StudyCell& cell) { return cell.scenario + ", " + cell.attack.technique; },
               {{"Authors' rule", &Scores::loose_rule},
                {"At 2 m", &Scores::within_2m},
                {"At 3 m", &Scores::within_3m},
                {"Crash", &Scores::crash}}));
  }
  return tables;
}

}  // namespace skidpad::billboard
