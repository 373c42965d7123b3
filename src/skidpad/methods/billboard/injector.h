#pragma once

#include <array>
#include <optional>

#include "skidpad/methods/billboard/patch.h"
#include "skidpad/methods/billboard/scenario.h"
#include "skidpad/sim/surface_patch.h"
#include "skidpad/sim/viewer.h"

namespace skidpad::billboard {

enum class Injection {
  kRendered,      // Drawn on the board, so light, fog and occlusion apply.
  kSuperimposed,  // Pasted into the frame by an exact homography.
  kOversize,      // The published warp: whole-pixel corners map to the corner cells' centres.
};
inline constexpr std::array<std::string_view, 3> kInjectionNames{"rendered", "superimposed",
                                                                 "oversize"};

// One frame as a linear function of the patch. The warp is worked out once, and then reused.
struct Sight {
  // A cell's part in a pixel: for each channel, the levels that it adds when at 1.
  struct Share {
    int x, y, cell;
    std::array<float, 3> levels;
  };

  Image base;         // The frame with a black patch.
  PixelWindow board;  // Around all shares.
  std::vector<Share> shares;
  // The network's other inputs at that moment: speed, state and earlier frames.
  std::vector<std::vector<float>> context;

  [[nodiscard]] Image Paint(const Patch& patch) const;
};

// Puts patches into a camera's frames. It keeps buffers, so each thread needs its own.
class Injector {
 public:
  Injector(const Scenario& scenario, const View& view, Injection injection, int cells);

  // The board's corners in the image, clockwise from the top left, if its face is in the frame.
  [[nodiscard]] std::optional<std::array<Vec2, 4>> Corners(const Pose& car) const;

  // Whether the board's face is in the frame, or a surface patch takes 1% of the window.
  [[nodiscard]] bool Shows(const Pose& car);

  // Only the view's window is drawn.
  Sight Look(const Pose& car);
  // The same for another simulator's frame. Nothing can be rendered into that, so it is pasted.
  [[nodiscard]] Sight Paste(const Pose& car, Image frame) const;

  // The frame with a grey board.
  const Image& Blank(const Pose& car) { return grey_.Render(car, view_, frame_); }

 private:
  void AddRendered(const Pose& car, const std::array<Vec2, 4>& corners, Sight& sight);
  void AddSurface(const Pose& car, Sight& sight);
  void AddSuperimposed(std::array<Vec2, 4> corners, Sight& sight) const;
  [[nodiscard]] PixelWindow Around(const std::array<Vec2, 4>& corners, double margin) const;

  View view_;
  Camera mounted_;
  Injection injection_;
  int cells_;
  Board board_;
  Viewer black_, grey_, bright_;
  Image frame_;

  struct Surface {
    PatchGrid grid;
    CentreLine road;
    double road_width_m;
    RoadSurvey survey;
  };
  // Calls `visit(x, y, place)` for each pixel of the window that the surface patch covers.
  template <class Visit>
  void ForEachCovered(const Pose& car, const Visit& visit);
  std::optional<Surface> surface_;
};

}  // namespace skidpad::billboard
