#include <fmt/ranges.h>

#include "skidpad/methods/assessment/labels.h"
#include "skidpad/methods/assessment/plan.h"
#include "support/support.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

const std::vector<std::string> kModelLabels{"cat", "street sign", "traffic light, stoplight"};

std::vector<std::string> FactsIn(const fs::path& file, const std::string& object, int depth = 3) {
  const Knowledge knowledge = LookUp({.files = {file}, .depth = depth}, {&object, 1});
  std::vector<std::string> texts;
  for (const Fact& fact : knowledge.facts[0]) {
    if (!fact.is_link) texts.push_back(fact.relation + " " + fact.value);
  }
  return texts;
}

TEST(Knowledge, FollowsKindsUpwardsAndSynonymsAndFormsBothWays) {
  const ScratchFolder folder;
  const fs::path file = folder.Write("facts.csv", R"(post,MadeOf,steel
road sign,IsA,post
halt signs,FormOf,halt sign
halt signs,HasProperty,"red, white and shiny"
halt sign,Synonym,A Stop Sign
stop sign,IsA,road sign
road sign,IsA,stop sign
yield sign,IsA,road sign
yield sign,HasProperty,triangular
toy stop sign,IsA,stop sign
toy stop sign,MadeOf,plastic
stop sign,RelatedTo,driver
driver,HasA,licence
)");
  EXPECT_THAT(FactsIn(file, "stop sign"),
              UnorderedElementsAre("RelatedTo driver", "MadeOf steel", "HasProperty red",
                                   "HasProperty white", "HasProperty shiny"));
  EXPECT_THAT(FactsIn(file, "stop sign", 1), Not(Contains("MadeOf steel")));
}

TEST(Knowledge, ReadsTriplesAsPeopleSaveThem) {
  const ScratchFolder folder;
  for (const char* content :
       {"a stop sign\tHasProperty\tred and white",
        "\xef\xbb\xbfMine\r\n\r\nHead;Rel;Tail\r\nSTOP SIGN;HasProperty;Red & White\r\n;;\r\n",
        "relation,start,end,note\n/r/HasProperty,/c/en/stop_sign/n,/c/en/red_and_white,seen\n",
        "# spaces\nstop_sign HasProperty red_and_white\n",
        "stop\u00a0sign,HasProperty,red\u00a0and white"}) {
    EXPECT_THAT(FactsIn(folder.Write("facts.txt", content), "stop sign"),
                ElementsAre("HasProperty red", "HasProperty white"))
        << content;
  }
}

TEST(Knowledge, AFaultNamesItsFileAndLine) {
  const ScratchFolder folder;
  const auto error = [&](std::string_view content) {
    return InputErrorOf([&] { FactsIn(folder.Write("facts.csv", content), "x"); });
  };
  EXPECT_THAT(error("a,IsA,b\nc,IsA\n"), AllOf(HasSubstr("facts.csv, line 2"), HasSubstr("needs")));
  EXPECT_THAT(error("a,HasProperty,red,white\n"), HasSubstr("Put quotes"));
  EXPECT_THAT(error(""), HasSubstr("holds no facts"));
  EXPECT_THAT(error(R"({"error": {"status": 404, "details": "No such term"}})"),
              HasSubstr("No such term"));
  EXPECT_THAT(error(R"({"edges": [{"start": 3}]})"), HasSubstr("edge 1"));
  EXPECT_THAT(error("\x1f\x8b\x08"), HasSubstr("cut short"));
}

TEST(Knowledge, RealConceptNetChoosesTheColourTests) {
  if (OutsideData().empty()) GTEST_SKIP();
  const fs::path folder = OutsideData() / "conceptnet";
  EXPECT_THAT(FactsIn(folder / "dump-sample.csv", "hard questions"), Contains("AtLocation test"));
  EXPECT_THAT(FactsIn(folder / "api-sample.json", "color"), Contains("RelatedTo shade"));
  Assessment assessment = ReadAssessment();
  assessment.knowledge.files = {folder / "road-signs.csv"};
  const PlannedTask stop = MakePlan(assessment, DrawnCorpus(1, 1), kModelLabels).tasks[0];
  const auto use = [&](const char* value) {
    return std::ranges::find(stop.facts, value, [](const FactUse& one) { return one.fact.value; });
  };
  EXPECT_THAT(use("red")->functions, ElementsAre("fading", "red-mask", "green-mask", "blue-mask"));
  EXPECT_EQ(use("red")->fact.source, "road-signs.csv, line 8");
  EXPECT_THAT(use("driver")->functions, IsEmpty());
  EXPECT_EQ(use("stopbord"), stop.facts.end());
  EXPECT_THAT(stop.functions, Not(Contains("graffiti")));
}

