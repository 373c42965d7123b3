#include "skidpad/drivers/domain.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/road/road_files.h"

namespace skidpad {
namespace {

constexpr double kSbftOobTolerance = 0.95;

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
  domain.dusk = layer.Range("dusk", kShare, domain.dusk);
  domain.fog = layer.Range("fog", kShare, domain.fog);
}

Json RangeToJson(Interval range) {
  return range.low == range.high ? Json(range.low) : Json{range.low, range.high};
}

}  // namespace

Domain WithLayers(Domain domain, std::span<const Fields> layers) {
  for (const Fields& layer : layers) Apply(layer, domain);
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
    layout.lane_width_m = UsualLaneWidthM(layout.width_m);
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
  json["dusk"] = RangeToJson(domain.dusk);
  json["fog"] = RangeToJson(domain.fog);
  return json;
}

}  // namespace skidpad
