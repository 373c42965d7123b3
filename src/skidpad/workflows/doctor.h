#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "skidpad/drivers/driving_log.h"
#include "skidpad/drivers/subject.h"

namespace skidpad {

enum class Diagnosis {
  kHealthy,
  kConstant,
  kInverted,  // It may be wrongly scaled as well.
  kWronglyScaled,
  kWrongImage,  // It drives with another range or colour space than its card gives.
  kCannotDrive,
  kWrongCard,     // It does not follow its own recorded frames, and no simple change mends that.
  kStrangeWorld,  // It follows those, and cannot drive here.
};
inline constexpr std::array<std::string_view, 8> kDiagnosisNames{
    "healthy",     "constant",     "inverted",   "wrongly-scaled",
    "wrong-image", "cannot-drive", "wrong-card", "strange-world"};

struct Checkup {
  Diagnosis diagnosis = Diagnosis::kHealthy;
  std::vector<std::string> findings;

  [[nodiscard]] bool ok() const { return diagnosis == Diagnosis::kHealthy; }
};

Json ToJson(const Checkup& checkup);
Checkup CheckupFromJson(const Json& stored, const std::string& where);

// If the model has no card, writes a starting one, and returns a finding that says so. Where the
// model's folder cannot be written, the card goes to `fallback_folder` and `name` is changed.
std::optional<std::string> EnsureCard(SubjectName& name,
                                      const std::filesystem::path& fallback_folder);

// Drives easy roads in the domain's car and road layout. A fault of the card is named only if
// mending it makes the model drive.
Checkup Examine(const Subject& subject, const Domain& domain, int threads);

// The checkup from driving, revised by how the model steers on recorded frames.
Checkup WithLogEvidence(const Checkup& driven, const Subject& subject, const DrivingLog& log,
                        int threads);

// The two ways to bring a model into this world, with their commands.
std::vector<std::string> AdaptingRemedies(const Subject& subject);

// The usual ranges and colours, each differing from `given` in one thing.
std::vector<ImageFormat> OtherImageFormats(const ImageFormat& given);
// Those two settings, as a card spells them.
std::string ImageSettingsText(const ImageFormat& format);

struct ModelView {
  Image frame;  // From the camera.
  Image input;  // As the network receives it.
};

// On an easy road. Nothing for a subject without a network.
std::optional<ModelView> SampleView(const Subject& subject, const Domain& domain);

inline constexpr std::string_view kDoctorFolder = "skidpad-runs/doctor";

struct DoctorResult {
  Checkup checkup;
  std::vector<std::filesystem::path> pictures;
  std::vector<std::string> caveats;
};

// All of `skidpad doctor`. The pictures go to `folder`. `log` may be null.
DoctorResult Doctor(SubjectName name, std::span<const Fields> overrides, const DrivingLog* log,
                    const std::filesystem::path& folder, int threads);

}  // namespace skidpad
