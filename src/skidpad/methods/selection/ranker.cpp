#include "skidpad/methods/selection/ranker.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/order.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/text.h"
#include "skidpad/road/spline.h"
#include "skidpad/stats/regression.h"
#include "skidpad/stats/summary.h"

namespace skidpad::selection {
namespace {

constexpr int kSelectorFormatVersion = 2;
constexpr std::string_view kHeaderKey = "skidpad_selector";

bool HasDuration(const RoadRecord* road) {
  return Interval{1e-9, 1e12}.Contains(road->duration_s.value_or(0));
}

std::optional<Vec2> FitCosts(Roads history) {
  std::vector<Vec2> points;
  for (const RoadRecord* road : history) {
    if (HasDuration(road)) points.push_back({PolylineLength(road->points), *road->duration_s});
  }
  if (points.empty()) return std::nullopt;
  const LineFit fit = FitLine(points);
  // No road may come out free.
  const double slope = std::clamp(fit.slope, 0.0, fit.mean.y / fit.mean.x);
  return Vec2{std::max(0.0, fit.mean.y - slope * fit.mean.x), slope};
}

}  // namespace

std::string Defect(const RoadRecord& road) {
  if (!road.problem.empty()) return road.problem;
  if (IsPlainlyBuildable(road.points)) return "";
  try {
    const Road built(road.points);
    return built.length_m() < 1 ? "it is under 1 m long" : "";
  } catch (const UnbuildableRoad& error) {
    return error.what();
  }
}

std::vector<std::string> Unusable(Suite roads) {
  std::vector<std::string> reasons;
  for (const RoadRecord& road : roads) {
    std::string why = Defect(road);
    if (why.empty() && !road.failed) why = "it has no PASS or FAIL outcome";
    if (!why.empty()) reasons.push_back(Excerpt(road.id) + ": " + why);
  }
  return reasons;
}

// Indices are into `roads`, the sound part of the suite.
struct Ranker::Scored {
  std::vector<const RoadRecord*> roads;
  std::vector<double> scores;
  std::vector<double> costs_s;  // Empty if unknown.
  std::vector<std::size_t> order;
  std::vector<Ranked> defective;

