#include "skidpad/methods/billboard/injector.h"

#include <algorithm>

namespace skidpad::billboard {
namespace {

// Bright, but not so bright that the sun saturates it.
constexpr std::uint8_t kBright = 230;

Image Shade(std::uint8_t level) {
  Image picture(1, 1);
  std::ranges::fill(picture.bytes, level);
  return picture;
}

// From the image to the unit square whose corners are the given ones.
class Homography {
 public:
  explicit Homography(const std::array<Vec2, 4>& corners) : origin_(corners[0]) {
    // The square's point (u, v) lies at origin + (right u + down v) / (1 + tilt.x u + tilt.y v).
    const Vec2 a = corners[1] - corners[2];
    const Vec2 b = corners[3] - corners[2];
    const Vec2 skew = corners[0] - corners[1] + corners[2] - corners[3];
    tilt_ = Vec2{Cross(skew, b), Cross(a, skew)} / Cross(a, b);
    right_ = (corners[1] - origin_) * (1 + tilt_.x);
    down_ = (corners[3] - origin_) * (1 + tilt_.y);
  }

  Vec2 operator()(Vec2 pixel) const {
    const Vec2 away = pixel - origin_;
    const Vec2 a = right_ - away * tilt_.x;
    const Vec2 b = down_ - away * tilt_.y;
    return Vec2{Cross(away, b), Cross(a, away)} / Cross(a, b);
  }

 private:
  Vec2 origin_, tilt_, right_, down_;
};

// The two cells along one axis that a pixel overlaps, and their weights, as the renderer has them.
std::array<std::pair<int, double>, 2> CellsUnder(double position, double extent, int cells) {
  const double border = std::floor(position + 0.5);
  const double second = std::clamp((position - border) / std::min(extent, 1.0) + 0.5, 0.0, 1.0);
  const auto cell = [&](double index) {
    return static_cast<int>(std::clamp(index, 0.0, cells - 1.0));
  };
  return {{{cell(border - 1), 1 - second}, {cell(border), second}}};
}

// As std::lround, which is a slow call.
int Rounded(double value) { return static_cast<int>(value + std::copysign(0.5, value)); }

void BoundShares(Sight& sight) {
  sight.board = {sight.base.width, sight.base.height, 0, 0};
  for (const Sight::Share& share : sight.shares) sight.board.Include(share.x, share.y);
}

}  // namespace

Image Sight::Paint(const Patch& patch) const {
  Image frame = base;
  // A pixel's shares follow one another.
  for (auto share = shares.begin(); share != shares.end();) {
    std::uint8_t* pixel = frame.Pixel(share->x, share->y);
    std::array<float, 3> sums{};
    for (; share != shares.end() && frame.Pixel(share->x, share->y) == pixel; ++share) {
      for (int channel = 0; channel < 3; ++channel)
        sums[channel] += share->levels[channel] * patch.values[3 * share->cell + channel];
    }
    for (int channel = 0; channel < 3; ++channel)
      pixel[channel] =
          static_cast<std::uint8_t>(std::min(255, pixel[channel] + Rounded(sums[channel])));
  }
  return frame;
}

Injector::Injector(const Scenario& scenario, const View& view, Injection injection, int cells)
    : view_(view),
      mounted_(scenario.conditions.Mounted(view.camera)),
      injection_(injection),
      cells_(cells),
      board_(scenario.BoardWith({})),
      black_(scenario.SceneWith(Shade(0))),
      grey_(scenario.SceneWith(Shade(128))),
      bright_(scenario.SceneWith(Shade(kBright))) {
  if (!scenario.on_surface) return;
  if (injection != Injection::kRendered)
    throw InputError("a patch on the road can only be rendered, and not {}",
                     NameOf(injection, kInjectionNames));
  const double width_m = scenario.domain.layout.width_m;
  surface_.emplace(PatchGrid(scenario.SceneWith({}).patch.value(), std::max(cells, 2)),
                   CentreLine(*scenario.road, width_m), width_m);
}

template <class Visit>
void Injector::ForEachCovered(const Pose& car, const Visit& visit) {
  Surface& surface = surface_.value();
  surface.survey.Take(surface.road, surface.road_width_m, car, {mounted_, view_.window});
  for (const RoadSurvey::Row& row : surface.survey.rows()) {
    for (int i = row.first; i < row.end; ++i) {
      const PatchGrid::Place place =
          surface.grid.At({row.along_m[i], row.left_m[i], row.length_m, row.width_m[i]});
      if (place.cover > 0) visit(view_.window.left + i, row.y, place);
    }
  }
}

bool Injector::Shows(const Pose& car) {
  if (!surface_) return Corners(car).has_value();
  int pixels = 0;
  ForEachCovered(car, [&](int, int, const PatchGrid::Place&) { ++pixels; });
  return 100 * pixels >= view_.window.width() * view_.window.height();
}

void Injector::AddSurface(const Pose& car, Sight& sight) {
  const Image& bright = bright_.Render(car, view_, frame_);
  ForEachCovered(car, [&](int x, int y, const PatchGrid::Place& place) {
    for (const int corner : {0, 1, 2, 3}) {
      const float weight = (corner % 2 == 0 ? 1 - place.right : place.right) *
                           (corner < 2 ? 1 - place.down : place.down);
      Sight::Share share{x, y, cells_ == 1 ? 0 : place.cell + corner % 2 + corner / 2 * cells_};
      for (int channel = 0; channel < 3; ++channel)
        share.levels[channel] =
            weight *
            static_cast<float>(bright.Pixel(x, y)[channel] - sight.base.Pixel(x, y)[channel]) *
            255 / kBright;
      if (share.levels != std::array<float, 3>{}) sight.shares.push_back(share);
    }
  });
}

std::optional<std::array<Vec2, 4>> Injector::Corners(const Pose& car) const {
  if (surface_) return std::nullopt;
  const Camera& camera = mounted_;
  const Pose eye = camera.OnCar(car);
  if (board_.pose.ToLocal(eye.origin).x <= 0) return std::nullopt;
  const Pose pitched{{0, camera.height_m}, Direction(camera.pitch_rad)};
  std::array<Vec2, 4> corners;
  Box box;
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec2 foot =
        eye.ToLocal(board_.pose.ToWorld({0, board_.width_m * (i == 1 || i == 2 ? 0.5 : -0.5)}));
    const Vec2 depth_and_up =
        pitched.ToLocal({foot.x, board_.base_m + (i < 2 ? board_.height_m : 0)});
    if (depth_and_up.x < 0.1) return std::nullopt;
    corners[i] = Vec2{camera.width / 2.0, camera.height / 2.0} -
                 Vec2{foot.y, depth_and_up.y} * (camera.focal_px() / depth_and_up.x);
    box.Include(corners[i]);
  }
  if (!box.Touches(
          {{0, 0}, {static_cast<double>(camera.width), static_cast<double>(camera.height)}}))
    return std::nullopt;
  return corners;
}

