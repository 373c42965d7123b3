#include <map>
#include <pugixml.hpp>
#include <set>

#include "skidpad/base/encoding.h"
#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/corpus.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

pugi::xml_node Child(const pugi::xml_node& parent, std::string_view name) {
  return parent.find_child(
      [&](const pugi::xml_node& node) { return Lowercase(node.name()) == name; });
}

std::string TextOf(const pugi::xml_node& parent, std::string_view name) {
  return std::string(Trim(Child(parent, name).text().get()));
}

Annotation ReadObject(const pugi::xml_node& object, const std::string& where) {
  Annotation annotation{RequireUtf8(TextOf(object, "name"), where)};
  if (annotation.label.empty()) throw InputError("{}: has no <name>", where);
  const pugi::xml_node box = Child(object, "bndbox");
  if (box.empty()) return annotation;
  const auto number = [&](std::string_view name) {
    const std::string text = TextOf(box, name);
    if (const std::optional<double> value = NumberInCell(text)) return *value;
    throw InputError("{}, <{}>: '{}' is not a plain number", where, name, Excerpt(text));
  };
  annotation.box = Area{{number("xmin"), number("ymin")}, {number("xmax"), number("ymax")}};
  if (annotation.box->size() == 0)
    throw InputError("{}: the box is empty; xmin must be below xmax, and ymin below ymax", where);
  return annotation;
}

// Also gives the photo's file name, as the annotation has it.
Photo ReadAnnotation(const fs::path& path) {
  const std::string text = ReadText(path, 16 * kMegabyte);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const std::string_view before = std::string_view(text).substr(0, parsed.offset);
    throw InputError("{}, line {}: not XML: {}", path.string(),
                     std::ranges::count(before, '\n') + 1, parsed.description());
  }
  const pugi::xml_node root = Child(document, "annotation");
  if (root.empty()) throw InputError("{}: has no <annotation>, so it is not VOC", path.string());
  const auto side = [&](std::string_view name) {
    return ParseNumber(TextOf(Child(root, "size"), name)).value_or(0);
  };
  Photo photo{.name = TextOf(root, "filename"), .annotated_size = {side("width"), side("height")}};
  for (const pugi::xml_node& node : root.children()) {
    if (Lowercase(node.name()) != "object") continue;
    photo.objects.push_back(
        ReadObject(node, fmt::format("{}, object {}", path.string(), photo.objects.size() + 1)));
  }
  return photo;
}

std::string KeyOf(const fs::path& path) { return Lowercase(path.stem().string()); }

// Of images with the same name, the one whose folder is nearest the annotation's. VOC's own
// segmentation masks and LabelMe's previews have the names of the photos.
int Nearness(const fs::path& image, const fs::path& annotation) {
  const std::string folder = Lowercase(image.parent_path().filename().string());
  if (folder.starts_with("segmentation") || folder.find("visuali") != std::string::npos ||
      folder.find("preview") != std::string::npos)
    return -1;
  const auto shared = std::distance(image.begin(), std::ranges::mismatch(image, annotation).in1);
  return 4 * static_cast<int>(shared) + (folder == "jpegimages" || folder == "images" ? 2 : 0) +
         (image.parent_path().filename() == annotation.parent_path().filename() ? 1 : 0);
}

}  // namespace

Corpus ReadVocFolder(const fs::path& folder, std::span<const fs::path> annotations,
                     std::span<const fs::path> images) {
  if (annotations.empty()) return {};
  std::map<std::string, std::vector<const fs::path*>> by_key;
  for (const fs::path& image : images) by_key[KeyOf(image)].push_back(&image);
  std::set<std::string> annotated;
  std::set<const fs::path*> taken;
  Corpus corpus;
  for (const fs::path& annotation : annotations) {
    annotated.insert(KeyOf(annotation));
    try {
      Photo photo = ReadAnnotation(annotation);
      // People rename the two files together, and leave <filename> as it was.
      const std::string stated = photo.name.substr(photo.name.find_last_of("/\\") + 1);
      const auto found =
          by_key.find(by_key.contains(KeyOf(annotation)) ? KeyOf(annotation) : KeyOf(stated));
      if (found == by_key.end())
        throw InputError("{}: its photo '{}' is missing", annotation.string(), Excerpt(stated));
      const fs::path* image = std::ranges::max(found->second, {}, [&](const fs::path* path) {
        return std::pair(Nearness(*path, annotation), path->filename() == stated);
      });
      if (!taken.insert(image).second)
        throw InputError("{}: {} has another annotation", annotation.string(), image->string());
      annotated.insert(found->first);
      photo.path = *image;
      photo.name =
          (found->second.size() == 1 ? image->filename() : image->lexically_relative(folder));
      corpus.photos.push_back(std::move(photo));
    } catch (const InputError& error) {
      corpus.skipped.emplace_back(error.what());
    }
  }
  for (const fs::path& image : images) {
    if (!annotated.contains(KeyOf(image)))
      corpus.skipped.push_back(image.string() + ": has no annotation");
  }
  return corpus;
}

}  // namespace skidpad::assessment
