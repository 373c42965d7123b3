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

// A PASCAL VOC folder, a folder with a folder for each class, or a CSV list.
Corpus ReadCorpus(const std::filesystem::path& path);
Corpus ReadVocFolder(const std::filesystem::path& folder,
                     std::span<const std::filesystem::path> annotations,
                     std::span<const std::filesystem::path> images);
Corpus ReadPhotoList(const std::filesystem::path& path);

// `count` of each sign that can be drawn.
Corpus DrawnCorpus(int count, std::uint64_t seed);

// Sets groups from a table with the columns `photo` and `group`.
void ReadGroups(const std::filesystem::path& path, Corpus& corpus);

// Here and in a table of groups, a photo's name may lack its folder and its extension.
void KeepPhotos(std::span<const std::string> names, Corpus& corpus);

}  // namespace skidpad::assessment
