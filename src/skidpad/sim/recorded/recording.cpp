#include "skidpad/sim/recorded/recording.h"

#include <nlohmann/json.hpp>

#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/photo_files.h"
#include "skidpad/road/road_files.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

Json ColourToJson(Rgb colour) { return {colour.r, colour.g, colour.b}; }
Rgb ColourFrom(const Json& stored) { return {stored.at(0), stored.at(1), stored.at(2)}; }

Recording RecordingFrom(const Json& stored, const std::string& where) {
  const Fields top(stored, where,
                   {"format_version", "camera", "road", "trusted_m", "bonnet_rows", "frames",
                    "stretches", "looks"});
  const Fields camera = top.Table(
      "camera", {"width", "height", "vertical_fov_deg", "height_m", "pitch_deg", "yaw_deg"});
  const Fields road =
      top.Table("road", {"road_width", "lane_width", "side", "markings", "min_radius"});
  constexpr Interval kPixels{2, kMaxCameraPixelsASide};
  Recording recording{
      .camera = {camera.Integer("width", kPixels),
                 camera.Integer("height", kPixels),
                 Radians(camera.Number("vertical_fov_deg", {1, 170})),
                 {},
                 camera.Number("height_m", {0.05, 50}),
                 Radians(camera.Number("pitch_deg", {-85, 85})),
                 Radians(camera.Number("yaw_deg", {-180, 180}))},
      .layout = {road.Number("road_width", kRoadWidthsM), road.Number("lane_width", kLaneWidthsM),
                 road.Choice<Side>("side", kSideNames),
                 road.Choice<Markings>("markings", kMarkingsNames)},
      .trusted_m = top.Number("trusted_m", {0, 100}),
      .bonnet_rows = top.Value("bonnet_rows"),
      .min_radius_m = road.Number("min_radius", {kMinRadiusM, 1e6})};
  for (const Json& frame : top.Value("frames")) {
    recording.frames.push_back({{{frame.at(0), frame.at(1)}, {frame.at(2), frame.at(3)}},
                                frame.at(4),
                                {frame.at(5), frame.at(6)},
                                frame.at(7)});
  }
  const Interval frames{0, static_cast<double>(recording.frames.size()) - 1};
  for (const Fields& stretch :
       top.Tables("stretches", {"points", "beyond", "first_frame", "last_frame"})) {
    const int first = stretch.Integer("first_frame", frames);
    recording.stretches.push_back(
        {PointsFromJson(stretch.Value("points"), where),
         PointsFromJson(stretch.Value("beyond"), where), static_cast<std::size_t>(first),
         static_cast<std::size_t>(stretch.Integer("last_frame", {1.0 * first, frames.high})) + 1});
  }
  for (const Fields& look :
       top.Tables("looks", {"offset", "size", "horizon_frame", "asphalt", "field"})) {
    recording.looks.push_back({{look.Unsigned("offset"), look.Unsigned("size")},
                               static_cast<std::size_t>(look.Integer("horizon_frame", frames)),
                               ColourFrom(look.Value("asphalt")),
                               ColourFrom(look.Value("field"))});
  }
  if (recording.looks.empty()) top.Reject("looks", "must not be empty");
  const Interval rows{1, 1.0 * recording.camera.height};
  if (std::ssize(top.Numbers("bonnet_rows", rows)) != recording.camera.width)
    top.Reject("bonnet_rows", "must have a number for each column");
  return recording;
}

}  // namespace

std::size_t Recording::FrameBehind(const Stretch& stretch, Vec2 point) const {
  constexpr double kSamePlaceM = 0.05;
  const auto own =
      std::span(frames).subspan(stretch.first_frame, stretch.end_frame - stretch.first_frame);
  auto frame = std::ranges::min_element(own, {}, [&](const Frame& one) {
    return Dot(one.eye.origin - point, one.eye.origin - point);
  });
  while (frame != own.begin() && frame->eye.ToLocal(point).x < -kSamePlaceM) --frame;
  return stretch.first_frame + static_cast<std::size_t>(frame - own.begin());
}

