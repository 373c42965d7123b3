#include "selector_flags.h"

#include <set>

#include "console.h"
#include "skidpad/base/text.h"

namespace skidpad::app {

using namespace selection;

std::vector<Flag> SelectorFlags() {
  std::vector<Flag> domain = DomainFlags();
  for (Flag& flag : domain) {
    if (flag.key == "risk") flag.help = "Of the driver behind the history (1.5)";
    if (flag.key == "speed_limit") flag.help = "(120 for the planner, 30 for a camera model)";
  }
  return Join(
      {{{"selector", "TEXT", "default, drvn, curvature, random, or a saved selector's file"},
        SourceFlag(),
        {"backbone", "MODEL", "DRVN's VGG16 or ResNet: a name or a folder (timm/vgg16.tv_in1k)"},
        {"epochs", "N", "Of DRVN's training (4)"},
        {"published_distance", "",
         "DRVN's distance with its false spike, and its threshold of 0.9"},
        {"no_validate", "", "As in 'drive'; roads are always ranked, valid or not"},
        SeedFlag(),
        ThreadsFlag(),
        {"driver", "DRIVER", "Stands in for the driver behind the history (planner)"},
        {"card", "FILE", "The model's card, if it is not the .toml file beside the model"}},
       domain});
}

Flag HistoryFlag() { return {"history", "ROADS", "Roads with outcomes to learn from"}; }

SelectorOptions ReadSelectorOptions(const Arguments& arguments) {
  Subject subject = LoadSubject(arguments.Driver("planner"));
  if (subject.planner) {  // The competition's set-up.
    subject.default_domain.risk = 1.5;
    subject.default_domain.speed_limit_kmh = 120;
  }
  const DrvnOptions drvn;
  return {std::make_shared<Subject>(subject),
          subject.DomainWith(arguments.DomainLayers()),
          {arguments.Text("backbone", drvn.backbone),
           arguments.For("epochs").Integer("epochs", {1, 1000}, drvn.epochs),
           arguments.Switch("published_distance")},
          arguments.Seed(),
          arguments.Threads()};
}

const SelectorEntry* EntryOrFile(const std::string& name) {
  const SelectorEntry* entry = FindSelector(name);
  std::error_code ignored;
  if (entry == nullptr && !std::filesystem::exists(name, ignored)) {
    throw InputError("--selector = {}: no such file or selector. {}", Excerpt(name),
                     SuggestName(name, SelectorNames()));
  }
  return entry;
}

Ranker LoadRanker(const std::string& path, const Arguments& arguments) {
  SelectorOptions options = ReadSelectorOptions(arguments);
  options.drvn.backbone = arguments.Text("backbone");
  for (const std::string_view key : DomainKeys()) {
    if (arguments.Has(key))
      arguments.For(key).Reject(key, "a saved selector keeps the set-up that it was trained with");
  }
  return Ranker::Load(path, options);
}

Ranker ReadRanker(const Arguments& arguments) {
  const std::string name = arguments.Text("selector", "default");
  const SelectorEntry* entry = EntryOrFile(name);
  if (entry == nullptr) {
    if (arguments.Has("history"))
      arguments.For("history").Reject("history", "a saved selector learns no more");
    return LoadRanker(name, arguments);
  }
  std::vector<RoadRecord> history;
  if (arguments.Has("history")) {
    ReadRoadsOfSource(arguments.Text("history"), arguments.Text("source"),
                      [&](RoadRecord road) { history.push_back(std::move(road)); });
    RoadNotes notes;
    for (const RoadRecord& road : history) notes.Print(road.notes);
    const std::vector<std::string> unusable = Unusable(history);
    if (unusable.size() == history.size()) {
      throw InputError("{}: no road can be learned from. The first, {}", arguments.Text("history"),
                       unusable.front());
    }
    PrintSkipped(unusable);
  }
  return {*entry, history, ReadSelectorOptions(arguments)};
}

std::vector<RoadRecord> ReadSuite(const std::string& path, const std::string& source) {
  std::vector<RoadRecord> suite;
  std::set<std::string> ids;
  ReadRoadsOfSource(path, source, [&](RoadRecord road) {
    if (!ids.insert(road.id).second) {
      throw InputError(
          "{}: two roads have the id '{}'. Each needs its own, to be named in the result", path,
          Excerpt(road.id));
    }
    suite.push_back(std::move(road));
  });
  return suite;
}

}  // namespace skidpad::app
