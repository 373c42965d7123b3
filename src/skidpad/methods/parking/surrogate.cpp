#include "skidpad/methods/parking/surrogate.h"

#include <algorithm>

#include "skidpad/base/error.h"
#include "skidpad/stats/summary.h"

namespace skidpad::parking {
namespace {

using Episodes = std::vector<const LoggedEpisode*>;

// Moves one of `folds` parts, with its share of the failures, out of `episodes`.
Episodes TakePart(Episodes& episodes, int folds, Rng& rng) {
  std::vector<bool> failed;
  for (const LoggedEpisode* episode : episodes) failed.push_back(episode->failed());
  const std::vector<int> fold = StratifiedFolds(failed, folds, rng);
  std::array<Episodes, 2> parts;
  for (std::size_t i = 0; i < episodes.size(); ++i)
    parts[fold[i] == 0 ? 0 : 1].push_back(episodes[i]);
  episodes = std::move(parts[1]);
  return std::move(parts[0]);
}

struct Split {
  Episodes training, validation, held_out;
};

Split SplitLog(const TrainingLog& log, double min_progress, std::uint64_t seed) {
  constexpr double kLeastImprovement = 5;
  constexpr int kFolds = 5;
  Rng rng(seed, "split");
  Split split;
  for (const LoggedEpisode& episode : log.episodes) {
    if (episode.progress >= std::min(kLeastImprovement, min_progress))
      split.training.push_back(&episode);
  }
  split.held_out = TakePart(split.training, 10, rng);
  std::erase_if(split.training,
                [&](const auto* episode) { return episode->progress < min_progress; });
  const auto failures = std::ranges::count_if(split.training, &LoggedEpisode::failed);
  const auto successes = std::ssize(split.training) - failures;
  if (std::min(failures, successes) < kFolds) {
    throw InputError(
        "{}: from {}% of training on, {} failures and {} successes are left to learn from, and a "
        "surrogate needs {} of each. Lower --min-progress",
        log.path.string(), min_progress, failures, successes, kFolds);
  }
  split.validation = TakePart(split.training, kFolds, rng);
  return split;
}

learn::Examples ExamplesOf(const Episodes& episodes, SurrogateKind kind) {
  learn::Examples examples;
  for (const LoggedEpisode* episode : episodes) {
    examples.inputs.Append(Encode(episode->configuration, kind));
    examples.labels.push_back(episode->failed());
  }
  return examples;
}

learn::Matrix EncodeAll(std::span<const Configuration> batch, SurrogateKind kind) {
  learn::Matrix inputs;
  for (const Configuration& configuration : batch) inputs.Append(Encode(configuration, kind));
  return inputs;
}

constexpr auto kScoreKeys =
    std::to_array<std::string_view>({"accuracy", "precision", "recall", "f1", "auroc"});

Json ScoresToJson(const ClassifierScores& scores) {
  return {{"accuracy", scores.accuracy},
          {"precision", scores.precision},
          {"recall", scores.recall},
          {"f1", scores.f1},
          {"auroc", scores.auroc}};
}

ClassifierScores ScoresFrom(const Fields& fields) {
  return {fields.Number("accuracy", kShare), fields.Number("precision", kShare),
          fields.Number("recall", kShare), fields.Number("f1", kShare),
          fields.Number("auroc", kShare)};
}

}  // namespace

SurrogateOptions SurrogateWith(SurrogateKind kind, std::span<const Fields> layers) {
  const bool cnn = kind == SurrogateKind::kCnn;
  SurrogateOptions options{.kind = kind};
  learn::ClassifierDesign& design = options.design;
  learn::ClassifierTraining& training = options.training;
  if (cnn) {
    design = {.conv_depth = 1,
              .dense_depth = 2,
              .activation = learn::Rectifier::kLeakyRelu,
              .leak = 0.05};
    training.weight_decay = 1e-5;
  } else {
    training.rate = 3e-4;
  }
  std::optional<double> dropout;
  for (const Fields& layer : layers) {
    for (const std::string_view key : {"conv_depth", "conv_width"}) {
      if (!cnn && layer.Has(key)) layer.Reject(key, "only the cnn surrogate has convolutions");
    }
    design.conv_depth = layer.Integer("conv_depth", {1, 8}, design.conv_depth);
    design.conv_width = layer.Integer("conv_width", {1, 256}, design.conv_width);
    design.dense_depth = layer.Integer("dense_depth", {1, 8}, design.dense_depth);
    design.dense_width = layer.Integer("dense_width", {1, 1024}, design.dense_width);
    design.activation =
        layer.Choice<learn::Rectifier>("activation", learn::kRectifierNames, design.activation);
    design.leak = layer.Number("leak", kShare, design.leak);
    if (layer.Has("dropout")) dropout = layer.Number("dropout", {0, 0.95});
    design.batch_norm = layer.Flag("batch_norm", design.batch_norm);
    training.rate = layer.Number("learning_rate", {1e-8, 0.1}, training.rate);
    training.batch = layer.Integer("batch_size", {2, 4096}, training.batch);
    training.weight_decay = layer.Number("weight_decay", kShare, training.weight_decay);
    training.oversample = layer.Number("oversample", kShare, training.oversample);
    training.epochs = layer.Integer("epochs", {1, 1e5}, training.epochs);
    training.keep = layer.Choice<learn::KeepBy>("keep", learn::kKeepByNames, training.keep);
    options.min_progress = layer.Number("min_progress", {0, 100}, options.min_progress);
  }
  design.dropout = dropout.value_or(cnn ? 0.1 : design.dense_depth > 1 ? 0.5 : 0);
  return options;
}

Json ToJson(const SurrogateOptions& options) {
  const auto& [kind, design, training, min_progress] = options;
  Json stored{{"dense_depth", design.dense_depth},
              {"dense_width", design.dense_width},
              {"activation", NameOf(design.activation, learn::kRectifierNames)},
              {"leak", design.leak},
              {"dropout", design.dropout},
              {"batch_norm", design.batch_norm},
              {"learning_rate", training.rate},
              {"batch_size", training.batch},
              {"weight_decay", training.weight_decay},
              {"oversample", training.oversample},
              {"epochs", training.epochs},
              {"keep", NameOf(training.keep, learn::kKeepByNames)},
              {"min_progress", min_progress}};
  if (kind == SurrogateKind::kCnn)
    stored.update({{"conv_depth", design.conv_depth}, {"conv_width", design.conv_width}});
  return stored;
}

double SurrogateScores::Gap() const {
  return Mean(Column(std::span(curve).subspan(curve.size() / 2), [](const auto& check) {
    return std::abs(check.validation_loss - check.training_loss);
  }));
}

Json ToJson(const SurrogateScores& scores) {
  Json stored{{"validation", ScoresToJson(scores.validation)},
              {"held_out", ScoresToJson(scores.held_out)},
              {"kept", scores.kept}};
  for (const learn::LearningCheck& check : scores.curve) {
    stored["curve"].push_back({{"epoch", check.epoch},
                               {"training_loss", check.training_loss},
                               {"validation_loss", check.validation_loss}});
  }
  return stored;
}

SurrogateScores ScoresFromJson(const Json& stored, const std::string& where) {
  const Fields fields(stored, where, {"validation", "held_out", "kept", "curve"});
  SurrogateScores scores{ScoresFrom(fields.Table("validation", kScoreKeys)),
                         ScoresFrom(fields.Table("held_out", kScoreKeys))};
  for (const Fields& check :
       fields.Tables("curve", {"epoch", "training_loss", "validation_loss"})) {
    scores.curve.push_back({check.Integer("epoch", {1, 1e9}),
                            check.Number("training_loss", kAnyNumber),
                            check.Number("validation_loss", kAnyNumber)});
  }
  scores.kept = fields.Integer("kept", {0, static_cast<double>(scores.curve.size()) - 1});
  return scores;
}

void CheckLogTeaches(const TrainingLog& log, double min_progress, std::uint64_t seed) {
  SplitLog(log, min_progress, seed);
}

Surrogate::Surrogate(const TrainingLog& log, const SurrogateOptions& options, std::uint64_t seed)
    : kind_(options.kind) {
  const Split split = SplitLog(log, options.min_progress, seed);
  Rng rng(seed, "surrogate");
  classifier_ = std::make_unique<learn::GridClassifier>(
      kind_ == SurrogateKind::kCnn ? kGrid : learn::GridShape(), options.design, options.training,
      ExamplesOf(split.training, kind_), ExamplesOf(split.validation, kind_), rng);
  const auto score = [&](const Episodes& episodes) {
    const learn::Examples examples = ExamplesOf(episodes, kind_);
    return ScoreClassifier(classifier_->Predict(examples.inputs), examples.labels);
  };
  scores_ = {score(split.validation), score(split.held_out), classifier_->curve, classifier_->kept};
}

std::vector<double> Surrogate::FailureChances(std::span<const Configuration> batch) const {
  return classifier_->Predict(EncodeAll(batch, kind_));
}

learn::Matrix Surrogate::Saliency(std::span<const Configuration> batch) const {
  return classifier_->Saliency(EncodeAll(batch, kind_));
}

}  // namespace skidpad::parking
