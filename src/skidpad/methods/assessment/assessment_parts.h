#pragma once

// The tables and pictures of an assessment's report.

#include "skidpad/methods/assessment/alignment.h"
#include "skidpad/report/page.h"

namespace skidpad::assessment {

struct Assessed {
  std::filesystem::path folder;
  Framing framing;
  Plan plan;
  Results results;
};

// A photo whose masks ran all their iterations.
struct Descents {
  const PhotoResult* photo;
  std::array<const JournalEntry*, 3> by_channel{};  // Null for a mask that was not used.
};
std::vector<Descents> FullDescents(const Results& results);

// Which decision makers one task is done like, in words.
std::string Likeness(std::span<const Alignment> alignments);
ResultsTable AlignmentTable(const Plan& plan, std::span<const Alignment> alignments,
                            std::string_view deed);
ResultsTable EffectTable(const Assessed& run);
ResultsTable MaskTable(const Assessed& run);      // The paper's Table 2.
ResultsTable BreakingTable(const Assessed& run);  // A row for every photo that was varied.
ResultsTable ApartTable(const Assessed& run);
ResultsTable FactTable(const Plan& plan);
ResultsTable UnusedFactTable(const Plan& plan);

Page::Section MissSection(const Assessed& run);
Page::Section DescentSection(const Assessed& run);  // The paper's Figure 4.
Page::Section StripSection(const Assessed& run);

}  // namespace skidpad::assessment
