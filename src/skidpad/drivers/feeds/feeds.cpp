#include "skidpad/drivers/feeds/feed.h"

namespace skidpad {

FeedKind SpeedFeed();
FeedKind StateFeed();
FeedKind ConstantFeed();

std::span<const FeedKind> FeedKinds() {
  static const std::array kinds{SpeedFeed(), StateFeed(), ConstantFeed()};
  return kinds;
}

}  // namespace skidpad
