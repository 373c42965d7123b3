// Fixed values, such as a route command, repeated to fill the input.
#include "skidpad/drivers/feeds/feed.h"

namespace skidpad {
namespace {

Feed ReadConstantFeed(const Fields& table, const nn::Shape& shape,
                      const std::vector<nn::Port>& /*outputs*/) {
  const std::vector<double> values = table.Numbers("values", kModestNumber);
  if (values.empty()) table.Reject("values", "must list at least one number");
  if (nn::ElementCount(shape) % values.size() != 0)
    table.Reject("values", fmt::format("must fill the input, which is {}", nn::ShapeText(shape)));
  return {[values](const FeedSources& /*sources*/, std::span<float> input) {
    for (std::size_t i = 0; i < input.size(); ++i)
      input[i] = static_cast<float>(values[i % values.size()]);
  }};
}

}  // namespace

FeedKind ConstantFeed() { return {"constant", {"values"}, ReadConstantFeed}; }

}  // namespace skidpad
