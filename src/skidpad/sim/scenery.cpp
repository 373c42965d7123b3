#include "skidpad/sim/scenery.h"

#include <algorithm>

#include "skidpad/base/resize.h"
#include "skidpad/road/run_out.h"

namespace skidpad {
namespace {

constexpr double kBoardClearingM = 30;  // Nothing stands this near a board, so nothing hides it.

constexpr double kSignClearingM = 4;  // Beside the road, for the same reason.

// Fills one side of the road with stretches of meadow, wood, barrier and village.
class Landscaper {
 public:
  Landscaper(const Scene& scene, double side, Scenery& scenery)
      : scene_(scene),
        side_(side),
        scenery_(scenery),
        rng_(scene.conditions.seed, side > 0 ? "left" : "right") {}

  void Run() {
    Rng world(scene_.conditions.seed, "landscape");
    conifer_share_ = world.Uniform();
    const std::array weights{world.Uniform(0.3, 1), world.Uniform(0.1, 1), world.Uniform(0.1, 0.6),
                             world.Uniform(0, 0.7)};
    double end_m = 0;
    while (end_m < scenery_.nodes.back().along_m) {
      const double start_m = end_m;
      end_m += rng_.Uniform(25, 60);
      const std::size_t kind = rng_.Weighted(weights);
      if (kind == 1) PlantTrees(start_m, end_m, 6, {3.5, 16});
      if (kind == 2) BuildBarrier(start_m, end_m);
      if (kind == 3) BuildHouses(start_m, end_m);
      PlantTrees(start_m, end_m, 18, {kind == 3 ? 26.0 : 8.0, 70});
    }
  }

 private:
  // `away_m` is measured from the road's edge.
  [[nodiscard]] Pose Roadside(double along_m, double away_m) const {
    const auto& nodes = scenery_.nodes;
    const auto& node = *(std::ranges::upper_bound(nodes, along_m, {}, &Scenery::Node::along_m) - 1);
    const Pose on_road{node.position, node.direction};
    return {on_road.ToWorld({along_m - node.along_m, side_ * (scene_.layout.width_m / 2 + away_m)}),
            node.direction};
  }

  [[nodiscard]] bool IsClear(Vec2 point, double radius_m) const {
    const double reach_m =
        scene_.layout.width_m / 2 + radius_m + (scene_.signs.empty() ? 0 : kSignClearingM);
    bool clear = std::ranges::none_of(scene_.boards, [&](const Board& board) {
      return Distance(board.pose.origin, point) < kBoardClearingM;
    });
    scenery_.segment_boxes.ForEachTouching(Box::Around(point, reach_m), [&](std::size_t i) {
      clear = clear && Distance(scenery_.nodes[i].position, point) > reach_m;
    });
    return clear;
  }

  void PlantTrees(double start_m, double end_m, double spacing_m, Interval away_m) {
    for (int count = static_cast<int>((end_m - start_m) / spacing_m); count > 0; --count) {
      const double along_m = rng_.Uniform(start_m, end_m);
      const Vec2 foot = Roadside(along_m, rng_.Uniform(away_m)).origin;
      const bool conifer = rng_.Chance(conifer_share_);
      const double height_m = conifer ? rng_.Uniform(6, 13) : rng_.Uniform(4.5, 10);
      const Vec2 radius{height_m * (conifer ? rng_.Uniform(0.2, 0.27) : rng_.Uniform(0.36, 0.46)),
                        0};
      const Rgb leaves = conifer
                             ? Mix({0.10F, 0.25F, 0.14F}, {0.17F, 0.33F, 0.16F}, rng_.Uniform())
                             : Mix({0.16F, 0.36F, 0.12F}, {0.40F, 0.48F, 0.16F}, rng_.Uniform());
      const auto variety = static_cast<float>(rng_.Uniform(0, 64));
      if (!IsClear(foot, radius.x + 0.5)) continue;
      scenery_.panels.push_back({conifer ? PanelKind::kConifer : PanelKind::kLeafyTree,
                                 foot - radius, foot + radius, 0, static_cast<float>(height_m),
                                 scenery_.lighting.light * leaves, variety});
    }
  }

  void BuildBarrier(double start_m, double end_m) {
    constexpr double kSpanM = 4;
    const double away_m = rng_.Uniform(1.6, 2.6);
    const Rgb steel = scenery_.lighting.light * Rgb{0.70F, 0.72F, 0.74F} * rng_.Uniform(0.8, 1.1);
    for (int span = 0; start_m + (span + 1) * kSpanM < end_m; ++span) {
      const Vec2 from = Roadside(start_m + span * kSpanM, away_m).origin;
      const Vec2 to = Roadside(start_m + (span + 1) * kSpanM, away_m).origin;
      if (Distance(from, to) > 0.1 && IsClear(from, 1.2) && IsClear(to, 1.2)) {
        scenery_.panels.push_back({PanelKind::kBarrier, from, to, 0, 0.8F, steel});
      }
    }
  }

