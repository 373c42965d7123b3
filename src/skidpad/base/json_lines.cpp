#include "skidpad/base/json_lines.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxEntryBytes = 32 * kMegabyte;

std::string BareName(std::string_view name) {
  std::string bare = NormalName(name);
  std::erase(bare, '_');
  return bare;
}

// Shows what it has read ahead, so that a run of letters can be taken at once.
class ReadAhead final : public std::streambuf {
 public:
  explicit ReadAhead(std::streambuf& source) : source_(source) {}

  [[nodiscard]] std::string_view waiting() const { return {gptr(), egptr()}; }
  void Skip(std::size_t count) { gbump(static_cast<int>(count)); }

 private:
  int_type underflow() override {
    if (source_.sgetc() == EOF) return EOF;
    // No more than is there, or a pipe's lines would wait for later ones.
    const std::streamsize count =
        std::clamp<std::streamsize>(source_.in_avail(), 1, std::ssize(letters_));
    setg(letters_.data(), letters_.data(), letters_.data() + source_.sgetn(letters_.data(), count));
    return traits_type::to_int_type(letters_[0]);
  }

  std::streambuf& source_;
  std::array<char, 8192> letters_{};
};

class EntrySplitter {
 public:
  EntrySplitter(std::istream& stream, std::size_t line) : buffer_(*stream.rdbuf()), line_(line) {}

  void Run(const EntryVisitor& take, const fs::path& path, bool (*is_part)(std::string_view)) {
    SkipBlanks();
    if (buffer_.sgetc() == '[') {
      Advance();
      SkipBlanks();
      if (buffer_.sgetc() == ']') return;
      const std::size_t first_line = line_;
      const std::string first =
          buffer_.sgetc() == '{' ? CutValue("", /*may_be_one_line=*/false) : "";
      if (first.empty() || is_part(first)) {  // The whole list is one entry.
        take(CutValue(first.empty() ? "[" : "[" + first + (buffer_.sgetc() == ']' ? "" : ","),
                      /*may_be_one_line=*/false),
             first_line);
      } else {
        take(first, first_line);
        while (buffer_.sgetc() != ']') {
          if (buffer_.sgetc() == EOF) {
            throw InputError("{}, line {}: the list is cut off before its ']'", path.string(),
                             line_);
          }
          TakeValue(take, /*may_be_one_line=*/false);
        }
        Advance();
        SkipBlanks();
      }
    }
    while (buffer_.sgetc() != EOF) TakeValue(take, /*may_be_one_line=*/true);
  }

 private:
  char Advance() {
    const auto letter = static_cast<char>(buffer_.sbumpc());
    if (letter == '\n' || (letter == '\r' && buffer_.sgetc() != '\n')) ++line_;
    return letter;
  }

  // Also skips comment lines and Markdown fences.
  void SkipBlanks() {
    const auto next_is = [&](std::string_view letters) {
      return letters.find(static_cast<char>(buffer_.sgetc())) != std::string_view::npos;
    };
    for (bool in_comment = false; buffer_.sgetc() != EOF; Advance()) {
      in_comment = (in_comment || next_is("#/`")) && !next_is("\r\n");
      if (!in_comment && !next_is(" \t\r\n,\x1a")) return;
    }
  }

  void TakeValue(const EntryVisitor& take, bool may_be_one_line) {
    const std::size_t first_line = line_;
    take(CutValue("", may_be_one_line), first_line);
  }

  // The rest of the value that `text` starts.
  std::string CutValue(std::string text, bool may_be_one_line) {
    JsonScanner scanner;
    for (const char letter : text) scanner.Take(letter);
    while (buffer_.sgetc() != EOF) {
      if (const std::size_t plain = scanner.TakePlain(buffer_.waiting()); plain > 0) {
        if (text.size() <= kMaxEntryBytes) text.append(buffer_.waiting().substr(0, plain));
        buffer_.Skip(plain);
        continue;
      }
      const char letter = Advance();
      if (text.size() <= kMaxEntryBytes) text.push_back(letter);
      scanner.Take(letter);
      const bool line_ends = letter == '\n' || letter == '\r';
      if (scanner.depth() <= 0 &&
          (line_ends || (!scanner.in_string() && (letter == '}' || letter == ']'))))
        break;
      // A damaged line of JSON Lines must not swallow the next entry.
      if (line_ends && may_be_one_line && buffer_.sgetc() == '{' && IsOneLine(text)) break;
    }
    SkipBlanks();
    return text;
  }

  static bool IsOneLine(std::string_view text) {
    return Trim(text).find_first_of("\r\n") == std::string_view::npos;
  }

  ReadAhead buffer_;
  std::size_t line_;
};

}  // namespace

void SplitJsonEntries(std::istream& stream, const fs::path& path, std::size_t first_line,
                      bool (*is_part)(std::string_view), const EntryVisitor& take) {
  EntrySplitter(stream, first_line).Run(take, path, is_part);
}

Json ParseJsonEntry(std::string_view text, const std::string& where) {
  if (text.size() > kMaxEntryBytes)
    throw InputError("{}: one entry may take up to {} MB", where, kMaxEntryBytes / kMegabyte);
  return ParseJson(text, where);
}

void ReadJsonValues(const fs::path& path,
                    const std::function<void(const Json&, const std::string&)>& visit) {
  SplitJsonEntries(
      *OpenText(path), path, 1, [](std::string_view) { return false; },
      [&](std::string_view text, std::size_t line) {
        const std::string where = fmt::format("{}, line {}", path.string(), line);
        visit(ParseJsonEntry(text, where), where);
      });
}

const Json* FindMember(const Json& object, std::string_view name) {
  if (!object.is_object()) return nullptr;
  const std::string wanted = BareName(name);
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (!value.is_null() && BareName(key) == wanted) return &value;
  }
  return nullptr;
}

}  // namespace skidpad
