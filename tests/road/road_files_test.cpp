
#include "skidpad/road/road_files.h"
#include <regex>
#include "support/support.h"

namespace skidpad {
namespace {

const std::vector<Vec2> kPoints{{10.5, 20}, {60, 25.25}};

std::vector<RoadRecord> Read(std::string_view name, std::string_view content) {
  const ScratchFolder folder;
  return ReadRoads(folder.Write(name, content));
}

TEST(RoadFiles, EveryJsonLayoutGivesTheSamePoints) {
  for (const std::string_view text : {
           R"({"id": "a", "road_points": [[10.5, 20], [60, 25.25]], "other": NaN})",
           "\xef\xbb\xbf\r\n{\r\n \"Road_Points\": [\r\n[10.5, 20],\r\n[60, 25.25]]\r\n}\r\n\r\n",
           "{\n\"roadPoints\": [\n{\"x\": 10.5, \"y\": 20},\n{\"X\": \"60\", \"Y\": 25.25}]}",
           R"([{"road_points": [[10.5, 20], [60, 25.25]], "note": "]}\"{"}])",
           R"({"roads": [{"road_points": [[10.5, 20], [60, 25.25]]}]})",
           "[[10.5, 20], [60, 25.25]]",
           "```json\n// {mine}\n[[10.5, 20], [60, 25.25]]\n```\n",
           R"([{"x": 10.5, "y": 20}, {"x": 60, "y": 25.25}])",
       }) {
    const std::vector<RoadRecord> roads = Read("roads.json", text);
    ASSERT_EQ(roads.size(), 1) << text;
    EXPECT_EQ(roads[0].points, kPoints) << text;
  }
}

// "road_points" is read by a short cut, and "RoadPoints" through the whole parser.
TEST(RoadFiles, TheUsualSpellingIsReadAsAnyOther) {
  for (const std::string_view entry : {
           R"({"KEY" : [ [1e1, -0.5],[2.5E+1,3] ], "id": 7, "outcome": "FAIL"})",
           R"({"KEY": [[01, 2], [3, 4]]})",
           R"({"KEY": [[1., 2], [3, 4]]})",
           R"({"KEY": [[.5, 2], [3, 4]]})",
           R"({"KEY": [[nan, 2], [3, 4]]})",
           R"({"KEY": [[1e999, 2], [3, 4]]})",
           R"({"KEY": [[1, 2], [3, 4],]})",
           R"({"KEY": [[1, 2], [3, 4, 5]]})",
           R"({"KEY": [[1, 2], [3, 4]] "id": 1})",
           R"({"KEY": [[1, 2], [3, 4]], "KEY": [[5, 6], [7, 8]]})",
           R"({"old": {"KEY": [[1, 2], [3, 4]]}, "KEY": [[5, 6], [7, 8]]})",
           R"({"KEY": [[1, 2], [3, 4]], "roads": [[[5, 6], [7, 8]]]})",
           R"({"case": {"spec": {"KEY": [[1, 2], [3, 4]]}}})",
       }) {
    const auto read = [&](const char* key) {
      const std::string line = std::regex_replace(std::string(entry), std::regex("KEY"), key);
      const RoadRecord road = Read("r.jsonl", "{\"RoadPoints\": []}\n" + line).at(1);
      return std::tuple(road.id, road.points, road.failed, road.problem.empty());
    };
    EXPECT_TRUE(read("road_points") == read("RoadPoints")) << entry;
  }
}

TEST(RoadFiles, EverySpellingOfCsvGivesTheSamePoints) {
  for (const std::string_view text :
       {"10.5,20\n60,25.25", "x,y\r\n10.5, 20\r\n\r\n60, 25.25\r\n,\r\n",
        "\xef\xbb\xbfTest track, 2026\n\nX;Y\n10,5;20\n60;25,25\n", "sep=;\nx;y\r10,5;20\r60;25,25",
        "n\tY (m)\tX (m)\n1\t20\t10.5\n2\t25.25\t60\n",
        "\"x\",\"y\"\n\"10,5\",\"20\"\n\"60\",\"25,25\"\n", "# exported\n10.5  20\n6e1 25.25\n",
        "10,5;20\n60;25,25\n"}) {
    const std::vector<RoadRecord> roads = Read("bend.csv", text);
    ASSERT_EQ(roads.size(), 1) << text;
    EXPECT_EQ(roads[0].id, "bend");
    EXPECT_EQ(roads[0].points, kPoints) << text;
  }
}

