#include "skidpad/methods/parking/model_selection.h"

#include "skidpad/base/order.h"
#include "skidpad/stats/summary.h"

namespace skidpad::parking {
namespace {

// Replaces each model by one for each value.
template <class Part, class Value>
void Vary(std::vector<SurrogateOptions>& grid, Part SurrogateOptions::* part, Value Part::* setting,
          std::initializer_list<Value> values) {
  std::vector<SurrogateOptions> wider;
  for (const SurrogateOptions& model : grid) {
    for (const Value value : values) wider.emplace_back(model).*part.*setting = value;
  }
  grid = std::move(wider);
}

double Merit(const SurrogateScores& scores, Criterion criterion) {
  const auto& [accuracy, precision, recall, f1, auroc] = scores.validation;
  return std::array{-scores.Gap(), -scores.loss(), accuracy, precision, recall, f1, auroc}
      [static_cast<std::size_t>(criterion)];
}

}  // namespace

SurrogateOptions GridStart(SurrogateOptions base) {
  base.design.activation = learn::Rectifier::kLeakyRelu;
  base.design.leak = 0.1;
  base.design.dropout = 0.3;
  base.training.rate = 5e-4;
  return base;
}

std::vector<SurrogateOptions> Grid(GridStage stage, const SurrogateOptions& base) {
  using Design = learn::ClassifierDesign;
  using Training = learn::ClassifierTraining;
  using enum learn::Rectifier;
  constexpr auto kDesign = &SurrogateOptions::design;
  constexpr auto kTraining = &SurrogateOptions::training;
  std::vector grid{base};
  if (stage == GridStage::kArchitecture) {
    Vary(grid, kDesign, &Design::conv_depth, {1, 2, 3, 4});
    Vary(grid, kDesign, &Design::conv_width, {16, 24, 32, 48, 64});
    Vary(grid, kDesign, &Design::dense_depth, {1, 2});
    Vary(grid, kDesign, &Design::dense_width, {8, 16, 32, 48});
  } else if (stage == GridStage::kRegularisation) {
    Vary(grid, kDesign, &Design::activation, {kRelu, kLeakyRelu, kElu});
    Vary(grid, kDesign, &Design::leak, {0.05, 0.1, 0.2});
    std::erase_if(grid, [](const SurrogateOptions& model) {
      return model.design.activation != kLeakyRelu && model.design.leak != 0.1;
    });
    Vary(grid, kDesign, &Design::dropout, {0.1, 0.3, 0.5});
    Vary(grid, kDesign, &Design::batch_norm, {true, false});
  } else {
    Vary(grid, kTraining, &Training::rate, {1e-4, 3e-4, 5e-4, 1e-3});
    Vary(grid, kTraining, &Training::batch, {128, 256, 512});
    Vary(grid, kTraining, &Training::weight_decay, {0.0, 1e-5, 5e-5, 1e-4});
    Vary(grid, kTraining, &Training::oversample, {0.0, 0.25, 0.5});
  }
  return grid;
}

std::vector<std::size_t> Ranking(std::span<const SurrogateScores> models, Criterion criterion) {
  return FallingOrder(
      Column(models, [&](const SurrogateScores& scores) { return Merit(scores, criterion); }));
}

std::vector<Choice> Shortlist(std::span<const SurrogateScores> models) {
  using enum Criterion;
  constexpr std::array kMetrics{kPrecision, kRecall, kF1, kAuroc};
  const std::size_t count = std::min<std::size_t>(models.size(), 13);
  std::vector<Choice> chosen;
  for (std::size_t i = 0; i < count; ++i) {
    const Criterion criterion = i < count * 8 / 13 ? kMetrics[i % kMetrics.size()] : kGap;
    const std::vector<std::size_t> ranking = Ranking(models, criterion);
    const auto free = std::ranges::find_if(ranking, [&](std::size_t model) {
      return std::ranges::count(chosen, model, &Choice::model) == 0;
    });
    chosen.push_back({*free, criterion});
  }
  return chosen;
}

}  // namespace skidpad::parking
