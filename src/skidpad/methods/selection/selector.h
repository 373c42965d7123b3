#pragma once

#include <functional>
#include <memory>

#include "skidpad/drivers/subject.h"
#include "skidpad/nn/safetensors.h"
#include "skidpad/road/road_files.h"

namespace skidpad::selection {

// Roads that can be built. In a history, each has a verdict.
using Roads = std::span<const RoadRecord* const>;

class FeatureCache;

struct DrvnOptions {
  std::string backbone = "timm/vgg16.tv_in1k";
  int epochs = 4;
  bool published_distance = false;      // With the false curvature spike, and the threshold of 0.9.
  std::shared_ptr<FeatureCache> cache;  // Lets several trainings share the frozen layers' outputs.
};

struct SelectorOptions {
  // The driver that stands in for the one behind the history, and that history's set-up.
  std::shared_ptr<const Subject> subject;
  Domain domain;
  DrvnOptions drvn;
  std::uint64_t seed = 1;
  int threads = 1;
};

// Which roads a selector would run, best first.
struct Shortlist {
  std::vector<std::size_t> order;  // Of all roads, so that any quota can be filled.
  std::size_t wanted = 0;          // How many it takes when there is no quota.
};

// One way to tell likely failures. Threads call it at the same time.
class Selector {
 public:
  virtual ~Selector() = default;

  // From 0 to 1; higher is likelier to fail.
  [[nodiscard]] virtual std::vector<double> Scores(Roads roads) const = 0;
  // `order` is the roads by priority. By default, its first half.
  [[nodiscard]] virtual Shortlist Choose(Roads roads, std::span<const double> /*scores*/,
                                         std::vector<std::size_t> order) const {
    return {std::move(order), (roads.size() + 1) / 2};
  }
  virtual void Save(nn::Safetensors& /*file*/) const {}
};

struct SelectorEntry {
  std::string_view name;
  std::unique_ptr<Selector> (*train)(Roads history, const SelectorOptions& options);
  std::unique_ptr<Selector> (*load)(const nn::Safetensors& file, const SelectorOptions& options);
  bool gives_probabilities = false;
  bool weighs_cost = false;
};

std::span<const SelectorEntry> Selectors();
// Null for an unknown name.
const SelectorEntry* FindSelector(std::string_view name);
std::vector<std::string_view> SelectorNames();

// A text of a saved selector. Throws an InputError if it is missing.
const std::string& SavedText(const nn::Safetensors& file, const std::string& key);

std::vector<bool> VerdictsOf(Roads history);

}  // namespace skidpad::selection
