#pragma once

// A network that predicts from an agent's training log whether it will fail.

#include "skidpad/base/fields.h"
#include "skidpad/methods/parking/encoding.h"
#include "skidpad/methods/parking/episode_files.h"
#include "skidpad/stats/classification.h"

namespace skidpad::parking {

struct SurrogateOptions {
  SurrogateKind kind = SurrogateKind::kMlp;
  learn::ClassifierDesign design;
  learn::ClassifierTraining training;
  double min_progress = 50;  // Earlier episodes describe another agent.
};

// Indago's MLP with one block, or the thesis's final CNN, with the settings of `layers` on top.
// Weakest first.
SurrogateOptions SurrogateWith(SurrogateKind kind, std::span<const Fields> layers = {});
// With the keys that SurrogateWith reads.
Json ToJson(const SurrogateOptions& options);

// How well a surrogate learnt.
struct SurrogateScores {
  ClassifierScores validation;
  ClassifierScores held_out;  // On a tenth of nearly the whole log.
  std::vector<learn::LearningCheck> curve;
  std::size_t kept = 0;  // In the curve.

  [[nodiscard]] double loss() const { return curve[kept].validation_loss; }
  // Between the two losses, over the later half of the curve.
  [[nodiscard]] double Gap() const;
};
Json ToJson(const SurrogateScores& scores);
SurrogateScores ScoresFromJson(const Json& stored, const std::string& where);

// Throws the InputError that training would, if the log has too few failures or successes.
void CheckLogTeaches(const TrainingLog& log, double min_progress, std::uint64_t seed);

// Threads can share it.
class Surrogate {
 public:
  // The seed alone decides how the log is split, so that surrogates can be compared.
  Surrogate(const TrainingLog& log, const SurrogateOptions& options, std::uint64_t seed);

  [[nodiscard]] std::vector<double> FailureChances(std::span<const Configuration> batch) const;
  // A row for each, laid out like its encoding.
  [[nodiscard]] learn::Matrix Saliency(std::span<const Configuration> batch) const;

  [[nodiscard]] SurrogateKind kind() const { return kind_; }
  [[nodiscard]] const SurrogateScores& scores() const { return scores_; }

 private:
  SurrogateKind kind_;
  std::unique_ptr<learn::GridClassifier> classifier_;
  SurrogateScores scores_;
};

}  // namespace skidpad::parking