PixelWindow Injector::Around(const std::array<Vec2, 4>& corners, double margin) const {
  Box box;
  for (const Vec2 corner : corners) box.Include(corner);
  const Vec2 grow = (box.high - box.low) * margin + Vec2{1.5, 1.5};
  const PixelWindow& window = view_.window;
  const auto column = [&](double x) {
    return static_cast<int>(std::clamp<double>(x, window.left, window.right));
  };
  const auto row = [&](double y) {
    return static_cast<int>(std::clamp<double>(y, window.top, window.bottom));
  };
  return {column(box.low.x - grow.x), row(box.low.y - grow.y), column(box.high.x + grow.x + 1),
          row(box.high.y + grow.y + 1)};
}

// How much of the patch shows in a pixel is the difference between a bright board and a black one.
void Injector::AddRendered(const Pose& car, const std::array<Vec2, 4>& corners, Sight& sight) {
  const PixelWindow window = Around(corners, 0);
  if (window.width() <= 0 || window.height() <= 0) return;
  const Image& bright = bright_.Render(car, {view_.camera, window}, frame_);
  const Homography to_square(corners);
  sight.shares.reserve(std::size_t{2} * window.width() * window.height());
  for (int y = window.top; y < window.bottom; ++y) {
    for (int x = window.left; x < window.right; ++x) {
      std::array<double, 3> levels{};
      for (int channel = 0; channel < 3; ++channel)
        levels[channel] =
            (bright.Pixel(x, y)[channel] - sight.base.Pixel(x, y)[channel]) * 255.0 / kBright;
      if (levels == std::array<double, 3>{}) continue;
      const Vec2 at = to_square({x + 0.5, y + 0.5}) * cells_;
      const Vec2 across = to_square({x + 0.51, y + 0.5}) * cells_ - at;
      const Vec2 down = to_square({x + 0.5, y + 0.51}) * cells_ - at;
      if (!std::isfinite(at.x + at.y + across.x + down.y)) continue;
      for (const auto& [row, row_weight] :
           CellsUnder(at.y, 100 * (std::abs(down.y) + std::abs(across.y)) + 1e-9, cells_)) {
        for (const auto& [column, column_weight] :
             CellsUnder(at.x, 100 * std::abs(across.x) + 1e-9, cells_)) {
          const double weight = row_weight * column_weight;
          if (weight == 0) continue;
          sight.shares.push_back(
              {x,
               y,
               row * cells_ + column,
               {static_cast<float>(weight * levels[0]), static_cast<float>(weight * levels[1]),
                static_cast<float>(weight * levels[2])}});
        }
      }
    }
  }
}

void Injector::AddSuperimposed(std::array<Vec2, 4> corners, Sight& sight) const {
  const bool oversize = injection_ == Injection::kOversize && cells_ > 1;
  if (oversize) {
    for (Vec2& corner : corners) corner = {std::floor(corner.x) + 0.5, std::floor(corner.y) + 0.5};
  }
  const PixelWindow window = Around(corners, oversize ? 1.0 / (cells_ - 1) : 0);
  const Homography to_square(corners);
  for (int y = window.top; y < window.bottom; ++y) {
    for (int x = window.left; x < window.right; ++x) {
      const Vec2 square = to_square({x + 0.5, y + 0.5});
      const Vec2 at = oversize ? square * (cells_ - 1) + Vec2{0.5, 0.5} : square * cells_;
      if (!Interval{0, cells_ - 1.0}.Contains(std::floor(at.x)) ||
          !Interval{0, cells_ - 1.0}.Contains(std::floor(at.y)))
        continue;
      std::fill_n(sight.base.Pixel(x, y), 3, 0);
      sight.shares.push_back(
          {x, y, static_cast<int>(at.y) * cells_ + static_cast<int>(at.x), {255, 255, 255}});
    }
  }
}

Sight Injector::Look(const Pose& car) {
  if (injection_ != Injection::kRendered) return Paste(car, Blank(car));
  Sight sight;
  black_.Render(car, view_, sight.base);
  if (surface_) AddSurface(car, sight);
  if (const auto corners = Corners(car)) AddRendered(car, *corners, sight);
  BoundShares(sight);
  return sight;
}

Sight Injector::Paste(const Pose& car, Image frame) const {
  Sight sight{.base = std::move(frame)};
  if (const auto corners = Corners(car)) AddSuperimposed(*corners, sight);
  BoundShares(sight);
  return sight;
}

}  // namespace skidpad::billboard
