#include "skidpad/methods/assessment/plan.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "skidpad/base/error.h"
#include "skidpad/methods/assessment/labels.h"

namespace skidpad::assessment {

NLOHMANN_JSON_SERIALIZE_ENUM(AlignmentTest::Kind,
                             {{AlignmentTest::Kind::kEquivalence, "equivalence"},
                              {AlignmentTest::Kind::kTTest, "t-test"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlignmentTest, kind, alpha)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Habit, rate, margin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DecisionMaker, name, habits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, name, object, action)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fact, subject, relation, value, source, path, is_link)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FactUse, fact, functions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedTask, task, facts, functions, classes, uses_stand_in,
                                   obstacle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, corpus, tasks, decision_makers, alignment, notes, skipped)

namespace {

bool CallsFor(const Fact& fact, const SynthesisRule& rule) {
  return std::ranges::count(rule.relations, Squash(fact.relation), Squash) > 0 &&
         std::ranges::any_of(
             rule.values, [&](const std::string& phrase) { return Mentions(fact.value, phrase); });
}

std::vector<std::string> InOrder(const std::set<std::string, std::less<>>& functions) {
  std::vector<std::string> ordered;
  for (const std::string_view name : FunctionNames()) {
    if (functions.contains(name)) ordered.emplace_back(name);
  }
  return ordered;
}

void ChooseFunctions(const std::vector<Fact>& facts, std::span<const SynthesisRule> rules,
                     PlannedTask& planned) {
  std::set<std::string, std::less<>> chosen;
  for (const Fact& fact : facts) {
    std::set<std::string, std::less<>> functions;
    for (const SynthesisRule& rule : rules) {
      if (CallsFor(fact, rule)) functions.insert(rule.functions.begin(), rule.functions.end());
    }
    planned.facts.push_back({fact, InOrder(functions)});
    chosen.merge(functions);
  }
  planned.functions = InOrder(chosen);
}

std::vector<std::string> KnownTo(std::span<const std::string> labels,
                                 std::vector<std::string> names) {
  std::erase_if(names,
                [&](const std::string& name) { return ClassesNamed(labels, {&name, 1}).empty(); });
  return names;
}

std::string ObstacleTo(const PlannedTask& planned, const std::set<std::string>& corpus_labels) {
  const Task& task = planned.task;
  if (planned.classes.empty()) return fmt::format("the model has no class for '{}'", task.object);
  if (std::ranges::none_of(corpus_labels,
                           [&](const std::string& label) { return IsNamed(label, task.labels); }))
    return fmt::format("the corpus has no photo of '{}'", task.object);
  if (planned.facts.empty())
    return fmt::format("the knowledge graph has no fact about '{}'", task.object);
  if (planned.functions.empty())
    return fmt::format("no fact about '{}' calls for a synthesis function in use", task.object);
  return "";
}

std::vector<std::string> Unclaimed(const std::set<std::string>& labels,
                                   std::span<const Task> tasks) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> unclaimed;
  for (const std::string& label : labels) {
    if (std::ranges::none_of(tasks, [&](const Task& task) { return IsNamed(label, task.labels); }))
      unclaimed.push_back(fmt::format("'{}'", label));
  }
  if (unclaimed.size() > kMostShown) {
    unclaimed[kMostShown] = fmt::format("and {} more", unclaimed.size() - kMostShown);
    unclaimed.resize(kMostShown + 1);
  }
  return unclaimed;
}

}  // namespace

Plan MakePlan(const Assessment& assessment, const Corpus& corpus,
              std::span<const std::string> model_labels, std::span<const std::string> only) {
  std::vector<std::string> objects(assessment.tasks.size());
  std::ranges::transform(assessment.tasks, objects.begin(), &Task::object);
  const Knowledge knowledge = LookUp(assessment.knowledge, objects);
  std::set<std::string> corpus_labels;
  for (const Photo& photo : corpus.photos) {
    for (const Annotation& object : photo.objects) corpus_labels.insert(object.label);
  }

  Plan plan{corpus.name,   {}, assessment.decision_makers, assessment.alignment, knowledge.notes,
            corpus.skipped};
  for (std::size_t i = 0; i < objects.size(); ++i) {
    PlannedTask& planned = plan.tasks.emplace_back(assessment.tasks[i]);
    ChooseFunctions(knowledge.facts[i], assessment.synthesis, planned);
    std::erase_if(planned.functions, [&](const std::string& function) {
      return !only.empty() && std::ranges::count(only, function) == 0;
    });
    planned.classes = KnownTo(model_labels, planned.task.classes);
    planned.uses_stand_in = planned.classes.empty();
    if (planned.uses_stand_in) planned.classes = KnownTo(model_labels, planned.task.stand_ins);
    planned.obstacle = ObstacleTo(planned, corpus_labels);
  }
  const std::vector<std::string> unclaimed = Unclaimed(corpus_labels, assessment.tasks);
  if (!unclaimed.empty() && !corpus.photos.front().path.empty())
    plan.notes.push_back(
        fmt::format("Labels that no task of this run is about: {}.", fmt::join(unclaimed, ", ")));
  return plan;
}

Json ToJson(const Plan& plan) { return plan; }

Plan PlanFromJson(const Json& stored, const std::string& where) {
  try {
    return stored.get<Plan>();
  } catch (const Json::exception& error) {
    throw InputError("{}: is damaged; run the assessment again: {}", where, error.what());
  }
}

}  // namespace skidpad::assessment
