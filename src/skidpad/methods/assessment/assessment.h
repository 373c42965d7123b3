#pragma once

// The paper's five parts: tasks, decision makers, knowledge graph, synthesis functions, alignment.

#include <filesystem>
#include <map>

#include "skidpad/methods/assessment/knowledge.h"
#include "skidpad/methods/assessment/view.h"

namespace skidpad::assessment {

// What an agent owes when it sees an object. It is taken to act if it names the object's class.
struct Task {
  std::string name;
  std::string object;  // In the knowledge graph.
  std::string action;
  std::vector<std::string> labels;     // In a corpus.
  std::vector<std::string> classes;    // Of a model.
  std::vector<std::string> stand_ins;  // For a model that has none of those.
  Outline outline = Outline::kRectangle;
};

// How often someone does a task.
struct Habit {
  double rate = 0;
  double margin = 0;

  [[nodiscard]] Interval band() const { return {rate - margin, rate + margin}; }
};

struct DecisionMaker {
  std::string name;
  std::map<std::string, Habit> habits;  // By task. One that is missing is not assessed.
};

struct SynthesisRule {
  std::string name;
  std::vector<std::string> relations;
  std::vector<std::string> values;
  std::vector<std::string> functions;
};

struct AlignmentTest {
  enum class Kind { kEquivalence, kTTest };
  static constexpr std::array<std::string_view, 2> kNames{"equivalence", "t-test"};

  Kind kind = Kind::kEquivalence;
  double alpha = 0.05;
};

struct Assessment {
  std::vector<Task> tasks;
  std::vector<DecisionMaker> decision_makers;
  KnowledgeGraph knowledge;
  std::vector<SynthesisRule> synthesis;
  AlignmentTest alignment;
};

// The default, changed by the TOML file unless `path` is empty. An entry with a known name changes
// that entry, and any other is added.
Assessment ReadAssessment(const std::filesystem::path& path = {});

// The effects, and then the colour masks.
const std::vector<std::string_view>& FunctionNames();

}  // namespace skidpad::assessment
