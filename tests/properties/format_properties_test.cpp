#include "properties/properties.h"
#include "skidpad/base/encoding.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/table.h"
#include "skidpad/base/toml.h"
#include "skidpad/methods/assessment/sign_case.h"
#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/parking/episode_files.h"
#include "skidpad/methods/parking/parking_case.h"
#include "skidpad/methods/roads/road_case.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/safetensors.h"
#include "skidpad/report/results_table.h"
#include "skidpad/road/road_files.h"
#include "skidpad/run/run_folder.h"
#include "support/support.h"

namespace skidpad {
namespace {

std::string AnyName() { return Printable(*rc::gen::arbitrary<std::string>()); }

Domain AnyDomain(Rng& rng) {
  return {.rules = rng.Chance(0.5) ? Rules::kSbft : Rules::kDefault,
          .map_size_m = rng.Uniform(200, 900),
          .speed_limit_kmh = rng.Uniform(10, 120),
          .risk = rng.Uniform(0.3, 2),
          .oob_tolerance = rng.Uniform(0.1, 0.9),
          .jitter = rng.Uniform()};
}

Image AnyPicture(int width, int height, Rng& rng) {
  Image picture(width, height);
  for (std::uint8_t& byte : picture.bytes) byte = static_cast<std::uint8_t>(rng.Bits());
  return picture;
}

nn::TensorData AnyTensor(Rng& rng) {
  using enum nn::ElementType;
  constexpr std::array kTypes{kFloat, kUint8, kInt32, kInt64, kHalf, kDouble};
  nn::TensorData tensor{kTypes[rng.Index(kTypes.size())], nn::Shape(rng.Index(4))};
  for (std::int64_t& size : tensor.shape) size = rng.Integer(0, 3);
  tensor.bytes.resize(nn::ElementCount(tensor.shape) * nn::ElementBytes(tensor.type));
  for (char& byte : tensor.bytes) byte = static_cast<char>(rng.Bits());
  return tensor;
}

void AssertSameTensors(const nn::TensorMap& read, const nn::TensorMap& written) {
  RC_ASSERT(read.size() == written.size());
  for (const auto& [name, tensor] : written) {
    RC_ASSERT(read.at(name).type == tensor.type);
    RC_ASSERT(read.at(name).shape == tensor.shape);
    RC_ASSERT(read.at(name).bytes == tensor.bytes);
  }
}

// Through a case's own file and through a journal.
Case Stored(const Case& test) {
  const ScratchFolder folder;
  const Outcome outcome{Verdict::kFail, AnyName(), true, {{"x", 1.0 / 3}}};
  const CaseFile file =
      ReadCaseFile(folder.Write("case.json", ToText(CaseFile{test, outcome, "s"})));
  const std::string stage = AnyName();
  folder.Write(kJournalName, ToText(JournalEntry{0, stage, test, outcome}));
  const JournalEntry entry = JournalReader(folder.path()).Next().value();
  const bool same = file.outcome == outcome && entry.outcome == outcome && entry.stage == stage &&
                    entry.test == file.test;
  RC_ASSERT(same);
  return file.test;
}

RC_GTEST_PROP(RoundTrip, RoadFiles, ()) {
  Rng rng = AnyRng();
  const std::vector<Vec2> points = RandomRoad({}, rng).points();
  const std::string id = "road " + AnyName();
  std::string table = "x,y\n";
  for (const Vec2 point : points) table += fmt::format("{},{}\n", point.x, point.y);
  const ScratchFolder folder;
  const RoadRecord read = ReadRoads(
      folder.Write("r.json", ToText(Json{{"id", id}, {"road_points", PointsToJson(points)}})))[0];
  RC_ASSERT(read.id == id);
  RC_ASSERT(read.points == points);
  RC_ASSERT(ReadRoads(folder.Write("r.csv", table))[0].points == points);
}

RC_GTEST_PROP(RoundTrip, RoadCases, ()) {
  Rng rng = AnyRng();
  const Domain domain = AnyDomain(rng);
  const RoadCase test{{RandomRoad({}, rng).points(), domain.DrawConditions(rng)}, domain};
  const RoadCase read = RoadCaseFrom(Stored(ToCase(test)), "case");
  RC_ASSERT(read.road.points == test.road.points);
  RC_ASSERT(read.road.conditions.Active() == test.road.conditions.Active());
  RC_ASSERT(read.settings.speed_limit_kmh == domain.speed_limit_kmh);
  RC_ASSERT(ToText(ToJson(ToCase(read))) == ToText(ToJson(ToCase(test))));
}

RC_GTEST_PROP(RoundTrip, BillboardCasesAndPatches, ()) {
  Rng rng = AnyRng();
  const int cells = rng.Integer(1, 8);
  const billboard::BillboardCase test{
      billboard::RandomScenario({}, rng), AnyPicture(cells, cells, rng), {}, rng.Seed()};
  const billboard::BillboardCase read = billboard::BillboardCaseFrom(Stored(ToCase(test)), "case");
  RC_ASSERT(read.picture == test.picture);
  RC_ASSERT(read.scenario.road->points() == test.scenario.road->points());
  RC_ASSERT(ToText(ToJson(ToCase(read))) == ToText(ToJson(ToCase(test))));
  RC_ASSERT(ReadPng(ScratchFolder().Write("p.png", EncodePng(test.picture))) == test.picture);
}

RC_GTEST_PROP(RoundTrip, ParkingCasesTextsAndLogs, ()) {
  Rng rng = AnyRng();
  const parking::Configuration lot = parking::RandomConfiguration(rng);
  RC_ASSERT(parking::ParkingCaseOf(Stored(parking::ToCase({lot}))).configuration == lot);
  RC_ASSERT(parking::ConfigurationFromJson(parking::ToText(lot), "text") == lot);
  const parking::LoggedEpisode episode{lot, parking::Ending::kCrash, rng.Integer(1, 100), 12.5};
  const parking::LoggedEpisode read =
      parking::ReadLog(ScratchFolder().Write("log.jsonl", ToLogLine(0, episode))).episodes.at(0);
  RC_ASSERT(read.configuration == lot);
  RC_ASSERT(ToLogLine(0, read) == ToLogLine(0, episode));
}

RC_GTEST_PROP(RoundTrip, SignCases, ()) {
  Rng rng = AnyRng();
  const assessment::SignCase test{
      .task = "task " + AnyName(),
      .photo = {.name = AnyName(), .label = "stop", .drawing_seed = rng.Seed(), .group = AnyName()},
      .classes = {"stop", "street sign"},
      .function = "fog",
      .severity = rng.Integer(1, 5),
      .seed = rng.Seed()};
  const assessment::SignCase read = assessment::ReadSignCase(Stored(ToCase(test)));
  RC_ASSERT(read.photo == test.photo);
  RC_ASSERT(ToText(ToJson(ToCase(read))) == ToText(ToJson(ToCase(test))));
}

RC_GTEST_PROP(RoundTrip, TomlOfCardsAndScenarios, ()) {
  Rng rng = AnyRng();
  const Json table{{AnyName() + "a", AnyName()}, {"n", rng.Normal()}, {"list", {1, 2}}};
  const Json file{
      {AnyName() + "b", {{"inner", table}}}, {"tables", {table, table}}, {"flag", true}};
  RC_ASSERT(ToText(ParseToml(ToToml(file), "file")) == ToText(file));
}

RC_GTEST_PROP(RoundTrip, SafetensorsAndOnnx, ()) {
  Rng rng = AnyRng();
  const nn::TensorMap tensors{{"a" + AnyName(), AnyTensor(rng)}, {"b", AnyTensor(rng)}};
  const nn::Metadata notes{{AnyName(), AnyName()}};
  const ScratchFolder folder;
  const nn::Safetensors read =
      nn::ReadSafetensors(folder.Write("t", EncodeSafetensors(tensors, notes)));
  AssertSameTensors(read.tensors, tensors);
  RC_ASSERT(read.metadata == notes);

  nn::Graph graph{.inputs = {{"x", {nn::kFreeSize, 3}}},
                  .outputs = {{"y"}},
                  .nodes = {{"Add", {"x", "b"}, {"y"}}},
                  .weights = tensors};
  graph.nodes[0].attributes["axes"].ints = *rc::gen::arbitrary<nn::Shape>();
  const nn::Graph model = nn::ReadOnnx(folder.Write("m", EncodeOnnx(graph)));
  AssertSameTensors(model.weights, tensors);
  RC_ASSERT(EncodeOnnx(model) == EncodeOnnx(graph));
}

RC_GTEST_PROP(RoundTrip, CsvCells, ()) {
  const std::vector<std::string> cells{"a" + AnyName() + "a", "b" + AnyName() + "b"};
  std::string line = CsvLine(cells);
  line.pop_back();
  RC_ASSERT(SplitCells(line, ',') == cells);
}

// The JSON library, which refuses invalid UTF-8, is the judge.
RC_GTEST_PROP(RoundTrip, AnyBytesBecomeValidText, (const std::string& bytes)) {
  const std::string text = RepairUtf8("\xed" + bytes + "\xf4" + bytes + "\xe0" + bytes);
  RC_ASSERT(Json::parse(Json(text).dump()).get<std::string>() == text);
  RC_ASSERT(RepairUtf8(text) == text);
}

}  // namespace
}  // namespace skidpad
