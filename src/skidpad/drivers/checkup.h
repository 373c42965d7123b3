// The doctor's check: easy roads, and the simple faults of a card.
#pragma once

#include "skidpad/drivers/subject.h"

namespace skidpad {

enum class Diagnosis {
  kHealthy,
  kConstant,
  kInverted,  // It may be wrongly scaled as well.
  kWronglyScaled,
  kWrongImage,  // It drives with another range or colour space than its card gives.
  kCannotDrive,
  kWrongCard,       // It does not follow its own recorded frames, and no simple change mends that.
  kStrangeWorld,    // It follows those, and cannot drive here.
  kIncompleteCard,  // It drives with a fitted card, and not with its own.
};
inline constexpr std::array<std::string_view, 9> kDiagnosisNames{
    "healthy",      "constant",   "inverted",      "wrongly-scaled", "wrong-image",
    "cannot-drive", "wrong-card", "strange-world", "incomplete-card"};

struct Checkup {
  Diagnosis diagnosis = Diagnosis::kHealthy;
  std::vector<std::string> findings;
  double share_passed = 1;  // Of the easy roads. It is not stored.

  [[nodiscard]] bool ok() const { return diagnosis == Diagnosis::kHealthy; }
};

Json ToJson(const Checkup& checkup);
Checkup CheckupFromJson(const Json& stored, const std::string& where);

// Drives easy roads in the domain's car and road layout. A fault of the card is named only if
// mending it makes the model drive.
Checkup Examine(const Subject& subject, const Domain& domain, int threads);

// The usual ranges and colours, each differing from `given` in one thing.
std::vector<ImageFormat> OtherImageFormats(const ImageFormat& given);
// Those two settings, as a card spells them.
std::string ImageSettingsText(const ImageFormat& format);

struct ModelView {
  Image frame;                   // From the camera.
  Image input;                   // As the network receives it.
  std::optional<Image> decoded;  // The frame with its path or mask, if it gives one.
};

// On an easy road. Nothing for a subject without a network.
std::optional<ModelView> SampleView(const Subject& subject, const Domain& domain);

}  // namespace skidpad
