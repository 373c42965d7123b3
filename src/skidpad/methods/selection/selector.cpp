#include "skidpad/methods/selection/selector.h"

#include "skidpad/base/text.h"
#include "skidpad/methods/selection/makers.h"

namespace skidpad::selection {

namespace {

template <std::unique_ptr<Selector> (*kMake)(const SelectorOptions&)>
constexpr SelectorEntry Untrained(std::string_view name) {
  return {name, [](Roads, const SelectorOptions& options) { return kMake(options); },
          [](const nn::Safetensors&, const SelectorOptions& options) { return kMake(options); }};
}

}  // namespace

std::span<const SelectorEntry> Selectors() {
  static constexpr std::array kSelectors{
      SelectorEntry{"default", TrainEnsemble, LoadEnsemble, true, true},
      SelectorEntry{"drvn", TrainDrvn, LoadDrvn, true},
      Untrained<MakeCurvature>("curvature"),
      Untrained<MakeRandom>("random"),
  };
  return kSelectors;
}

const SelectorEntry* FindSelector(std::string_view name) {
  const auto found = std::ranges::find(Selectors(), Lowercase(name), &SelectorEntry::name);
  return found == Selectors().end() ? nullptr : &*found;
}

std::vector<std::string_view> SelectorNames() {
  std::vector<std::string_view> names(Selectors().size());
  std::ranges::transform(Selectors(), names.begin(), &SelectorEntry::name);
  return names;
}

const std::string& SavedText(const nn::Safetensors& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) throw InputError("its '{}' is missing", key);
  return found->second;
}

std::vector<bool> VerdictsOf(Roads history) {
  std::vector<bool> verdicts;
  for (const RoadRecord* road : history) verdicts.push_back(road->failed.value());
  return verdicts;
}

}  // namespace skidpad::selection
