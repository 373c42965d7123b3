#include "skidpad/report/results_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

std::string Joined(std::vector<std::string> cells, std::string_view separator,
                   std::string (*escape)(std::string_view)) {
  std::ranges::transform(cells, cells.begin(), escape);
  return fmt::to_string(fmt::join(cells, separator));
}

// Only what would end a cell, or start a tag or a link, so that a terminal shows few backslashes.
std::string MarkdownText(std::string_view text) {
  const std::string plain = Printable(text);
  std::string escaped;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char letter = plain[i];
    const char next = plain.c_str()[i + 1];
    if (letter == '|' || letter == '\\' || (letter == '<' && next != ' ') ||
        (letter == ']' && next == '('))
      escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string CsvCell(std::string_view text) {
  if (text == kMissingCell) return "";
  const std::string plain = Printable(text, "\n");
  const bool is_formula = Trim(plain).find_first_of("=+-@") == 0 && !ParseNumber(plain);
  std::string cell = is_formula ? "'" : "";
  for (const char letter : plain) cell.append(letter == '"' ? 2 : 1, letter);
  return plain.find_first_of(",;\"\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

std::string LatexText(std::string_view text) {
  std::string escaped;
  for (const char letter : Printable(text)) {
    if (std::string_view("&%$#_{}").find(letter) != std::string_view::npos) {
      escaped += {'\\', letter};
    } else if (std::string_view("\\^~<>|\"[]*").find(letter) != std::string_view::npos) {
      escaped += fmt::format("{{\\ttfamily\\char{}}}", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

}  // namespace

std::string Decimal(std::optional<double> value, int places) {
  return value ? fmt::format("{:.{}f}", *value, places) : std::string(kMissingCell);
}

std::string Percent(std::optional<double> share, int places) {
  return share ? fmt::format("{:.{}f}%", 100 * *share, places) : std::string(kMissingCell);
}

std::string PValueText(double p_value) { return fmt::format("{:.2g}", p_value); }

std::string ToMarkdown(const ResultsTable& table, std::string (*escape)(std::string_view)) {
  if (escape == nullptr) escape = MarkdownText;
  std::string text = fmt::format("### {}\n\n{}\n\n| {} |\n|", escape(table.title),
                                 escape(table.note), Joined(table.header, " | ", escape));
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
