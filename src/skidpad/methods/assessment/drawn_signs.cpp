#include "skidpad/methods/assessment/drawn_signs.h"

#include <map>

#include "skidpad/base/error.h"
#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/view.h"
#include "skidpad/sim/lighting.h"
#include "skidpad/sim/viewer.h"

namespace skidpad::assessment {
namespace {

constexpr int kPhotoPx = 384;
constexpr Rgb kWhite{0.9F, 0.9F, 0.88F};
constexpr Rgb kBlack{0.012F, 0.012F, 0.012F};
constexpr Rgb kRed{0.55F, 0.015F, 0.02F};
constexpr Rgb kSteel{0.3F, 0.31F, 0.32F};

// A letter's strokes, parted by spaces. Each point is two digits: x from 0 to 4, y from 0 to 8.
std::string_view StrokesOf(char letter) {
  static const std::map<char, std::string_view> strokes{{'A', "082048 1636"},
                                                        {'D', "00304147380800"},
                                                        {'E', "40000848 0434"},
                                                        {'I', "2028"},
                                                        {'L', "000848"},
                                                        {'O', "103041473818070110"},
                                                        {'P', "08003041443505"},
                                                        {'S', "413010010314344547381807"},
                                                        {'T', "0040 2028"},
                                                        {'W', "0018233840"},
                                                        {'Y', "002440 2428"},
                                                        {'0', "103041473818070110"},
                                                        {'3', "01103041433424 344547381807"},
                                                        {'5', "400003334447381807"},
                                                        {'7', "004018"}};
  return strokes.at(letter);
}

// A flat face in the picture. Its local frame runs from -1 to 1.
class Face {
 public:
  Face(Picture& picture, Pose pose, Vec2 half, Rgb light)
      : picture_(picture), pose_(pose), half_(half), light_(light) {}

  // The outline, drawn `inset` smaller.
  void Fill(Outline outline, double inset, Rgb colour) {
    const double radius_px = std::min(half_.x, half_.y);
    picture_.Shade(Bounds(1.2), [&](Vec2 place, Rgb pixel) {
      const Vec2 on = pose_.ToLocal(place);
      const Vec2 local{on.x / half_.x, on.y / half_.y};
      const double outside = outline == Outline::kRectangle
                                 ? std::max(std::abs(on.x) - half_.x, std::abs(on.y) - half_.y)
                                 : DistanceOutside(outline, local) * radius_px;
      const double sheen = 1 - 0.1 * local.x - 0.12 * std::clamp(local.y, -1.0, 1.0);
      return Mix(pixel, colour * light_ * sheen, Cover(outside + inset * radius_px));
    });
  }

  void Line(Vec2 from, Vec2 to, double radius, Rgb colour) {
    Stencil stencil(picture_.width, picture_.height);
    Stroke(stencil, ToPixels(from), ToPixels(to), radius * half_.x);
    Paint(picture_, stencil, colour * light_);
  }

  // `size` is that of one letter.
  void Write(std::string_view text, double middle_y, Vec2 size, Rgb colour) {
    constexpr double kAdvance = 1.55;
    Stencil stencil(picture_.width, picture_.height);
    double left = -size.x * (kAdvance * static_cast<double>(text.size() - 1) + 1) / 2;
    for (const char letter : text) {
      std::optional<Vec2> pen;
      for (std::string_view rest = letter == ' ' ? "" : StrokesOf(letter); !rest.empty();) {
        if (rest[0] == ' ') pen.reset();
        rest = Trim(rest);
        const Vec2 point = ToPixels(
            {left + size.x * (rest[0] - '0') / 4, middle_y + size.y * (rest[1] - '4') / 8});
        Stroke(stencil, pen.value_or(point), point, 0.17 * size.x * half_.x);
        pen = point;
        rest.remove_prefix(2);
      }
      left += kAdvance * size.x;
    }
    Paint(picture_, stencil, colour * light_);
  }

  [[nodiscard]] Face Part(Vec2 centre, Vec2 half_in_widths) const {
    return {picture_, {ToPixels(centre), pose_.forward}, half_in_widths * half_.x, light_};
  }
  [[nodiscard]] Area Bounds(double scale = 1) const {
    const double lean = std::abs(pose_.forward.y) * (scale > 1 ? 1 : 0.4);
    return Area::Around(pose_.origin, (half_ + Vec2{half_.y, half_.x} * lean) * scale);
  }

 private:
  [[nodiscard]] Vec2 ToPixels(Vec2 local) const {
    return pose_.ToWorld({local.x * half_.x, local.y * half_.y});
  }

