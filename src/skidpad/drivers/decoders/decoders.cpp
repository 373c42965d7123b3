#include "skidpad/drivers/decoders/decoder.h"

namespace skidpad {

DecoderKind AngleDecoding();
DecoderKind BinsDecoding();
DecoderKind OffsetDecoding();
DecoderKind PathDecoding();
DecoderKind LaneMaskDecoding();

std::span<const DecoderKind> DecoderKinds() {
  static const std::array kinds{AngleDecoding(), BinsDecoding(), OffsetDecoding(), PathDecoding(),
                                LaneMaskDecoding()};
  return kinds;
}

}  // namespace skidpad
