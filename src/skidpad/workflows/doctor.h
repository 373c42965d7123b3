#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "skidpad/drivers/checkup.h"
#include "skidpad/drivers/driving_log.h"
#include "skidpad/drivers/fitting/card_fit.h"

namespace skidpad {

// The checkup from driving, revised by how the model steers on recorded frames.
Checkup WithLogEvidence(const Checkup& driven, const Subject& subject, const DrivingLog& log,
                        int threads);

// The two ways to bring a model into this world by changing it, with their commands.
std::vector<std::string> AdaptingRemedies(const Subject& subject, const DrivingLog* log);

inline constexpr std::string_view kDoctorFolder = "skidpad-runs/doctor";

struct DoctorOptions {
  std::filesystem::path folder;  // For pictures and fitted cards.
  std::shared_ptr<const DrivingLog> log;
  bool fit = true;
  int threads = 1;
  decltype(FitOptions::on_progress) on_progress;
};

struct DoctorResult {
  Checkup checkup;
  std::optional<std::filesystem::path> fitted_card, input_image, camera_image, decoded_image;
  std::vector<std::string> caveats;
};

Json ToJson(const DoctorResult& result);

// All of `skidpad doctor`.
DoctorResult Doctor(const SubjectName& name, std::span<const Fields> overrides,
                    const DoctorOptions& options);

// If the model has no card, or only a starting one, fits one and puts that in `name`. Returns what
// the user should know of it. A card that the user has touched is tested as it stands.
std::vector<std::string> FitIfUnknown(SubjectName& name, std::span<const Fields> overrides,
                                      const FitOptions& options);

}  // namespace skidpad
