#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace skidpad::assessment {

// In place of a path: the project's own small graph of road signs.
inline constexpr std::string_view kBundledGraph = "bundled";

struct Triple {
  std::string subject;
  std::string relation;
  std::string value;
  std::string source;  // Such as "facts.csv, line 3".
};

// Lower-case words without articles, from a phrase or a ConceptNet address:
// "A Stop Sign" and "/c/en/stop_sign/n" are both "stop sign". Commas stay, as words.
std::string ConceptOf(std::string_view text);
// "IsA" from "/r/IsA".
std::string RelationOf(std::string_view text);

// Streams ConceptNet's dump, a reply of its API, or a table of subject, relation and value; each
// may be gzipped. Edges with an end in another language are dropped. Returns notes for the user.
std::vector<std::string> ReadTriples(const std::filesystem::path& path, const std::string& language,
                                     const std::function<void(const Triple&)>& take);

}  // namespace skidpad::assessment
