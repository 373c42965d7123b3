#include "fuzz/readers.h"

#include "skidpad/base/toml.h"
#include "skidpad/drivers/baselines_policy.h"
#include "skidpad/drivers/driving_log.h"
#include "skidpad/methods/assessment/assessment.h"
#include "skidpad/methods/assessment/classifier_card.h"
#include "skidpad/methods/assessment/corpus.h"
#include "skidpad/methods/assessment/sign_case.h"
#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/parking/episode_files.h"
#include "skidpad/methods/parking/parking_case.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/methods/selection/ranker.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/road/spline.h"
#include "skidpad/road/validity.h"
#include "skidpad/run/run_folder.h"

namespace skidpad::fuzz {
namespace {

namespace fs = std::filesystem;

// Longer roads and larger inputs are read, but using them would take up the fuzzer's time.
constexpr double kLongestUsedM = 2000;
constexpr std::size_t kMostUsedValues = 20'000;

const Subject& PlannerSubject() {
  static const Subject planner = LoadSubject({"planner"});
  return planner;
}

void UseRoads(const fs::path& file) {
  for (const RoadRecord& record : ReadRoads(file)) {
    if (!record.problem.empty()) throw InputError("{}", record.problem);
    if (PolylineLength(record.points) > kLongestUsedM) continue;
    for (const Rules rules : {Rules::kDefault, Rules::kSbft}) {
      const Road road(record.points, rules);
      BrokenRule(road, {record.map_size_m.value_or(200)});
      DirectionCoverage(road.nodes(), rules);
      MaxCurvature(road.nodes(), rules);
    }
  }
}

// Has an input and an output for every table of a card.
const nn::Network& NetworkOfManyInputs() {
  static const std::unique_ptr<nn::Network> network =
      nn::MakeOnnxNetwork({.inputs = {{"image", {1, 3, nn::kFreeSize, nn::kFreeSize}},
                                      {"speed", {1, 1}},
                                      {"memory", {1, 2}},
                                      {"command", {1, 2}}},
                           .outputs = {{"controls"}, {"next_memory"}},
                           .nodes = {{"Add", {"speed", "command"}, {"controls"}},
                                     {"Neg", {"memory"}, {"next_memory"}}}});
  return *network;
}

void UseModelCard(const fs::path& file) {
  const Json toml = ReadToml(file);
  const ModelCard card = ParseModelCard(toml, "card", NetworkOfManyInputs());
  WithLayers({}, std::array{Fields(toml, "card", CardTables()).Table("domain", DomainKeys())});
  if (static_cast<std::size_t>(card.camera.width) * card.camera.height > kMostUsedValues ||
      nn::ElementCount(card.input_shapes[card.image_input]) > kMostUsedValues)
    return;
  const CameraModel model({std::shared_ptr<void>(), &NetworkOfManyInputs()}, card);
  std::ignore = model.InputPicture(Image(card.camera.width, card.camera.height));
  std::ignore = model.NewDriver();
}

void UseScenario(const fs::path& file) {
  const billboard::Scenario scenario = billboard::LoadScenario(file.string(), 1);
  std::ignore = billboard::ScenarioFromJson(ToJson(scenario), "stored").BoardWith(Image(2, 2));
}

void UseCase(const Case& test, const Outcome& outcome, bool drive) {
  const auto show = [&](const CaseRunner& runner) {
    if (outcome.verdict != Verdict::kPass && outcome.verdict != Verdict::kFail) return;
    std::ignore = runner.Describe(test, outcome);
    std::ignore = runner.DrawBoth(test, outcome, outcome);
  };
  if (test.kind == parking::kCaseKind) {
    parking::TitleOf(parking::FailureKey(parking::ParkingCaseOf(test).configuration,
                                         parking::EpisodeOf(outcome)));
  } else if (test.kind == assessment::kCaseKind) {
    assessment::ReadSignCase(test);
    assessment::ReadMeasures(outcome);
  } else if (test.kind == billboard::kBillboardKind) {
    billboard::BillboardCaseFrom(test, "case");
    show(billboard::BillboardRunner(PlannerSubject()));
  } else if (PolylineLength(RoadCaseFrom(test, "case").road.points) < kLongestUsedM) {
    const RoadRunner runner(PlannerSubject());
    show(runner);
    if (drive) std::ignore = runner.Run(test);
  }
}

void UseCaseFile(const fs::path& file) {
  const CaseFile stored = ReadCaseFile(file);
  UseCase(stored.test, stored.outcome, /*drive=*/true);
  if (stored.test.kind == kRoadKind) StoredSubjectFromJson(stored.subject, "subject");
}

void UseJournal(const fs::path& file) {
  JournalReader journal(file.parent_path());
  while (const std::optional<JournalEntry> entry = journal.Next())
    UseCase(entry->test, entry->outcome, /*drive=*/false);
}

void UseEpisodes(const fs::path& file) {
  parking::ReadEpisodes(file.string(), [](const parking::EpisodeRecord& record) {
    if (!record.problem.empty()) throw InputError("{}", record.problem);
  });
}

void UseGraph(const fs::path& file) {
  assessment::LookUp({.files = {file}}, std::array<std::string, 2>{"stop sign", "sign"});
}

void UseTensors(const fs::path& file) {
  const nn::TensorMap tensors = nn::ReadSafetensors(file).tensors;
  for (const auto& [name, tensor] : tensors) nn::ToFloats(tensor);
  PolicyFromTensors(tensors);
}

void UseSelector(const fs::path& file) {
  static const std::array suite{RoadRecord{.points = {{20, 100}, {40, 100}, {55, 110}}}};
  const selection::SelectorOptions options{.subject = {std::shared_ptr<void>(), &PlannerSubject()}};
  std::ignore = selection::Ranker::Load(file, options).Prioritize(suite);
}

void RunOnce(const nn::Program& program) {
  const std::unique_ptr<nn::Session> session = program.NewSession();
  std::ranges::fill(session->Input(0), 0.5F);
  session->Run();
}

void UseOnnx(const fs::path& file) {
  const nn::Graph graph = nn::ReadOnnx(file);
  const std::unique_ptr<nn::Network> network = nn::MakeOnnxNetwork(graph);
  std::vector<nn::Shape> shapes;
  for (const nn::Port& port : network->inputs) {
    nn::Shape& shape = shapes.emplace_back(port.shape);
    std::ranges::replace(shape, nn::kFreeSize, 1);
    if (nn::ElementCount(shape) > kMostUsedValues) return;
  }
  const std::unique_ptr<nn::Program> program = network->Compile(shapes);
  if (shapes.empty()) return;
  RunOnce(*program);
  RunOnce(*network->Compile(shapes, nn::Kernels::kGeneral));
}

}  // namespace

std::span<const Reader> Readers() {
  using Path = const fs::path&;
  static constexpr std::array<Reader, 20> kReaders{{
      {"roads", "roads.json", UseRoads},
      {"roads", "roads.csv", UseRoads},
      {"cards", "driver.toml", UseModelCard},
      {"cards", "classifier.toml", [](Path file) { assessment::ReadClassifierCard(file, {}); }},
      {"scenarios", "scenario.toml", UseScenario},
      {"scenarios", "assessment.toml", [](Path file) { assessment::ReadAssessment(file); }},
      {"cases", "case.json", UseCaseFile},
      {"journals", "journal.jsonl", UseJournal},
      {"journals", "manifest.json", [](Path file) { ReadManifest(file.parent_path()); }},
      {"logs", "log.jsonl", [](Path file) { parking::ReadLog(file); }},
      {"logs", "episodes.txt", UseEpisodes},
      {"logs", "driving_log.csv", [](Path file) { ReadDrivingLog(file, 1); }},
      {"logs", "photos.csv", [](Path file) { assessment::ReadPhotoList(file); }},
      {"logs", "voc.xml", [](Path file) { assessment::ReadCorpus(file.parent_path()); }},
      {"graphs", "graph.csv", UseGraph},
      {"graphs", "graph.json", UseGraph},
      {"safetensors", "actor.safetensors", UseTensors},
      {"safetensors", "selector.safetensors", UseSelector},
      {"safetensors", "policy.zip",
       [](Path file) { PolicyFromArchive(ReadFile(file, kMegabyte)); }},
      {"onnx", "model.onnx", UseOnnx},
  }};
  return kReaders;
}

std::vector<fs::path> InputsOf(const Reader& reader) {
  std::vector<fs::path> files;
  const fs::path folder = fs::path(SKIDPAD_SOURCE_DIR) / "tests/fuzz/inputs" / reader.target;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().string().ends_with(reader.file_name)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

fs::path Stage(const Reader& reader, std::string_view content, const fs::path& folder) {
  const fs::path file = folder / reader.file_name;
  if (const fs::path picture = folder / "a.png"; !fs::exists(picture))
    WriteFileAtomically(picture, EncodePng(Image(16, 16)), Durability::kKillOnly);
  WriteFileAtomically(file, content, Durability::kKillOnly);
  return file;
}

}  // namespace skidpad::fuzz
