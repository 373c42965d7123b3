#pragma once

#include <filesystem>
#include <fstream>
#include <mutex>

#include "skidpad/road/lane.h"
#include "skidpad/road/validity.h"
#include "skidpad/sim/camera.h"
#include "skidpad/sim/lighting.h"
#include "skidpad/sim/recorded/texels.h"

namespace skidpad {

inline constexpr std::string_view kWorldIndexName = "world.json";
inline constexpr std::string_view kWorldPicturesName = "pictures.bin";
inline constexpr int kWorldFormatVersion = 1;

// What `skidpad world` made of a recording. docs/reference/files.md describes its folder.
struct Recording {
  // A JPEG among the bytes of the pictures' file.
  struct Picture {
    std::size_t offset = 0;
    std::size_t size = 0;
  };
  struct Frame {
    Pose eye;
    double driven_m = 0;
    Picture picture;
    bool road_is_wider = false;  // There, than the layout says.
  };
  // A piece of the recorded road, and the frames that show it.
  struct Stretch {
    std::vector<Vec2> points;
    std::vector<Vec2> beyond;  // How the road goes on.
    std::size_t first_frame = 0;
    std::size_t end_frame = 0;
  };
  // A piece of the road and its verges from above, straightened. Rows run along it from the top,
  // and columns from its right to its left.
  struct Look {
    static constexpr int kColumns = 512;
    static constexpr double kRowM = 0.125;
    static constexpr double kVergeM = 8;

    Picture ground;
    std::size_t horizon_frame = 0;
    Rgb asphalt, field;
  };

  Camera camera;
  RoadLayout layout;
  double trusted_m = 0;  // To each side of the frames' path.
  // For each column, the first row of the recording car's own body.
  std::vector<int> bonnet_rows;
  std::vector<Frame> frames;
  std::vector<Stretch> stretches;
  std::vector<Look> looks;
  double min_radius_m = kMinRadiusM;  // For new roads.

  [[nodiscard]] double look_column_m() const {
    return (layout.width_m + 2 * Look::kVergeM) / Look::kColumns;
  }
  // The nearest frame of the stretch that is not ahead of `point`, if it has one.
  [[nodiscard]] std::size_t FrameBehind(const Stretch& stretch, Vec2 point) const;
};

Json ToJson(const Recording& recording);

// A recording with its pictures. Threads can share it.
class StoredRecording : public Recording {
 public:
  // Throws an InputError if the folder is no world, or is damaged.
  explicit StoredRecording(const std::filesystem::path& folder);
  // Without pictures.
  explicit StoredRecording(Recording recording) : Recording(std::move(recording)) {}

  [[nodiscard]] Image ReadFrame(std::size_t frame) const;
  // Each is made once, when it is first asked for.
  [[nodiscard]] const Ripmap& GroundOf(std::size_t look) const;

  std::string sha256;  // Of both its files.

 private:
  [[nodiscard]] Image Read(Picture picture) const;

  std::filesystem::path pictures_path_;
  mutable std::mutex reading_, mapping_;
  mutable std::ifstream pictures_;
  mutable std::map<std::size_t, Ripmap> grounds_;
};

}  // namespace skidpad
