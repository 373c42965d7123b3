#include "skidpad/methods/assessment/triples.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/gzip.h"
#include "skidpad/base/json.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/labels.h"

namespace skidpad::assessment {
namespace {

constexpr std::size_t kMaxJsonBytes = 32 * kMegabyte;
constexpr std::size_t kMaxTitleLines = 10;

constexpr std::string_view kRoadSigns =
#include "road_signs.tsv.inc"
    ;

// The start of `text` up to `mark`, which is taken off it.
std::string_view TakeUntil(std::string_view& text, char mark) {
  const std::string_view taken = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Between spaces a relation must be spelled as ConceptNet does it, since a title has spaces too.
bool IsTitle(const Cells& cells, char separator) {
  if (separator != ' ') return cells.size() < 3;
  return cells.size() != 3 || cells[1].empty() ||
         !(cells[1].starts_with("/r/") || cells[1] == "Synonym" ||
           Lowercase(cells[1].substr(1)) != cells[1].substr(1));
}

class Reader {
 public:
  Reader(const std::filesystem::path& path, const std::string& language,
         const std::function<void(const Triple&)>& take)
      : path_(path.string()),
        name_(path.filename().string()),
        prefix_("/c/" + language + "/"),
        take_(take) {}

  std::vector<std::string> Read(std::istream& stream) {
    while (std::isspace(stream.peek()) != 0) line_number_ += stream.get() == '\n' ? 1 : 0;
    if (stream.peek() == '{' || stream.peek() == '[') {
      ReadReplies(stream);
    } else {
      ReadLines(stream);
    }
    if (edges_ == 0) {
      throw InputError(
          "{}: holds no facts. A knowledge graph is ConceptNet's dump, a reply of its API, or rows "
          "of subject, relation and value",
          path_);
    }
    return notes_;
  }

 private:
  [[nodiscard]] bool IsInLanguage(std::string_view node) const {
    return node.starts_with(prefix_) ||
           (!node.starts_with("/c/") && !node.starts_with("http:") && !node.starts_with("https:"));
  }

  void Take(std::string_view subject, std::string_view relation, std::string_view value,
            std::string_view unit, std::size_t number) {
    ++edges_;
    if (!IsInLanguage(subject) || !IsInLanguage(value)) return;
    take_({ConceptOf(subject), RelationOf(relation), ConceptOf(value),
           fmt::format("{}, {} {}", name_, unit, number)});
  }

  [[noreturn]] void Reject(std::string_view line, std::string_view rule) const {
    throw InputError("{}, line {}: '{}': {}", path_, line_number_, Excerpt(line), rule);
  }

  void ReadLines(std::istream& stream) {
    for (TableReader table(stream, path_, line_number_ + 1); table.NextLine();) {
      const std::string& line = table.text();
      line_number_ = table.line();
      if (line.starts_with("/a/[") && line.find("]\t/r/") != std::string::npos) {
        TakeDumpLine(line);
      } else if (!Trim(line).starts_with('#') &&
                 line.find_first_not_of(" \t;|,\"") != std::string::npos) {
        TakeRow(table);
      }
    }
  }

  void TakeDumpLine(std::string_view line) {
    std::string_view rest = line;
    TakeUntil(rest, '\t');
    const std::string_view relation = TakeUntil(rest, '\t');
    const std::string_view subject = TakeUntil(rest, '\t');
    const std::string_view value = TakeUntil(rest, '\t');
    if (value.empty()) Reject(line, "needs an edge, a relation, a start and an end, between tabs");
    Take(subject, relation, value, "line", line_number_);
  }

  void TakeRow(TableReader& table) {
    const std::string& line = table.text();
    Cells cells = table.cells();
    if (edges_ == 0 && IsTitle(cells, table.separator()) && ++title_lines_ <= kMaxTitleLines)
      return;
    // A dump that went through a spreadsheet.
    if (cells.size() >= 4 && cells[0].starts_with("/a/")) cells = {cells[2], cells[1], cells[3]};
    if (edges_ == 0 && columns_.empty() && TakeHeader(cells)) return;
    const bool weighted = cells.size() == 4 && NumberInCell(cells[3]).has_value();
    if (cells.size() > std::max<std::size_t>(header_width_, weighted ? 4 : 3))
      Reject(line, "has too many cells. Put quotes around a value that holds the separator");
    const auto cell = [&](std::size_t part) {
      const std::size_t column = columns_.empty() ? part : columns_[part];
      if (column >= cells.size() || cells[column].empty())
        Reject(line, "needs a subject, a relation and a value");
      return RequireUtf8(cells[column], table.Where());
    };
    Take(cell(0), cell(1), cell(2), "line", line_number_);
  }

  bool TakeHeader(const std::vector<std::string>& cells) {
    using Names = std::vector<std::string_view>;
    std::vector<std::size_t> columns;
    for (const Names& names :
         {Names{"subject", "start", "head", "query"}, Names{"relation", "predicate", "rel"},
          Names{"value", "object", "end", "tail"}}) {
      const auto cell = std::ranges::find_first_of(cells, names, {}, NormalName);
      if (cell == cells.end()) return false;
      columns.push_back(static_cast<std::size_t>(cell - cells.begin()));
    }
    columns_ = columns;
    header_width_ = cells.size();
    return true;
  }

  void ReadReplies(std::istream& stream) {
    std::string text;
    for (std::array<char, 1U << 16U> block{};
         stream.read(block.data(), block.size()).gcount() > 0;) {
      text.append(block.data(), static_cast<std::size_t>(stream.gcount()));
      if (text.size() > kMaxJsonBytes)
        throw InputError("{}: JSON is limited to 32 MB. Use the dump's layout for more", path_);
    }
    const Json replies = ParseJson(text, path_);
    const Json* last = &replies;
    if (replies.is_object()) TakeReply(replies);
    for (std::size_t i = 0; replies.is_array() && i < replies.size(); ++i)
      TakeReply(*(last = &replies[i]));
    if (last->contains("view") && last->at("view").contains("nextPage")) {
      notes_.push_back(
          fmt::format("{} is one page of a longer reply, so facts may be missing.", path_));
    }
  }

  void TakeReply(const Json& reply) {
    if (reply.contains("error")) {
      const Json& error = reply["error"];
      throw InputError("{}: this is an error from the API, not its edges: {}", path_,
                       ToText(error.contains("details") ? error["details"] : error));
    }
    if (!reply.contains("edges")) return TakeEdge(reply);
    for (const Json& edge : reply["edges"]) TakeEdge(edge);
  }

  void TakeEdge(const Json& edge) {
    const auto address = [&](const char* key) -> std::string {
      const Json node = edge.contains(key) ? edge[key] : Json();
      const Json id = node.contains("@id") ? node["@id"] : node;
      if (id.is_string()) return id;
      throw InputError("{}, edge {}: {}: needs '{}' with an '@id'", path_, edges_ + 1,
                       Excerpt(ToText(edge)), key);
    };
    const std::array parts{address("start"), address("rel"), address("end")};
    Take(parts[0], parts[1], parts[2], "edge", edges_ + 1);
  }

  std::string path_, name_, prefix_;
  const std::function<void(const Triple&)>& take_;
  std::size_t line_number_ = 0, edges_ = 0, title_lines_ = 0, header_width_ = 0;
  std::vector<std::size_t> columns_;  // Of the subject, the relation and the value.
  std::vector<std::string> notes_;
};

}  // namespace

std::string ConceptOf(std::string_view text) {
  if (text.starts_with("/c/")) {
    for (int part = 0; part < 3; ++part) TakeUntil(text, '/');
    text = text.substr(0, text.find('/'));
  }
  std::string spaced;
  for (const char letter : PlainLowercase(RepairUtf8(text))) {
    if (letter == ',' || letter == '/' || letter == '&' || letter == ';') {
      spaced += " , ";
    } else {
      const bool parts_words =
          letter == '_' || letter == '-' || static_cast<unsigned char>(letter) < ' ';
      spaced += parts_words ? ' ' : letter;
    }
  }
  std::string words;
  for (std::string_view rest = Trim(spaced); !rest.empty();) {
    const std::string_view word = TakeUntil(rest, ' ');
    const bool is_article = (word == "a" || word == "an" || word == "the") && !rest.empty();
    if (!word.empty() && !is_article) (words += words.empty() ? "" : " ") += word;
  }
  return words;
}

std::string RelationOf(std::string_view text) {
  std::string relation = RepairUtf8(Trim(text.starts_with("/r/") ? text.substr(3) : text));
  std::erase_if(relation, [](unsigned char letter) { return letter < ' '; });
  return relation;
}

std::vector<std::string> ReadTriples(const std::filesystem::path& path, const std::string& language,
                                     const std::function<void(const Triple&)>& take) {
  const std::unique_ptr<std::istream> stream =
      path == kBundledGraph ? std::make_unique<std::istringstream>(std::string(kRoadSigns))
                            : OpenTextOrGzip(path);
  return Reader(path, language, take).Read(*stream);
}

}  // namespace skidpad::assessment
