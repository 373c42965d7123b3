#include "skidpad/learn/boosted_trees.h"
#include "skidpad/learn/ppo.h"
#include "skidpad/nn/network.h"
#include "support/support.h"

namespace skidpad::learn {
namespace {

// The third column is noise.
Matrix RandomInputs(Rng& rng) {
  Matrix inputs{3, std::vector<float>(1500)};
  for (float& value : inputs.values) value = static_cast<float>(rng.Uniform(-1, 1));
  return inputs;
}

TEST(ExtraTrees, LearnSeveralTargetsAtOnce) {
  Rng rng(1);
  const Matrix inputs = RandomInputs(rng);
  Matrix targets;
  for (std::size_t i = 0; i < inputs.rows(); ++i)
    targets.Append(std::array{inputs[i][0] * inputs[i][1], inputs[i][0]});
  const ExtraTrees trees(inputs, targets, {}, rng);
  EXPECT_THAT(trees.Predict(std::array{0.6F, -0.5F, 0.0F}),
              ElementsAre(testing::DoubleNear(-0.3, 0.06), testing::DoubleNear(0.6, 0.06)));
}

TEST(BoostedTrees, LearnARuleAndSurviveTheirText) {
  Rng rng(1);
  const Matrix inputs = RandomInputs(rng);
  std::vector<bool> labels(inputs.rows());
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = inputs[i][0] > inputs[i][1];
  const BoostedTrees trees(inputs, labels, 50, "num_leaves=4", 1);
  const Matrix probes{3, {0.5, -0.5, 0, -0.5, 0.5, 0}};
  EXPECT_THAT(trees.Logits(probes), ElementsAre(testing::Gt(2), testing::Lt(-2)));
  EXPECT_EQ(BoostedTrees(trees.Text()).Logits(probes), trees.Logits(probes));
  EXPECT_THAT(InputErrorOf([&] { BoostedTrees(trees.Text().substr(0, 900)); }),
              HasSubstr("damaged"));
}

// The first action earns nothing at once; the second step pays if it repeated the cue.
class Echo final : public Environment {
 public:
  void Reset(Rng& rng) override {
    cue_ = static_cast<float>(rng.Index(2));
    answer_.reset();
  }
  void Observe(std::span<float> observation) const override {
    observation[0] = cue_;
    observation[1] = answer_ ? 1 : 0;
  }
  Feedback Step(std::span<const float> action) override {
    if (answer_) return {-std::abs(*answer_ - cue_), true};
    answer_ = action[0];
    return {};
  }

 private:
  float cue_ = 0;
  std::optional<float> answer_;
};

std::vector<float> Answer(const nn::Graph& policy, float cue) {
  return nn::RunGraph(policy, {nn::TensorData::FromFloats({1, 2}, std::array{cue, 0.0F})})[0]
      .Floats();
}

TEST(Ppo, LearnsADelayedRewardWithEitherKindOfAction) {
  PpoOptions options{.observation_size = 2,
                     .real_actions = 1,
                     .hidden = {16},
                     .steps_a_round = 32,
                     .rounds = 40,
                     .epochs = 3,
                     .minibatch = 128,
                     .rate = 0.01,
                     .rate_falls = true};
  const auto make = [] { return std::make_unique<Echo>(); };
  const nn::Graph real = TrainPpo(make, options);
  EXPECT_NEAR(Answer(real, 0)[0], 0, 0.15);
  EXPECT_NEAR(Answer(real, 1)[0], 1, 0.15);
  options.real_actions = 0;
  options.choices = {2};
  const nn::Graph discrete = TrainPpo(make, options);
  EXPECT_GT(Answer(discrete, 0)[0], Answer(discrete, 0)[1] + 2);
  EXPECT_GT(Answer(discrete, 1)[1], Answer(discrete, 1)[0] + 2);
}

}  // namespace
}  // namespace skidpad::learn