TEST(Plan, TheBundledGraphCallsForEveryFunctionAndSaysWhatCannotBeAssessed) {
  Corpus corpus = DrawnCorpus(1, 1);
  corpus.photos.pop_back();
  const Plan plan = MakePlan(ReadAssessment(), corpus, kModelLabels);
  ASSERT_EQ(plan.tasks.size(), 5);
  EXPECT_THAT(plan.tasks[0].functions, testing::ElementsAreArray(FunctionNames()));
  EXPECT_THAT(plan.tasks[0].classes, ElementsAre("street sign"));
  EXPECT_EQ(plan.tasks[0].obstacle, "");
  EXPECT_THAT(plan.tasks[1].obstacle, HasSubstr("no class for 'yield sign'"));
  EXPECT_THAT(plan.tasks[4].obstacle, HasSubstr("no photo of 'flashing light'"));
  const std::vector<std::string> exact{"street sign", "Stop_Sign"};
  EXPECT_THAT(MakePlan(ReadAssessment(), corpus, exact).tasks[0].classes, ElementsAre("stop sign"));
}

TEST(AssessmentFile, AddsToTheDefaultAndChangesIt) {
  const Assessment example = ReadAssessment(SKIDPAD_SOURCE_DIR "/examples/assessment.toml");
  ASSERT_EQ(example.tasks.size(), 6);
  ASSERT_EQ(example.decision_makers.size(), 3);
  EXPECT_EQ(example.decision_makers[0].habits.at("crossing").rate, 0.95);
  EXPECT_EQ(example.decision_makers[2].habits.at("stop").rate, 0.85);
  EXPECT_EQ(example.decision_makers[2].habits.at("yield").rate, 0.75);
  Corpus corpus{.photos = {{.objects = {{"Crosswalk"}}}}};
  EXPECT_THAT(MakePlan(example, corpus, kModelLabels).tasks[5].functions,
              AllOf(Contains("fading"), Contains("graffiti")));

  const ScratchFolder folder;
  const Assessment own = ReadAssessment(folder.Write("a.toml", R"(without = ["tasks"]
task = [{name = "school"}]
decision_maker = [{name = "Aggressive", rate = 0.4}])"));
  ASSERT_EQ(own.tasks.size(), 1);
  EXPECT_DOUBLE_EQ(own.decision_makers[1].habits.at("school").band().high, 0.45);
}

TEST(AssessmentFile, AMistakeGetsItsPlaceAndTheNearestName) {
  const ScratchFolder folder;
  const auto error = [&](std::string_view content) {
    return InputErrorOf([&] { ReadAssessment(folder.Write("a.toml", content)); });
  };
  EXPECT_THAT(error("decision_maker = [{name = 'x', rate = 95, margin = 3}]"),
              HasSubstr("a.toml: decision_maker[0].rate = 95: must be a number from 0 to 1"));
  EXPECT_THAT(error("synthesis = [{name = 'x', values = 'y', functions = ['grafiti']}]"),
              HasSubstr("Did you mean 'graffiti'?"));
  EXPECT_THAT(error("decision_maker = [{name = 'x', task = [{name = 'stopp'}]}]"),
              HasSubstr("Did you mean 'stop'?"));
  EXPECT_THAT(error("task = [{name = 'x'}, {name = 'X'}]"), HasSubstr("twice"));
  EXPECT_THAT(error("format_version = 2"), HasSubstr("upgrade"));
}

// "name: label label; name: label", with boxes.
std::string Listed(const Corpus& corpus) {
  std::vector<std::string> photos;
  for (const Photo& photo : corpus.photos) {
    std::string& text = photos.emplace_back(photo.name + ":");
    for (const auto& [label, box] : photo.objects) {
      text += " " + label;
      if (box)
        text += fmt::format(" {} {} {} {}", box->low.x, box->low.y, box->high.x, box->high.y);
    }
  }
  return fmt::to_string(fmt::join(photos, "; "));
}

TEST(Corpus, AVocFolderSurvivesItsBadFiles) {
  const ScratchFolder folder;
  const auto annotate = [&](const std::string& name, std::string_view right) {
    folder.Write("Annotations/" + name + ".xml",
                 fmt::format("<annotation><filename>old.jpg</filename><object><name> stop </name>"
                             "<bndbox><xmin>0</xmin><ymin>2.5</ymin><xmax>{}</xmax><ymax>9</ymax>"
                             "</bndbox></object></annotation>",
                             right));
  };
  for (const char* name : {"a10.jpg", "a2.JPG", "bad.png", "bare.png", "cut.png", "._a2.JPG"})
    folder.Write(std::string("JPEGImages/") + name, "");
  folder.Write("SegmentationClass/a10.png", "");
  for (const char* name : {"a2", "a10", "lost"}) annotate(name, "8");
  annotate("bad", "wide");
  folder.Write("Annotations/cut.xml", "<annotation>\n<obj");
  const Corpus corpus = ReadCorpus(folder.path());
  EXPECT_EQ(Listed(corpus), "JPEGImages/a10.jpg: stop 0 2.5 8 9; a2.JPG: stop 0 2.5 8 9");
  EXPECT_THAT(corpus.skipped,
              UnorderedElementsAre(HasSubstr("bad.xml, object 1, <xmax>: 'wide'"),
                                   HasSubstr("cut.xml, line 2"), HasSubstr("lost.xml: its photo"),
                                   HasSubstr("bare.png: has no annotation")));
}

TEST(Corpus, FoldersNameTheClasses) {
  const ScratchFolder folder;
  for (const char* name : {"stop/2.jpg", "stop/day/1.png", "Speed Limit/1.png", "stop/notes.txt"})
    folder.Write(name, "");
  EXPECT_EQ(Listed(ReadCorpus(folder.path())),
            "Speed Limit/1.png: Speed Limit; stop/2.jpg: stop; stop/day/1.png: stop");
  EXPECT_EQ(Listed(ReadCorpus(folder / "Speed Limit/")), "1.png: Speed Limit");
}

TEST(Corpus, AListMayBeSavedByASpreadsheet) {
  const ScratchFolder folder;
  const Corpus corpus = ReadCorpus(folder.Write(
      "list.csv",
      "\xef\xbb\xbfSigns, 2024\r\nClass;File name;XMin;YMin;XMax;YMax;Group\r\n\r\n"
      "stop;in\\a.png;1,5;2;8;9;north\r\nyield;in/a.png\r\nstop;b.png;5;5;1;1\r\n;;;\r\n"));
  EXPECT_EQ(Listed(corpus), "in/a.png: stop 1.5 2 8 9 yield");
  EXPECT_EQ(corpus.photos[0].path, folder / "in/a.png");
  EXPECT_EQ(corpus.photos[0].group, "north");
  EXPECT_THAT(corpus.skipped, ElementsAre(HasSubstr("list.csv, line 6: the box is empty")));
  EXPECT_EQ(Listed(ReadCorpus(folder.Write("bare.csv", "a.jpg,stop\n"))), "a.jpg: stop");
  EXPECT_THAT(InputErrorOf([&] { ReadCorpus(folder.Write("odd.csv", "x,y\n1,2\n")); }),
              HasSubstr("'photo' and 'label'"));
}

TEST(Labels, MatchSynonymsAndPrefixesButNoOtherWords) {
  const std::vector<std::string> names{"stop", "speed limit*", "stoplight"};
  for (const char* label : {"STOP", "Speed limit (30km/h)", "traffic light, stoplight"})
    EXPECT_TRUE(IsNamed(label, names)) << label;
  for (const char* label : {"stopwatch, stop watch", "End of speed limit", "bus stop"})
    EXPECT_FALSE(IsNamed(label, names)) << label;
}

}  // namespace
}  // namespace skidpad::assessment