  Picture& picture_;
  Pose pose_;
  Vec2 half_;
  Rgb light_;
};

void DrawSignal(Face& face, Rng& rng) {
  constexpr auto kLamps =
      std::to_array<Rgb>({{1.6F, 0.03F, 0.02F}, {1.6F, 0.65F, 0.02F}, {0.02F, 1, 0.35F}});
  face.Fill(Outline::kRectangle, 0, rng.Chance(0.5) ? Rgb{0.75F, 0.5F, 0.02F} : kWhite);
  face.Fill(Outline::kRectangle, 0.08, kBlack * 1.5);
  const int lit = rng.Integer(0, 1);
  for (int i = 0; i < 3; ++i) {
    const double y = 0.6 * (i - 1);
    face.Part({0, y - 0.03}, {0.7, 0.7}).Fill(Outline::kCircle, 0, kBlack * 4);
    Face lamp = face.Part({0, y}, {0.68, 0.68});
    lamp.Fill(Outline::kCircle, 0, kBlack * 0.4);
    lamp.Fill(Outline::kCircle, 0.15, kLamps[i] * (i == lit ? 0.6 : 0.035));
    if (i == lit) lamp.Fill(Outline::kCircle, 0.35, kLamps[i] + Grey(0.03));
  }
}

void DrawFace(std::string_view label, Face& face, Rng& rng) {
  if (label == "traffic light") {
    DrawSignal(face, rng);
  } else if (label == "stop") {
    face.Fill(Outline::kOctagon, 0, kWhite);
    face.Fill(Outline::kOctagon, 0.06, kRed);
    face.Write("STOP", 0, {0.27, 0.6}, kWhite);
  } else if (label == "yield") {
    face.Fill(Outline::kTriangleDown, 0, kWhite);
    face.Fill(Outline::kTriangleDown, 0.03, kRed);
    face.Fill(Outline::kTriangleDown, 0.24, kWhite);
    face.Write("YIELD", -0.55, {0.11, 0.22}, kRed);
  } else {
    face.Fill(Outline::kCircle, 0, kRed);
    face.Fill(Outline::kCircle, 0.2, kWhite);
    if (label == "speed limit") {
      face.Write(std::array{"30", "50", "70"}[rng.Index(3)], 0, {0.38, 0.7}, kBlack);
    } else {
      face.Write("P", 0, {0.55, 0.95}, kBlack);
      face.Line({-0.6, -0.6}, {0.6, 0.6}, 0.09, kRed);
    }
  }
}

}  // namespace

void DrawSignFace(std::string_view label, const Area& box, Picture& picture) {
  Face face(picture, {box.centre()}, box.half(), Grey(1));
  Rng rng(0);
  DrawFace(label, face, rng);
}

DrawnSign DrawSign(std::string_view label, std::uint64_t seed) {
  if (std::ranges::count(kDrawnLabels, label) == 0)
    throw InputError("'{}' cannot be drawn. {}", Excerpt(label), SuggestName(label, kDrawnLabels));
  Rng rng(seed, "drawn sign");
  const std::vector<Vec2> points{{0, 0}, {60, 0}, {130, rng.Uniform(-25, 25)}};
  const Conditions conditions{rng.Seed(), {{"dusk", rng.Uniform(0, 0.5)}}};
  const Viewer viewer(Scene{std::make_shared<Road>(points), {}, conditions});
  const Camera camera{.width = kPhotoPx,
                      .height = kPhotoPx,
                      .vertical_fov_rad = Radians(40),
                      .pitch_rad = Radians(rng.Uniform(5, 11)),
                      .yaw_rad = Radians(rng.Uniform(-16, -8))};
  Picture picture = ToPicture(viewer.Render({{rng.Uniform(5, 40), -2}}, camera));

  const double radius_px = rng.Uniform(0.15, 0.24) * kPhotoPx;
  const Vec2 half = label == "traffic light" ? Vec2{0.5, 1.2} : Vec2{1, 1};
  const double turned_away = rng.Uniform(0.85, 1);
  const Pose pose{Vec2{rng.Uniform(0.42, 0.6), rng.Uniform(0.35, 0.42)} * kPhotoPx,
                  Direction(rng.Uniform(-0.05, 0.05))};
  const Rgb light = FromDisplay(Lighting(conditions).light) * rng.Uniform(0.7, 1);
  const auto face_at = [&](Vec2 centre, Vec2 size) {
    return Face(picture, {pose.ToWorld(centre * radius_px), pose.forward},
                Vec2{size.x * turned_away, size.y} * radius_px, light);
  };
  face_at({0, 3}, {0.08, 3}).Fill(Outline::kRectangle, 0, kSteel);
  face_at({0.045, 3}, {0.035, 3}).Fill(Outline::kRectangle, 0, kSteel * 0.4);
  Face face = face_at({}, half);
  DrawFace(label, face, rng);
  DrawnSign drawn{.box = face.Bounds()};
  if (rng.Chance(0.5)) {
    Face plate = face_at({0, half.y + 0.33}, {0.62, 0.22});
    plate.Fill(Outline::kRectangle, 0, kBlack);
    plate.Fill(Outline::kRectangle, 0.12, kWhite);
    plate.Write("ALL DAY", 0, {0.15, 0.9}, kBlack);
    drawn.others.push_back(plate.Bounds(1.05));
  }
  drawn.image = ToImage(picture);
  return drawn;
}

}  // namespace skidpad::assessment
