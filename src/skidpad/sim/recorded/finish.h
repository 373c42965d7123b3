#pragma once

#include "skidpad/sim/recorded/recording.h"
#include "skidpad/sim/recorded/row_warp.h"
#include "skidpad/sim/scenery.h"

namespace skidpad {

// Puts the scene's weather and boards, and the recording car's bonnet, on rows of recorded pixels.
class Finish {
 public:
  Finish(const StoredRecording& recording, const Scene& scene);

  // `fill(y, row)` is called from the top down.
  Uprights Draw(const Pose& car, const View& view, const std::function<void(int, LevelRow)>& fill,
                Image& frame) const;

 private:
  void AddWeather(const Camera& camera, int y, int count, LevelRow row) const;
  void AddBonnet(const View& view, int y, LevelRow row, float* depths) const;

  const StoredRecording& recording_;
  Lighting lighting_, clear_;
  bool has_weather_;
  std::optional<Scenery> boards_;
  Texels bonnet_;  // Empty without one.
  int bonnet_top_;
};

}  // namespace skidpad
