#include "skidpad/drivers/domain.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include <ranges>
#include "skidpad/base/text.h"
#include "skidpad/road/road_files.h"
#include "skidpad/sim/recorded/recording.h"
#include "skidpad/sim/worlds/recorded.h"

namespace skidpad {
namespace {

constexpr double kSbftOobTolerance = 0.95;
constexpr std::array<std::string_view, 2> kHazardsNames{"none", "everyday"};

void Apply(const Fields& layer, Domain& domain) {
  domain.rules = layer.Choice<Rules>("rules", kRulesNames, domain.rules);
  domain.map_size_m = layer.Number("map_size", kMapSizesM, domain.map_size_m);
  domain.min_radius_m =
      std::max(kMinRadiusM, layer.Number("min_radius", {14, 1e6}, domain.min_radius_m));
  domain.layout.width_m = layer.Number("road_width", kRoadWidthsM, domain.layout.width_m);
  domain.layout.lane_width_m = layer.Number("lane_width", kLaneWidthsM, domain.layout.lane_width_m);
  domain.layout.driving_side = layer.Choice<Side>("side", kSideNames, domain.layout.driving_side);
  domain.layout.markings =
      layer.Choice<Markings>("markings", kMarkingsNames, domain.layout.markings);
  domain.car = layer.Choice<CarKind>("car", kCarNames, domain.car);
  domain.speed_limit_kmh = layer.Number("speed_limit", {1, 300}, domain.speed_limit_kmh);
  domain.risk = layer.Number("risk", {0.1, 3}, domain.risk);
  domain.oob_tolerance = layer.Number("oob_tolerance", kShare, domain.oob_tolerance);
  domain.jitter = layer.Number("jitter", {0, 5}, domain.jitter);
  if (layer.Has("hazards")) {
    domain.hazards = layer.Choice<bool>("hazards", kHazardsNames);
    if (domain.hazards == false)
      std::erase_if(domain.ranges,
                    [](const auto& range) { return !ConditionNamed(range.first).is_weather; });
  }
  for (const Condition& condition : AllConditions()) {
    if (layer.Has(condition.name))
      domain.ranges[condition.name] = layer.Range(condition.name, condition.range, {});
  }
}

Json RangeToJson(Interval range) {
  return range.low == range.high ? Json(range.low) : Json{range.low, range.high};
}

}  // namespace

Fields::Names DomainKeys() {
  static const std::vector<std::string_view> keys = [] {
    std::vector<std::string_view> all{
        "rules", "map_size",    "min_radius", "road_width",    "lane_width", "side",    "markings",
        "car",   "speed_limit", "risk",       "oob_tolerance", "jitter",     "hazards", "world"};
    std::ranges::transform(AllConditions(), std::back_inserter(all), &Condition::name);
    return all;
  }();
  return keys;
}

std::vector<const Condition*> Domain::Occasional() const {
  std::vector<const Condition*> occasional;
  if (hazards != true && ranges.empty()) return occasional;
  for (const Condition& condition : AllConditions()) {
    const Interval range = Range(condition);
    if (condition.IsHazard() && range.low < range.high && range.Contains(condition.harmless) &&
        !(condition.is_weather && ranges.contains(condition.name)))
      occasional.push_back(&condition);
  }
  return occasional;
}

Domain Domain::WithoutOccasional() const {
  Domain plain = *this;
  for (const Condition* condition : Occasional()) plain.ranges.erase(condition->name);
  plain.hazards.reset();
  return plain;
}

Conditions Domain::DrawConditions(std::uint64_t seed, Rng& rng) const {
  constexpr double kHazardsADrive = 2;
  Conditions drawn{seed};
  for (const Condition& condition : AllConditions()) {
    const Interval range = Range(condition);
    // Each of the others has a stream of its own, so that a new one changes no seed's roads.
    if (condition.is_weather) {
      drawn.levels[condition.name] = rng.Uniform(range);
    } else if (range.low != condition.harmless || range.high != condition.harmless) {
      drawn.levels[condition.name] = Rng(seed, condition.name, 1).Uniform(range);
    }
  }
  const std::vector<const Condition*> occasional = Occasional();
  for (const Condition* condition : occasional) {
    if (!Rng(seed, condition->name, 2)
             .Chance(kHazardsADrive / static_cast<double>(occasional.size())))
      drawn.levels.erase(condition->name);
  }
  return drawn;
}

Conditions Domain::MildestConditions(std::uint64_t seed) const {
  Conditions mildest{seed};
  for (const auto& [name, range] : ranges)
    mildest.levels[name] = std::clamp(ConditionNamed(name).harmless, range.low, range.high);
  return mildest;
}

Domain Domain::FixedAt(const Conditions& conditions) const {
  Domain fixed = *this;
  fixed.ranges.clear();
  fixed.hazards.reset();
  fixed.world = DrawnWorld();  // Cases store theirs apart.
  for (const Condition& condition : AllConditions()) {
    const double level = conditions[condition];
    if (level != condition.usual.low || level != condition.usual.high)
      fixed.ranges[condition.name] = {level, level};
  }
  return fixed;
}

double Domain::LaneWidthFor(double road_width_m) const {
  const bool has_one_lane =
      world->recording && world->recording()->layout.lane_centre_left_m() == 0;
  return has_one_lane ? road_width_m : UsualLaneWidthM(road_width_m);
}

std::shared_ptr<const World> WorldNamedIn(std::span<const Fields> layers) {
  for (const Fields& layer : layers | std::views::reverse) {
    if (!layer.Has("world")) continue;
    if (layer.Value("world").is_object()) return OpenWorld(layer);
    return layer.Text("world") == "drawn" ? DrawnWorld() : RecordedWorld(layer.Text("world"));
  }
  return nullptr;
}

Domain NewDomain(Domain defaults, std::span<const Fields> layers) {
  const std::shared_ptr<const World> world = WorldNamedIn(layers);
  if (!world || !world->recording) return WithLayers(std::move(defaults), layers);
  const RoadLayout recorded = world->recording()->layout;
  defaults.layout = recorded;
  defaults.min_radius_m = world->recording()->min_radius_m;
  defaults.ranges["dusk"] = {0, 0};
  Domain domain = WithLayers(std::move(defaults), layers);
  // A card describes a drawn road, but a flag can only be meant for this one.
  if (layers.back().Has("markings") && layers.back().Has("world"))
    layers.back().Reject("markings", "a recorded world has the markings of its recording");
  domain.layout.markings = recorded.markings;
  return domain;
}

Domain StoredDomain(const Fields& holder, std::string_view key) {
  return WithLayers({}, std::array{holder.Table(key, DomainKeys())});
}

Domain WithLayers(Domain domain, std::span<const Fields> layers) {
  for (const Fields& layer : layers) Apply(layer, domain);
  if (const std::shared_ptr<const World> world = WorldNamedIn(layers)) {
    // The same one may have moved.
    const bool stays_on_stretch = domain.world->stretch && IsSameWorld(*world, *domain.world);
    domain.world = stays_on_stretch ? OnStretch(*world, domain.world->stretch) : world;
  }
  const auto last_with = [&](std::string_view key) -> const Fields* {
    const auto found = std::ranges::find_if(layers.rbegin(), layers.rend(),
                                            [&](const Fields& layer) { return layer.Has(key); });
    return found == layers.rend() ? nullptr : &*found;
  };
  RoadLayout& layout = domain.layout;
  if (const Fields* layer = last_with("lane_width")) {
    if (layout.lane_width_m > layout.width_m) {
      layer->Reject("lane_width",
                    fmt::format("must not exceed the road's width of {} m", layout.width_m));
    }
  } else if (last_with("road_width") != nullptr) {
    layout.lane_width_m = domain.LaneWidthFor(layout.width_m);
  }
  if (domain.rules == Rules::kSbft && last_with("rules") != nullptr) {
    if (last_with("oob_tolerance") == nullptr) domain.oob_tolerance = kSbftOobTolerance;
    if (last_with("jitter") == nullptr) domain.jitter = 0;
  }
  return domain;
}

Json ToJson(const Domain& domain) {
  Json json;
  json["rules"] = NameOf(domain.rules, kRulesNames);
  json["map_size"] = domain.map_size_m;
  json["min_radius"] = domain.min_radius_m;
  json["road_width"] = domain.layout.width_m;
  json["lane_width"] = domain.layout.lane_width_m;
  json["side"] = NameOf(domain.layout.driving_side, kSideNames);
  json["markings"] = NameOf(domain.layout.markings, kMarkingsNames);
  json["car"] = NameOf(domain.car, kCarNames);
  json["speed_limit"] = domain.speed_limit_kmh;
  json["risk"] = domain.risk;
  json["oob_tolerance"] = domain.oob_tolerance;
  json["jitter"] = domain.jitter;
  if (domain.world->recording) json["world"] = *domain.world->stored;
  if (domain.hazards) json["hazards"] = NameOf(*domain.hazards, kHazardsNames);
  for (const Condition& condition : AllConditions()) {
    const Interval range = domain.Range(condition);
    const bool is_implied =
        domain.hazards == true && condition.IsHazard()
            ? !domain.ranges.contains(condition.name)
            : !condition.is_weather && range.low == condition.harmless && range.high == range.low;
    if (!is_implied) json[condition.name] = RangeToJson(range);
  }
  return json;
}

}  // namespace skidpad
