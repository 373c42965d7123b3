#include "skidpad/methods/rebuilding/rebuilding.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/drivers/model_card.h"
#include "skidpad/methods/rebuilding/assembly.h"
#include "skidpad/methods/rebuilding/edges.h"
#include "skidpad/methods/rebuilding/world_page.h"
#include "skidpad/road/polyline.h"
#include "skidpad/road/road_files.h"

namespace skidpad::rebuilding {
namespace {

namespace fs = std::filesystem;

constexpr double kShortestPartM = 45;

// A world is made in a folder beside its own, which goes when this does. A kill leaves that folder,
// and the next attempt takes it over.
class Workshop {
 public:
  explicit Workshop(fs::path out)
      : out_(std::move(out)),
        path_(out_.parent_path() / ("." + out_.filename().string() + ".unfinished")) {
    CheckFolderIsWritable(path_);
    if (!lock_.emplace(path_ / "lock").TryLock())
      throw InputError("{}: another skidpad is writing this world", out_.string());
    for (const fs::path& folder : {world(), frames()}) fs::remove_all(folder);
    fs::create_directory(world());
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path world() const { return path_ / "world"; }
  [[nodiscard]] fs::path frames() const { return path_ / "frames"; }
  void Deliver() const {
    if (!fs::exists(out_)) return fs::rename(world(), out_);
    // An empty folder may be someone's current one, so it stays.
    for (const std::string_view name :
         {kWorldPicturesName, std::string_view("report.html"), kWorldIndexName})
      fs::rename(world() / name, out_ / name);
  }

 private:
  fs::path out_, path_;
  std::optional<WritableFile> lock_;
};

// New roads hold their bends for long, so a short kink of the recording does not count. Even after
// a straight one they must bend, or no search has anything to try.
double TightestLastingBendM(std::span<const Route> routes) {
  constexpr double kLastingM = 50;
  constexpr double kGentlestM = 60;
  double most = 1 / kGentlestM;
  for (const Route& route : routes) {
    for (int along_m = 0; along_m + kLastingM <= route.line.length_m(); ++along_m)
      most =
          std::max(most, std::abs(route.line.CurvatureAt(along_m + kLastingM / 2, kLastingM / 2)));
  }
  return std::max(kMinRadiusM, std::floor(1 / most + 1e-9));
}

class Rebuilder {
 public:
  Rebuilder(const RebuildOptions& options, fs::path out)
      : options_(options), world_{std::move(out)} {
    for (const Fields& layer : options.stated) {
      ReadCamera(layer, world_.camera, stated_rate_hz_);
      if (layer.Has("lane_width")) lane_width_m_ = layer.Number("lane_width", kLaneWidthsM);
    }
  }

  RebuiltWorld Go() {
    const Workshop workshop(world_.folder);
    Report(0, "reading the frames");
    Open(workshop.frames());
    const std::vector<Clip> clips = UnbrokenClips(footage_);
    Report(0.05, "fitting the camera");
    calibration_ = Calibrate(footage_, clips, AssumedRig(), GivenKeys(), options_.threads);
    paths_ = FindPaths(footage_, clips, calibration_, options_.threads,
                       [&](double share) { Report(0.25 + 0.45 * share, "following the car"); });
    DropPartsUnder(0.5 * kShortestPartM * std::exp(calibration_.rig[kLogHeight]) / 1.3);
    Report(0.7, "finding the road");
    FoundRoad road = FindRoad(footage_, paths_, calibration_, options_.threads);
    SetScale(road);

    std::vector<Route> routes;
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      if (!IsLongEnough(paths_[i], kShortestPartM)) continue;
      // Onto a map, like any other road.
      const Vec2 shift = Vec2{50, 50} - BoundsOf(road.middles[i]).low;
      Translate(road.middles[i], shift);
      for (Path::Stop& stop : paths_[i].stops) stop.pose.origin = stop.pose.origin + shift;
      routes.emplace_back(paths_[i], std::move(road.middles[i]));
    }
    if (routes.empty()) RefuseShortParts();
    Report(0.85, "writing the world");
    Describe(routes);
    WriteWorld({.camera = world_.camera,
                .layout = world_.layout,
                .trusted_m = world_.trusted_m,
                .bonnet_rows = BonnetRows(),
                .min_radius_m = world_.min_radius_m},
               routes, footage_, calibration_, workshop.world(), options_.threads);
    const auto recording = std::make_shared<const StoredRecording>(workshop.world());
    world_.stretches = recording->stretches.size();
    WriteFileAtomically(workshop.world() / world_.report().filename(),
                        WorldPage(world_, footage_.path, routes, recording));
    workshop.Deliver();
    Report(1, "");
    return world_;
  }