  void BuildHouses(double start_m, double end_m) {
    constexpr std::array<Rgb, 5> kPlaster{{{0.86F, 0.82F, 0.72F},
                                           {0.66F, 0.36F, 0.28F},
                                           {0.72F, 0.73F, 0.75F},
                                           {0.84F, 0.72F, 0.50F},
                                           {0.58F, 0.66F, 0.72F}}};
    constexpr double kBayM = 3;  // One window wide, and one storey high.
    double along_m = start_m;
    while (along_m + 4 * kBayM < end_m) {
      const Vec2 half{rng_.Integer(3, 5) * kBayM / 2, rng_.Integer(2, 3) * kBayM / 2};
      const Pose centre = Roadside(along_m + half.x, half.y + rng_.Uniform(6, 13));
      const auto height_m = static_cast<float>(rng_.Integer(1, 3) * kBayM + 0.8);
      const Rgb plaster = scenery_.lighting.light * kPlaster[rng_.Index(kPlaster.size())];
      along_m += 2 * half.x + rng_.Uniform(4, 10);
      if (!IsClear(centre.origin, Norm(half) + 1)) continue;
      const std::array<Vec2, 4> corners{
          {{-half.x, -half.y}, {half.x, -half.y}, half, {-half.x, half.y}}};
      for (std::size_t i = 0; i < 4; ++i) {
        const Vec2 left = centre.ToWorld(corners[i]);
        const Vec2 right = centre.ToWorld(corners[(i + 1) % 4]);
        const double sunny = Cross(scenery_.lighting.to_sun, Unit(right - left));
        scenery_.panels.push_back(
            {PanelKind::kWall, left, right, 0, height_m, plaster * (0.82 + 0.18 * sunny)});
      }
    }
  }

  const Scene& scene_;
  double side_;
  Scenery& scenery_;
  Rng rng_;
  double conifer_share_ = 0;
};

// `picture` with each block of `scale` by `scale` pixels averaged.
Texture Shrink(const Image& picture, int scale) {
  Texture texture{(picture.width + scale - 1) / scale, (picture.height + scale - 1) / scale};
  for (int row = 0; row < texture.height; ++row) {
    for (int column = 0; column < texture.width; ++column) {
      std::array<std::uint64_t, 3> sums{};
      std::uint64_t count = 0;
      for (int y = row * picture.height / texture.height;
           y < (row + 1) * picture.height / texture.height; ++y) {
        for (int x = column * picture.width / texture.width;
             x < (column + 1) * picture.width / texture.width; ++x) {
          for (int channel = 0; channel < 3; ++channel)
            sums[channel] += picture.Pixel(x, y)[channel];
          ++count;
        }
      }
      std::uint32_t texel = 0;
      for (unsigned channel = 0; channel < 3; ++channel) {
        texel |= static_cast<std::uint32_t>((sums[channel] + count / 2) / count) << (8 * channel);
      }
      texture.texels.push_back(static_cast<std::int32_t>(texel));
    }
  }
  return texture;
}

void AddBoard(const Board& board, Scenery& scenery) {
  if (board.picture.bytes.empty())
    throw InputError("a board needs a picture of at least one pixel");
  std::vector<Texture>& levels = scenery.pictures.emplace_back();
  for (int scale = 1; levels.empty() || levels.back().texels.size() > 1; scale *= 2) {
    levels.push_back(Shrink(board.picture, scale));
  }
  const Rgb light = scenery.lighting.light;
  const auto base_m = static_cast<float>(board.base_m);
  const auto top_m = static_cast<float>(board.base_m + board.height_m);
  const double half_m = board.width_m / 2;
  const Vec2 left = board.pose.ToWorld({0, -half_m});
  const Vec2 right = board.pose.ToWorld({0, half_m});
  scenery.panels.push_back(
      {PanelKind::kPicture, left, right, base_m, top_m, light, 0, scenery.pictures.size() - 1});
  scenery.panels.push_back({PanelKind::kPlain, right, left, base_m, top_m, light * 0.4});
  for (const double post_m : {-0.6 * half_m, 0.6 * half_m}) {
    const Vec2 from = board.pose.ToWorld({0, post_m - 0.12});
    const Vec2 to = board.pose.ToWorld({0, post_m + 0.12});
    scenery.panels.push_back({PanelKind::kPlain, from, to, 0, base_m, light * 0.25});
    scenery.panels.push_back({PanelKind::kPlain, to, from, 0, base_m, light * 0.25});
  }
}

// Its sizes lie close together, because a sign is a few pixels wide when it matters.
void AddSign(const Signpost& sign, Scenery& scenery) {
  std::vector<Texture>& levels = scenery.pictures.emplace_back();
  for (int side = sign.picture.width; side > 0; side = side * 6 / 7) {
    const auto sized = [&](const Image& image) { return Resize(image, side, side); };
    const Image colours = sized(sign.picture);
    const Image cover = sized(sign.cover);
    Texture& texture = levels.emplace_back(side, side);
    for (std::size_t i = 0; i < colours.bytes.size(); i += 3) {
      texture.texels.push_back(std::bit_cast<std::int32_t>(std::array{
          colours.bytes[i], colours.bytes[i + 1], colours.bytes[i + 2], cover.bytes[i]}));
    }
  }
  const Rgb light = scenery.lighting.light;
  const double half_m = sign.side_m / 2;
  scenery.panels.push_back(
      {PanelKind::kCutout, sign.pose.ToWorld({0, -half_m}), sign.pose.ToWorld({0, half_m}),
       static_cast<float>(sign.middle_m - half_m), static_cast<float>(sign.middle_m + half_m),
       light, 0, scenery.pictures.size() - 1});
  scenery.panels.push_back({PanelKind::kPlain, sign.pose.ToWorld({-0.3, -0.035}),
                            sign.pose.ToWorld({-0.3, 0.035}), 0, static_cast<float>(sign.middle_m),
                            light * 0.55});
}

}  // namespace

Scenery::Scenery(const Scene& scene)
    : CentreLine(*scene.road, scene.layout.width_m),
      layout(scene.layout),
      lighting(scene.conditions) {
  if (!scene.conditions.bare) {
    for (const double side : {1.0, -1.0}) Landscaper(scene, side, *this).Run();
  }
  for (const Board& board : scene.boards) AddBoard(board, *this);
  for (const Signpost& sign : scene.signs) AddSign(sign, *this);
  panel_boxes = BoxTree(
      panels.size(), [&](std::size_t i) { return Box::Spanning(panels[i].left, panels[i].right); });
}

}  // namespace skidpad
