#pragma once

#include "skidpad/drivers/decoders/decoder.h"

namespace skidpad {

// Tints what the decoder's values mark, and draws the path. `frame` is the camera's, at any size.
void DrawOverlay(const Decoder& decoder, std::span<const float> values, std::span<const Vec2> path,
                 const Camera& camera, Image& frame);

}  // namespace skidpad
