#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/corpus.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

using ClassNames = std::map<double, std::string>;

// A data file's `names`, or one name a line.
ClassNames NamesIn(const fs::path& file) {
  const std::string text = ReadText(file, 16 * kMegabyte);
  ClassNames names;
  const auto append = [&](std::string_view name) {
    names.emplace(names.size(), RequireUtf8(name, file.string()));
  };
  if (!Lowercase(file.extension().string()).ends_with("ml")) {
    std::istringstream stream(text);
    for (std::string line; ReadLine(stream, line, kMegabyte);) {
      if (!Trim(line).empty()) append(Trim(line));
    }
    return names;
  }
  try {
    const YAML::Node document = YAML::Load(text);
    if (!document.IsMap() || !document["names"]) return {};
    for (const auto& name : document["names"]) {
      if (document["names"].IsMap()) {
        names[name.first.as<double>()] = RequireUtf8(name.second.as<std::string>(), file.string());
      } else {
        append(name.as<std::string>());
      }
    }
  } catch (const YAML::Exception& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
  return names;
}

// Beside the photo, or with "labels" for the last "images" in its path.
std::optional<fs::path> LabelsOf(const fs::path& image) {
  std::string path = fs::path(image).replace_extension(".txt").string();
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return path;
  const std::size_t at = Lowercase(path).rfind("/images/");
  if (at != std::string::npos && fs::is_regular_file(path.replace(at, 8, "/labels/"), ignored))
    return path;
  return std::nullopt;
}

// A row is a class, and then a centre and a size or the corners of an outline.
std::vector<Annotation> ObjectsIn(const fs::path& file, const ClassNames& names) {
  std::vector<Annotation> objects;
  for (TableReader table(file); table.NextRow();) {
    const std::size_t count = table.cells().size();
    const auto name = names.find(table.Number(0));
    if (name == names.end() || count < 5)
      throw InputError("{}: needs one of the {} classes, and four numbers or more", table.Where(),
                       names.size());
    const auto point = [&](std::size_t column) {
      return Vec2{table.Number(column), table.Number(column + 1)};
    };
    Box box;
    if (count <= 6) {  // A sixth is a confidence.
      for (const double side : {-0.5, 0.5}) box.Include(point(1) + point(3) * side);
    } else {
      for (std::size_t column = 1; column + 1 < count; column += 2) box.Include(point(column));
    }
    if (std::max(box.high.x, box.high.y) > 1.5)
      throw InputError("{}: a box must be in shares of the photo, from 0 to 1", table.Where());
    objects.push_back({name->second, Area{box.low, box.high}});
  }
  return objects;
}

}  // namespace

Corpus ReadYoloFolder(const fs::path& folder, Paths class_lists, Paths images) {
  if (std::ranges::none_of(images,
                           [](const fs::path& image) { return LabelsOf(image).has_value(); }))
    return {};
  // A split, such as train, has its data file in the folder above.
  std::vector<fs::path> lists(class_lists.begin(), class_lists.end());
  if (fs::exists(folder.parent_path() / "data.yaml"))
    lists.push_back(folder.parent_path() / "data.yaml");
  ClassNames names;
  for (const fs::path& list : lists) {
    const ClassNames own = NamesIn(list);
    if (!names.empty() && !own.empty() && own != names)
      throw InputError("{}: names other classes than an earlier file. Give one data set's folder",
                       list.string());
    if (names.empty()) names = own;
  }
  if (names.empty()) return {};
  Corpus corpus;
  for (const fs::path& image : images) {
    try {
      if (const std::optional<fs::path> labels = LabelsOf(image)) {  // The others are backgrounds.
        corpus.photos.push_back({.name = image.lexically_relative(folder).string(),
                                 .path = image,
                                 .objects = ObjectsIn(*labels, names),
                                 .annotated_size = kSharesOfPhoto});
      }
    } catch (const InputError& error) {
      corpus.skipped.emplace_back(error.what());
    }
  }
  return corpus;
}

}  // namespace skidpad::assessment
