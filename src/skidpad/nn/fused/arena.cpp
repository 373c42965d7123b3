#include "skidpad/nn/fused/arena.h"

#include <map>

namespace skidpad::nn::fused {
namespace {

std::size_t RoomFor(const Layout& value) { return (value.size() + kBlock - 1) / kBlock * kBlock; }

}  // namespace

Arena Arena::Sharing(const Plan& plan) {
  std::vector<std::size_t> last_uses(plan.values.size());
  for (std::size_t i = 0; i < plan.layers.size(); ++i) {
    for (const std::size_t value : plan.layers[i].Reads()) last_uses[value] = i;
  }
  Arena arena{std::vector<std::size_t>(plan.values.size())};
  std::map<std::size_t, std::size_t> live;  // Values by their start.
  const auto place = [&](std::size_t value) {
    if (last_uses[value] == SIZE_MAX) return;
    const std::size_t room = RoomFor(plan.values[value]);
    std::size_t start = 0;
    for (const auto& [taken, other] : live) {
      if (taken >= start + room) break;
      start = taken + RoomFor(plan.values[other]);
    }
    live[arena.starts[value] = start] = value;
    arena.size = std::max(arena.size, start + room);
  };
  for (const auto* lasting : {&plan.inputs, &plan.outputs}) {
    for (const std::size_t value : *lasting) {
      place(value);
      last_uses[value] = SIZE_MAX;
    }
  }
  for (std::size_t i = 0; i < plan.layers.size(); ++i) {
    std::ranges::for_each(plan.layers[i].outputs, place);
    std::erase_if(live, [&](const auto& entry) { return last_uses[entry.second] <= i; });
  }
  arena.sum_starts = arena.starts;
  return arena;
}

Arena Arena::Keeping(const Plan& plan) {
  Arena arena;
  const auto take = [&](const Layout& value) {
    return std::exchange(arena.size, arena.size + RoomFor(value));
  };
  for (const Layout& value : plan.values) arena.starts.push_back(take(value));
  arena.sum_starts = arena.starts;
  for (const Layer& layer : plan.layers) {
    if (layer.activation.NeedsItsInput())
      arena.sum_starts[layer.outputs[0]] = take(plan.values[layer.outputs[0]]);
  }
  return arena;
}

}  // namespace skidpad::nn::fused