 private:
  void Report(double share_done, std::string_view stage) const {
    if (options_.on_progress) options_.on_progress(share_done, stage);
  }
  [[nodiscard]] bool Stated(std::string_view key) const {
    return std::ranges::any_of(options_.stated,
                               [&](const Fields& layer) { return layer.Has(key); });
  }
  [[nodiscard]] bool HasSpeed() const {
    return footage_.frames.size() > 1 && footage_.StepAfterM(0);
  }

  void Open(const fs::path& scratch) {
    const Camera stated = world_.camera;
    footage_ = OpenFootage(
        options_.recording,
        {scratch, Stated("width") ? std::optional(stated.width) : std::nullopt,
         Stated("height") ? std::optional(stated.height) : std::nullopt,
         Stated("rate_hz") ? std::optional(stated_rate_hz_) : std::nullopt, options_.threads});
    if (!HasSpeed() && !lane_width_m_ && !Stated("height_m")) {
      throw InputError(
          "{}: has no {}, so its scale is unknown. Give --lane-width, such as 3.5, or the camera's "
          "--height-m{}",
          footage_.path.string(),
          footage_.frames[0].has_speed ? "times in its images' names" : "speed",
          footage_.frames[0].has_speed ? " or --rate-hz" : "");
    }
    world_.camera = {footage_.width,
                     footage_.height,
                     2 * std::atan(std::tan(Radians(30)) * footage_.height / footage_.width),
                     {0.4, 0},
                     1.3};
    for (const Fields& layer : options_.stated) ReadCamera(layer, world_.camera, stated_rate_hz_);
  }

  [[nodiscard]] Rig AssumedRig() const {
    const Camera& camera = world_.camera;
    return Rig{{std::log(camera.focal_px() / camera.height), camera.pitch_rad,
                std::log(camera.height_m), camera.yaw_rad, 0, camera.offset_m.x + rear_axle_m_}};
  }
  [[nodiscard]] std::bitset<kRigKeys> GivenKeys() const {
    std::bitset<kRigKeys> given;
    given[kLogFocal] = Stated("vertical_fov_deg") || Stated("horizontal_fov_deg");
    given[kPitch] = Stated("pitch_deg");
    given[kLogHeight] = Stated("height_m");
    given[kYaw] = Stated("yaw_deg");
    given[kLever] = Stated("forward_m");
    return given;
  }

  bool IsLongEnough(const Path& path, double least_m) {
    if (path.stops.back().driven_m >= least_m) return true;
    footage_.notes.push_back(
        fmt::format("Frames {} to {} are left out: they cover too little road.",
                    footage_.frames[path.stops.front().frame].number + 1,
                    footage_.frames[path.stops.back().frame].number + 1));
    return false;
  }
  void DropPartsUnder(double least_m) {
    std::erase_if(paths_, [&](const Path& path) { return !IsLongEnough(path, least_m); });
    if (paths_.empty()) RefuseShortParts();
  }
  [[noreturn]] void RefuseShortParts() const {
    const auto& notes = footage_.notes;
    throw InputError(
        "{}: shows too little motion: a world needs {:g} m of driving without a break. {}",
        footage_.path.string(), kShortestPartM,
        fmt::join(std::span(notes).first(std::min<std::size_t>(notes.size(), 3)), " "));
  }

  // A stated height counts first, then a stated lane, and then the logged speed.
  void SetScale(FoundRoad& road) {
    RoadLayout& layout = world_.layout = road.layout;
    if (!lane_width_m_) {
      if (kLaneWidthsM.Contains(layout.lane_width_m) && kRoadWidthsM.Contains(layout.width_m))
        return;
      throw InputError(
          "{}: its lane comes to {:.2g} m, and the car needs {:g} to {:g} m. Check the unit of the "
          "speed, or give --lane-width",
          footage_.path.string(), layout.lane_width_m, kRoadWidthsM.low, kRoadWidthsM.high);
    }
    const double factor = *lane_width_m_ / layout.lane_width_m;
    if (std::abs(factor - 1) > 0.15 && (HasSpeed() || Stated("height_m"))) {
      world_.notes.push_back(
          fmt::format("By the {}, the lane would be {:.2f} m wide, and not {:g}.",
                      Stated("height_m") ? "camera's height" : "logged speed", layout.lane_width_m,
                      *lane_width_m_));
    }
    layout.width_m = std::clamp(layout.width_m / layout.lane_width_m * *lane_width_m_,
                                kRoadWidthsM.low, kRoadWidthsM.high);
    layout.lane_width_m = *lane_width_m_;
    if (Stated("height_m")) return;
    calibration_.rig[kLogHeight] += std::log(factor);
    if (calibration_.fitted[kLever]) calibration_.rig[kLever] *= factor;
    for (Path& path : paths_) path.Scale(factor);
    for (std::vector<Vec2>& middle : road.middles) {
      for (Vec2& point : middle) point = point * factor;
    }
  }

