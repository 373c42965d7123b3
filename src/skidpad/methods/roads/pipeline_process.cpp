#include "skidpad/methods/roads/pipeline_process.h"

#include <nlohmann/json.hpp>

#include "skidpad/road/road_files.h"
#include "skidpad/road/validity.h"

namespace skidpad {
namespace {

Json PipelineSources() {
  Json sources;
#include "pipeline_sources.inc"
  return sources;
}

Json GeometryAnswer(const Json& question) {
  const bool wants_nodes = question.contains("nodes");
  try {
    const Road road(PointsFromJson(question.at(wants_nodes ? "nodes" : "broken_rule"), "the road"),
                    Rules::kSbft);
    if (wants_nodes) return PointsToJson({road.nodes().begin(), road.nodes().end()});
    return BrokenRule(road, {question.at("map_size").get<double>()});
  } catch (const InputError& error) {
    return {{"refusal", error.what()}};
  }
}

}  // namespace

PipelineProcess::PipelineProcess(const std::string& python, const Json& task)
    : process_({python, "-c", PipelineSources()["launch.py"]}, std::chrono::seconds(1)) {
  process_.Send({{"sources", PipelineSources()}, {"task", task}});
}

Json PipelineProcess::Next(std::string_view who) {
  while (const std::optional<Json> question = process_.Receive()) {
    if (question->contains("error"))
      throw InputError("{}: {}", who, question->at("error").get<std::string>());
    if (!question->contains("nodes") && !question->contains("broken_rule")) return *question;
    Answer(GeometryAnswer(*question));
  }
  throw InputError("{}: its process ended without a word. It needs Python 3.9 or later", who);
}

}  // namespace skidpad