Json ToJson(const Recording& recording) {
  const auto& [camera, layout, trusted_m, bonnet_rows, frames, stretches, looks, min_radius_m] =
      recording;
  Json stored{{"format_version", kWorldFormatVersion},
              {"camera",
               {{"width", camera.width},
                {"height", camera.height},
                {"vertical_fov_deg", Degrees(camera.vertical_fov_rad)},
                {"height_m", camera.height_m},
                {"pitch_deg", Degrees(camera.pitch_rad)},
                {"yaw_deg", Degrees(camera.yaw_rad)}}},
              {"road",
               {{"road_width", layout.width_m},
                {"lane_width", layout.lane_width_m},
                {"side", NameOf(layout.driving_side, kSideNames)},
                {"markings", NameOf(layout.markings, kMarkingsNames)},
                {"min_radius", min_radius_m}}},
              {"trusted_m", trusted_m},
              {"bonnet_rows", bonnet_rows}};
  for (const auto& [eye, driven_m, picture, road_is_wider] : frames) {
    stored["frames"].push_back({eye.origin.x, eye.origin.y, eye.forward.x, eye.forward.y, driven_m,
                                picture.offset, picture.size, road_is_wider});
  }
  for (const Recording::Stretch& stretch : stretches) {
    stored["stretches"].push_back({{"points", PointsToJson(stretch.points)},
                                   {"beyond", PointsToJson(stretch.beyond)},
                                   {"first_frame", stretch.first_frame},
                                   {"last_frame", stretch.end_frame - 1}});
  }
  for (const Recording::Look& look : looks) {
    stored["looks"].push_back({{"offset", look.ground.offset},
                               {"size", look.ground.size},
                               {"horizon_frame", look.horizon_frame},
                               {"asphalt", ColourToJson(look.asphalt)},
                               {"field", ColourToJson(look.field)}});
  }
  return stored;
}

StoredRecording::StoredRecording(const fs::path& folder)
    : pictures_path_(folder / kWorldPicturesName), pictures_(OpenFile(pictures_path_)) {
  const std::string where = (folder / kWorldIndexName).string();
  const Json stored = ParseJson(ReadText(where, 256 * kMegabyte), where);
  CheckFormatVersion(stored, where, kWorldFormatVersion);
  try {
    Recording::operator=(RecordingFrom(stored, where));
  } catch (const Json::exception& error) {
    throw InputError("{}: is damaged: {}", where, error.what());
  }
  const std::uintmax_t bytes = fs::file_size(pictures_path_);
  const auto check = [&](Picture picture) {
    if (picture.size > bytes || picture.offset > bytes - picture.size)
      throw InputError("{}: is cut short. Build the world again", pictures_path_.string());
  };
  for (const Frame& frame : frames) check(frame.picture);
  for (const Look& look : looks) check(look.ground);
  sha256 = Sha256(ToText(stored), std::span(&pictures_path_, 1));
}

Image StoredRecording::Read(Picture picture) const {
  std::string bytes(picture.size, '\0');
  {
    const std::scoped_lock lock(reading_);
    pictures_.seekg(static_cast<std::streamoff>(picture.offset))
        .read(bytes.data(), std::ssize(bytes));
  }
  return DecodeJpeg(bytes, pictures_path_);
}

Image StoredRecording::ReadFrame(std::size_t frame) const {
  Image image = Read(frames[frame].picture);
  if (image.Whole() != camera.Whole())
    throw InputError("{}: is damaged: frame {} has the wrong size", pictures_path_.string(), frame);
  return image;
}

const Ripmap& StoredRecording::GroundOf(std::size_t look) const {
  const std::scoped_lock lock(mapping_);
  if (!grounds_.contains(look)) {
    const Image ground = Read(looks[look].ground);
    if (ground.width != Look::kColumns || ground.height % Ripmap::kRowsMultiple != 0)
      throw InputError("{}: is damaged: a look has the wrong size", pictures_path_.string());
    grounds_.emplace(look, ground);
  }
  return grounds_.at(look);
}

}  // namespace skidpad
