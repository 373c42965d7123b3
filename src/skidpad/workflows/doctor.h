#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "skidpad/drivers/driving_log.h"
#include "skidpad/drivers/fitting/card_fit.h"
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

// The checkup from driving, revised by how the model steers on recorded frames.
Checkup WithLogEvidence(const Checkup& driven, const Subject& subject, const DrivingLog& log,
                        int threads);

// The two ways to bring a model into this world by changing it, with their commands.
std::vector<std::string> AdaptingRemedies(const Subject& subject);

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

inline constexpr std::string_view kDoctorFolder = "skidpad-runs/doctor";

struct DoctorOptions {
  std::filesystem::path folder;  // For pictures and fitted cards.
  const DrivingLog* log = nullptr;
  bool fit = true;
  int threads = 1;
  decltype(FitOptions::on_progress) on_progress;
};

struct DoctorResult {
  Checkup checkup;
  std::optional<std::filesystem::path> fitted_card, input_image, camera_image, decoded_image;
  std::vector<std::string> caveats;
};

// All of `skidpad doctor`.
DoctorResult Doctor(const SubjectName& name, std::span<const Fields> overrides,
                    const DoctorOptions& options);

// If the model has no card, or only a starting one, fits one and puts that in `name`. Returns what
// the user should know of it. A card that the user has touched is tested as it stands.
std::vector<std::string> FitIfUnknown(SubjectName& name, std::span<const Fields> overrides,
                                      const FitOptions& options);

}  // namespace skidpad
