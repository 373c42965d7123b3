#include <map>
#include <set>

#include "skidpad/base/error.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/corpus.h"
#include "skidpad/methods/assessment/labels.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHeaderSearchLines = 10;

// The classes of the German Traffic Sign Recognition Benchmark, by their ids.
constexpr auto kGtsrbClasses = std::to_array<std::string_view>({"speed limit 20",
                                                                "speed limit 30",
                                                                "speed limit 50",
                                                                "speed limit 60",
                                                                "speed limit 70",
                                                                "speed limit 80",
                                                                "end of speed limit 80",
                                                                "speed limit 100",
                                                                "speed limit 120",
                                                                "no overtaking",
                                                                "no overtaking by lorries",
                                                                "priority at the next junction",
                                                                "priority road",
                                                                "yield",
                                                                "stop",
                                                                "no vehicles",
                                                                "no lorries",
                                                                "no entry",
                                                                "danger",
                                                                "bend to the left",
                                                                "bend to the right",
                                                                "double bend",
                                                                "uneven road",
                                                                "slippery road",
                                                                "road narrows",
                                                                "road works",
                                                                "traffic signals ahead",
                                                                "pedestrians",
                                                                "children",
                                                                "cyclists",
                                                                "ice or snow",
                                                                "wild animals",
                                                                "end of all limits",
                                                                "turn right",
                                                                "turn left",
                                                                "ahead only",
                                                                "ahead or right",
                                                                "ahead or left",
                                                                "keep right",
                                                                "keep left",
                                                                "roundabout",
                                                                "end of no overtaking",
                                                                "end of no overtaking by lorries"});

// The column that a header's cell stands for, or nothing.
std::string ColumnNamed(std::string_view cell) {
  static const std::map<std::string, std::vector<std::string_view>> columns{
      {"photo", {"photo", "file", "filename", "filepath", "path", "image", "imagepath"}},
      {"label", {"label", "class", "classname", "category"}},
      {"classid", {"classid"}},
      {"group", {"group"}},
      {"xmin", {"xmin", "x1", "roix1"}},
      {"ymin", {"ymin", "y1", "roiy1"}},
      {"xmax", {"xmax", "x2", "roix2"}},
      {"ymax", {"ymax", "y2", "roiy2"}}};
  for (const auto& [column, names] : columns) {
    if (std::ranges::count(names, Squash(cell)) > 0) return column;
  }
  return "";
}

// A table with a column of photos and a `second` one. It needs no header if it has just those two.
class PhotoTable {
 public:
  PhotoTable(const fs::path& path, const std::string& second) : table_(path) {
    for (std::size_t i = 0; i < kHeaderSearchLines && table_.NextRow(); ++i) {
      if (TakeHeader(second)) return;
      if (table_.cells().size() == 2 && IsPhotoName(table_.cells()[0])) {
        columns_ = {{"photo", 0}, {second, 1}};
        width_ = 2;
        row_waits_ = true;
        return;
      }
    }
    throw InputError("{}: needs a header with the columns 'photo' and '{}'", path.string(), second);
  }

  bool NextRow() { return std::exchange(row_waits_, false) || table_.NextRow(); }

  [[nodiscard]] bool Has(const std::string& column) const { return columns_.contains(column); }
  [[nodiscard]] bool IsGtsrb() const { return is_gtsrb_; }
  [[nodiscard]] std::string Where() const { return table_.Where(); }
  std::string Cell(const std::string& column) {
    return Has(column) ? table_.Text(columns_.at(column)) : "";
  }
  std::string Required(const std::string& column) {
    if (std::ranges::count(table_.text(), '"') % 2 != 0)
      throw InputError("{}: a quote is not closed. A cell must be on one line", Where());
    if (table_.cells().size() > width_) {
      throw InputError(
          "{}: has {} cells under {} columns. Put quotes around a cell that holds '{}'", Where(),
          table_.cells().size(), width_, table_.separator());
    }
    if (Cell(column).empty())
      throw InputError("{}: '{}' has no {}", Where(), Excerpt(table_.text()), column);
    return Cell(column);
  }
  double Number(const std::string& column) {
    Required(column);
    return table_.Number(columns_.at(column));
  }

