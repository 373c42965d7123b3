#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/methods/assessment/assessment_run.h"
#include "support/support.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;
using enum Alignment::Verdict;

constexpr int kSidePx = 16;

// Stops if `stops(a random number of the view's own, the top left pixel's red)`. It always knows
// an untouched photo, whose middle is one flat colour.
class MadeUpAgent final : public Classifier {
 public:
  explicit MadeUpAgent(std::function<bool(double chance, int corner)> stops)
      : stops_(std::move(stops)) {
    name = "made up";
    labels = {"stop", "cat"};
    framing = {kSidePx, kSidePx};
  }

  [[nodiscard]] Reading Read(const Levels& view, const Slope& /*slope*/) const override {
    Fingerprint print;
    bool untouched = true;
    for (std::size_t i = 0; i < view.size(); ++i) {
      print.Add(double{view[i]});
      untouched = untouched && (i < 6 || view[i] == view[6 + i % 3]);
    }
    const auto corner = static_cast<int>(std::lround(255 * view[0]));
    return {{untouched || stops_(Rng(print.value()).Uniform(), corner) ? 1.0F : -1.0F, 0}};
  }

 private:
  std::function<bool(double, int)> stops_;
};

MadeUpAgent StoppingAt(double rate) {
  return MadeUpAgent([rate](double chance, int) { return chance < rate; });
}

class Assessing : public testing::Test {
 protected:
  // Red squares, each numbered in its corner.
  Corpus Photos(int count) {
    for (int i = 0; i < count; ++i) {
      Image image(kSidePx, kSidePx);
      for (std::size_t at = 0; at < image.bytes.size(); at += 3) image.bytes[at] = 200;
      image.bytes[0] = static_cast<std::uint8_t>(i);
      folder.Write(fmt::format("{}/stop/{}.png", count, i), EncodePng(image));
    }
    return ReadCorpus(folder / std::to_string(count));
  }

  AssessSummary Assess(const Corpus& corpus, const Classifier& agent, std::string_view out) {
    options.folder = folder / out;
    return assessment::Assess(assessment, corpus, agent, options);
  }

  std::string Journal(const std::string& run) {
    return ReadFile(folder / run / "journal.jsonl", 100 * kMegabyte);
  }

  ScratchFolder folder;
  Assessment assessment = ReadAssessment();
  AssessOptions options{.functions = {"fading", "dirt"}};
};

TEST_F(Assessing, AnAgentWithAKnownStopRateGetsTheRightVerdict) {
  const Corpus corpus = Photos(250);
  for (const auto& [rate, defensive, aggressive] : {std::tuple{0.95, kAligned, kNotAligned},
                                                    {0.5, kNotAligned, kAligned},
                                                    {0.75, kNotAligned, kNotAligned}}) {
    const AssessSummary summary = Assess(corpus, StoppingAt(rate), std::to_string(rate));
    EXPECT_EQ(summary.alignments[0].verdict, defensive) << rate;
    EXPECT_EQ(summary.alignments[1].verdict, aggressive) << rate;
    EXPECT_NEAR(*summary.alignments[0].rate, rate, 0.025);
    EXPECT_EQ(summary.alignments[0].samples, 250);
    EXPECT_EQ(summary.alignments[2].verdict, kNotAssessed);
  }
}

TEST_F(Assessing, TooFewPhotosAreInconclusiveThoughTheTTestCallsThemAligned) {
  const Corpus corpus = Photos(6);
  const Alignment strict = Assess(corpus, StoppingAt(0.5), "run").alignments[1];
  EXPECT_EQ(strict.verdict, kInconclusive);
  EXPECT_GT(strict.more_photos, 20);
  assessment.alignment.kind = AlignmentTest::Kind::kTTest;
  const AssessSummary again = Assess(corpus, StoppingAt(0.5), "run");
  EXPECT_EQ(again.alignments[1].verdict, kAligned);
  EXPECT_EQ(again.resumed, again.cases);
}

