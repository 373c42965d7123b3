#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace skidpad {

// All of it is plain text, and stays text in every format.
struct ResultsTable {
  std::string title;
  std::string note;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

inline constexpr std::string_view kMissingCell = "–";

// For cells.
std::string Decimal(std::optional<double> value, int places);
std::string Percent(std::optional<double> share, int places = 1);
std::string PValueText(double p_value);

// For a terminal, unless `escape` is for a page that renders it.
std::string ToMarkdown(const ResultsTable& table,
                       std::string (*escape)(std::string_view) = nullptr);
// A cell that a spreadsheet would run as a formula gets a leading apostrophe.
std::string CsvLine(const std::vector<std::string>& cells);
std::string ToCsv(const ResultsTable& table);
// A `table` that needs the booktabs package.
std::string ToLatex(const ResultsTable& table);

// Writes `stem`.csv and `stem`.tex.
void WriteTableFiles(const std::filesystem::path& stem, const ResultsTable& table);

}  // namespace skidpad