  [[nodiscard]] Ranked At(std::size_t i, Suite suite) const {
    return {static_cast<std::size_t>(roads[i] - suite.data()), scores[i]};
  }
};

Ranker::Ranker(const SelectorEntry& entry, Suite history, SelectorOptions options)
    : entry_(&entry), options_(std::move(options)) {
  std::vector<const RoadRecord*> usable;
  for (const RoadRecord& road : history) {
    if (road.failed && Defect(road).empty()) usable.push_back(&road);
  }
  cost_line_ = FitCosts(usable);
  selector_ = entry.train(usable, options_);
}

Ranker::Scored Ranker::Score(Suite suite, bool timed) const {
  Scored scored;
  std::vector<std::string> reasons;
  for (std::size_t i = 0; i < suite.size(); ++i) {
    if (const std::string why = Defect(suite[i]); why.empty()) {
      scored.roads.push_back(&suite[i]);
    } else {
      scored.defective.push_back({i, 0});
      reasons.push_back(Excerpt(suite[i].id) + ": " + why);
    }
  }
  if (on_defects) on_defects(reasons);
  if (scored.roads.empty()) return scored;
  const std::optional<Vec2> own_line = FitCosts(scored.roads);
  // A length says little about a duration, so it alone does not reorder a suite.
  if (const std::optional<Vec2> line = own_line || !timed ? own_line : cost_line_) {
    scored.costs_s = Column(scored.roads, [&](const RoadRecord* road) {
      return HasDuration(road) ? *road->duration_s
                               : line->x + line->y * PolylineLength(road->points);
    });
  } else if (timed) {
    throw InputError(
        "a time budget needs the 'duration' of some roads, in the suite or the history");
  }
  scored.scores = selector_->Scores(scored.roads);
  std::vector<double> priorities = scored.scores;
  for (std::size_t i = 0; entry_->weighs_cost && i < scored.costs_s.size(); ++i)
    priorities[i] /= scored.costs_s[i];
  scored.order = FallingOrder(priorities);
  return scored;
}

std::vector<Ranked> Ranker::Prioritize(Suite suite) const {
  const Scored scored = Score(suite, false);
  std::vector<Ranked> ranked;
  ranked.reserve(suite.size());
  for (const std::size_t i : scored.order) ranked.push_back(scored.At(i, suite));
  ranked.insert(ranked.end(), scored.defective.begin(), scored.defective.end());
  return ranked;
}

std::vector<Ranked> Ranker::Select(Suite suite, const Quota& quota) const {
  const Scored scored = Score(suite, quota.seconds.has_value());
  if (scored.roads.empty())
    return {scored.defective.begin(), scored.defective.begin() + (suite.empty() ? 0 : 1)};
  const Shortlist list = selector_->Choose(scored.roads, scored.scores, scored.order);
  const std::size_t count =
      quota.count.value_or(quota.seconds ? SIZE_MAX : std::max<std::size_t>(list.wanted, 1));
  std::vector<Ranked> chosen;
  double spent_s = 0;
  for (const std::size_t i : list.order) {
    if (chosen.size() == count) break;
    if (quota.seconds) {
      if (spent_s + scored.costs_s[i] > *quota.seconds) continue;
      spent_s += scored.costs_s[i];
    }
    chosen.push_back(scored.At(i, suite));
  }
  return chosen;
}

std::string Ranker::Encode() const {
  Json header{{"format_version", kSelectorFormatVersion},
              {"selector", entry_->name},
              {"seed", options_.seed},
              {"domain", ToJson(options_.domain)}};
  // A planner is stored whole, by the selector that drives it.
  if (options_.subject->model) header["subject"] = ToJson(*options_.subject);
  if (cost_line_) header["cost_line"] = {cost_line_->x, cost_line_->y};
  nn::Safetensors file{.metadata = {{std::string(kHeaderKey), ToText(header)}}};
  selector_->Save(file);
  return nn::EncodeSafetensors(file.tensors, file.metadata);
}

Ranker Ranker::Load(const std::filesystem::path& path, SelectorOptions options) {
  const std::string where = path.string();
  const nn::Safetensors file = nn::ReadSafetensors(path);
  const auto stored = file.metadata.find(std::string(kHeaderKey));
  if (stored == file.metadata.end())
    throw InputError("{}: not a selector from 'skidpad train selector'", where);
  const Json header = ParseJson(stored->second, where);
  CheckFormatVersion(header, where, kSelectorFormatVersion);
  const Fields fields(header, where,
                      {"format_version", "selector", "seed", "domain", "subject", "cost_line"});
  Ranker ranker;
  ranker.entry_ = &Selectors()[fields.Choice<std::size_t>("selector", SelectorNames())];
  options.seed = fields.Unsigned("seed");
  options.domain = StoredDomain(fields);
  if (fields.Has("subject")) {
    const StoredSubject subject = StoredSubjectFromJson(fields.Value("subject"), where);
    if (options.subject->sha256 != subject.sha256)
      options.subject = std::make_shared<Subject>(LoadSubject(subject.NameOr({})));
    if (options.subject->sha256 != subject.sha256)
      throw InputError("{}: was trained with another {}", where, subject.name.driver);
  }
  if (const std::vector<double> line = fields.Numbers("cost_line", {0, 1e18}); line.size() == 2)
    ranker.cost_line_ = Vec2{line[0], line[1]};
  ranker.options_ = std::move(options);
  try {
    ranker.selector_ = ranker.entry_->load(file, ranker.options_);
  } catch (const InputError& error) {
    throw InputError("{}: {}", where, error.what());
  }
  return ranker;
}

}  // namespace skidpad::selection
