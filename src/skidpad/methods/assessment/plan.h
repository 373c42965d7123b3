#pragma once

#include "skidpad/base/json.h"
#include "skidpad/methods/assessment/assessment.h"
#include "skidpad/methods/assessment/corpus.h"

namespace skidpad::assessment {

struct FactUse {
  Fact fact;
  std::vector<std::string> functions;  // Empty if no rule knows the fact.
};

struct PlannedTask {
  Task task;
  std::vector<FactUse> facts;
  std::vector<std::string> functions;  // In the order of FunctionNames().
  std::vector<std::string> classes;    // The names that the model has.
  bool uses_stand_in = false;
  std::string obstacle;  // Why it cannot be assessed, or empty.
};

// What the knowledge graph, the model and the corpus make of an assessment. A report needs only
// this and the journal.
struct Plan {
  std::string corpus;
  std::vector<PlannedTask> tasks;
  std::vector<DecisionMaker> decision_makers;
  AlignmentTest alignment;
  std::vector<std::string> notes;
  std::vector<std::string> skipped;
};

// With `only`, the graph chooses among those functions.
Plan MakePlan(const Assessment& assessment, const Corpus& corpus,
              std::span<const std::string> model_labels, std::span<const std::string> only = {});

Json ToJson(const Plan& plan);
Plan PlanFromJson(const Json& stored, const std::string& where);

}  // namespace skidpad::assessment