 private:
  static bool IsPhotoName(const std::string& cell) {
    const std::string name = Lowercase(cell);
    return name.ends_with(".png") || name.ends_with(".jpg") || name.ends_with(".jpeg");
  }

  bool TakeHeader(const std::string& second) {
    columns_.clear();
    const Cells& cells = table_.cells();
    std::string repeated;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string column = ColumnNamed(cells[i]);
      if (!column.empty() && !columns_.emplace(column, i).second) repeated = column;
    }
    width_ = cells.size();
    is_gtsrb_ = !Has("label") && Has("classid") && std::ranges::count(cells, "roix1", Squash) > 0;
    if (Has("classid")) columns_.emplace("label", columns_.at("classid"));
    if (!Has("photo") || !Has(second)) return false;
    if (!repeated.empty())
      throw InputError("{}: two columns could be the {}. Rename one", Where(), repeated);
    return true;
  }

  TableReader table_;
  std::size_t width_ = 0;
  std::map<std::string, std::size_t> columns_;
  bool is_gtsrb_ = false;
  bool row_waits_ = false;
};

std::string LabelIn(PhotoTable& table) {
  if (!table.IsGtsrb()) return table.Required("label");
  const double id = table.Number("label");
  if (id < 0 || id >= kGtsrbClasses.size() || id != std::floor(id))
    throw InputError("{}: ClassId = {}: GTSRB's run from 0 to {}", table.Where(), id,
                     kGtsrbClasses.size() - 1);
  return std::string(kGtsrbClasses[static_cast<std::size_t>(id)]);
}

// GTSRB's training photos are frames of tracks, as in 00014/00003_00027.ppm.
std::string GroupIn(PhotoTable& table, const fs::path& file) {
  const std::string stem = file.stem().string();
  if (table.Has("group") || !table.IsGtsrb() || stem.find('_') == std::string::npos)
    return table.Cell("group");
  return (file.parent_path().filename() / stem.substr(0, stem.rfind('_'))).string();
}

bool ListsBoxes(const fs::path& list) {
  try {
    return PhotoTable(list, "label").Has("xmin");
  } catch (const InputError&) {
    return false;  // Some other table.
  }
}

std::optional<Area> ReadBox(PhotoTable& table) {
  if ((table.Cell("xmin") + table.Cell("ymin") + table.Cell("xmax") + table.Cell("ymax")).empty())
    return std::nullopt;
  const Area box{{table.Number("xmin"), table.Number("ymin")},
                 {table.Number("xmax"), table.Number("ymax")}};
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
  for (PhotoTable table(path, "label"); table.NextRow();) {
    try {
      std::string name = table.Required("photo");
      std::ranges::replace(name, '\\', '/');
      const Annotation object{LabelIn(table), ReadBox(table)};
      const fs::path file = fs::absolute(path.parent_path() / name).lexically_normal();
      const auto [entry, is_new] = index_of.emplace(file, corpus.photos.size());
      if (is_new) corpus.photos.push_back({.name = name, .path = file});
      Photo& photo = corpus.photos[entry->second];
      photo.objects.push_back(object);
      if (photo.group.empty()) photo.group = GroupIn(table, file);
    } catch (const InputError& error) {
      corpus.skipped.emplace_back(error.what());
    }
  }
  return corpus;
}

Corpus ReadListsOfBoxes(const fs::path& folder, Paths lists) {
  Corpus corpus;
  std::set<fs::path> listed;
  for (const fs::path& list : lists) {
    if (!ListsBoxes(list)) continue;
    Corpus part = ReadPhotoList(list);
    for (Photo& photo : part.photos) {
      photo.name = photo.path.lexically_relative(folder).string();
      if (listed.insert(photo.path).second) corpus.photos.push_back(std::move(photo));
    }
    std::ranges::move(part.skipped, std::back_inserter(corpus.skipped));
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
