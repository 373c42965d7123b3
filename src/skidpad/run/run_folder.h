#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "skidpad/base/files.h"
#include "skidpad/run/case.h"

namespace skidpad {

inline constexpr int kRunFormatVersion = 2;
inline constexpr std::string_view kManifestName = "manifest.json";
inline constexpr std::string_view kJournalName = "journal.jsonl";
inline constexpr std::string_view kClockName = "clock.json";
inline constexpr std::string_view kShelfName = "earlier";

// All that decides a run's cases and outcomes.
struct Manifest {
  std::string command;
  std::uint64_t seed = 0;
  Json settings;
  Json subject;
  std::string program_version;  // Filled in when the run is created.

  // The same for manifests that resume one another.
  [[nodiscard]] std::filesystem::path DefaultFolder() const;
};

bool IsRunFolder(const std::filesystem::path& folder);
Manifest ReadManifest(const std::filesystem::path& folder);

struct JournalEntry {
  std::size_t index = 0;
  std::string stage;
  Case test;
  Outcome outcome;
};

// One line of the journal, with its line end.
std::string ToText(const JournalEntry& entry);

// Reads a run's journal. A last line that a kill cut short is not an entry.
class JournalReader {
 public:
  explicit JournalReader(const std::filesystem::path& folder);

  std::optional<JournalEntry> Next();
  [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  std::size_t count_ = 0;
  std::size_t bytes_read_ = 0;
};

// Throws an InputError unless the folder is a run with a case.
JournalEntry FirstEntry(const std::filesystem::path& folder);

// Where a failing entry's own file is.
std::filesystem::path CasePath(const std::filesystem::path& folder, const JournalEntry& entry);

// Creates the run, or checks that the one there has the same manifest. Returns its journal, locked
// against other writers. Any other folder is left untouched, with an InputError.
std::unique_ptr<WritableFile> OpenRunFolder(const std::filesystem::path& folder,
                                            const Manifest& manifest);

// If the folder holds another run of the same command, moves that into "earlier/N" inside it.
void ShelveEarlierRun(const std::filesystem::path& folder, const Manifest& manifest);

// A small versioned file of the run's beside the journal, such as "doctor.json".
void WriteRunFile(const std::filesystem::path& folder, std::string_view name, Json content);
std::optional<Json> ReadRunFile(const std::filesystem::path& folder, std::string_view name);

}  // namespace skidpad
