#include "skidpad/report/summary.h"
#include "skidpad/base/text.h"
#include "skidpad/run/shrink.h"
#include "skidpad/stats/intervals.h"

namespace skidpad {

std::string Cause::Extent() const {
  if (control) {
    return fmt::format(
        "{}. Control: with {}, {} of {} of them fail.", Counted(count, "drive"),
        std::ranges::count(needs, "surface-patch") > 0 ? "the dirt shuffled" : "the board grey",
        control->failures, control->drives);
  }
  const bool mixed = crossings > 0 && crossings < count;
  return fmt::format("{}{}. {}", Counted(count, "drive"),
                     mixed ? fmt::format(", of which {} only cross the line", crossings) : "",
                     ordinary == 0 ? fmt::format("Only the search found it; none of {} has it.",
                                                 Counted(ordinary_roads, "ordinary road"))
                                   : fmt::format("It strikes on {} of {}.", ordinary,
                                                 Counted(ordinary_roads, "ordinary road")));
}

Json ToJson(const Cause& cause) {
  const auto roads = static_cast<double>(cause.ordinary_roads);
  return {{"title", cause.title},
          {"attack", cause.attack},
          {"needs", cause.needs},
          {"case", cause.file.string()},
          {"count", cause.count},
          {"crossings", cause.crossings},
          {"proved", cause.proved},
          {"ordinary_count", cause.ordinary},
          {"ordinary_roads", cause.ordinary_roads},
          {"ordinary_rate", roads > 0 ? Json(static_cast<double>(cause.ordinary) / roads) : Json()},
          {"control", cause.control ? Json{{"drives", cause.control->drives},
                                           {"failures", cause.control->failures}}
                                    : Json()}};
}

std::string RateText(const Tally& tally) {
  if (tally.judged() == 0) return "unknown";
  const Interval interval = WilsonInterval(tally.failures, tally.judged());
  return fmt::format(
      "{:.1f}% (95% interval {:.1f} to {:.1f}%)",
      100 * static_cast<double>(tally.failures) / static_cast<double>(tally.judged()),
      100 * interval.low, 100 * interval.high);
}

RunSummary SummaryOfFindings(const Findings& findings, std::vector<std::string> caveats) {
  const std::filesystem::path& folder = findings.folder;
  RunSummary summary{.total = findings.total,
                     .by_stage = findings.by_stage,
                     .cases = findings.case_paths,
                     .caveats = std::move(caveats),
                     .report = folder / "report.html"};
  summary.random = summary.OfStage(kRandomStage);
  for (const DistinctFailure* failure : CommonestFirst(findings.distinct)) {
    auto& one = summary.distinct.emplace_back(failure->description.key, failure->description.title,
                                              failure->count);
    if (const auto shrunk = ReadShrunk(folder, failure->example); shrunk && shrunk->shrinkage) {
      one.shrunk = ShrunkPath(folder, failure->example);
      one.what_matters = shrunk->shrinkage->what_matters;
    }
  }
  if (const std::optional<Json> stored = ReadRunFile(folder, kCheckupFile))
    summary.checkup = CheckupFromJson(*stored, (folder / kCheckupFile).string());
  return summary;
}

Subject SubjectOfRun(const std::filesystem::path& folder, const SubjectName& moved) {
  const StoredSubject stored = StoredSubjectFromJson(
      ReadManifest(folder).subject, (folder / kManifestName).string() + ": subject");
  Subject subject = LoadSubject(stored.NameOr(moved));
  if (subject.sha256 != stored.sha256) {
    throw InputError(
        "{}: the model or its card is not the one that this run tested. Name the original with "
        "--driver",
        subject.name.driver);
  }
  return subject;
}

Json ToJson(const RunSummary& summary) {
  const Interval interval = WilsonInterval(summary.random.failures, summary.random.judged());
  Json line{{"verdict", summary.is_gate ? Json(summary.judgement.name()) : Json()},
            {"reason", summary.judgement.reason},
            {"causes", Json::array()},
            {"untested", summary.untested},
            {"simulations", summary.total.simulations},
            {"failures", summary.total.failures},
            {"distinct_failures", summary.distinct.size()},
            {"excused_failures", summary.total.excused},
            {"errors", summary.total.errors},
            {"random_roads",
             {{"simulations", summary.random.simulations},
              {"judged", summary.random.judged()},
              {"failures", summary.random.failures},
              {"crossings", summary.crossings},
              {"interval", {interval.low, interval.high}}}},
            {"cases", summary.cases},
            {"distinct", Json::array()},
            {"shrunk", Json::array()},
            {"caveats", summary.caveats},
            {"report", summary.report.string()}};
  for (const RunSummary::Distinct& one : summary.distinct) {
    line["distinct"].push_back({{"key", one.key}, {"title", one.title}, {"count", one.count}});
    if (!one.shrunk.empty())
      line["shrunk"].push_back({{"title", one.title},
                                {"what_matters", one.what_matters},
                                {"case", one.shrunk.string()}});
  }
  for (const Cause& cause : summary.causes) line["causes"].push_back(ToJson(cause));
  if (summary.checkup) line["doctor"] = ToJson(*summary.checkup);
  return line;
}

}  // namespace skidpad
