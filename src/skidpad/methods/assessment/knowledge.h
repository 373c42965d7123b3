#pragma once

#include <span>

#include "skidpad/methods/assessment/triples.h"

namespace skidpad::assessment {

struct KnowledgeGraph {
  std::vector<std::filesystem::path> files;
  std::vector<Triple> facts;  // Given in the assessment itself.
  std::string language = "en";
  int depth = 3;  // How many links are followed from an object.
};

// One thing that holds for an object. "red and white" makes two.
struct Fact {
  std::string subject;
  std::string relation;
  std::string value;
  std::string source;
  std::string path;  // The links from the object to the subject, such as "IsA road sign".
  bool is_link = false;
};

struct Knowledge {
  static constexpr std::size_t kMaxFacts = 2000;  // For each object; the nearest are kept.

  std::vector<std::vector<Fact>> facts;  // By object, nearest first.
  std::vector<std::string> notes;
};

// An object has the facts of what it IsA, and of its Synonyms and its forms (FormOf), whichever
// way round those two are stated. The files are read once, and memory does not grow with them.
Knowledge LookUp(const KnowledgeGraph& graph, std::span<const std::string> objects);

// Whether `value` holds the words of `phrase`, in order.
bool Mentions(std::string_view value, std::string_view phrase);

}  // namespace skidpad::assessment