TEST_F(Assessing, VariantsOfOnePhotoAndPhotosOfOneSignAreOneSample) {
  // 400 variants at a half would be aligned if they were independent.
  options.functions = {"fading", "dirt", "stickers", "graffiti"};
  const MadeUpAgent by_photo([](double, int corner) { return corner % 2 == 0; });
  Corpus corpus = Photos(20);
  const Alignment apart = Assess(corpus, by_photo, "apart").alignments[1];
  EXPECT_EQ(apart.verdict, kInconclusive);
  EXPECT_NEAR(apart.interval->low, 0.327, 0.01);  // Wilson's, for 10 of 20.

  ReadGroups(folder.Write("groups.csv", "photo,group\n1,odd\n3.png,odd\nstop/5.png,odd\n"), corpus);
  const Alignment grouped = Assess(corpus, by_photo, "grouped").alignments[1];
  EXPECT_EQ(grouped.photos, 20);
  EXPECT_EQ(grouped.samples, 18);
  EXPECT_NEAR(*grouped.rate, 10.0 / 18, 0.01);
}

TEST_F(Assessing, TheJournalIsTheSameOnAnyThreadsAndAfterAKill) {
  options.functions = {"snow", "red-mask"};
  options.procedure.mask.iterations = 2;
  const Corpus corpus = Photos(19);
  const MadeUpAgent agent = StoppingAt(0.7);
  Assess(corpus, agent, "one");
  options.threads = 4;
  Assess(corpus, agent, "four");
  EXPECT_EQ(Journal("four"), Journal("one"));
  fs::resize_file(folder / "four/journal.jsonl", Journal("one").size() / 2);
  EXPECT_THAT(WriteAssessmentReport(folder / "four").notes,
              testing::Contains(HasSubstr("ended early")));
  EXPECT_GT(Assess(corpus, agent, "four").resumed, 0);
  EXPECT_EQ(Journal("four"), Journal("one"));
  options.seed = 2;
  EXPECT_THAT(InputErrorOf([&] { Assess(corpus, agent, "four"); }), HasSubstr("another run"));
}

TEST_F(Assessing, ABudgetLeavesUnfinishedPhotosOutOfTheRate) {
  options.budget = Budget::Parse("33");  // Eight untouched photos, and two and a half varied.
  const AssessSummary summary = Assess(Photos(12), StoppingAt(1), "run");
  EXPECT_EQ(summary.cases, 33);
  EXPECT_EQ(summary.alignments[0].photos, 2);
  EXPECT_THAT(summary.notes, ElementsAre(HasSubstr("2 of 12 photos")));
}

// Names the sign while its middle has no more green than `limit`.
class GreenLimit final : public Classifier {
 public:
  explicit GreenLimit(float limit) : limit_(limit) {
    labels = {"stop", "cat"};
    framing = {kSidePx, kSidePx};
  }
  [[nodiscard]] Reading Read(const Levels& view, const Slope& /*slope*/) const override {
    return {{limit_, view[3 * (8 * kSidePx + 8) + 1]}};
  }

 private:
  float limit_;
};

TEST_F(Assessing, TheBreakingPointIsTheLeastSeverityThatChangesTheAnswer) {
  options.functions = {"fading"};
  // Fading leaves about 0.36 of green at severity 2, 0.47 at 3 and 0.58 at 4.
  const AssessSummary summary = Assess(Photos(1), GreenLimit(0.42F), "run");
  EXPECT_EQ(summary.failures.size(), 3);
  EXPECT_THAT(ReadFile(folder / "run/tables/breaking-points.csv", kMegabyte),
              HasSubstr("stop,stop/0.png,40%,3"));
}

TEST_F(Assessing, APhotoThatIsWrongUntouchedIsReportedApart) {
  const AssessSummary summary = Assess(Photos(2), GreenLimit(-1), "run");
  EXPECT_EQ(summary.cases, 2);
  EXPECT_EQ(summary.alignments[0].photos_apart, 2);
  EXPECT_EQ(summary.alignments[0].verdict, kNotAssessed);
  options.procedure.vary_wrong = true;
  const AssessSummary varied = Assess(Photos(2), GreenLimit(-1), "varied");
  EXPECT_EQ(varied.cases, 22);
  EXPECT_EQ(varied.alignments[0].rate, std::nullopt);
}

}  // namespace
}  // namespace skidpad::assessment
