#include "skidpad/methods/assessment/corpus.h"

#include <set>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/drawn_signs.h"
#include "skidpad/run/run_folder.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

// Formats that cannot be read count too, so that they are named and not passed over.
bool IsImageExtension(std::string_view extension) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".bmp",
                                       ".gif", ".tif", ".tiff", ".ppm", ".heic", ".avif"});
  return std::ranges::count(kExtensions, extension) > 0;
}

bool IsYamlExtension(std::string_view extension) {
  return extension == ".yaml" || extension == ".yml";
}

struct Listing {
  std::vector<fs::path> images, annotations, json_files, class_lists, lists;
  std::vector<std::string> unreadable;
  std::set<fs::path> visited;  // Links can form loops.

  void Add(const fs::path& folder) {
    std::error_code error;
    if (!visited.insert(fs::canonical(folder, error)).second) return;
    if (fs::exists(folder / kJournalName, error)) return;  // An earlier run.
    std::vector<fs::path> paths;
    for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error))
      paths.push_back(it->path());
    if (error)
      unreadable.push_back(
          fmt::format("{}: cannot be listed: {}", folder.string(), error.message()));
    std::ranges::sort(paths);
    for (const fs::path& path : paths) {
      const std::string name = path.filename().string();
      const std::string extension = Lowercase(path.extension().string());
      if (name.starts_with('.') || name == "__MACOSX") continue;
      if (fs::is_directory(path, error)) {
        Add(path);
      } else if (IsImageExtension(extension)) {
        images.push_back(path);
      } else if (extension == ".xml") {
        annotations.push_back(path);
      } else if (extension == ".csv") {
        lists.push_back(path);
      } else if (extension == ".json") {
        json_files.push_back(path);
      } else if (IsYamlExtension(extension) || extension == ".names" || name == "classes.txt") {
        class_lists.push_back(path);
      }
    }
  }
};

bool IsSplitFolder(const fs::path& name) {
  constexpr auto kSplits =
      std::to_array<std::string_view>({"train", "training", "val", "valid", "validation", "test",
                                       "testing", "eval", "images", "data", "dataset"});
  return std::ranges::count(kSplits, Lowercase(name.string())) > 0;
}

// The class is the first folder below `folder` and its splits, or else that folder itself.
Corpus ReadClassFolders(const fs::path& folder, std::span<const fs::path> images) {
  Corpus corpus;
  for (const fs::path& image : images) {
    const fs::path below = image.lexically_relative(folder);
    const fs::path folders = below.parent_path();
    const auto named = std::ranges::find_if_not(folders, IsSplitFolder);
    const fs::path label = named != folders.end() ? *named : folder.filename();
    corpus.photos.push_back(
        {.name = below.string(), .path = image, .objects = {{RepairUtf8(label.string())}}});
  }
  return corpus;
}

Corpus ReadFolder(const fs::path& folder) {
  Listing listing;
  listing.Add(folder);
  // A folder of VOC annotations has its photos in the folder beside it.
  if (listing.images.empty() && !listing.annotations.empty()) {
    for (const char* name : {"JPEGImages", "images", "Images"}) {
      if (fs::is_directory(folder.parent_path() / name)) listing.Add(folder.parent_path() / name);
    }
  }
  Corpus corpus = ReadVocFolder(folder, listing.annotations, listing.images);
  // A stray XML file does not make a VOC folder.
  if (corpus.photos.empty() && 2 * listing.annotations.size() < listing.images.size()) corpus = {};
  const auto is_open = [&] { return corpus.photos.empty() && corpus.skipped.empty(); };
  if (is_open()) corpus = ReadJsonAnnotations(folder, listing.json_files, listing.images);
  if (is_open()) corpus = ReadYoloFolder(folder, listing.class_lists, listing.images);
  if (is_open()) corpus = ReadListsOfBoxes(folder, listing.lists);
  const bool has_classes = std::ranges::any_of(
      listing.images, [&](const fs::path& image) { return image.parent_path() != folder; });
  if (is_open() && !has_classes && !listing.lists.empty()) {
    throw InputError("{}: has neither annotations nor class folders. For its list, give {}",
                     folder.string(), listing.lists[0].string());
  }
  if (is_open()) corpus = ReadClassFolders(folder, listing.images);
  std::ranges::move(listing.unreadable, std::back_inserter(corpus.skipped));
  return corpus;
}

Corpus ReadDataFile(const fs::path& file) {
  OpenFile(file);
  const fs::path folder = file.parent_path();
  Listing listing;
  listing.Add(folder);
  // COCO keeps its annotations in a folder of their own.
  if (listing.images.empty()) listing.Add(folder.parent_path());
  return IsYamlExtension(Lowercase(file.extension().string()))
             ? ReadYoloFolder(folder, {&file, 1}, listing.images)
             : ReadJsonAnnotations(folder, {&file, 1}, listing.images);
}

}  // namespace

Corpus ReadCorpus(const fs::path& path) {
  fs::path whole = fs::absolute(path).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  std::error_code ignored;
  const bool is_folder = fs::is_directory(whole, ignored);
  if (!is_folder && IsImageExtension(Lowercase(whole.extension().string()))) {
    throw InputError("{}: a corpus is a folder or a CSV list, which says what each photo shows",
                     path.string());
  }
  const std::string extension = Lowercase(whole.extension().string());
  Corpus corpus = is_folder                                            ? ReadFolder(whole)
                  : IsYamlExtension(extension) || extension == ".json" ? ReadDataFile(whole)
                                                                       : ReadPhotoList(path);
  corpus.name = RepairUtf8(whole.string());
  // A case stores its photo's path as JSON text.
  std::erase_if(corpus.photos, [&](const Photo& photo) {
    const std::string name = photo.path.string();
    if (RepairUtf8(name) == name) return false;
    corpus.skipped.push_back(name + ": the name is not UTF-8; rename the file");
    return true;
  });
  if (corpus.photos.empty()) {
    throw InputError(
        "{}: {}", path.string(),
        corpus.skipped.empty()
            ? "holds no photos. A corpus is a VOC, COCO, YOLO, LabelMe or GTSRB folder, one with a "
              "folder for each class, or a CSV list"
            : "no photo can be used. The first fault: " + corpus.skipped[0]);
  }
  std::ranges::stable_sort(corpus.photos, NaturalLess, &Photo::name);
  return corpus;
}

Corpus DrawnCorpus(int count, std::uint64_t seed) {
  Corpus corpus{.name = "drawn signs"};
  for (const std::string_view label : kDrawnLabels) {
    Rng rng(seed, label);
    for (int i = 1; i <= count; ++i) {
      corpus.photos.push_back({.name = fmt::format("drawn {} {}", label, i),
                               .drawing_seed = rng.Seed(),
                               .objects = {{std::string(label)}}});
    }
  }
  return corpus;
}

}  // namespace skidpad::assessment
