#pragma once

#include <functional>

#include "skidpad/drivers/domain.h"

namespace skidpad {

enum class ExportFormat { kOpenDrive, kSbft, kSdc };
inline constexpr std::array<std::string_view, 3> kExportFormatNames{"opendrive", "sbft", "sdc"};

struct ExportOptions {
  std::filesystem::path from;  // A run, a case, a folder of cases, or any file or folder of roads.
  ExportFormat format = ExportFormat::kOpenDrive;
  bool all = false;  // A run's passes as well as its failures.
  std::span<const Fields> overrides;
  std::filesystem::path out;  // A new or empty folder.
};

struct ExportedRoad {
  std::string id;
  std::vector<std::filesystem::path> files;  // The road's, and then its scenario's if it has one.
  std::vector<std::string> notes;            // On how its file was read.
};

// Returns why, for each entry that was left out. Throws an InputError if that is all of them.
std::vector<std::string> ExportRoads(const ExportOptions& options,
                                     const std::function<void(const ExportedRoad&)>& report);

}  // namespace skidpad
