// The prepared frame, and for a stack those before it.
#include "skidpad/drivers/feeds/feed.h"

namespace skidpad {

Feed CameraFeed(const ImageFormat& format, int frame_step, const Preparation& preparation) {
  return {[&preparation, frame_step, frames = format.frames,
           size = nn::ElementCount(format.TensorShape())](const FeedSources& sources,
                                                          std::span<float> input) {
    for (int age = 0; age < frames; ++age) {
      const Image* frame = sources.frame;
      // Until the stack has filled, the first frame stands in for those before it.
      if (age > 0 && sources.earlier_frames != nullptr && !sources.earlier_frames->empty()) {
        const std::deque<Image>& earlier = *sources.earlier_frames;
        frame = &earlier[std::min<std::size_t>(age * frame_step, earlier.size()) - 1];
      }
      if (frame != nullptr) preparation.Apply(*frame, frames - 1 - age, input);
    }
    // A graph that was exported with a fixed batch gets the same in each place of it.
    for (std::size_t copy = size; copy < input.size(); copy += size)
      std::ranges::copy(input.first(size), input.subspan(copy).begin());
  }};
}

}  // namespace skidpad