  void Describe(std::span<const Route> routes) {
    const Rig& rig = calibration_.rig;
    Camera& camera = world_.camera;
    camera.vertical_fov_rad = 2 * std::atan(0.5 / std::exp(rig[kLogFocal]));
    camera.height_m = std::exp(rig[kLogHeight]);
    camera.pitch_rad = rig[kPitch];
    camera.yaw_rad = rig[kYaw];
    camera.offset_m.x = std::clamp(rig[kLever] - rear_axle_m_, -20.0, 20.0);
    if (!Stated("left_m")) world_.assumed.insert("left_m");
    if (!GivenKeys()[kLever] && !calibration_.fitted[kLever]) world_.assumed.insert("forward_m");
    if (!GivenKeys()[kLogFocal] && !calibration_.fitted[kLogFocal]) {
      world_.assumed.insert("vertical_fov_deg");
      world_.notes.emplace_back(
          "The car turns too little to show the field of view, so 60° across is assumed. If that "
          "is "
          "wrong, so are the world's proportions: give --horizontal-fov-deg.");
    }
    world_.rate_hz = footage_.rate_hz;
    world_.trusted_m = TrustedM(footage_, paths_, calibration_, options_.threads);
    world_.min_radius_m = TightestLastingBendM(routes);
    world_.parts = routes.size();
    for (const Route& route : routes) {
      const double driven_m = route.path->stops.back().driven_m;
      world_.recorded_m += driven_m;
      world_.length_m += route.path->lap_m.value_or(driven_m);
    }
    world_.splits = footage_.notes;
    world_.skipped = footage_.skipped;
  }

  [[nodiscard]] std::vector<int> BonnetRows() const {
    const std::vector<double>& tops = calibration_.bonnet_tops;
    std::vector<int> rows(footage_.width);
    for (std::size_t x = 0; x < rows.size(); ++x)
      rows[x] = std::max(
          1, static_cast<int>(std::lround(tops[x * tops.size() / rows.size()] * footage_.height)));
    return rows;
  }

  const RebuildOptions& options_;
  RebuiltWorld world_;
  double stated_rate_hz_ = 1;
  std::optional<double> lane_width_m_;
  double rear_axle_m_ = MakeCar(CarKind::kSaloon).rear_axle_m;
  Footage footage_;
  Calibration calibration_;
  std::vector<Path> paths_;
};

}  // namespace

RebuiltWorld RebuildWorld(const RebuildOptions& options) {
  const fs::path out = (fs::weakly_canonical(fs::absolute(options.out)) / "").parent_path();
  if (fs::exists(out)) CheckFolderIsNew(out);
  return Rebuilder(options, out).Go();
}

Json ToJson(const RebuiltWorld& world) {
  const auto rounded = [](double value) { return std::round(100 * value) / 100 + 0.0; };
  const Camera& camera = world.camera;
  Json line{{"world", world.folder.string()},
            {"camera",
             {{"width", camera.width},
              {"height", camera.height},
              {"vertical_fov_deg", rounded(Degrees(camera.vertical_fov_rad))},
              {"forward_m", rounded(camera.offset_m.x)},
              {"left_m", rounded(camera.offset_m.y)},
              {"height_m", rounded(camera.height_m)},
              {"pitch_deg", rounded(Degrees(camera.pitch_rad))},
              {"yaw_deg", rounded(Degrees(camera.yaw_rad))}}},
            {"assumed", world.assumed},
            {"length_m", rounded(world.length_m)},
            {"recorded_m", rounded(world.recorded_m)},
            {"road_width_m", rounded(world.layout.width_m)},
            {"lane_width_m", rounded(world.layout.lane_width_m)},
            {"min_radius_m", rounded(world.min_radius_m)},
            {"trusted_m", rounded(world.trusted_m)},
            {"parts", world.parts},
            {"stretches", world.stretches},
            {"splits", world.splits},
            {"notes", world.notes},
            {"report", world.report().string()}};
  if (world.rate_hz) line["camera"]["rate_hz"] = rounded(*world.rate_hz);
  return line;
}

}  // namespace skidpad::rebuilding
