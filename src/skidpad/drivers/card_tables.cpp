#include "skidpad/drivers/card_tables.h"

#include "skidpad/base/text.h"
#include "skidpad/road/lane.h"

namespace skidpad {

std::size_t FindPort(const Fields& table, std::string_view key,
                     const std::vector<nn::Port>& ports) {
  const std::string name = table.Text(key);
  const auto found = std::ranges::find(ports, name, &nn::Port::name);
  if (found != ports.end()) return static_cast<std::size_t>(found - ports.begin());
  KeyList names(ports.size());
  std::ranges::transform(ports, names.begin(), &nn::Port::name);
  table.Reject(key, fmt::format("the model has no such {}. {}", key, SuggestName(name, names)));
}

double LeftSign(const Fields& table) {
  return table.Choice<Side>("positive", kSideNames) == Side::kLeft ? 1 : -1;
}

}  // namespace skidpad
