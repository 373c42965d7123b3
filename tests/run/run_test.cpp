#include <atomic>

#include "skidpad/run/run.h"
#include "support/support.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// Cases are numbers. Multiples of 3 fail, and those of 7 are invalid.
class NumberRunner final : public CaseRunner {
 public:
  [[nodiscard]] Outcome Run(const Case& test) const override {
    if (++calls > allowed_calls) throw std::runtime_error("broken");
    return {test.seed % 7 == 0   ? Verdict::kInvalid
            : test.seed % 3 == 0 ? Verdict::kFail
                                 : Verdict::kPass};
  }
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override { return {}; }
  [[nodiscard]] Description Describe(const Case& test, const Outcome& /*outcome*/) const override {
    return {.key = test.seed % 2 == 0 ? "even" : "odd",
            .difficulty = static_cast<double>(test.seed)};
  }
  [[nodiscard]] Exhibit Show(const Case& /*test*/, const Outcome& /*recorded*/) const override {
    return {};
  }

  mutable std::atomic<int> calls = 0;
  int allowed_calls = 1'000'000;
};

// Its proposals depend on what it has observed.
class NumberSource final : public CaseSource {
 public:
  explicit NumberSource(std::uint64_t factor = 1) : factor_(factor) {}
  std::vector<Case> Propose(Rng& rng) override {
    std::vector<Case> batch(8);
    for (Case& test : batch) test = {"number", (rng.Index(1000) + failures_) * factor_};
    return batch;
  }
  void Observe(const Case& /*test*/, const Outcome& outcome) override {
    failures_ += outcome.IsFailure() ? 1 : 0;
  }

 private:
  std::uint64_t factor_;
  std::uint64_t failures_ = 0;
};

class Runs : public testing::Test {
 protected:
  Findings Go(std::string_view name, int threads = 1, std::uint64_t seed = 1,
              std::string_view budget = "50") {
    runner.calls = 0;
    skidpad::Run run({"count", seed}, Budget::Parse(budget).value(), runner,
                     {folder / name, threads});
    NumberSource first;
    NumberSource second;
    run.Stage("first", first, 0.3);
    run.Stage("second", second);
    return run.findings();
  }

  std::map<std::string, std::string> Files(std::string_view name) {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder / name)) {
      if (entry.is_regular_file())
        files[fs::relative(entry.path(), folder / name)] = ReadFile(entry.path(), kMegabyte);
    }
    return files;
  }

  ScratchFolder folder;
  NumberRunner runner;
};

TEST_F(Runs, TheBudgetCountsSimulationsAndNotInvalidCases) {
  const Findings findings = Go("a");
  EXPECT_EQ(findings.total.simulations, 50);
  EXPECT_EQ(findings.by_stage.at("first").simulations, 15);
  EXPECT_GT(findings.total.invalid, 0);
  EXPECT_EQ(runner.calls, 50 + findings.total.invalid);
  EXPECT_EQ(findings.distinct.at("odd").count + findings.distinct.at("even").count,
            findings.case_paths.size());
  for (const std::string& path : findings.case_paths)
    EXPECT_EQ(ReadCaseFile(path).test.seed % 3, 0);
}

TEST_F(Runs, ThreadsChangeNoByte) {
  Go("one");
  Go("five", 5);
  EXPECT_EQ(Files("one"), Files("five"));
}

TEST_F(Runs, AResumeAfterAnyCutGivesTheSameFolderAndRepeatsNoCase) {
  Go("whole");
  const int all_calls = runner.calls;
  const auto whole = Files("whole");
  const std::string& journal = whole.at("journal.jsonl");
  for (std::size_t size = 0; size <= journal.size(); size += journal.size() / 17) {
    fs::remove_all(folder / "cut");
    folder.Write("cut/manifest.json", whole.at("manifest.json"));
    folder.Write("cut/journal.jsonl", journal.substr(0, size));
    folder.Write("cut/cases/000001.json.77-0.unfinished", "{");
    Go("cut");
    EXPECT_EQ(Files("cut"), whole) << size;
    EXPECT_EQ(runner.calls, all_calls - std::ranges::count(journal.substr(0, size), '\n'));
  }
}

TEST_F(Runs, AnErrorLosesNothingThatWasFinished) {
  runner.allowed_calls = 20;
  EXPECT_THROW(Go("a"), std::runtime_error);
  EXPECT_EQ(std::ranges::count(Files("a").at("journal.jsonl"), '\n'), 20);
}

TEST_F(Runs, ASpentTimeBudgetIsNotSpentAgain) {
  const std::size_t simulations = Go("a", 2, 1, "0.05s").total.simulations;
  EXPECT_EQ(Go("a", 2, 1, "0.05s").total.simulations, simulations);
  EXPECT_EQ(runner.calls, 0);
}

TEST_F(Runs, OtherSettingsAndOtherFilesAreLeftUntouched) {
  Go("a");
  const auto before = Files("a");
  EXPECT_THAT(InputErrorOf([&] { Go("a", 1, 2); }), HasSubstr("where seed is 1, not 2"));
  EXPECT_THAT(InputErrorOf([&] { Go("a", 1, 1, "60"); }),
              HasSubstr(R"(settings/budget is "50", not "60")"));
  EXPECT_EQ(Files("a"), before);
  folder.Write("b/notes.txt", "mine");
  EXPECT_THAT(InputErrorOf([&] { Go("b"); }), HasSubstr("not a run"));
  EXPECT_EQ(Files("b").size(), 1);
}

TEST_F(Runs, ASecondWriterIsRefused) {
  const skidpad::Run first({"count", 1}, Budget::Parse("50").value(), runner, {folder / "a"});
  EXPECT_THAT(InputErrorOf([&] { Go("a"); }), HasSubstr("another skidpad is writing"));
}

TEST_F(Runs, DamageAndNewerFormatsAreReportedAndKept) {
  Go("a");
  const std::string journal = "oops\n" + Files("a").at("journal.jsonl");
  folder.Write("a/journal.jsonl", journal);
  EXPECT_THAT(InputErrorOf([&] { Go("a"); }), HasSubstr("journal.jsonl, line 1: not valid JSON"));
  EXPECT_EQ(Files("a").at("journal.jsonl"), journal);
  folder.Write("a/manifest.json", R"({"format_version": 99, "novelty": 1})");
  EXPECT_THAT(InputErrorOf([&] { Go("a"); }), HasSubstr("format_version = 99"));
}

TEST_F(Runs, ASourceOfOnlyInvalidCasesIsStopped) {
  skidpad::Run run({"count", 1}, Budget::Parse("50").value(), runner, {folder / "a"});
  NumberSource sevens(7);
  EXPECT_THAT(InputErrorOf([&] { run.Stage("sevens", sevens); }),
              HasSubstr("'sevens' proposed 10000 invalid cases in a row"));
}

TEST(Budget, IsACountOrATime) {
  EXPECT_EQ(Budget::Parse("500").value().Text(), "500");
  EXPECT_EQ(Budget::Parse("1.5M").value().Text(), "90s");
  EXPECT_EQ(Budget::Parse("3h").value().amount, 10'800);
  for (const char* text : {"", "0", "-5", "1.000", "5x", "s", "10ms"})
    EXPECT_EQ(Budget::Parse(text), std::nullopt) << text;
}

}  // namespace
}  // namespace skidpad
