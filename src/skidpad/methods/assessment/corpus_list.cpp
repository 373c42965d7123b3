#include <map>
#include <set>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/corpus.h"
#include "skidpad/methods/assessment/labels.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHeaderSearchLines = 10;

// The column that a header's cell stands for, or nothing.
std::string ColumnNamed(std::string_view cell) {
  static const std::map<std::string, std::vector<std::string_view>> columns{
      {"photo", {"photo", "file", "filename", "filepath", "path", "image", "imagepath"}},
      {"label", {"label", "class", "classname", "category"}},
      {"group", {"group"}},
      {"xmin", {"xmin", "x1"}},
      {"ymin", {"ymin", "y1"}},
      {"xmax", {"xmax", "x2"}},
      {"ymax", {"ymax", "y2"}}};
  for (const auto& [column, names] : columns) {
    if (std::ranges::count(names, Squash(cell)) > 0) return column;
  }
  return "";
}

// A table with a column of photos and a `second` one. It needs no header if it has just those two.
class PhotoTable {
 public:
  PhotoTable(const fs::path& path, const std::string& second)
      : path_(path), stream_(OpenText(path)) {
    while (line_number_ < kHeaderSearchLines && NextLine()) {
      for (const char separator : {'\t', ';', '|', ','}) {
        separator_ = separator;
        cells_ = SplitCells(line_, separator);
        if (TakeHeader(second)) return;
        if (cells_.size() == 2 && IsPhotoName(cells_[0])) {
          columns_ = {{"photo", 0}, {second, 1}};
          width_ = 2;
          row_waits_ = true;
          return;
        }
      }
    }
    throw InputError("{}: needs a header with the columns 'photo' and '{}'", path.string(), second);
  }

  bool NextRow() {
    while (std::exchange(row_waits_, false) || NextLine()) {
      cells_ = SplitCells(line_, separator_);
      if (!cells_.empty()) return true;
    }
    return false;
  }

  [[nodiscard]] std::string Cell(const std::string& column) const {
    const auto found = columns_.find(column);
    return found != columns_.end() && found->second < cells_.size() ? cells_[found->second] : "";
  }
  [[nodiscard]] std::string Required(const std::string& column) const {
    if (std::ranges::count(line_, '"') % 2 != 0)
      throw InputError("{}: a quote is not closed. A cell must be on one line", Where());
    if (cells_.size() > width_) {
      throw InputError(
          "{}: has {} cells under {} columns. Put quotes around a cell that holds '{}'", Where(),
          cells_.size(), width_, separator_);
    }
    if (Cell(column).empty())
      throw InputError("{}: '{}' has no {}", Where(), Excerpt(line_), column);
    return Cell(column);
  }
  [[nodiscard]] std::string Where() const {
    return fmt::format("{}, line {}", path_.string(), line_number_);
  }

 private:
  static bool IsPhotoName(const std::string& cell) {
    const std::string name = Lowercase(cell);
    return name.ends_with(".png") || name.ends_with(".jpg") || name.ends_with(".jpeg");
  }

  bool NextLine() {
    if (!ReadLine(*stream_, line_, kMegabyte)) return false;
    ++line_number_;
    if (line_.size() > kMegabyte) throw InputError("{}: a line must be under 1 MB", Where());
    line_ = RepairUtf8(line_);
    return true;
  }

  bool TakeHeader(const std::string& second) {
    columns_.clear();
    std::string repeated;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const std::string column = ColumnNamed(cells_[i]);
      if (!column.empty() && !columns_.emplace(column, i).second) repeated = column;
    }
    width_ = cells_.size();
    if (!columns_.contains("photo") || !columns_.contains(second)) return false;
    if (!repeated.empty())
      throw InputError("{}: two columns could be the {}. Rename one", Where(), repeated);
    return true;
  }

  fs::path path_;
  std::unique_ptr<std::istream> stream_;
  std::string line_;
  std::size_t line_number_ = 0, width_ = 0;
  char separator_ = ',';
  std::map<std::string, std::size_t> columns_;
  std::vector<std::string> cells_;
  bool row_waits_ = false;
};

std::optional<Area> ReadBox(const PhotoTable& table, TableNumbers& numbers) {
  if ((table.Cell("xmin") + table.Cell("ymin") + table.Cell("xmax") + table.Cell("ymax")).empty())
    return std::nullopt;
  const auto number = [&](const std::string& column) {
    return numbers.Parse(table.Required(column), [&] { return table.Where() + ", " + column; });
  };
  const Area box{{number("xmin"), number("ymin")}, {number("xmax"), number("ymax")}};
  if (box.size() == 0) {
    throw InputError("{}: the box is empty; xmin must be below xmax, and ymin below ymax",
                     table.Where());
  }
  return box;
}

std::multimap<std::string, Photo*> ByEveryName(Corpus& corpus) {
  std::multimap<std::string, Photo*> photos;
  for (Photo& photo : corpus.photos) {
    const fs::path name = Lowercase(photo.name);
    for (const fs::path& form : std::set{name, name.filename(), name.stem()})
      photos.emplace(form.string(), &photo);
  }
  return photos;
}

}  // namespace

Corpus ReadPhotoList(const fs::path& path) {
  Corpus corpus;
  std::map<fs::path, std::size_t> index_of;
  TableNumbers numbers;
  for (PhotoTable table(path, "label"); table.NextRow();) {
    try {
      std::string name = table.Required("photo");
      std::ranges::replace(name, '\\', '/');
      const Annotation object{table.Required("label"), ReadBox(table, numbers)};
      const fs::path file = fs::absolute(path.parent_path() / name).lexically_normal();
      const auto [entry, is_new] = index_of.emplace(file, corpus.photos.size());
      if (is_new) corpus.photos.push_back({.name = name, .path = file});
      Photo& photo = corpus.photos[entry->second];
      photo.objects.push_back(object);
      if (photo.group.empty()) photo.group = table.Cell("group");
    } catch (const InputError& error) {
      corpus.skipped.emplace_back(error.what());
    }
  }
  return corpus;
}

void ReadGroups(const fs::path& path, Corpus& corpus) {
  const std::multimap<std::string, Photo*> photos = ByEveryName(corpus);
  for (PhotoTable table(path, "group"); table.NextRow();) {
    const std::string name = table.Required("photo");
    auto [photo, end] = photos.equal_range(Lowercase(name));
    if (photo == end) {
      corpus.skipped.push_back(
          fmt::format("{}: the corpus has no photo '{}'", table.Where(), Excerpt(name)));
    }
    for (; photo != end; ++photo) photo->second->group = table.Cell("group");
  }
}

void KeepPhotos(std::span<const std::string> names, Corpus& corpus) {
  const std::multimap<std::string, Photo*> photos = ByEveryName(corpus);
  std::set<std::string> kept;
  for (const std::string& name : names) {
    auto [photo, end] = photos.equal_range(Lowercase(name));
    if (photo == end) throw InputError("{}: has no photo '{}'", corpus.name, Excerpt(name));
    for (; photo != end; ++photo) kept.insert(photo->second->name);
  }
  std::erase_if(corpus.photos, [&](const Photo& photo) { return !kept.contains(photo.name); });
}

}  // namespace skidpad::assessment
