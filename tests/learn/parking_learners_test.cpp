#include "skidpad/learn/gaussian_process.h"
#include "skidpad/learn/grid_classifier.h"
#include "skidpad/learn/tqc.h"
#include "skidpad/nn/network.h"
#include "skidpad/stats/classification.h"
#include "support/support.h"

namespace skidpad::learn {
namespace {

TEST(GaussianProcess, MatchesTheClosedFormForTwoObservations) {
  // The points are a, b and the query q. Each has variance 1, and the noise is 0.5.
  constexpr double kAb = 0.6, kQa = 0.3, kQb = 0.8;
  GaussianProcess process;
  process.Observe({.variance = 1}, 2, 0.5);
  GaussianProcess::Belief b{.variance = 1};
  process.CatchUp(b, kAb);
  process.Observe(b, -1, 0.5);
  GaussianProcess::Belief query{.variance = 1};
  process.CatchUp(query, kQa);
  process.CatchUp(query, kQb);

  const double determinant = 1.5 * 1.5 - kAb * kAb;
  const double weight_a = (1.5 * kQa - kAb * kQb) / determinant;
  const double weight_b = (1.5 * kQb - kAb * kQa) / determinant;
  EXPECT_NEAR(query.mean, 2 * weight_a - weight_b, 1e-12);
  EXPECT_NEAR(query.variance, 1 - kQa * weight_a - kQb * weight_b, 1e-12);
}

TEST(Tqc, QuantileSlopesAreThoseOfTheHuberLoss) {
  const std::vector<float> quantiles{-2.5F, -0.3F, 0.2F, 0.9F, 3};
  const std::vector<float> targets{-1, 0, 0.5F, 1.2F};
  std::vector<float> slopes(quantiles.size());
  QuantileLossSlopes(quantiles, targets, slopes);
  for (int i = 0; i < 5; ++i) {
    const auto loss = [&](double value) {
      double sum = 0;
      for (const double target : targets) {
        const double error = std::abs(target - value);
        sum += std::abs((i + 0.5) / 5 - (target < value ? 1 : 0)) *
               (error > 1 ? error - 0.5 : error * error / 2);
      }
      return sum / 4;
    };
    EXPECT_NEAR(slopes[i], (loss(quantiles[i] + 1e-5) - loss(quantiles[i] - 1e-5)) / 2e-5, 1e-5);
  }
}

// A point on a line, with ten steps to get to its goal.
class Line final : public GoalEnvironment {
 public:
  void Reset(Rng& rng) override {
    place_ = rng.Uniform(-1, 1);
    goal_ = rng.Uniform(-1, 1);
    steps_ = 0;
  }
  Environment::Feedback Step(std::span<const float> action) override {
    place_ += 0.3 * action[0];
    return {Reward(Current(), Goal()), ++steps_ == 10};
  }
  [[nodiscard]] State Current() const override { return {place_}; }
  [[nodiscard]] State Goal() const override { return {goal_}; }
  [[nodiscard]] double Reward(StateView state, StateView goal) const override {
    return -5 * std::abs(state[0] - goal[0]);
  }
  void Encode(StateView state, StateView goal, std::span<float> observation) const override {
    std::ranges::copy(std::array{state[0], goal[0]}, observation.begin());
  }

 private:
  double place_ = 0;
  double goal_ = 0;
  int steps_ = 0;
};

TEST(Tqc, LearnsToHeadForItsGoal) {
  Line line;
  const nn::Graph policy = TrainTqc(line, {.observation_size = 2,
                                           .actions = 1,
                                           .hidden = {24, 24},
                                           .steps = 700,
                                           .batch = 64,
                                           .rate = 5e-3,
                                           .discount = 0.7,
                                           .memory = 400});
  const auto places = nn::TensorData::FromFloats({2, 2}, std::array{-0.5F, 0.5F, 0.5F, -0.5F});
  EXPECT_THAT(nn::RunGraph(policy, {places})[0].Floats(),
              ElementsAre(testing::Gt(0.5), testing::Lt(-0.5)));
}

constexpr GridShape kSmallGrid{2, 4, 4};

// Positive if one cell and the extra number together are large.
Examples Draw(int count, Rng& rng) {
  Examples examples;
  for (int i = 0; i < count; ++i) {
    std::vector<float> row(kSmallGrid.size() + 1);
    for (float& value : row) value = static_cast<float>(rng.Uniform());
    examples.inputs.Append(row);
    examples.labels.push_back(row[5] + row.back() > 1.3);
  }
  return examples;
}

TEST(GridClassifier, LearnsAndItsSaliencyIsTheLogitsGradient) {
  for (const GridShape grid : {kSmallGrid, GridShape()}) {
    Rng rng(1);
    const Examples training = Draw(600, rng);
    const Examples validation = Draw(200, rng);
    const GridClassifier classifier(
        grid, {.conv_depth = 2, .conv_width = 6, .activation = Rectifier::kElu, .dropout = 0.1},
        {.rate = 0.01, .batch = 64, .epochs = 16}, training, validation, rng);
    EXPECT_GT(AreaUnderRoc(classifier.Predict(validation.inputs), validation.labels), 0.9);

    const Matrix one = Draw(1, rng).inputs;
    const Matrix saliency = classifier.Saliency(one);
    for (std::size_t i = 0; i < one.columns; ++i) {
      Matrix both = one;
      both.Append(one[0]);
      both.values[i] += 0.002F;
      both.values[one.columns + i] -= 0.002F;
      const std::vector<double> logits = classifier.PositiveLogits(both);
      EXPECT_NEAR(saliency.values[i], (logits[0] - logits[1]) / 0.004, 0.02) << i;
    }
  }
}

TEST(GridClassifier, KeepsTheEpochWithTheLeastValidationLossAndStopsWhenItOverfits) {
  Rng rng(2);
  const Examples training = Draw(40, rng);
  const Examples validation = Draw(200, rng);
  const GridClassifier classifier({}, {}, {.rate = 0.03, .check_every = 2, .patience = 4}, training,
                                  validation, rng);
  ASSERT_EQ(classifier.curve.size(), classifier.kept + 5);
  const std::vector<double> chances = classifier.Predict(validation.inputs);
  double loss = 0;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    const bool label = validation.labels[i];
    loss -= std::log(label ? chances[i] : 1 - chances[i]) /
            static_cast<double>(2 * std::ranges::count(validation.labels, label));
  }
  EXPECT_NEAR(
      loss, std::ranges::min(classifier.curve, {}, &LearningCheck::validation_loss).validation_loss,
      1e-4);
}

}  // namespace
}  // namespace skidpad::learn
