// DRVN (Bartlett, Liem and Panichella, 2025): a pretrained image network picks likely failures, and
// a greedy search keeps those that differ in shape.

#include "skidpad/methods/selection/drvn_greedy.h"
#include "skidpad/methods/selection/drvn_network.h"
#include "skidpad/methods/selection/makers.h"
#include "skidpad/road/spline.h"

namespace skidpad::selection {
namespace {

constexpr double kPoolAbove = 0.6;

class Drvn final : public Selector {
 public:
  explicit Drvn(const SelectorOptions& options) : network(options), options_(options) {}

  [[nodiscard]] std::vector<double> Scores(Roads roads) const override {
    return network.Probabilities(roads);
  }

  // Its choice comes shortest first, and the other roads follow by score.
  [[nodiscard]] Shortlist Choose(Roads roads, std::span<const double> scores,
                                 std::vector<std::size_t> order) const override {
    std::vector<std::size_t> pool = order;
    std::erase_if(pool, [&](std::size_t i) { return scores[i] <= kPoolAbove; });
    Rng rng(options_.seed, "drvn start");
    Shortlist list{ChooseDiverse(roads, pool, options_.drvn.published_distance, rng)};
    list.wanted = list.order.size();
    std::ranges::stable_sort(list.order, {},
                             [&](std::size_t i) { return PolylineLength(roads[i]->points); });
    std::vector<bool> chosen(roads.size());
    for (const std::size_t i : list.order) chosen[i] = true;
    std::ranges::copy_if(order, std::back_inserter(list.order),
                         [&](std::size_t i) { return !chosen[i]; });
    return list;
  }

  void Save(nn::Safetensors& file) const override {
    const std::string& backbone = options_.drvn.backbone;
    file.metadata["backbone"] =
        std::filesystem::exists(backbone) ? std::filesystem::absolute(backbone).string() : backbone;
    file.metadata["distance"] = options_.drvn.published_distance ? "published" : "nearest";
    network.Save(file);
  }

  DrvnNetwork network;

 private:
  SelectorOptions options_;
};

}  // namespace

std::unique_ptr<Selector> TrainDrvn(Roads history, const SelectorOptions& options) {
  const std::vector<bool> failed = VerdictsOf(history);
  const auto failures = std::count(failed.begin(), failed.end(), true);
  if (failures == 0 || failures == std::ssize(failed)) {
    throw InputError(
        "drvn learns from a history with both verdicts; this one has {} FAIL and {} PASS", failures,
        std::ssize(failed) - failures);
  }
  auto drvn = std::make_unique<Drvn>(options);
  drvn->network.Train(history);
  return drvn;
}

std::unique_ptr<Selector> LoadDrvn(const nn::Safetensors& file, const SelectorOptions& options) {
  SelectorOptions stored = options;
  if (stored.drvn.backbone.empty()) stored.drvn.backbone = SavedText(file, "backbone");
  stored.drvn.published_distance |= SavedText(file, "distance") == "published";
  auto drvn = std::make_unique<Drvn>(stored);
  drvn->network.Restore(file);
  return drvn;
}

}  // namespace skidpad::selection
