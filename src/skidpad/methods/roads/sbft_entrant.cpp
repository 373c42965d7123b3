#include "skidpad/methods/roads/sbft_entrant.h"

#include "skidpad/base/python.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/roads/pipeline_process.h"
#include "skidpad/methods/roads/sbft_results.h"
#include "skidpad/road/road_files.h"

namespace skidpad {
namespace {

class PipelineGenerator final : public RoadGenerator {
 public:
  PipelineGenerator(std::string python, std::string address, GeneratorTask task)
      : python_(std::move(python)), address_(std::move(address)), task_(std::move(task)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    if (!process_) Start(rng.Seed());
    // Only now, so that the generator does not think on while the run ends.
    if (!untold_.is_null()) process_->Answer(untold_);
    const Json question = process_->Next(address_);
    if (!question.contains("road_points")) return {};
    return {{PointsFromJson(question["road_points"], address_), task_.domain.DrawConditions(rng)}};
  }

  void Observe(const RoadTest& road, const RoadResult& /*result*/) override {
    untold_ = SbftTestOf(road, task_.drive_again(road), task_.domain);
  }

 private:
  void Start(std::uint64_t seed) {
    process_.emplace(python_,
                     Json{{"mode", "entrant"},
                          {"address", address_},
                          {"seed", seed},
                          {"map_size", task_.domain.map_size_m},
                          {"oob_tolerance", task_.domain.oob_tolerance},
                          {"seconds", task_.seconds ? Json(*task_.seconds) : Json()},
                          {"simulations", task_.seconds ? Json() : Json(task_.simulations)}});
  }

  std::string python_;
  std::string address_;
  GeneratorTask task_;
  std::optional<PipelineProcess> process_;
  Json untold_;
};

}  // namespace

GeneratorEntry SbftEntrant(std::string_view address) {
  std::string given_name;
  if (const std::size_t equals = address.find('='); equals < address.find_first_of("/.:")) {
    given_name = address.substr(0, equals);
    address.remove_prefix(equals + 1);
  }
  const std::size_t colon = address.rfind(':');
  std::string python;
  if (const std::size_t at = address.find('@', colon); at != std::string_view::npos) {
    python = address.substr(at + 1);
    address = address.substr(0, at);
  }
  const std::string module(address.substr(0, colon));
  const std::string class_name(colon == std::string::npos ? "" : address.substr(colon + 1));
  if (module.empty() || class_name.empty() || class_name.find_first_of("/.") != std::string::npos) {
    throw InputError("generator = '{}': must be file.py:Class or package.module:Class",
                     Excerpt(address));
  }
  const auto name = std::make_shared<std::string>(given_name.empty() ? class_name : given_name);
  std::error_code ignored;
  if (module.ends_with(".py") && !std::filesystem::is_regular_file(module, ignored))
    throw InputError("{}: no such file", module);
  return {*name,
          [name, program = ChosenPython(python),
           whole = std::string(address)](const GeneratorTask& task) {
            return std::make_unique<PipelineGenerator>(program, whole, task);
          },
          /*published=*/true};
}

}  // namespace skidpad
