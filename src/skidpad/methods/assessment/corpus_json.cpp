#include <map>
#include <nlohmann/json.hpp>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/json.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/corpus.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

class JsonCorpus {
 public:
  JsonCorpus(const fs::path& folder, Paths images) : folder_(folder) {
    for (const fs::path& image : images) by_stem_.emplace(Lowercase(image.stem().string()), &image);
  }

  void Add(const fs::path& file) {
    try {
      const std::string text = ReadText(file, 1024 * kMegabyte);
      const bool is_annotation = text.find("\"category_id\"") != std::string::npos ||
                                 text.find("\"shapes\"") != std::string::npos;
      if (!is_annotation) return;
      const Json document = ParseJson(text, file.string());
      if (document.contains("shapes")) AddLabelMe(document, file);
      if (document.contains("annotations")) AddCoco(document, file);
    } catch (const Json::exception& error) {
      corpus.skipped.push_back(
          fmt::format("{}: is neither COCO nor LabelMe: {}", file.string(), error.what()));
    } catch (const InputError& error) {
      corpus.skipped.emplace_back(error.what());
    }
  }

  Corpus corpus;

 private:
  // Of images with that name, the one in the folder that the name or the annotation's file names.
  // Another file may have listed it already, as COCO's keypoints do.
  void AddPhoto(Photo photo, const fs::path& annotation) {
    std::ranges::replace(photo.name, '\\', '/');
    const auto [first, end] = by_stem_.equal_range(Lowercase(fs::path(photo.name).stem().string()));
    if (first == end) {
      corpus.skipped.push_back(
          fmt::format("{}: its photo '{}' is missing", annotation.string(), Excerpt(photo.name)));
      return;
    }
    const auto fit = [&](const auto& named) {
      const fs::path& image = *named.second;
      return std::tuple(
          image == (annotation.parent_path() / photo.name).lexically_normal(),
          image.string().ends_with('/' + photo.name),
          annotation.stem().string().ends_with(image.parent_path().filename().string()),
          std::distance(image.begin(), std::ranges::mismatch(image, annotation).in1));
    };
    photo.path = *std::ranges::max_element(first, end, {}, fit)->second;
    photo.name = photo.path.lexically_relative(folder_).string();
    const auto [place, is_new] = places_.emplace(photo.path, corpus.photos.size());
    if (is_new) {
      corpus.photos.push_back(std::move(photo));
    } else if (photo.objects.size() > corpus.photos[place->second].objects.size()) {
      corpus.photos[place->second] = std::move(photo);
    }
  }

  void AddCoco(const Json& document, const fs::path& file) {
    std::map<Json, std::string> names;
    for (const Json& category : document.at("categories"))
      names[category.at("id")] = category.at("name");
    std::map<Json, std::vector<Annotation>> objects;
    for (const Json& object : document.at("annotations")) {
      const auto name = names.find(object.at("category_id"));
      if (name == names.end())
        throw InputError("{}: no category has the id {}", file.string(),
                         Excerpt(ToText(object["category_id"])));
      const auto [left, top, width, height] = object.at("bbox").get<std::array<double, 4>>();
      objects[object.at("image_id")].push_back(
          {name->second, Area{{left, top}, {left + width, top + height}}});
    }
    for (const Json& image : document.at("images")) {
      AddPhoto({.name = image.at("file_name"),
                .objects = objects[image.at("id")],
                .annotated_size = {image.value("width", 0.0), image.value("height", 0.0)}},
               file);
    }
  }

  void AddLabelMe(const Json& document, const fs::path& file) {
    // People rename the two files together, and leave imagePath as it was.
    const std::string stated = document.value("imagePath", "");
    Photo photo{
        .name = by_stem_.contains(Lowercase(file.stem().string()))
                    ? file.stem().string() + fs::path(stated).extension().string()
                    : stated,
        .annotated_size = {document.value("imageWidth", 0.0), document.value("imageHeight", 0.0)}};
    for (const Json& shape : document.at("shapes")) {
      std::vector<Vec2> points;
      for (const Json& point : shape.at("points")) points.push_back({point.at(0), point.at(1)});
      if (points.size() < 2) continue;
      if (shape.value("shape_type", Json()) == "circle") {  // Its centre, and a point on its rim.
        const double radius = Distance(points[0], points[1]);
        points = {points[0] - Vec2{radius, radius}, points[0] + Vec2{radius, radius}};
      }
      Box box;
      for (const Vec2 point : points) box.Include(point);
      photo.objects.push_back({shape.at("label"), Area{box.low, box.high}});
    }
    AddPhoto(std::move(photo), file);
  }

  const fs::path& folder_;
  std::multimap<std::string, const fs::path*> by_stem_;
  std::map<fs::path, std::size_t> places_;
};

}  // namespace

Corpus ReadJsonAnnotations(const fs::path& folder, Paths annotations, Paths images) {
  JsonCorpus reader(folder, images);
  for (const fs::path& file : annotations) reader.Add(file);
  return std::move(reader.corpus);
}

}  // namespace skidpad::assessment
