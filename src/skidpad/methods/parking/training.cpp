#include "skidpad/methods/parking/training.h"

#include <algorithm>
#include <bitset>
#include <numeric>

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/drivers/parking_agent.h"
#include "skidpad/learn/tqc.h"
#include "skidpad/methods/parking/episode_files.h"
#include "skidpad/nn/onnx_file.h"

namespace skidpad::parking {
namespace {

constexpr std::size_t kTrials = 5000;
constexpr std::size_t kInputs = 12;
constexpr int kPpoSteps = 8'000'000;

// What a learner sees. Each row weighs the car's and the goal's features, so the rows can be folded
// into the first layer, and the saved policy takes the plain observation.
using View = std::vector<std::array<float, kInputs>>;

View PlainView() {
  View view(kInputs);
  for (std::size_t i = 0; i < kInputs; ++i) view[i][i] = 1;
  return view;
}

// The way to the goal and the place across the aisle in tens of metres, then velocity and headings.
View RelativeView() {
  View view{{-10, 0, 0, 0, 0, 0, 10}, {0, -10, 0, 0, 0, 0, 0, 10}, {0, 10}};
  for (const std::size_t i : {2, 3, 4, 5, 10, 11}) view.push_back(PlainView()[i]);
  return view;
}

// For a goal that is always north: its heading and the place across the aisle are then implied.
View TurnableView() {
  View view = RelativeView();
  view.erase(view.begin() + 2);
  view.resize(6);
  return view;
}

void Look(const View& view, std::span<const double> car, std::span<const double> goal,
          std::span<float> seen) {
  for (std::size_t row = 0; row < view.size(); ++row) {
    double sum = 0;
    for (std::size_t i = 0; i < car.size(); ++i)
      sum += view[row][i] * car[i] + view[row][car.size() + i] * goal[i];
    seen[row] = static_cast<float>(sum);
  }
}

nn::Graph Folded(nn::Graph graph, const View& view) {
  nn::TensorData& first = graph.weights.at(graph.nodes.front().inputs[1]);
  const std::vector<float> weights = first.Floats();
  std::vector<float> folded(weights.size() / view.size() * kInputs);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t input = 0; input < kInputs; ++input)
      folded[i / view.size() * kInputs + input] += weights[i] * view[i % view.size()][input];
  }
  first = nn::TensorData::FromFloats({first.shape[0], kInputs}, folded);
  graph.inputs[0].shape.back() = kInputs;
  return graph;
}

// Makes a tanh network that knows the north row serve the south row too, and keeps it a plain
// chain. Its first layer gets a twin with the inputs' signs changed. The goal's heading drives the
// wrong one of the two to -1, which the second layer's bias makes up for.
nn::Graph ForBothRows(nn::Graph graph) {
  constexpr float kGate = 64;
  const auto tensor = [&](std::size_t node, std::size_t input) -> nn::TensorData& {
    return graph.weights.at(graph.nodes[node].inputs[input]);
  };
  const std::int64_t width = tensor(0, 1).shape[0];
  std::vector<float> weights = tensor(0, 1).Floats();
  std::vector<float> biases = tensor(0, 2).Floats();
  for (std::int64_t unit = 0; unit < width; ++unit) {
    weights[(unit + 1) * kInputs - 1] = kGate;
    biases[unit] -= kGate;
  }
  for (const float weight : std::vector(weights)) weights.push_back(-weight);
  for (const float bias : std::vector(biases)) biases.push_back(bias);
  tensor(0, 1) = nn::TensorData::FromFloats({2 * width, kInputs}, weights);
  tensor(0, 2) = nn::TensorData::FromFloats({2 * width}, biases);

  const std::vector<float> single = tensor(2, 1).Floats();
  biases = tensor(2, 2).Floats();
  weights.clear();
  for (std::size_t unit = 0; unit < biases.size(); ++unit) {
    const std::span row = std::span(single).subspan(unit * width, width);
    for (int twin = 0; twin < 2; ++twin) weights.insert(weights.end(), row.begin(), row.end());
    biases[unit] += std::accumulate(row.begin(), row.end(), 0.0F);
  }
  tensor(2, 1) = nn::TensorData::FromFloats({std::ssize(biases), 2 * width}, weights);
  tensor(2, 2) = nn::TensorData::FromFloats({std::ssize(biases)}, biases);
  return graph;
}

