#include "skidpad/workflows/harden.h"

#include "skidpad/base/hash.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/report/page.h"
#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/search.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr double kHardeningRate = 5e-4;

// A billboard attack has no domain but its scenario's.
Domain DomainOfRun(const fs::path& folder) {
  const std::string where = (folder / kManifestName).string();
  const Json settings = ReadManifest(folder).settings;
  if (settings.contains("domain"))
    return WithLayers({}, std::array{Fields(settings["domain"], where, DomainKeys())});
  const Case first = FirstEntry(folder).test;
  return first.kind == billboard::kBillboardKind
             ? billboard::BillboardCaseFrom(first, where).scenario.domain
             : RoadCaseFrom(first, where).settings;
}

class Hardener {
 public:
  Hardener(const HardenOptions& options, Subject original)
      : options_(options),
        original_(std::move(original)),
        domain_(original_.WithHazards(DomainOfRun(options.run))) {
    spots_.AddRun(options.run, original_);
    if (spots_.roads() + spots_.billboards() == 0)
      throw InputError("{}: has no failure to learn from", options.run.string());
    const Json settings{{"journal_sha256", Sha256("", std::array{options.run / kJournalName})},
                        {"rounds", options.rounds},
                        {"frames", options.frames},
                        {"learning_rate", options.learning_rate.value_or(kHardeningRate)},
                        {"budget", options.budget.Text()}};
    const Manifest manifest{std::string(kHardenCommand), options.seed, settings, ToJson(original_)};
    folder_ = options.folder.empty() ? manifest.DefaultFolder() : options.folder;
    lock_ = OpenRunFolder(folder_, manifest);
  }

  Hardening Go() {
    Subject subject = original_;
    for (int round = 1; round < options_.rounds; ++round) {
      subject = Train(subject, fmt::format("round-{}.onnx", round), round);
      const std::string name = fmt::format("search-{}", round);
      Search(subject, name, round);
      spots_.AddRun(folder_ / name, subject);
    }
    subject = Train(subject, "hardened.onnx", options_.rounds);
    Hardening result{.model = folder_ / "hardened.onnx",
                     .before = Search(original_, "before", 0),
                     .after = Search(subject, "after", 0),
                     .notes = subject.Caveats(),
                     .report = folder_ / "report.html"};
    WritePage(result);
    return result;
  }

 private:
  void Progress(double share, const std::string& status) const {
    if (options_.on_progress)
      options_.on_progress((steps_done_ + share) / (2 * options_.rounds + 1), status);
  }

  Subject Train(const Subject& from, const std::string& name, int round) {
    const fs::path model = folder_ / name;
    if (!fs::exists(model)) {
      fs::remove(CardPathFor(model));  // A kill can come between the card and the model.
      Teacher teacher = TeacherFor(from, domain_);
      teacher.curriculum = [&](Rng& rng) { return spots_.Draw(domain_, rng); };
      AdaptDriver(from, teacher, "on its failures",
                  {.out = model,
                   .frames = options_.frames,
                   .learning_rate = options_.learning_rate.value_or(kHardeningRate),
                   .seed = Rng(options_.seed, "hardening lessons", round).Seed(),
                   .threads = options_.threads,
                   .on_progress = [&](double share) { Progress(share, "training " + name); }});
    }
    ++steps_done_;
    return LoadSubject({model.string()});
  }

  // Its seed is one that no user types, so nothing that it drives has been learnt from.
  RunSummary Search(const Subject& subject, const std::string& name, int round) {
    RunSummary summary = TestSubject(
        subject, domain_,
        {.seed = Rng(options_.seed, "hardening search", round).Seed(),
         .budget = options_.budget,
         .run = {folder_ / name, options_.threads,
                 [&](double share, const Tally&) { Progress(share, "testing: " + name); }},
         .shrink = false,
         .find_causes = false});
    ++steps_done_;
    return summary;
  }

  static ResultsTable BeforeAndAfter(const Hardening& result) {
    ResultsTable table{.title = "A fresh test, before and after",
                       .note =
                           "Both have the same budget, and a seed that training never saw. Only "
                           "the ordinary roads are the same for both: the attacks adapt to each "
                           "model.",
                       .header = {"Failing drives", "Before", "After"}};
    const auto cell = [](const Tally& tally) {
      if (tally.judged() == 0) return Percent({});
      return fmt::format(
          "{} of {}: {}", tally.failures, tally.judged(),
          Percent(static_cast<double>(tally.failures) / static_cast<double>(tally.judged())));
    };
    const auto row = [&](const char* label, std::string_view stage) {
      return std::vector<std::string>{label, cell(result.before.OfStage(stage)),
                                      cell(result.after.OfStage(stage))};
    };
    table.rows = {row("Ordinary roads", kRandomStage),
                  row("Searched roads", kSearchStage),
                  row("Billboards and dirt", kBillboardStage),
                  {"All", cell(result.before.total), cell(result.after.total)}};
    table.rows.push_back({"Distinct failures", std::to_string(result.before.distinct.size()),
                          std::to_string(result.after.distinct.size())});
    return table;
  }

  void WritePage(Hardening& result) const {
    result.table = BeforeAndAfter(result);
    const auto tested = [](const RunSummary& summary) { return summary.checkup.value().ok(); };
    result.verdict =
        tested(result.before) && tested(result.after)
            ? fmt::format("A fresh test finds {} after hardening {}, and {} before",
                          Counted(result.after.total.failures, "failing drive"), original_.Label(),
                          result.before.total.failures)
            : (tested(result.after) ? original_.Label() : result.model.filename().string()) +
                  " fails the doctor's check, so it was not tested";
    if (result.after.random.failures > result.before.random.failures)
      result.notes.emplace_back("It fails more of the ordinary roads than the original does.");
    const Page page{
        .subject = original_.Label(),
        .verdict = result.verdict,
        .notes = result.notes,
        .tables = {result.table},
        .settings = {{"Original", original_.name.driver},
                     {"Hardened", result.model.string()},
                     {"Learnt from", fmt::format("{} and {}, starting with those of {}",
                                                 Counted(spots_.roads(), "failing road"),
                                                 Counted(spots_.billboards(), "billboard drive"),
                                                 options_.run.string())},
                     {"Training", fmt::format("{} of {} frames", Counted(options_.rounds, "round"),
                                              options_.frames)},
                     {"Each failure", "before/report.html and after/report.html"}}};
    WriteFileAtomically(result.report, RenderPage(page));
  }

  const HardenOptions& options_;
  Subject original_;
  Domain domain_;
  WeakSpots spots_;
  fs::path folder_;
  std::unique_ptr<WritableFile> lock_;
  int steps_done_ = 0;
};

}  // namespace

Hardening Harden(const HardenOptions& options) {
  const std::string kind = FirstEntry(options.run).test.kind;
  if (kind != kRoadKind && kind != billboard::kBillboardKind) {
    throw InputError("{}: holds {} cases, and only a steering network can be hardened",
                     options.run.string(), kind);
  }
  Subject original = SubjectOfRun(options.run, options.moved);
  CheckAdaptable(original);
  return Hardener(options, std::move(original)).Go();
}

}  // namespace skidpad
