#include "skidpad/sim/worlds/recorded.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "skidpad/sim/recorded/landscapes.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// Every case of a run opens its world, so the last few stay open while their files are unchanged.
std::shared_ptr<const StoredRecording> OpenRecording(const fs::path& folder) {
  constexpr std::size_t kKept = 4;
  std::string key = folder.string();
  for (const std::string_view name : {kWorldIndexName, kWorldPicturesName}) {
    std::error_code error;
    const auto written = fs::last_write_time(folder / name, error);
    if (error) {
      throw InputError(
          "{}: the world is missing: {}. Say where it is with --world, or make one with 'skidpad "
          "world'",
          folder.string(),
          fs::exists(folder, error) ? fmt::format("that has no {}", name)
                                    : "there is no such folder");
    }
    key += fmt::format(" {} {}", written.time_since_epoch().count(),
                       fs::file_size(folder / name, error));
  }
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const StoredRecording>> open;
  const std::scoped_lock lock(mutex);
  if (!open.contains(key)) {
    auto recording = std::make_shared<const StoredRecording>(folder);
    if (open.size() == kKept) open.clear();
    open[key] = std::move(recording);
  }
  return open[key];
}

std::shared_ptr<const World> WorldAt(const std::string& folder, const std::string& sha256,
                                     std::optional<std::size_t> stretch) {
  Json stored{{"name", "recorded"}, {"version", 1}, {"folder", folder}, {"sha256", sha256}};
  if (stretch) stored["stretch"] = *stretch;
  const auto recording = [=] {
    std::shared_ptr<const StoredRecording> found = OpenRecording(folder);
    if (found->sha256 != sha256) {
      throw InputError(
          "{}: the world has changed since this was recorded: its hash is {:.12}, not {:.12}. Give "
          "the old "
          "one with --world, or this one to drive in it all the same",
          folder, found->sha256, sha256);
    }
    if (stretch >= found->stretches.size())
      throw InputError("{}: the world has no stretch {}", folder, *stretch);
    return found;
  };
  const auto build = [=](const Scene& scene) {
    const std::shared_ptr<const StoredRecording> found = recording();
    return stretch ? WarpedFrames(found, found->stretches[*stretch], scene)
                   : LaidLook(found, scene);
  };
  return std::make_shared<const World>(std::make_shared<Json>(std::move(stored)), build, recording,
                                       stretch);
}

}  // namespace

std::shared_ptr<const World> RecordedWorld(const fs::path& folder) {
  fs::path whole = (fs::absolute(folder) / "").lexically_normal().parent_path();
  if (whole.filename() == kWorldIndexName) whole = whole.parent_path();
  return WorldAt(whole, OpenRecording(whole)->sha256, std::nullopt);
}

std::shared_ptr<const World> OnStretch(const World& recorded, std::optional<std::size_t> stretch) {
  return WorldAt(recorded.stored->at("folder"), recorded.stored->at("sha256"), stretch);
}

bool IsSameWorld(const World& a, const World& b) {
  return a.stored->value("sha256", "") == b.stored->value("sha256", "");
}

WorldKind RecordedWorldKind() {
  return {
      "recorded", 1, {"folder", "sha256", "stretch"}, [](const Fields& stored, int /*version*/) {
        return WorldAt(
            stored.Text("folder"), stored.Text("sha256"),
            stored.Has("stretch") ? std::optional(stored.Unsigned("stretch")) : std::nullopt);
      }};
}

Lighting LightingOf(const Scene& scene) {
  Lighting lighting(scene.conditions);
  if (!scene.world->recording) return lighting;
  const std::shared_ptr<const StoredRecording> recording = scene.world->recording();
  const Recording::Look* look = &recording->looks[LookOf(*recording, scene)];
  if (const std::optional<std::size_t> stretch = scene.world->stretch) {
    const auto middle = static_cast<double>(std::midpoint(
        recording->stretches[*stretch].first_frame, recording->stretches[*stretch].end_frame));
    look = &*std::ranges::min_element(recording->looks, {}, [&](const Recording::Look& one) {
      return std::abs(static_cast<double>(one.horizon_frame) - middle);
    });
  }
  const Rgb noon = Lighting(Conditions{scene.conditions.seed}).light;
  lighting.asphalt = look->asphalt * lighting.light * Rgb{1 / noon.r, 1 / noon.g, 1 / noon.b};
  return lighting;
}

CentreLine CentreLineOf(const Scene& scene) {
  const std::optional<std::size_t> stretch = scene.world->stretch;
  if (!stretch) return {*scene.road, scene.layout.width_m};
  // A shrunk case ends before its stretch does.
  const Recording::Stretch whole = scene.world->recording()->stretches[*stretch];
  std::vector<Vec2> rest = whole.points;
  rest.insert(rest.end(), whole.beyond.begin(), whole.beyond.end());
  const auto end = std::ranges::min_element(
      rest, {}, [&](Vec2 point) { return Distance(point, scene.road->nodes().back()); });
  rest.erase(rest.begin(), end + 1);
  return {*scene.road, rest};
}

}  // namespace skidpad
