#include <numeric>

#include "skidpad/methods/assessment/colour_mask.h"
#include "skidpad/methods/assessment/drawn_signs.h"
#include "skidpad/methods/assessment/effect.h"
#include "support/support.h"

namespace skidpad::assessment {
namespace {

View StopSign(int width, int height) {
  static const DrawnSign drawn = DrawSign("stop", 1);
  const Area neighbour{{10, 200}, {120, 330}};
  return MakeView(drawn.image, drawn.box, Outline::kOctagon, {neighbour}, {width, height}, false);
}

// The mean change in levels, over the pixels that `counts`.
double Change(const Image& before, const Image& after, const std::function<bool(Vec2)>& counts) {
  double sum = 0;
  for (int y = 0; y < before.height; ++y) {
    for (int x = 0; x < before.width; ++x) {
      for (int c = 0; c < 3 && counts({x + 0.5, y + 0.5}); ++c)
        sum += std::abs(before.Pixel(x, y)[c] - after.Pixel(x, y)[c]);
    }
  }
  return sum / static_cast<double>(before.bytes.size());
}

bool Anywhere(Vec2 /*place*/) { return true; }

class EveryEffect : public testing::TestWithParam<std::size_t> {
 protected:
  const Effect& effect = Effects()[GetParam()];
};

INSTANTIATE_TEST_SUITE_P(Contract, EveryEffect, testing::Range<std::size_t>(0, Effects().size()),
                         [](const auto& test) {
                           std::string name(Effects()[test.param].name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_P(EveryEffect, ChangesMoreWithEachSeverityAndOnlyWhatItMay) {
  const View view = StopSign(128, 112);
  const auto forbidden = [&](Vec2 place) {
    return effect.reach ==
           (view.sign.CoverAt(place) > 0 ? Effect::Reach::kBackground : Effect::Reach::kSign);
  };
  double before = 0;
  for (int severity = 1; severity <= kSeverities; ++severity) {
    const Image image = Synthesise(effect, view, severity, 7);
    EXPECT_EQ(image, Synthesise(effect, view, severity, 7));
    EXPECT_EQ(Change(view.image, image, forbidden), 0) << severity;
    EXPECT_GT(Change(view.image, image, Anywhere), before) << severity;
    before = Change(view.image, image, Anywhere);
  }
}

TEST_P(EveryEffect, IsAboutAsStrongAtAnotherResolution) {
  const auto strength = [&](int side) {
    const View view = StopSign(side, side);
    return Change(view.image, Synthesise(effect, view, kSeverities, 7), Anywhere);
  };
  EXPECT_NEAR(strength(96) / strength(192), 1, 0.3);
}

TEST_P(EveryEffect, CopesWithTinyViewsAndSignsAtTheBorder) {
  for (const int side : {1, 2, 31}) {
    for (const Area box : {Area{{-20, -9}, {side / 2.0, 70}}, Area{{0.2, 0.2}, {0.21, 0.3}}}) {
      View view = StopSign(side, side);
      view.sign.box = box;
      EXPECT_EQ(Synthesise(effect, view, kSeverities, 1).bytes.size(), view.image.bytes.size());
    }
  }
}

TEST(Picture, EveryLevelSurvivesLinearLight) {
  Image image(256, 1);
  std::iota(image.bytes.begin(), image.bytes.end(), 0);
  EXPECT_EQ(ToImage(ToPicture(image)), image);
}

TEST(Outline, EnclosesTheAreaThatGeometryGives) {
  for (const auto& [outline, share] : {std::pair{Outline::kRectangle, 1.0},
                                       {Outline::kOctagon, 2 * (std::numbers::sqrt2 - 1)},
                                       {Outline::kCircle, kPi / 4},
                                       {Outline::kTriangleDown, 0.5},
                                       {Outline::kTriangleUp, 0.5},
                                       {Outline::kDiamond, 0.5}}) {
    Stencil inside(300, 300);
    inside.Shade(inside.Whole(), [&, shape = outline](Vec2 place, float) {
      return DistanceOutside(shape, place / 100 - Vec2{1.5, 1.5}) < 0 ? 1.0F : 0.0F;
    });
    EXPECT_NEAR(std::reduce(inside.values.begin(), inside.values.end()) / 4e4, share, 0.01);
  }
  EXPECT_LT(DistanceOutside(Outline::kTriangleDown, {0.8, -0.9}), 0);
  EXPECT_GT(DistanceOutside(Outline::kTriangleUp, {0.8, -0.9}), 0);
}

TEST(View, TheBoxFollowsTheSignThroughEveryFraming) {
  Image photo(400, 200);
  const Area box{{230, 60}, {290, 120}};
  for (int y = 60; y < 120; ++y) std::fill_n(photo.Pixel(230, y), 3 * 60, 255);
  const Framing middle{64, 64, ResizeFilter::kBilinear, Framing::Fit::kCrop, 0.875};
  for (const auto& [framing, crop] :
       {std::pair{Framing{80, 50}, false}, {middle, false}, {middle, true}}) {
    const View view = MakeView(photo, box, Outline::kRectangle, {}, framing, crop);
    const auto outside = [&](Vec2 place) {
      return DistanceOutside(Outline::kRectangle, view.sign.ToLocal(place)) > 0.2;
    };
    const Image black(framing.width, framing.height);
    const Area seen = view.sign.box.Within({{}, {1.0 * framing.width, 1.0 * framing.height}});
    EXPECT_EQ(Change(black, view.image, outside), 0);
    EXPECT_NEAR(Change(black, view.image, Anywhere) / 255,
                seen.size() / (framing.width * framing.height), 0.01);
  }
  const Area aside{{0, 60}, {60, 120}};
  EXPECT_FALSE(MakeView(photo, aside, Outline::kRectangle, {}, middle, false).ShowsSign());
  EXPECT_TRUE(MakeView(photo, aside, Outline::kRectangle, {}, middle, true).ShowsSign());
}

// Class 0 scores 20 times the mean of red less green, and class 1 a constant 4.
class RednessClassifier final : public Classifier {
 public:
  [[nodiscard]] Reading Read(const Levels& view, const Slope& slope) const override {
    const float weight = 60 / static_cast<float>(view.size());
    Reading reading{{0, 4}};
    for (std::size_t i = 0; i < view.size(); i += 3)
      reading.logits[0] += weight * (view[i] - view[i + 1]);
    const std::vector<float> weights = slope ? slope(reading.logits) : std::vector<float>();
    for (std::size_t i = 0; !weights.empty() && i < view.size(); ++i)
      reading.gradient.push_back(weights[0] * weight * std::array{1.0F, -1.0F, 0.0F}[i % 3]);
    return reading;
  }
};

TEST(ColourMask, TakesTheStepThatTheFormulaGivesByGradientsAndByDifferences) {
  const Levels view{0.6F, 0.3F, 0.1F};
  const std::array<std::size_t, 1> accepted{0};
  // The loss's slope is 20 times the mask times the other class's probability.
  const double step = 0.1 * 20 * 0.6 / (1 + std::exp(20 * 0.3 - 4));
  for (const auto descent : {MaskOptions::Descent::kGradient, MaskOptions::Descent::kDifferences}) {
    const std::vector<MaskStep> steps =
        DescendMask(RednessClassifier(), view, 0, accepted,
                    {.descent = descent, .rule = MaskOptions::Rule::kPlain});
    ASSERT_EQ(steps.size(), 31);
    EXPECT_THAT(steps[1].colour, testing::Pointwise(testing::DoubleNear(1e-3), {-step, step, 0.0}));
    EXPECT_TRUE(steps[0].accepted);
    EXPECT_EQ(steps.back().answer, 1);
  }
}

TEST(ColourMask, NormalisedStepsMoveAModelThatIsTooSureForPlainOnes) {
  const Levels view{0.95F, 0.1F, 0.1F};
  const std::array<std::size_t, 1> accepted{0};
  const auto descend = [&](MaskOptions::Rule rule) {
    return DescendMask(RednessClassifier(), view, 0, accepted,
                       {.rule = rule, .stops_at_change = true});
  };
  EXPECT_TRUE(descend(MaskOptions::Rule::kPlain).back().accepted);
  // Each step takes 0.1 * 0.95 * sqrt(2) off a lead of 0.65.
  EXPECT_EQ(descend(MaskOptions::Rule::kNormalised).size(), 1 + 5);
}

}  // namespace
}  // namespace skidpad::assessment
