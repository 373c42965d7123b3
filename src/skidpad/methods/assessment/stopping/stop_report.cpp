#include "skidpad/base/parallel.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/assessment_parts.h"
#include "skidpad/methods/assessment/stopping/stop_results.h"
#include "skidpad/report/charts.h"
#include "skidpad/run/ending.h"
#include "skidpad/stats/summary.h"

namespace skidpad::assessment {
namespace {

std::optional<double> MedianOf(const std::vector<double>& values) {
  return values.empty() ? std::nullopt : std::optional(Quantile(values, 0.5));
}

class StopReport {
 public:
  StopReport(const std::filesystem::path& folder, const StopRunner& runner, int threads)
      : runner_(runner),
        threads_(threads),
        manifest_(ReadManifest(folder)),
        settings_(
            manifest_.settings, (folder / kManifestName).string(),
            {"corpus", "photos", "photos_sha256", "functions", "approach", "braking", "budget"}),
        domain_(StoredDomain(settings_, "approach")),
        braking_(ReadBraking(settings_.Table("braking", {"deceleration", "memory"}))),
        plan_(PlanFromJson(ReadRunFile(folder, kPlanFile).value_or(Json()),
                           (folder / kPlanFile).string())),
        results_(folder),
        findings_(ReadFindings(folder, runner)) {
    rows_ = plan_.tasks.at(0).functions;
    rows_.emplace(rows_.begin(), kUntouched);
    for (const std::string& row : rows_) results_.effects.try_emplace(row);
  }

  StopSummary Write() {
    StopSummary summary = Summary();
    const auto figure = [](std::optional<double> rate, const char* label) {
      return Page::Figure{Percent(rate, 0), label};
    };
    Page page{.subject = Label(),
              .verdict = summary.headline + ".",
              .notes = summary.notes,
              .figures = {figure(summary.clean_rate, "stops at an untouched sign"),
                          figure(results_.sample_rates.empty()
                                     ? std::nullopt
                                     : std::optional(Mean(results_.sample_rates)),
                                 "stops under the effects"),
                          figure(summary.still_rate, "finds those same signs in still photos"),
                          figure(summary.false_stop_rate, "brakes with no sign"),
                          figure(summary.look_alike_stop_rate, "brakes for a look-alike")},
              .tables = {summary.effects, summary.table, FalseStopTable()},
              .sections = {Distances(), Severities(), Examples()},
              .settings = Settings()};
    WriteFileAtomically(summary.report, RenderPage(page, findings_, runner_, threads_));
    WriteTableFiles(findings_.folder / "tables" / "stopping", summary.effects);
    WriteTableFiles(findings_.folder / "tables" / "alignment", summary.table);
    return summary;
  }

 private:
  [[nodiscard]] std::string Label() const {
    return std::filesystem::path(manifest_.subject.value("model", "")).filename().string();
  }
  [[nodiscard]] double NeededM() const {
    return braking_.DistanceM(FromKmh(domain_.speed_limit_kmh));
  }

  [[nodiscard]] std::vector<Alignment> Alignments() const {
    std::vector<Alignment> alignments;
    for (const DecisionMaker& maker : plan_.decision_makers) {
      const auto habit = maker.habits.find("stop");
      Alignment row{.reason = habit == maker.habits.end()
                                  ? "this decision maker has no rate for the task"
                              : results_.excused > 0 ? "a perfect detector would not stop either"
                                                     : "the run ended before a sign was finished"};
      if (habit != maker.habits.end() && !results_.sample_rates.empty())
        row = Align(results_.sample_rates, habit->second, plan_.alignment);
      row.task = "stop";
      row.decision_maker = maker.name;
      row.photos = results_.photos;
      row.photos_apart = results_.photos_failing_untouched;
      alignments.push_back(std::move(row));
    }
    return alignments;
  }

  StopSummary Summary() {
    const Share& billboard = results_.false_stops[Roadside::kBillboard];
    const Share& other = results_.false_stops[Roadside::kOtherSign];
    StopSummary summary;
    summary.clean_rate = results_.effects.at(rows_[0]).stops.rate();
    summary.false_stop_rate = results_.false_stops[Roadside::kNothing].rate();
    summary.look_alike_stop_rate =
        Share{billboard.hits + other.hits, billboard.count + other.count}.rate();
    summary.still_rate = results_.stills.rate();
    summary.effects = EffectsTable();
    summary.alignments = Alignments();
    summary.table = AlignmentTable(plan_, summary.alignments, "the car stops before the line");
    summary.headline =
        fmt::format("At {:g} km/h, {} stops at {} of untouched signs", domain_.speed_limit_kmh,
                    Label(), Percent(summary.clean_rate, 0));
    if (!results_.sample_rates.empty())
      summary.headline +=
          fmt::format(" and at {} under the effects, {}", Percent(Mean(results_.sample_rates), 0),
                      Likeness(summary.alignments));
    summary.notes = plan_.notes;
    if (results_.excused > 0) {
      summary.notes.push_back(
          fmt::format("Not counted: {} in which a perfect detector with this camera and memory "
                      "would not stop either.",
                      Counted(results_.excused, "drive")));
    }
    if (!IsFinished(findings_.folder, findings_.total, /*reached_last_stage=*/false))
      summary.notes.emplace_back("The run is unfinished. Repeat its command to go on.");
    summary.skipped = plan_.skipped;
    summary.skipped.insert(summary.skipped.end(), results_.skipped.begin(), results_.skipped.end());
    summary.total = findings_.total;
    summary.cases = summary.judged = findings_.total.simulations;
    summary.failures = findings_.case_paths;
    summary.distinct = SummaryOfFindings(findings_, {}).distinct;
    summary.report = findings_.folder / "report.html";
    return summary;
  }

