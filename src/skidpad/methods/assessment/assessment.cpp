#include "skidpad/methods/assessment/assessment.h"

#include <nlohmann/json.hpp>
#include <set>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"
#include "skidpad/base/toml.h"
#include "skidpad/methods/assessment/colour_mask.h"
#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/labels.h"
#include "skidpad/methods/assessment/settings_lists.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr int kAssessmentFormatVersion = 1;
constexpr std::string_view kDefault =
#include "assessment.toml.inc"
    ;

// A decision maker while the files are read. Its usual habit holds for tasks that come later too.
struct Driver {
  std::string name;
  std::optional<Habit> usual;
  std::map<std::string, Habit> habits;
};

template <class Entry>
auto FindNamed(std::vector<Entry>& entries, std::string_view name) {
  return std::ranges::find(entries, Squash(name), [](const Entry& e) { return Squash(e.name); });
}

// Calls `read(table, entry, is_new)` for each table, with the entry that has its name.
template <class Entry, class Read>
void Merge(const std::vector<Fields>& tables, std::vector<Entry>& entries, const Read& read) {
  std::set<std::string> seen;
  for (const Fields& table : tables) {
    const std::string name(Trim(table.Text("name")));
    if (Squash(name).empty()) table.Reject("name", "must have a letter or a digit");
    if (!seen.insert(Squash(name)).second) table.Reject("name", "is given twice in this file");
    const auto known = FindNamed(entries, name);
    const bool is_new = known == entries.end();
    read(table, is_new ? entries.emplace_back(Entry{.name = name}) : *known, is_new);
  }
}

void ReadTask(const Fields& table, Task& task, bool is_new) {
  task.object = table.Text("object", is_new ? task.name : task.object);
  task.action = table.Text("action", task.action);
  task.labels = Texts(table, "labels", is_new ? std::vector{task.name, task.object} : task.labels);
  task.classes = Texts(table, "classes", is_new ? task.labels : task.classes);
  task.stand_ins = Texts(table, "stand_ins", task.stand_ins);
  task.outline = table.Choice<Outline>("outline", kOutlineNames, task.outline);
}

Habit ReadHabit(const Fields& table, const std::optional<Habit>& before) {
  return {
      table.Number("rate", kShare, before ? std::optional(before->rate) : std::nullopt),
      table.Number("margin", {0.001, 0.5}, before ? std::optional(before->margin) : std::nullopt)};
}

void ReadDriver(const Fields& table, Driver& driver, bool is_new, std::vector<Task>& tasks) {
  if (table.Has("rate") || table.Has("margin") || (is_new && !table.Has("task")))
    driver.usual = ReadHabit(table, driver.usual);
  for (const Fields& special : table.Tables("task", {"name", "rate", "margin"})) {
    const auto task = FindNamed(tasks, special.Text("name"));
    if (task == tasks.end()) {
      std::vector<std::string_view> names(tasks.size());
      std::ranges::transform(tasks, names.begin(), &Task::name);
      special.Reject("name", "no task has this name. " + SuggestName(special.Text("name"), names));
    }
    driver.habits[task->name] = ReadHabit(special, driver.usual);
  }
}

void ReadRule(const Fields& table, SynthesisRule& rule, bool is_new) {
  if (is_new) rule.relations = {"HasProperty"};
  for (const std::string_view key : {"values", "functions"}) {
    if (is_new && !table.Has(key)) table.Reject(key, "missing, and required");
  }
  rule.relations = Texts(table, "relations", rule.relations);
  rule.values = Texts(table, "values", rule.values);
  rule.functions = Texts(table, "functions", rule.functions);
  for (std::string& function : rule.functions) {
    const auto known = std::ranges::find(FunctionNames(), Squash(function), Squash);
    if (known == FunctionNames().end()) {
      table.Reject("functions", fmt::format("'{}' is unknown. {}", Excerpt(function),
                                            SuggestName(function, FunctionNames())));
    }
    function = *known;
  }
}

