#include "skidpad/sim/renderer.h"

#include <algorithm>

#include "skidpad/sim/painting.h"

namespace skidpad {
namespace {

constexpr double kRoadRangeM = 400;
constexpr double kPanelRangeM = 260;
constexpr double kPanelFadeM = 50;  // Things fade in, and do not pop up.
constexpr double kVergeM = 3;
constexpr double kNearestDepth = 0.1;
constexpr double kGroundLineSpacingM = 3;
constexpr int kMaxLinesARow = 6;

int PixelWithin(double position, int low, int high) {
  return static_cast<int>(std::clamp<double>(position, low, high));
}

std::array<float, 2> ToFloats(Vec2 value) {
  return {static_cast<float>(value.x), static_cast<float>(value.y)};
}

// The sharpest level whose texels are not much smaller than a pixel.
const Texture& LevelOfDetail(const std::vector<Texture>& levels, const PixelWindow& outline) {
  const auto level = std::ranges::find_if(levels, [&](const Texture& texture) {
    return texture.width <= outline.width() && texture.height <= outline.height();
  });
  return level == levels.end() ? levels.back() : *level;
}

}  // namespace

Renderer::Renderer(const Camera& camera)
    : camera_(camera), focal_px_(camera.focal_px()), pitch_(Direction(camera.pitch_rad)) {
  canvas_.stride = (camera.width / Canvas::kPadding + 2) * Canvas::kPadding;
  canvas_.pixel_slope = static_cast<float>(1 / focal_px_);
  canvas_.camera_height_m = static_cast<float>(camera.height_m);
  const auto stride = static_cast<std::size_t>(canvas_.stride);
  for (auto& plane : canvas_.planes) plane.resize(stride * Canvas::kBandRows);
  canvas_.depths.resize(stride * static_cast<std::size_t>(camera.height));
  for (auto& line : canvas_.noise) line.resize(stride);
  for (auto& line : canvas_.horizon) line.resize(stride);
  for (auto& line : canvas_.to_zenith) line.resize(stride);
  for (auto* line : {&canvas_.shades, &canvas_.zeros, &canvas_.sunward, &canvas_.ridge_heights[0],
                     &canvas_.ridge_heights[1], &canvas_.road_left_m, &canvas_.road_along_m,
                     &canvas_.road_forward_x, &canvas_.road_forward_y}) {
    line->resize(stride);
  }
  for (int x = 0; x < canvas_.stride; ++x) {
    const double slope = (camera.width / 2.0 - x - 0.5) / focal_px_;
    canvas_.column_slopes.push_back(static_cast<float>(slope));
    column_bearings_rad_.push_back(std::atan(slope * pitch_.x));
  }
  PlanGroundLines();
  PlanSky();
}

void Renderer::PlanSky() {
  for (const RowRay& ray : std::span(canvas_.rows).first(static_cast<std::size_t>(sky_rows_))) {
    for (const float slope : canvas_.column_slopes) {
      const float elevation =
          ray.up / (std::sqrt(ray.forward * ray.forward + slope * slope) + 1e-6F);
      const float height = std::max(elevation, 0.0F);
      canvas_.elevations.push_back(elevation);
      canvas_.zenith_shares.push_back(std::min(1.25F * height / (height + 0.25F), 1.0F));
    }
  }
}

void Renderer::PlanGroundLines() {
  const auto ray_at = [&](double y) {
    return Rotate({1, (camera_.height / 2.0 - y) / focal_px_}, pitch_);
  };
  const auto depth_at = [&](double y) { return camera_.height_m / std::max(-ray_at(y).y, 1e-5); };
  const auto x_at = [&](double y) { return depth_at(y) * ray_at(y).x; };
  const double horizon = camera_.height / 2.0 + focal_px_ * pitch_.y / pitch_.x;

  for (int row = 0; row < camera_.height; ++row) {
    const auto [forward, up] = ToFloats(ray_at(row + 0.5));
    canvas_.rows.push_back({forward, up});
    if (row < horizon) sky_rows_ = row + 1;
    const double top = std::max<double>(row, horizon);
    if (top >= row + 1) continue;
    const int count =
        PixelWithin(1 + (x_at(top) - x_at(row + 1)) / kGroundLineSpacingM, 1, kMaxLinesARow);
    const double step = (row + 1 - top) / count;
    for (int i = 0; i < count; ++i) {
      const double y = top + (i + 0.5) * step;
      lines_.push_back(
          {.row = row,
           .weight = static_cast<float>(step / (top - row + (i + 1) * step)),
           .depth = static_cast<float>(depth_at(y)),
           .x_m = static_cast<float>(x_at(y)),
           .x_spread_m = static_cast<float>(2 * (x_at(y - step / 4) - x_at(y + step / 4))),
           .depth_spread = static_cast<float>(step / (y - horizon))});
    }
  }
  spans_.resize(lines_.size());
}

void Renderer::AimAtSky(const Lighting& lighting, const Pose& eye) {
  const double heading_rad = Angle(eye.forward) + 2 * kPi;
  Vectorised([window = canvas_.window, slopes = canvas_.column_slopes.data(),
              sunwards = canvas_.sunward.data(), level = pitch_.x, forward = eye.forward,
              to_sun = lighting.to_sun] {
    paint::ForEachColumn(window.left, window.right, [=](int x) {
      const double sunward = (1 + Dot(Unit(Rotate({1, slopes[x] * level}, forward)), to_sun)) / 2;
      sunwards[x] = static_cast<float>(sunward * sunward);
    });
  });
  for (int x = canvas_.window.left; x < canvas_.window.right; ++x) {
    const double step =
        (heading_rad + column_bearings_rad_[x]) * (Lighting::kRidgeSteps / (2 * kPi));
    const auto before = static_cast<unsigned>(step);
    const auto share = static_cast<float>(step - static_cast<double>(before));
    for (std::size_t i = 0; i < lighting.ridges.size(); ++i) {
      const std::vector<float>& heights = lighting.ridges[i].heights;
      canvas_.ridge_heights[i][x] = heights[before % Lighting::kRidgeSteps] * (1 - share) +
                                    heights[(before + 1) % Lighting::kRidgeSteps] * share;
    }
  }
}

bool Renderer::MayShow(double most_x_m, Interval y_m, double top_m) const {
  const double depth = most_x_m * pitch_.x + (top_m + camera_.height_m) * std::abs(pitch_.y);
  const double middle = camera_.width / 2.0;
  return depth > 0 &&
         y_m.low * focal_px_ < depth * (std::max(middle - canvas_.window.left, 0.0) + 2) &&
         -y_m.high * focal_px_ < depth * (std::max(canvas_.window.right - middle, 0.0) + 2);
}

PixelWindow Renderer::Outline(Vec2 left, Vec2 right, const Panel& panel) const {
  struct Corner {
    Vec2 depth_and_up;
    double left_m;
  };
  const auto corner = [&](Vec2 foot, double up_m) {
    return Corner{Pose{{0, camera_.height_m}, pitch_}.ToLocal({foot.x, up_m}), foot.y};
  };
  const std::array corners{corner(left, panel.bottom_m), corner(right, panel.bottom_m),
                           corner(right, panel.top_m), corner(left, panel.top_m)};
  Box box;
  const auto include = [&](Vec2 depth_and_up, double left_m) {
    box.Include(Vec2{camera_.width / 2.0, camera_.height / 2.0} -
                Vec2{left_m, depth_and_up.y} * (focal_px_ / depth_and_up.x));
  };
  for (std::size_t i = 0; i < 4; ++i) {
    const Corner& a = corners[i];
    const Corner& b = corners[(i + 1) % 4];
    if (a.depth_and_up.x >= kNearestDepth) include(a.depth_and_up, a.left_m);
    if ((a.depth_and_up.x >= kNearestDepth) != (b.depth_and_up.x >= kNearestDepth)) {
      const double share =
          (kNearestDepth - a.depth_and_up.x) / (b.depth_and_up.x - a.depth_and_up.x);
      include(Lerp(a.depth_and_up, b.depth_and_up, share), std::lerp(a.left_m, b.left_m, share));
    }
  }
  constexpr int kFar = 1'000'000;
  return {PixelWithin(box.low.x - 0.5, -kFar, kFar), PixelWithin(box.low.y, -kFar, kFar),
          PixelWithin(box.high.x + 1.5, -kFar, kFar), PixelWithin(box.high.y + 1, -kFar, kFar)};
}

void Renderer::PlacePanels(const Scenery& scenery, const Pose& eye) {
  placed_.clear();
  shadows_.clear();
  const Lighting& lighting = scenery.lighting;
  scenery.panel_boxes.ForEachTouching(Box::Around(eye.origin, kPanelRangeM), [&](std::size_t i) {
    const Panel& panel = scenery.panels[i];
    Vec2 left = eye.ToLocal(panel.left);
    Vec2 right = eye.ToLocal(panel.right);
    const Vec2 middle = Lerp(left, right, 0.5);
    // Most are far out of sight, even with their shadows.
    const double reach_m = 1.5 * (std::abs(left.x - right.x) + std::abs(left.y - right.y)) +
                           std::abs(lighting.shadow_length * panel.top_m);
    if (!MayShow(middle.x + reach_m, {middle.y - reach_m, middle.y + reach_m}, panel.top_m)) return;
    const double width_m = Distance(left, right);
    const double distance_m = Norm(middle);
    if (distance_m >= kPanelRangeM || distance_m == 0) return;

    if (panel.kind == PanelKind::kLeafyTree || panel.kind == PanelKind::kConifer) {
      const Vec2 half = LeftOf(middle) * (width_m / 2 / distance_m);
      left = middle + half;
      right = middle - half;
      const Vec2 cast = Lerp(panel.left, panel.right, 0.5) -
                        lighting.to_sun * (lighting.shadow_length * panel.top_m * 0.4);
      const auto [x_m, y_m] = ToFloats(eye.ToLocal(cast));
      if (MayShow(x_m + width_m, {y_m - width_m, y_m + width_m}, 0))
        shadows_.push_back({x_m, y_m, static_cast<float>(width_m / 2)});
    } else if (panel.kind != PanelKind::kBarrier && Cross(right, left) <= 0) {
      return;
    }
    if (!MayShow(std::max(left.x, right.x), {std::min(left.y, right.y), std::max(left.y, right.y)},
                 panel.top_m))
      return;
    const PixelWindow outline = Outline(left, right, panel);
    const PixelWindow& window = canvas_.window;
    const PixelWindow pixels{std::max(outline.left, window.left), std::max(outline.top, window.top),
                             std::min(outline.right, window.right),
                             std::min(outline.bottom, window.bottom)};
    if (pixels.width() <= 0 || pixels.height() <= 0) return;
    placed_.push_back(
        {.panel = &panel,
         .texture = panel.kind >= PanelKind::kPicture
                        ? &LevelOfDetail(scenery.pictures[panel.picture], outline)
                        : nullptr,
         .pixels = pixels,
         .left = ToFloats(left),
         .across = ToFloats((right - left) / width_m),
         .width_m = static_cast<float>(width_m),
         .distance_m = static_cast<float>(distance_m),
         .opacity = static_cast<float>(std::min(1.0, (kPanelRangeM - distance_m) / kPanelFadeM))});
  });
  std::ranges::sort(placed_, [](const PlacedPanel& a, const PlacedPanel& b) {
    return std::pair(a.distance_m, a.panel) > std::pair(b.distance_m, b.panel);
  });
}

void Renderer::DrawGround(const Scenery& scenery) {
  const auto first = std::ranges::lower_bound(lines_, canvas_.window.top, {}, &GroundLine::row);
  if (first == lines_.end()) return;
  // Later bands are nearer still.
  std::erase_if(shadows_,
                [&](const Shadow& shadow) { return shadow.x_m - first->x_m >= shadow.radius_m; });
  shadows_on_line_.resize(shadows_.size());
  for (auto line = first; line != lines_.end() && line->row < canvas_.window.bottom; ++line) {
    std::size_t count = 0;
    for (const Shadow& shadow : shadows_) {
      shadows_on_line_[count] = shadow;
      count += static_cast<std::size_t>(std::abs(shadow.x_m - line->x_m) < shadow.radius_m);
    }
    PaintGround(scenery, *line, spans_[line - lines_.begin()],
                std::span(shadows_on_line_).first(count), canvas_);
  }
}

void Renderer::PaintBands(const Lighting& lighting, const std::function<void()>& paint_background,
                          Image& frame) {
  const PixelWindow whole = canvas_.window;
  for (int top = whole.top; top < whole.bottom; top += Canvas::kBandRows) {
    const int bottom = std::min(top + Canvas::kBandRows, whole.bottom);
    canvas_.window = {whole.left, top, whole.right, bottom};
    paint_background();
    for (const PlacedPanel& placed : placed_) {
      if (placed.pixels.top < bottom && placed.pixels.bottom > top)
        PaintPanel(lighting, placed, canvas_);
    }
    Develop(canvas_, frame);
  }
}

void Renderer::Render(const Scenery& scenery, const Pose& car, const PixelWindow& window,
                      Image& frame) {
  const Pose eye = camera_.OnCar(car);
  const Vec2 on_texture_m = eye.origin + scenery.lighting.texture_shift_m;
  canvas_.window = {std::max(window.left, 0), std::max(window.top, 0),
                    std::min(window.right, camera_.width), std::min(window.bottom, camera_.height)};
  canvas_.heading = ToFloats(eye.forward);
  canvas_.texture_origin_m = ToFloats(
      {std::fmod(on_texture_m.x, kTexturePeriodM), std::fmod(on_texture_m.y, kTexturePeriodM)});

  AimAtSky(scenery.lighting, eye);
  scenery.FindSpans(eye, {camera_, canvas_.window}, lines_,
                    {scenery.layout.width_m / 2 + kVergeM, kRoadRangeM, kDashPeriodM}, spans_);
  PlacePanels(scenery, eye);

  const auto sky_and_ground = [&] {
    PaintSky(scenery.lighting, sky_rows_, canvas_);
    DrawGround(scenery);
  };
  PaintBands(scenery.lighting, sky_and_ground, frame);
}

void Renderer::RenderPanelsOver(const Scenery& scenery, const Pose& car, const PixelWindow& window,
                                Uprights uprights, Image& frame) {
  canvas_.window = window;
  PlacePanels(scenery, camera_.OnCar(car));
  const auto take_from_frame = [&] {
    for (int y = canvas_.window.top; y < canvas_.window.bottom; ++y) {
      const int at = canvas_.StartInPlanes(y) + window.left;
      const std::uint8_t* bytes = frame.Pixel(window.left, y);
      for (int x = 0; x < window.width(); ++x) {
        for (int channel = 0; channel < 3; ++channel)
          canvas_.planes[channel][at + x] =
              static_cast<float>(bytes[3 * x + channel]) * (1.0F / 255);
      }
      std::copy_n(uprights.depths + y * uprights.stride + window.left, window.width(),
                  &canvas_.depths[y * canvas_.stride + window.left]);
    }
  };
  PaintBands(scenery.lighting, take_from_frame, frame);
}

Renderer& ThreadsRenderer(const Camera& camera) {
  thread_local std::optional<Renderer> renderer;
  if (!renderer || renderer->camera() != camera) renderer.emplace(camera);
  return *renderer;
}

}  // namespace skidpad
