#pragma once

#include <memory>

#include "skidpad/learn/extra_trees.h"

namespace skidpad::wogan {

inline constexpr int kGenes = 6;

// A Wasserstein GAN with gradient penalty over tests, and the analyser that predicts their fitness.
class Networks {
 public:
  explicit Networks(Rng& rng);
  ~Networks();

  // Five steps of the critic on `tests`, and one of the generator.
  void TrainGan(const learn::Matrix& tests, Rng& rng);
  void TrainAnalyser(const learn::Matrix& tests, std::span<const float> fitness, int steps);

  [[nodiscard]] learn::Matrix Generate(int count, Rng& rng) const;
  [[nodiscard]] std::vector<float> Predict(const learn::Matrix& tests) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skidpad::wogan