TEST(RoadFiles, AmbiguousCsvIsAnError) {
  EXPECT_THAT(InputErrorOf([] { Read("a.csv", "x,y\n1,2\n#N/A,4\n5,6\n"); }),
              HasSubstr("line 3: '#N/A' is not a plain number"));
  EXPECT_THAT(InputErrorOf([] { Read("a.csv", "x,y\n10,5,20,5\n"); }),
              HasSubstr("a.csv, line 2: '10,5,20,5' has 4 values"));
  EXPECT_THAT(InputErrorOf([] { Read("a.csv", "1,10,20\n2,60,25\n"); }),
              HasSubstr("Name the columns"));
  EXPECT_THAT(InputErrorOf([] { Read("a.csv", "x;y\n1.234;2,5\n"); }),
              HasSubstr("'2,5' is ambiguous"));
  EXPECT_THAT(InputErrorOf([] { Read("a.csv", "lat,lon\n48.1,11.5\n48.2,11.6\n"); }),
              HasSubstr("'lat,lon' does not name"));
}

TEST(RoadFiles, AnIdColumnSplitsCsvIntoRoadsThatFailApart) {
  const auto roads = Read("a.csv", "id,x,y\na,1,2\na,oops,4\nb,10.5,20\n,60,25.25\n");
  ASSERT_EQ(roads.size(), 2);
  EXPECT_THAT(roads[0].problem, HasSubstr("line 3: 'oops' is not a plain number"));
  EXPECT_EQ(roads[1].points, kPoints);
}

TEST(RoadFiles, KeepsTheLabelsOfEachFormat) {
  const auto sdc = Read("a.json", R"([{"_id": {"$oid": "0a"}, "road_points": [],
      "meta_data": {"test_info": {"test_outcome": "FAIL", "test_duration": 4.5}}}])");
  EXPECT_EQ(sdc.at(0).id, "0a");
  EXPECT_EQ(sdc[0].failed, true);
  EXPECT_EQ(sdc[0].duration_s, 4.5);
  const auto lines =
      Read("a.jsonl",
           R"({"id": 7, "road_points": [], "outcome": "pass", "duration": null, "map_size": 300})");
  EXPECT_TRUE(lines.at(0).id_is_number);
  EXPECT_EQ(lines[0].failed, false);
  EXPECT_EQ(lines[0].duration_s, std::nullopt);
  EXPECT_EQ(lines[0].map_size_m, 300);
}

TEST(RoadFiles, ADamagedLineIsReportedAndTheOthersAreRead) {
  const auto roads = Read("a.jsonl",
                          "{\"id\": \"cut\", \"road_points\": [\n"
                          "{\"id\": \"b\", \"road_points\": [[1, 2], [3, null]]}\n"
                          "{\"id\": \"cut too\n\n"
                          "{\"id\": \"c\", \"road_points\": [[10.5, 20], [60, 25.25]]}\n");
  ASSERT_EQ(roads.size(), 4);
  EXPECT_THAT(roads[0].problem, HasSubstr("a.jsonl, line 1: not valid JSON"));
  EXPECT_THAT(roads[1].problem, HasSubstr("line 2: point 2 is [3,null]"));
  EXPECT_THAT(roads[2].problem, HasSubstr("line 3"));
  EXPECT_EQ(roads[3].points, kPoints);
}

TEST(RoadFiles, AFileWithoutRoadsIsAnError) {
  EXPECT_THAT(InputErrorOf([] { Read("a.json", ""); }), HasSubstr("holds no roads"));
  EXPECT_THAT(InputErrorOf([] { Read("a.json", R"({"name": 1})"); }),
              HasSubstr("has no road_points"));
  EXPECT_THAT(InputErrorOf([] { Read("a.txt", "Dear reader"); }), HasSubstr("found no roads"));
  EXPECT_THAT(InputErrorOf([] { ReadRoads("no such file"); }),
              HasSubstr("no such file: cannot be opened"));
}

TEST(RoadFiles, ACompetitionsFolderGivesItsTestsInOrder) {
  const ScratchFolder folder;
  folder.Write("test.10000.json", R"({"id": 10000, "road_points": []})");
  folder.Write("test.9999.json", R"({"id": 9999, "road_points": [], "test_outcome": "FAIL"})");
  folder.Write("generation_stats.csv", "test_generated,test_valid\n2,2\n");
  const auto roads = ReadRoads(folder.path());
  ASSERT_EQ(roads.size(), 2);
  EXPECT_EQ(roads[0].id, "9999");
  EXPECT_EQ(roads[0].failed, true);
}

}  // namespace
}  // namespace skidpad
