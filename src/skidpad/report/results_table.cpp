#include "skidpad/report/results_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

constexpr std::string_view kMissing = "–";

std::string Joined(std::vector<std::string> cells, std::string_view separator,
                   std::string (*escape)(std::string_view)) {
  std::ranges::transform(cells, cells.begin(), escape);
  return fmt::to_string(fmt::join(cells, separator));
}

std::string MarkdownText(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '|') escaped += '\\';
    escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
  }
  return escaped;
}

std::string CsvCell(std::string_view text) {
  if (text == kMissing) return "";
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !ParseNumber(text);
  std::string cell = is_formula ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",;\"\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

std::string LatexText(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&%$#_{}").find(letter) != std::string_view::npos) {
      escaped += {'\\', letter};
    } else if (std::string_view("\\^~<>|\"[]*").find(letter) != std::string_view::npos) {
      escaped += fmt::format("{{\\ttfamily\\char{}}}", static_cast<int>(letter));
    } else {
      escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
    }
  }
  return escaped;
}

}  // namespace

std::string Decimal(std::optional<double> value, int places) {
  return value ? fmt::format("{:.{}f}", *value, places) : std::string(kMissing);
}

std::string Percent(std::optional<double> share, int places) {
  return share ? fmt::format("{:.{}f}%", 100 * *share, places) : std::string(kMissing);
}

std::string PValueText(double p_value) { return fmt::format("{:.2g}", p_value); }

std::string ToMarkdown(const ResultsTable& table, std::string (*escape)(std::string_view)) {
  if (escape == nullptr) escape = MarkdownText;
  std::string text = fmt::format("### {}\n\n{}\n\n| {} |\n|", table.title, table.note,
                                 Joined(table.header, " | ", escape));
  for (std::size_t i = 0; i < table.header.size(); ++i) text += "---|";
  for (const auto& row : table.rows) text += "\n| " + Joined(row, " | ", escape) + " |";
  return text + '\n';
}

std::string CsvLine(const std::vector<std::string>& cells) {
  return Joined(cells, ",", CsvCell) + '\n';
}

std::string ToCsv(const ResultsTable& table) {
  std::string text = CsvLine(table.header);
  for (const auto& row : table.rows) text += CsvLine(row);
  return text;
}

std::string ToLatex(const ResultsTable& table) {
  std::string text = fmt::format(
      "\\begin{{table}}\n\\centering\n\\caption{{{}. {}}}\n\\begin{{tabular}}{{l{}}}\n"
      "\\toprule\n{} \\\\\n\\midrule\n",
      LatexText(table.title), LatexText(table.note), std::string(table.header.size() - 1, 'r'),
      Joined(table.header, " & ", LatexText));
  for (const auto& row : table.rows) text += Joined(row, " & ", LatexText) + " \\\\\n";
  return text + "\\bottomrule\n\\end{tabular}\n\\end{table}\n";
}

void WriteTableFiles(const std::filesystem::path& stem, const ResultsTable& table) {
  WriteFileAtomically(stem.string() + ".csv", ToCsv(table), Durability::kKillOnly);
  WriteFileAtomically(stem.string() + ".tex", ToLatex(table), Durability::kKillOnly);
}

}  // namespace skidpad