void ReadKnowledge(const Fields& table, const fs::path& path, KnowledgeGraph& graph) {
  if (table.Has("files")) graph.files.clear();
  for (const std::string& file : Texts(table, "files"))
    graph.files.push_back(file == kBundledGraph ? fs::path(file) : path.parent_path() / file);
  graph.language = Lowercase(table.Text("language", graph.language));
  graph.depth = table.Integer("depth", {0, 10}, graph.depth);
  if (!table.Has("facts")) return;
  for (const Json& fact : table.Value("facts")) {
    if (!fact.is_array() || fact.size() != 3 || !std::ranges::all_of(fact, &Json::is_string))
      table.Reject("facts", R"(must be a list such as [["school sign", "IsA", "road sign"]])");
    graph.facts.push_back({fact[0], fact[1], fact[2], path.filename().string()});
  }
}

void ReadLayer(const Json& toml, const fs::path& path, Assessment& assessment,
               std::vector<Driver>& drivers) {
  CheckOptionalVersion(toml, path.string(), kAssessmentFormatVersion);
  const Fields file(toml, path.string(),
                    {"format_version", "without", "task", "decision_maker", "knowledge",
                     "synthesis", "alignment"});
  for (const std::string& part : Texts(file, "without")) {
    constexpr std::array<std::string_view, 3> kParts{"tasks", "decision_makers", "synthesis"};
    if (std::ranges::count(kParts, NormalName(part)) == 0)
      file.Reject("without", fmt::format("'{}' is unknown. {}", part, SuggestName(part, kParts)));
    if (NormalName(part) == kParts[0]) assessment.tasks.clear();
    if (NormalName(part) == kParts[1]) drivers.clear();
    if (NormalName(part) == kParts[2]) assessment.synthesis.clear();
  }
  Merge(file.Tables("task",
                    {"name", "object", "action", "labels", "classes", "stand_ins", "outline"}),
        assessment.tasks, ReadTask);
  Merge(file.Tables("decision_maker", {"name", "rate", "margin", "task"}), drivers,
        [&](const Fields& table, Driver& driver, bool is_new) {
          ReadDriver(table, driver, is_new, assessment.tasks);
        });
  Merge(file.Tables("synthesis", {"name", "relations", "values", "functions"}),
        assessment.synthesis, ReadRule);
  if (assessment.tasks.empty()) file.Reject("task", "at least one is needed");
  if (drivers.empty()) file.Reject("decision_maker", "at least one is needed");
  ReadKnowledge(file.Table("knowledge", {"files", "facts", "language", "depth"}), path,
                assessment.knowledge);
  const Fields table = file.Table("alignment", {"test", "alpha"});
  AlignmentTest& test = assessment.alignment;
  test = {table.Choice<AlignmentTest::Kind>("test", AlignmentTest::kNames, test.kind),
          table.Number("alpha", {1e-6, 0.25}, test.alpha)};
}

}  // namespace

Assessment ReadAssessment(const fs::path& path) {
  Assessment assessment;
  std::vector<Driver> drivers;
  ReadLayer(ParseToml(kDefault, "the default assessment"), {}, assessment, drivers);
  if (!path.empty()) ReadLayer(ReadToml(path), path, assessment, drivers);
  for (Driver& driver : drivers) {
    for (const Task& task : assessment.tasks) {
      if (driver.usual) driver.habits.emplace(task.name, *driver.usual);
    }
    assessment.decision_makers.push_back({driver.name, driver.habits});
  }
  return assessment;
}

const std::vector<std::string_view>& FunctionNames() {
  static const auto names = [] {
    std::vector<std::string_view> all(Effects().size());
    std::ranges::transform(Effects(), all.begin(), &Effect::name);
    all.insert(all.end(), kMaskNames.begin(), kMaskNames.end());
    return all;
  }();
  return names;
}

}  // namespace skidpad::assessment