  [[nodiscard]] ResultsTable EffectsTable() const {
    ResultsTable table{"Stopping, by effect",
                       fmt::format("Over all severities. Distances are medians, from the bonnet to "
                                   "the line. The highest speed is the median "
                                   "over a few signs at severity {}, in steps of 5 km/h.",
                                   kSpeedSeverity),
                       {"Effect", "Drives", "Found in a still", "Stops", "First found (m)",
                        "Needed (m)", "Highest speed (km/h)"}};
    for (const std::string& row : rows_) {
      const EffectResult& effect = results_.effects.at(row);
      const auto or_word = [](std::optional<double> value, int places, const char* word) {
        return value == 0 ? word : Decimal(value, places);
      };
      table.rows.push_back(
          {row, std::to_string(effect.stops.count), Percent(effect.stills.rate(), 0),
           Percent(effect.stops.rate(), 0), or_word(MedianOf(effect.first_seen_m), 1, "never"),
           Decimal(NeededM(), 1), or_word(MedianOf(effect.highest_kmh), 0, "none")});
    }
    return table;
  }

  [[nodiscard]] ResultsTable FalseStopTable() const {
    constexpr std::array kWords{"", "Nothing", "A stop sign printed on a billboard",
                                "A yield, speed-limit or no-parking sign"};
    ResultsTable table{"False stops",
                       "The tracker confirms a stop sign where there is none, and the car brakes.",
                       {"Beside the road", "Drives", "Brakes"}};
    for (const auto& [roadside, share] : results_.false_stops)
      table.rows.push_back({kWords.at(static_cast<std::size_t>(roadside)),
                            std::to_string(share.count), Percent(share.rate(), 0)});
    return table;
  }

  [[nodiscard]] Page::Section Distances() const {
    BoxPlot seen{"Metres before the line", {{"needed", {NeededM()}}}};
    BoxPlot speeds{"km/h", {{"the limit", {domain_.speed_limit_kmh}}}};
    for (const std::string& row : rows_) {
      const EffectResult& effect = results_.effects.at(row);
      if (!effect.first_seen_m.empty()) seen.groups.push_back({row, effect.first_seen_m});
      if (!effect.highest_kmh.empty()) speeds.groups.push_back({row, effect.highest_kmh});
    }
    return {
        "Is it seen in time?",
        "A sign that is never found, or a car that stops at no speed, is at 0.",
        {{"Where the sign is first found", ToSvg(seen)},
         {fmt::format("The highest speed at which it still stops, at severity {}", kSpeedSeverity),
          ToSvg(speeds)}}};
  }

  [[nodiscard]] Page::Section Severities() const {
    Page::Section section{.title = "Still photos and drives",
                          .note = "The same signs with the same effects."};
    for (const std::string& row : std::span(rows_).subspan(1)) {
      const EffectResult& effect = results_.effects.at(row);
      LineChart chart{
          "Severity", "%", {{"stops"}, {"found in a still", {}, true}}, Interval{0, 100}};
      for (int i = 0; i < kSeverities; ++i) {
        if (effect.stops_by_severity[i].count == 0) continue;
        chart.lines[0].points.push_back(
            {i + 1.0, 100 * effect.stops_by_severity[i].rate().value_or(0)});
        chart.lines[1].points.push_back(
            {i + 1.0, 100 * effect.stills_by_severity[i].rate().value_or(0)});
      }
      if (!chart.lines[0].points.empty()) section.panels.push_back({row, ToSvg(chart)});
    }
    return section;
  }

  [[nodiscard]] Page::Section Examples() const {
    return {.title = "The effects, on the way to the line",
            .strips = ParallelMap(rows_.size() - 1, threads_, [&](std::size_t i) {
              Page::Section::Strip strip{rows_[i + 1]};
              for (int severity = 1;
                   const std::optional<Case>& test : results_.effects.at(rows_[i + 1]).examples) {
                if (test)
                  strip.pictures.push_back({fmt::format("Severity {}", severity),
                                            EncodeJpeg(runner_.LastChance(*test), 85)});
                ++severity;
              }
              return strip;
            })};
  }

  [[nodiscard]] std::vector<std::pair<std::string, std::string>> Settings() const {
    return {{"Model", manifest_.subject.value("model", "")},
            {"Fingerprint", manifest_.subject.value("sha256", "").substr(0, 16)},
            {"Signs", fmt::format("{} of {}", settings_.Unsigned("photos"), plan_.corpus)},
            {"Seed", std::to_string(manifest_.seed)},
            {"Tracker",
             fmt::format("confirms a sign in two of three frames, and remembers it for {:g} s",
                         braking_.memory_s)},
            {"Brakes", fmt::format("at {:g} m/s², from {:g} km/h", braking_.deceleration_mps2,
                                   domain_.speed_limit_kmh)},
            {"World",
             fmt::format("{}, {} everyday hazards", domain_.world->recording ? "recorded" : "drawn",
                         domain_.hazards == true ? "with" : "without")}};
  }

  const StopRunner& runner_;
  int threads_;
  Manifest manifest_;
  Fields settings_;
  Domain domain_;
  Braking braking_;
  Plan plan_;
  StopResults results_;
  Findings findings_;
  std::vector<std::string> rows_;
};

}  // namespace

StopSummary WriteStopReport(const std::filesystem::path& folder, const StopRunner& runner,
                            int threads) {
  return StopReport(folder, runner, threads).Write();
}

}  // namespace skidpad::assessment
