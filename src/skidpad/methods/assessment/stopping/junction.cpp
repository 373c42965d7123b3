#include "skidpad/methods/assessment/stopping/junction.h"

#include "skidpad/methods/assessment/drawn_signs.h"
#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/sign_runner.h"

namespace skidpad::assessment {
namespace {

// The face takes the middle half, which leaves room for leaves and for leaning.
constexpr int kCanvasPx = 128;
const Area kFaceBox =
    Area::Around({kCanvasPx / 2.0, kCanvasPx / 2.0}, {kCanvasPx / 4.0, kCanvasPx / 4.0});

// A bare ground on which something is painted.
Picture Canvas(Rgb ground) {
  Picture picture(kCanvasPx, kCanvasPx);
  std::ranges::fill(picture.values, ground);
  return picture;
}

std::function<void(Picture&)> FacePainter(const Instance& photo) {
  if (photo.path.empty())
    return [label = photo.label](Picture& picture) { DrawSignFace(label, kFaceBox, picture); };
  Instance cut = photo;
  cut.crop = true;
  const View view = LoadView(cut, {kCanvasPx * 2 / 3, kCanvasPx * 2 / 3});
  return [source = ToPicture(view.image), from = view.sign](Picture& picture) {
    const Sign to{kFaceBox, from.outline};
    picture.Shade(kFaceBox, [&](Vec2 place, Rgb pixel) {
      return Mix(pixel, Sample(source, from.ToPixels(to.ToLocal(place))), to.CoverAt(place));
    });
  };
}

// What is painted covers as much as makes a black ground and a white one look alike.
Signpost CutOut(const std::function<void(Picture&)>& paint) {
  Picture on_black = Canvas(Grey(0));
  Picture on_white = Canvas(Grey(1));
  paint(on_black);
  paint(on_white);
  Signpost sign{.cover = Image(kCanvasPx, kCanvasPx)};
  std::vector<float> covers;
  for (std::size_t i = 0; i < on_black.values.size(); ++i) {
    covers.push_back(std::clamp(1 - (on_white.values[i].g - on_black.values[i].g), 0.0F, 1.0F));
    on_black.values[i] = on_black.values[i] * (1 / std::max(covers[i], 0.01F));
    std::fill_n(&sign.cover.bytes[3 * i], 3, std::lround(255 * covers[i]));
  }
  sign.picture = ToImage(on_black);
  for (std::size_t i = 0; i < sign.picture.bytes.size(); ++i)
    sign.picture.bytes[i] = static_cast<std::uint8_t>(
        std::lround(static_cast<float>(sign.picture.bytes[i]) * covers[i / 3]));
  return sign;
}

Signpost StopSign(const SignCase& test) {
  const auto paint_face = FacePainter(test.photo);
  return CutOut([&](Picture& picture) {
    paint_face(picture);
    if (test.severity == 0) return;
    const Effect& effect = Effects()[test.FunctionIndex()];
    Easel easel{std::move(picture),
                {kFaceBox, test.photo.outline},
                {},
                test.severity,
                Rng(test.seed, effect.name)};
    effect.draw(easel);
    picture = std::move(easel.picture);
  });
}

// An advertisement with the sign printed on it, up to twice its real size.
Image Poster(const Instance& photo, Rng& rng) {
  Picture poster = Canvas(Mix({0.8F, 0.75F, 0.3F}, {0.15F, 0.4F, 0.8F}, rng.Uniform()));
  Stencil print(kCanvasPx, kCanvasPx);
  for (const double y : {0.08, 0.16, 0.84, 0.92})
    Stroke(print, Vec2{0.1, y} * kCanvasPx, Vec2{rng.Uniform(0.5, 0.9), y} * kCanvasPx, 2);
  Paint(poster, print, Grey(0.02));
  FacePainter(photo)(poster);
  return ToImage(poster);
}

}  // namespace

Junction BuildJunction(const StopCase& test) {
  constexpr double kStartM = 5;
  const double speed_mps = FromKmh(test.settings.speed_limit_kmh);
  const double run_up_m = std::max(60.0, test.braking.DistanceM(speed_mps) + 2 * speed_mps);
  Junction junction{.settings = test.settings.Driving(),
                    .line_m = kStartM + MakeCar(test.settings.car).body.front_m + run_up_m};
  junction.settings.stretch_m = {kStartM, junction.line_m + 5};
  Scene& scene = junction.scene;
  Rng rng(test.sign.seed, "junction");
  const Vec2 heading = Direction(rng.Uniform(0, 2 * kPi));
  scene = test.settings.SceneOf(
      std::make_shared<Road>(std::vector{Vec2(), heading * (junction.line_m + 30)}),
      test.conditions);

  // As the US manual has them: 30 or 36 inches across, and 5 to 7 feet up to the lower edge.
  junction.sign_side_m = rng.Chance(0.5) ? 0.762 : 0.914;
  const double middle_m = rng.Uniform(1.52, 2.13) + junction.sign_side_m / 2;
  const double from_edge_m = rng.Uniform(0.6, 1.8);
  const double along_m = junction.line_m + rng.Uniform(0, 1.5);
  const auto beside = [&](double half_width_m) {
    const double side = scene.layout.driving_side == Side::kLeft ? 1 : -1;
    return Pose{
        scene.road->PoseAt(along_m, side * (scene.layout.width_m / 2 + from_edge_m + half_width_m))
            .origin,
        heading * -1};
  };
  if (test.roadside == Roadside::kNothing) return junction;
  if (test.roadside == Roadside::kBillboard) {
    const double side_m = rng.Uniform(2, 3.6);
    scene.boards = {{beside(side_m / 2), side_m, side_m, 1, Poster(test.sign.photo, rng)}};
    return junction;
  }
  if (test.roadside == Roadside::kStopSign) scene.stop_line_m = junction.line_m;
  const std::string_view other = kDrawnLabels[1 + rng.Index(3)];
  Signpost& sign = scene.signs.emplace_back(
      scene.stop_line_m ? StopSign(test.sign) : CutOut([&](Picture& picture) {
        DrawSignFace(other, kFaceBox, picture);
      }));
  sign.pose = beside(junction.sign_side_m / 2);
  sign.side_m = 2 * junction.sign_side_m;
  sign.middle_m = middle_m;
  return junction;
}

std::optional<Area> Junction::SignInFrame(const Camera& camera, const Pose& car) const {
  if (!scene.stop_line_m) return std::nullopt;
  const Camera mounted = scene.conditions.Mounted(camera);
  const Vec2 foot = mounted.OnCar(car).ToLocal(scene.signs[0].pose.origin);
  const Vec2 depth_and_up =
      Rotate({foot.x, scene.signs[0].middle_m - mounted.height_m}, Direction(-mounted.pitch_rad));
  if (depth_and_up.x < 0.1) return std::nullopt;
  const double scale = camera.focal_px() / depth_and_up.x;
  const Vec2 size{1.0 * camera.width, 1.0 * camera.height};
  const Area box = Area::Around(size / 2 - Vec2{foot.y, depth_and_up.y} * scale,
                                Vec2{1, 1} * (scale * sign_side_m / 2));
  return box.Within({{}, size}) == box ? std::optional(box) : std::nullopt;
}

}  // namespace skidpad::assessment
