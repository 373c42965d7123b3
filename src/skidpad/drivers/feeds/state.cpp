// Zero at the start of a drive, and then an output of the step before.
#include "skidpad/drivers/feeds/feed.h"

namespace skidpad {
namespace {

Feed ReadStateFeed(const Fields& table, const nn::Shape& shape,
                   const std::vector<nn::Port>& outputs) {
  const std::size_t output = FindPort(table, "output", outputs);
  if (nn::ElementCount(outputs[output].shape) != nn::ElementCount(shape)) {
    table.Reject("output", fmt::format("it is {}, and its input is {}",
                                       nn::ShapeText(outputs[output].shape), nn::ShapeText(shape)));
  }
  const auto fill = [output](const FeedSources& sources, std::span<float> input) {
    if (sources.last_step == nullptr) {
      std::ranges::fill(input, 0.0F);
      return;
    }
    const std::span<const float> next = sources.last_step->Output(output);
    if (next.size() != input.size()) throw InputError("the model's carried state changed its size");
    std::ranges::copy(next, input.begin());
  };
  return {.fill = fill, .carried_output = output};
}

}  // namespace

FeedKind StateFeed() { return {"state", {"output"}, ReadStateFeed}; }

}  // namespace skidpad