// Counts the steps of all lots, and keeps their episodes.
struct Logbook {
  const TrainingOptions& options;
  double planned_steps = 0;
  std::size_t steps = 0;
  std::vector<LoggedEpisode> episodes;  // Without their parked cars.
  // A small allocation for each episode, between the tensors, would scatter the heap over
  // gigabytes.
  std::vector<std::bitset<kMaxSpots>> parked;

  void Add(Configuration configuration, const Lot& lot) {
    parked.emplace_back();
    for (const int spot : std::exchange(configuration.parked, {})) parked.back().set(spot);
    episodes.push_back({configuration, lot.ending(), lot.steps(), 100 * share_done()});
  }

  [[nodiscard]] LoggedEpisode Whole(std::size_t number) const {
    LoggedEpisode episode = episodes[number];
    for (int spot = 0; spot < kMaxSpots; ++spot) {
      if (parked[number][spot]) episode.configuration.parked.push_back(spot);
    }
    return episode;
  }

  [[nodiscard]] double share_done() const { return static_cast<double>(steps) / planned_steps; }
};

class PracticeLot {
 public:
  explicit PracticeLot(Logbook& logbook) : logbook_(logbook) {}

  void Reset(Rng& rng) {
    configuration_ = RandomConfiguration(rng);
    lot = Lot(configuration_, logbook_.options.collisions);
  }

  learn::Environment::Feedback Step(std::span<const float> action) {
    const double reward = lot.Step({action[0], action[1]});
    ++logbook_.steps;
    if (lot.ending() == Ending::kUnfinished) return {reward};
    logbook_.Add(configuration_, lot);
    if (logbook_.options.on_progress) logbook_.options.on_progress(logbook_.share_done());
    return {reward, true};
  }

  Lot lot{{}};

 private:
  Logbook& logbook_;
  Configuration configuration_;
};

// It turns the lot so that the goal is north. Otherwise PPO often learns one row and never the
// other.
class PpoTask final : public learn::Environment {
 public:
  PpoTask(Logbook& logbook, const View& view) : logbook_(logbook), view_(view), task_(logbook) {}

  void Reset(Rng& rng) override { task_.Reset(rng); }
  void Observe(std::span<float> observation) const override {
    const Observation now = task_.lot.Observe();
    Look(view_, now.car, now.goal, observation);
    for (float& value : observation) value *= static_cast<float>(now.goal.back());
  }
  // A beginner that fears crashes never nears the goal, so their penalty grows over the first half
  // of the training, and no faster in a short one.
  Feedback Step(std::span<const float> action) override {
    constexpr double kBonus = 15;
    constexpr double kCrash = 120;
    Feedback feedback = task_.Step(action);
    if (task_.lot.ending() == Ending::kSuccess) feedback.reward += kBonus;
    if (task_.lot.ending() == Ending::kCrash)
      feedback.reward -=
          kCrash * std::min(1.0, 2 * (static_cast<double>(logbook_.steps) /
                                      std::max<double>(logbook_.planned_steps, kPpoSteps)));
    feedback.reward /= 5;
    return feedback;
  }

 private:
  const Logbook& logbook_;
  const View& view_;
  PracticeLot task_;
};

class TqcTask final : public learn::GoalEnvironment {
 public:
  TqcTask(Logbook& logbook, const View& view) : view_(view), task_(logbook) {}

  void Reset(Rng& rng) override { task_.Reset(rng); }
  learn::Environment::Feedback Step(std::span<const float> action) override {
    return task_.Step(action);
  }
  [[nodiscard]] State Current() const override { return StateOf(task_.lot.Observe().car); }
  [[nodiscard]] State Goal() const override { return StateOf(task_.lot.Observe().goal); }
  [[nodiscard]] double Reward(StateView state, StateView goal) const override {
    Observation both{};
    std::ranges::copy(state, both.car.begin());
    std::ranges::copy(goal, both.goal.begin());
    return GoalReward(both.car, both.goal);
  }
  void Encode(StateView state, StateView goal, std::span<float> observation) const override {
    Look(view_, state, goal, observation);
  }

