// The car's speed, in the model's unit.
#include "skidpad/drivers/feeds/feed.h"

namespace skidpad {
namespace {

Feed ReadSpeedFeed(const Fields& table, const nn::Shape& /*input*/,
                   const std::vector<nn::Port>& /*outputs*/) {
  constexpr std::array<std::string_view, 3> kUnits{"m/s", "km/h", "mph"};
  constexpr std::array kPerMps{1.0, 3.6, 3600 / 1609.344};
  const double per_mps =
      kPerMps[table.Choice<std::size_t>("unit", kUnits)] * table.Number("scale", kModestNumber, 1);
  return {[per_mps](const FeedSources& sources, std::span<float> input) {
    std::ranges::fill(input, static_cast<float>(sources.speed_mps * per_mps));
  }};
}

}  // namespace

FeedKind SpeedFeed() { return {"speed", {"unit", "scale"}, ReadSpeedFeed}; }

}  // namespace skidpad
