#include "skidpad/methods/roads/generator.h"

#include "skidpad/base/text.h"

namespace skidpad {

std::unique_ptr<RoadGenerator> MakeRandomGenerator(const Domain& domain);
std::unique_ptr<RoadGenerator> MakeElitesGenerator(const Domain& domain);

std::span<const GeneratorEntry> RoadGenerators() {
  static constexpr std::array kGenerators{
      GeneratorEntry{"random", MakeRandomGenerator},
      GeneratorEntry{"elites", MakeElitesGenerator},
  };
  return kGenerators;
}

const GeneratorEntry& FindRoadGenerator(std::string_view name) {
  std::vector<std::string_view> names;
  for (const GeneratorEntry& entry : RoadGenerators()) {
    if (entry.name == Lowercase(name)) return entry;
    names.push_back(entry.name);
  }
  throw InputError("generator = '{}': unknown. {}", Excerpt(name), SuggestName(name, names));
}

std::vector<Case> RoadSource::Propose(Rng& rng) {
  batch_ = generator_.Propose(rng);
  observed_ = 0;
  std::vector<Case> cases;
  cases.reserve(batch_.size());
  for (const RoadTest& road : batch_) cases.push_back(ToCase({road, domain_}));
  return cases;
}

void RoadSource::Observe(const Case& /*test*/, const Outcome& outcome) {
  const RoadTest& road = batch_.at(observed_++);
  const RoadResult result = RoadResultFrom(outcome);
  generator_.Observe(road, result);
  if (onlooker_ != nullptr) onlooker_->Observe(road, result);
}

}  // namespace skidpad