 private:
  static State StateOf(const Features& features) { return {features.begin(), features.end()}; }

  const View& view_;
  PracticeLot task_;
};

nn::Graph LearnByPpo(Logbook& logbook) {
  const View view = TurnableView();
  learn::PpoOptions options{.observation_size = static_cast<int>(view.size()),
                            .real_actions = 2,

                            .environments = 256,
                            .steps_a_round = 32,
                            .epochs = 3,
                            .minibatch = 512,
                            .rate = 3e-3,
                            .rate_falls = true,
                            .discount = 0.97,
                            .gae_lambda = 0.9,
                            .initial_log_deviation = -0.5,
                            .seed = logbook.options.seed};
  const int round_steps = options.environments * options.steps_a_round;
  options.rounds = (logbook.options.steps.value_or(kPpoSteps) - 1) / round_steps + 1;
  logbook.planned_steps = static_cast<double>(options.rounds) * round_steps;
  const auto new_task = [&] { return std::make_unique<PpoTask>(logbook, view); };
  return ForBothRows(Folded(learn::TrainPpo(new_task, options), view));
}

nn::Graph LearnByTqc(Logbook& logbook) {
  const bool small = logbook.options.algorithm == Algorithm::kSmallTqc;
  const View view = small ? RelativeView() : PlainView();
  learn::TqcOptions options{.observation_size = static_cast<int>(view.size()),
                            .actions = 2,
                            .seed = logbook.options.seed};
  if (small) {
    options.hidden = {64, 64};
    options.steps = 100'000;
    options.batch = 256;
    options.rate = 2e-3;
    options.relabelled_share = 0.5;
    options.rate_falls = true;
  }
  logbook.planned_steps = options.steps = logbook.options.steps.value_or(options.steps);
  TqcTask task(logbook, view);
  return Folded(learn::TrainTqc(task, options), view);
}

// Surrogates learn most from the failures, so those get at least a tenth of a thinned log.
std::string LogText(const Logbook& logbook) {
  const std::vector<LoggedEpisode>& episodes = logbook.episodes;
  const std::size_t most = logbook.options.log_episodes;
  std::vector<std::size_t> failures;
  std::vector<std::size_t> successes;
  for (std::size_t i = 0; i < episodes.size(); ++i)
    (episodes[i].failed() ? failures : successes).push_back(i);
  std::vector<std::size_t> kept;
  const auto keep = [&](const std::vector<std::size_t>& all, std::size_t count) {
    count = std::min(count, all.size());
    for (std::size_t i = 0; i < count; ++i) kept.push_back(all[i * all.size() / count]);
  };
  keep(failures, std::max(most / 10, most * failures.size() / std::max(episodes.size(), most)));
  keep(successes, most - kept.size());
  std::ranges::sort(kept);
  std::string text;
  for (const std::size_t number : kept) text += ToLogLine(number, logbook.Whole(number));
  return text;
}

}  // namespace

TrainingSummary TrainAgent(const TrainingOptions& options) {
  if (Lowercase(options.out.extension().string()) != ".onnx")
    throw InputError("--out = {}: must end in .onnx", options.out.string());
  CheckFileIsNew(options.out);
  CheckFileIsNew(LogBeside(options.out));

  Logbook logbook{options};
  const nn::Graph graph =
      options.algorithm == Algorithm::kPpo ? LearnByPpo(logbook) : LearnByTqc(logbook);
  WriteWithCompanion(options.out, nn::EncodeOnnx(graph), LogBeside(options.out), LogText(logbook));

  TrainingSummary summary{logbook.steps, logbook.episodes.size(), kTrials};
  const Agent agent({options.out.string()});
  Rng rng(options.seed, "trials");
  for (std::size_t i = 0; i < kTrials; ++i)
    summary.successes += agent.Play(RandomConfiguration(rng), options.collisions).failed() ? 0 : 1;
  return summary;
}

}  // namespace skidpad::parking
