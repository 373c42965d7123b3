#include "skidpad/methods/roads/generators/rigaa_policy.h"

#include <algorithm>

#include "skidpad/learn/ppo.h"

namespace skidpad::rigaa {
namespace {

constexpr int kInputs = 30 * 3;
constexpr int kOutputs = 3 + kLengths + kAngles;
constexpr std::size_t kPieces = 28;
constexpr double kTrainingMapM = 200;

Pieces FirstPieces(Rng& rng) {
  Pieces pieces{RandomPiece(rng), RandomPiece(rng)};
  for (Piece& piece : pieces) piece.kind = static_cast<Piece::Kind>(rng.Index(2));
  return pieces;
}

// Scaled to about 0 to 1, which tanh layers need.
void Encode(const Pieces& pieces, std::span<float> inputs) {
  std::ranges::fill(inputs, 0.0F);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    inputs[3 * i] = static_cast<float>(pieces[i].kind) / 2;
    inputs[3 * i + 1] = static_cast<float>(pieces[i].length_m) / 30;
    inputs[3 * i + 2] = static_cast<float>(pieces[i].angle_deg) / 80;
  }
}

template <class Index>
Piece PieceOf(Index kind, Index length, Index angle) {
  return {static_cast<Piece::Kind>(static_cast<int>(kind)),
          kLeastLengthM + static_cast<int>(length), kLeastAngleDeg + static_cast<int>(angle)};
}

class RoadBuilding final : public learn::Environment {
 public:
  void Reset(Rng& rng) override {
    pieces_ = FirstPieces(rng);
    score_ = 0;
  }

  void Observe(std::span<float> observation) const override { Encode(pieces_, observation); }

  Feedback Step(std::span<const float> action) override {
    constexpr double kScale = 0.01;  // Keeps returns within reach of the value network.
    const Piece piece = PieceOf(action[0], action[1], action[2]);
    const auto is_new = [&](int Piece::* value) {
      return std::ranges::count(pieces_, piece.*value, value) == 0 ? 1 : 0;
    };
    const int novelty = is_new(&Piece::length_m) + is_new(&Piece::angle_deg);
    pieces_.push_back(piece);
    const std::optional<std::vector<Vec2>> waypoints = Waypoints(pieces_, kTrainingMapM);
    if (!waypoints || LeavesMap(pieces_, kTrainingMapM)) return {-50 * kScale, true};
    const double before = std::exchange(score_, SurrogateScore(*waypoints));
    return {kScale * (score_ + 2 * std::max(0.0, score_ - before) + (score_ > kGoodScore ? 50 : 0) +
                      novelty),
            pieces_.size() == kPieces};
  }

 private:
  Pieces pieces_;
  double score_ = 0;
};

}  // namespace

Policy::Policy(const std::filesystem::path& path)
    : network_(nn::LoadNetwork(path)),
      program_(network_->Compile({{1, kInputs}})),
      session_(program_->NewSession()) {
  if (nn::ElementCount(program_->outputs.at(0).shape) != kOutputs)
    throw InputError("{}: not a policy from 'skidpad train rigaa'", path.string());
}

Pieces Policy::Build(double map_size_m, Rng& rng) {
  Pieces pieces = FirstPieces(rng);
  while (pieces.size() < kPieces && !LeavesMap(pieces, map_size_m)) {
    Encode(pieces, session_->Input(0));
    session_->Run();
    const std::span<const float> logits = session_->Output(0);
    const std::size_t kind = learn::SampleLogits(logits.first(3), rng);
    const std::size_t length = learn::SampleLogits(logits.subspan(3, kLengths), rng);
    pieces.push_back(PieceOf(kind, length, learn::SampleLogits(logits.last(kAngles), rng)));
  }
  return pieces;
}

nn::Graph TrainPolicy(int steps, std::uint64_t seed,
                      const std::function<void(double, double)>& on_progress) {
  learn::PpoOptions options{
      .observation_size = kInputs, .choices = {3, kLengths, kAngles}, .seed = seed};
  options.rounds = std::max(1, steps / (options.environments * options.steps_a_round));
  options.on_round = [&](int done, double mean_return) {
    on_progress(static_cast<double>(done) / options.rounds, mean_return);
  };
  return learn::TrainPpo([] { return std::make_unique<RoadBuilding>(); }, options);
}

}  // namespace skidpad::rigaa
