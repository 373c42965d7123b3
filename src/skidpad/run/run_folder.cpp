#include "skidpad/run/run_folder.h"

#include <algorithm>

#include "skidpad/base/error.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/hash.h"
#include "skidpad/run/folder_checks.h"
#include "skidpad/run/relocation.h"

namespace skidpad {

namespace fs = std::filesystem;

fs::path Manifest::DefaultFolder() const {
  std::string name = fmt::format("{}-{}", command, Sha256(ToText(IdentityOf(*this))).substr(0, 8));
  std::ranges::replace(name, ' ', '-');
  return fs::path("skidpad-runs") / name;
}

void WriteRunFile(const fs::path& folder, std::string_view name, Json content) {
  content["format_version"] = kRunFormatVersion;
  WriteFileAtomically(folder / name, ToPrettyText(content));
}

std::optional<Json> ReadRunFile(const fs::path& folder, std::string_view name) {
  const fs::path path = folder / name;
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return std::nullopt;
  Json content = ParseJson(ReadText(path, 16 * kMegabyte), path.string());
  CheckFormatVersion(content, path.string(), kRunFormatVersion);
  content.erase("format_version");
  return content;
}

bool IsRunFolder(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kManifestName, ignored);
}

Manifest ReadManifest(const fs::path& folder) {
  const std::optional<Json> stored = ReadRunFile(folder, kManifestName);
  if (!stored)
    throw InputError("{}: not a run folder, because it has no {}", folder.string(), kManifestName);
  const Fields fields(*stored, (folder / kManifestName).string(),
                      {"command", "seed", "settings", "subject", "program_version"});
  Manifest manifest{fields.Text("command"), fields.Unsigned("seed"), fields.Value("settings"),
                    fields.Value("subject"), fields.Text("program_version")};
  for (Json& setting : manifest.settings) RelocateWorld(setting, folder);
  return manifest;
}

std::string ToText(const JournalEntry& entry) {
  return fmt::format(R"({{"index":{},"stage":{},"case":{},"outcome":{}}})"
                     "\n",
                     entry.index, ToText(Json(entry.stage)), ToText(ToJson(entry.test)),
                     ToText(ToJson(entry.outcome)));
}

JournalReader::JournalReader(const fs::path& folder)
    : path_(folder / kJournalName), file_(OpenFile(path_)) {}

std::optional<JournalEntry> JournalReader::Next() {
  const std::string where = fmt::format("{}, line {}", path_.string(), count_ + 1);
  std::string line;
  for (int letter = file_.rdbuf()->sbumpc(); letter != '\n'; letter = file_.rdbuf()->sbumpc()) {
    if (letter == EOF) return std::nullopt;
    if (line.size() == kMaxCaseBytes)
      throw InputError("{}: is longer than the limit of {} MB", where, kMaxCaseBytes / kMegabyte);
    line.push_back(static_cast<char>(letter));
  }
  const Json stored = ParseJson(line, where);
  const Fields fields(stored, where, {"index", "stage", "case", "outcome"});
  if (fields.Unsigned("index") != count_)
    fields.Reject("index", fmt::format("must be {}; a line is missing or repeated", count_));
  bytes_read_ += line.size() + 1;
  JournalEntry entry{count_++, fields.Text("stage"), CaseFromJson(fields.Value("case"), where),
                     OutcomeFromJson(fields.Value("outcome"), where)};
  RelocateWorld(entry.test.spec, path_);
  return entry;
}

JournalEntry FirstEntry(const fs::path& folder) {
  const Manifest manifest = ReadManifest(folder);
  if (std::optional<JournalEntry> entry = JournalReader(folder).Next()) return std::move(*entry);
  throw InputError("{}: this run of '{}' has no case of its own. If it holds other runs, name one",
                   folder.string(), manifest.command);
}

fs::path CasePath(const fs::path& folder, const JournalEntry& entry) {
  return folder / (entry.outcome.excused ? "excused" : "cases") /
         fmt::format("{:06}.json", entry.index);
}

void ShelveEarlierRun(const fs::path& folder, const Manifest& manifest) {
  if (!IsRunFolder(folder)) return;
  const Manifest found = ReadManifest(folder);
  if (found.command != manifest.command ||
      WithoutPlaces(IdentityOf(found)) == WithoutPlaces(IdentityOf(manifest)))
    return;
  WritableFile journal(folder / kJournalName);
  if (!journal.TryLock())
    throw InputError("{}: another skidpad is writing this run", folder.string());
  // The manifest goes last, so a move that was killed goes on into the same place.
  fs::path shelf;
  for (int i = 1; shelf.empty() || IsRunFolder(shelf); ++i)
    shelf = folder / kShelfName / std::to_string(i);
  fs::create_directories(shelf);
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    const fs::path name = path.filename();
    if (name != kShelfName && name != kManifestName && !fs::exists(shelf / name))
      fs::rename(path, shelf / name);
  }
  fs::rename(folder / kManifestName, shelf / kManifestName);
}

std::unique_ptr<WritableFile> OpenRunFolder(const fs::path& folder, const Manifest& manifest) {
  CheckFolderSuits(folder, manifest);
  auto journal = std::make_unique<WritableFile>(folder / kJournalName);
  if (!journal->TryLock())
    throw InputError("{}: another skidpad is writing this run", folder.string());
  if (fs::exists(folder / kManifestName)) {
    CheckFolderSuits(folder, manifest);  // Another writer may have come and gone since.
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (IsUnfinishedWrite(entry.path())) fs::remove(entry.path());
    }
  } else {
    WriteManifest(folder, manifest);
  }
  return journal;
}

}  // namespace skidpad
