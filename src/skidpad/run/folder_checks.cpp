#include "skidpad/run/folder_checks.h"

#include <algorithm>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"
#include "skidpad/base/version.h"
#include "skidpad/drivers/planner.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// A run killed before its manifest was written leaves only these.
bool IsDebris(const fs::directory_entry& entry) {
  return IsUnfinishedWrite(entry.path()) ||
         (entry.path().filename() == kShelfName && IsRunFolder(entry.path() / "1")) ||
         (entry.path().filename() == kJournalName && entry.file_size() == 0);
}

}  // namespace

Json IdentityOf(const Manifest& manifest) {
  return {{"command", manifest.command},
          {"seed", manifest.seed},
          {"settings", manifest.settings},
          {"subject", manifest.subject}};
}

std::string FirstDifference(const Json& found, const Json& wanted) {
  if (found == wanted) return "";
  Json::json_pointer place(Json::diff(found, wanted).front().at("path").get<std::string>());
  if (!place.empty() && place.back() == "-") place.pop_back();  // One list is longer.
  const auto shown = [&](const Json& whole) {
    return whole.contains(place) ? Excerpt(ToText(whole.at(place))) : "unset";
  };
  return fmt::format("{} is {}, not {}", place.empty() ? "it" : place.to_string().substr(1),
                     shown(found), shown(wanted));
}

Json WithoutPlaces(Json identity) {
  if (!identity.is_object()) return identity;
  const bool fingerprinted = identity.contains("sha256");
  for (Json& member : identity) {
    const bool is_place = fingerprinted && member.is_string() && PlainText(member).starts_with('/');
    if (fingerprinted && member == kFirstPlanner) member = "planner";  // Its name in version 1.
    member = is_place ? Json("a file") : WithoutPlaces(std::move(member));
  }
  return identity;
}

void CheckFolderSuits(const fs::path& folder, const Manifest& manifest) {
  CheckFolderIsWritable(folder);
  // In this order, because another writer may create the run at any moment.
  const bool is_empty = std::ranges::all_of(fs::directory_iterator(folder), IsDebris);
  if (fs::exists(folder / kManifestName)) {
    const std::string difference = FirstDifference(WithoutPlaces(IdentityOf(ReadManifest(folder))),
                                                   WithoutPlaces(IdentityOf(manifest)));
    if (!difference.empty()) {
      throw InputError("{}: holds another run, where {}. It is left as it is; choose another --out",
                       folder.string(), difference);
    }
  } else if (!is_empty) {
    throw InputError(
        "{}: holds files that are not a run. It is left as it is; choose another --out",
        folder.string());
  }
}

void WriteManifest(const fs::path& folder, const Manifest& manifest) {
  Json stored = IdentityOf(manifest);
  stored["program_version"] = ProgramVersion();
  WriteRunFile(folder, kManifestName, stored);
}

}  // namespace skidpad
