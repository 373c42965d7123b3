#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "skidpad/methods/assessment/picture.h"

namespace skidpad::assessment {

struct Annotation {
  std::string label;
  std::optional<Area> box;
};

// The annotated size of boxes that are given as shares of the photo.
inline constexpr Vec2 kSharesOfPhoto{1, 1};

// A listed photo. Its pixels are read only when they are needed.
struct Photo {
  std::string name;            // Unique in its corpus.
  std::filesystem::path path;  // Absolute, or empty for a drawn sign.
  std::uint64_t drawing_seed = 0;
  std::vector<Annotation> objects;
  std::string group;    // Photos of one sign share it.
  Vec2 annotated_size;  // What the boxes refer to, or zero if that is not stated.
};

struct Corpus {
  std::string name;
  std::vector<Photo> photos;
  std::vector<std::string> skipped;  // Each names a file and its fault.
};

// A folder in one of the layouts of docs/reference/assessment-inputs.md, a CSV list, or a COCO or
// YOLO data file.
Corpus ReadCorpus(const std::filesystem::path& path);

using Paths = std::span<const std::filesystem::path>;
// Each of these gives no photo and skips nothing if the files are not in its layout.
Corpus ReadVocFolder(const std::filesystem::path& folder, Paths annotations, Paths images);
Corpus ReadJsonAnnotations(const std::filesystem::path& folder, Paths annotations,
                           Paths images);  // COCO, LabelMe
Corpus ReadYoloFolder(const std::filesystem::path& folder, Paths class_lists, Paths images);
Corpus ReadListsOfBoxes(const std::filesystem::path& folder, Paths lists);
Corpus ReadPhotoList(const std::filesystem::path& path);

// `count` of each sign that can be drawn.
Corpus DrawnCorpus(int count, std::uint64_t seed);

// Sets groups from a table with the columns `photo` and `group`.
void ReadGroups(const std::filesystem::path& path, Corpus& corpus);

// Here and in a table of groups, a photo's name may lack its folder and its extension.
void KeepPhotos(std::span<const std::string> names, Corpus& corpus);

}  // namespace skidpad::assessment
