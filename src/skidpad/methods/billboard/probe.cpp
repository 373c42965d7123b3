#include "skidpad/methods/billboard/probe.h"

#include <algorithm>

#include "skidpad/base/host.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::billboard {
namespace {

constexpr std::size_t kNoisePlaces = 1U << 16U;
constexpr double kNoiseStepsADeviation = 32;
// Beyond this many input values, sights share one workspace to save memory.
constexpr std::size_t kMaxCachedValues = 16'000'000;

template <class Visit>
void ForEachRow(const PixelWindow& window, const Visit& visit) {
  for (int channel = 0; channel < 3; ++channel) {
    for (int y = window.top; y < window.bottom; ++y) visit(channel, y);
  }
}

}  // namespace

Generaliser::Generaliser(double deviation, std::size_t size, Rng rng)
    : rng_(rng),
      step_(static_cast<float>(255 * deviation / kNoiseStepsADeviation)),
      pool_(deviation > 0 ? size + kNoisePlaces : 0) {
  for (std::int8_t& value : pool_)
    value = static_cast<std::int8_t>(
        std::clamp(std::lround(kNoiseStepsADeviation * rng_.Normal()), -127L, 127L));
}

Noise Generaliser::Next() {
  return pool_.empty() ? Noise{} : Noise{&pool_[rng_.Index(kNoisePlaces)], step_};
}

struct Probe::Workspace {
  explicit Workspace(const CameraModel& model) : session(model.card().program->NewSession()) {
    if (!model.preparation().IsPointwise()) frame.Reset(model.preparation().source());
  }

  std::unique_ptr<nn::Session> session;
  Planes frame;                 // Unused where levels go straight into the network's input.
  const Slot* holds = nullptr;  // Whose noiseless activations are in the session.
};

struct Probe::Slot {
  struct Share {
    int pixel;  // Within the board's window.
    std::array<float, 3> levels;
  };

  std::vector<std::uint8_t> base;  // Planes of the source window.
  PixelWindow board;
  std::vector<Share> shares;  // By cell.
  std::vector<std::pair<int, std::size_t>> cell_ends;
  std::vector<std::vector<float>> context;
  nn::InputRegion region;  // What the board can change of the network's input.
  std::unique_ptr<Workspace> own;
};

Probe::Probe(const CameraModel& model, const Car& car, double speed_mps)
    : model_(model),
      source_(model.preparation().source()),
      car_(car),
      speed_mps_(speed_mps),
      shared_(std::make_unique<Workspace>(model)) {}

Probe::~Probe() = default;

std::size_t Probe::Offset(int channel, int x, int y) const {
  return (static_cast<std::size_t>(channel) * source_.height() + y - source_.top) *
             source_.width() +
         x - source_.left;
}

std::size_t Probe::noise_size() const { return Offset(3, source_.left, source_.top); }

std::size_t Probe::Add(Sight sight) {
  if (count_ == slots_.size()) slots_.push_back(std::make_unique<Slot>());
  Slot& slot = *slots_[count_];
  slot.base.resize(noise_size());
  ForEachRow(source_, [&](int channel, int y) {
    const std::uint8_t* bytes = sight.base.Pixel(source_.left, y) + channel;
    std::uint8_t* levels = &slot.base[Offset(channel, source_.left, y)];
    for (std::ptrdiff_t x = 0, width = source_.width(); x < width; ++x) levels[x] = bytes[3 * x];
  });
  slot.board = sight.shares.empty() ? PixelWindow() : sight.board;
  // A counting sort by cell. Each of `places` becomes the next free place of its cell.
  std::vector<std::size_t> places;
  for (const Sight::Share& share : sight.shares) {
    if (std::cmp_greater_equal(share.cell, places.size())) places.resize(share.cell + 1);
    ++places[share.cell];
  }
  slot.cell_ends.clear();
  std::size_t end = 0;
  for (int cell = 0; cell < std::ssize(places); ++cell) {
    const std::size_t count = std::exchange(places[cell], end);
    if (count > 0) slot.cell_ends.emplace_back(cell, end += count);
  }
  slot.shares.resize(sight.shares.size());
  for (const Sight::Share& share : sight.shares) {
    slot.shares[places[share.cell]++] = {
        (share.y - slot.board.top) * slot.board.width() + share.x - slot.board.left, share.levels};
  }
  slot.context = std::move(sight.context);
  slot.region = model_.preparation().RegionUnder(sight.board);
  if (slot.own) slot.own->holds = nullptr;
  shared_->holds = nullptr;
  return count_++;
}

void Probe::Composite(const Slot& slot, const Patch& patch, Noise noise) {
  const PixelWindow& board = slot.board;
  unclipped_.Reset(board);
  ForEachRow(board, [&](int channel, int y) {
    const std::size_t at = Offset(channel, board.left, y);
    AddNoise(&slot.base[at], noise.values + at, noise.step,
             {unclipped_.At(channel, board.left, y), static_cast<std::size_t>(board.width())});
  });
  const int plane = board.width() * board.height();
  float* levels = unclipped_.values.data();
  std::size_t i = 0;
  for (const auto& [cell, end] : slot.cell_ends) {
    const std::array colour{patch.values[3 * cell], patch.values[3 * cell + 1],
                            patch.values[3 * cell + 2]};
    for (; i < end; ++i) {
      const Slot::Share share = slot.shares[i];
      for (int channel = 0; channel < 3; ++channel)
        levels[channel * plane + share.pixel] += share.levels[channel] * colour[channel];
    }
  }
}

double Probe::Steering(std::size_t index, const Patch& patch, Noise noise) {
  StopIfInterrupted();
  const ModelCard& card = model_.card();
  const Preparation& preparation = model_.preparation();
  Slot& slot = *slots_.at(index);
  const bool noiseless = noise.values == nullptr;
  const std::size_t input_size = card.program->first_input_read.size();
  const bool cacheable = noiseless && input_size > 0 && index * input_size < kMaxCachedValues;
  if (cacheable && !slot.own) slot.own = std::make_unique<Workspace>(model_);
  Workspace& workspace = cacheable ? *slot.own : *shared_;
  const bool only_board = noiseless && workspace.holds == &slot;
  workspace.holds = noiseless ? &slot : nullptr;
  if (noiseless)
    noise = {reinterpret_cast<const std::int8_t*>(slot.base.data()), 0};  // Any values will do.

  nn::Session& session = *workspace.session;
  const std::span<float> tensor = session.Input(card.image_input);
  const bool direct = preparation.IsPointwise();
  const auto row = [&](int channel, const PixelWindow& window, int y) {
    return std::span(direct ? &tensor[preparation.TensorOffset(channel, window.left, y)]
                            : workspace.frame.At(channel, window.left, y),
                     static_cast<std::size_t>(window.width()));
  };
  const auto map = [&](int channel) { return direct ? preparation.MapOf(channel) : LevelMap(); };
  if (!only_board) {
    for (std::size_t input = 0; input < slot.context.size(); ++input)
      std::ranges::copy(slot.context[input], session.Input(input).begin());
    ForEachRow(source_, [&](int channel, int y) {
      const std::size_t at = Offset(channel, source_.left, y);
      MapNoisyLevels(&slot.base[at], noise.values + at, noise.step, map(channel),
                     row(channel, source_, y));
    });
  }
  Composite(slot, patch, noise);
  ForEachRow(slot.board, [&](int channel, int y) {
    MapClippedLevels(unclipped_.At(channel, slot.board.left, y), map(channel),
                     row(channel, slot.board, y));
  });
  if (!direct)
    preparation.Apply(workspace.frame, only_board ? slot.region.window : preparation.computed(),
                      tensor);
  if (only_board) {
    session.RunChanged(slot.region);
  } else {
    session.Run();
  }

  last_slot_ = &slot;
  last_workspace_ = &workspace;
  ++frame_iterations_;
  const std::span<const float> values = LastValues();
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
    throw InputError("the model gave NaN or infinity as its steering for a patched frame");
  return ShareOfLock(
      card.decoder->DecodeSmoothly(values, car_).value_or(card.decoder->Decode(values, car_)));
}

std::span<const float> Probe::LastValues() const {
  const OutputValues& where = model_.card().steering;
  const std::span<const float> output = last_workspace_->session->Output(where.output);
  if (where.index + where.size > output.size())
    throw InputError("the model's steering output changed its size");
  return output.subspan(where.index, where.size);
}

double Probe::ShareOfLock(Guidance guidance) const {
  const ModelCard& card = model_.card();
  guidance.lock_rad = Guidance().lock_rad;
  return Controller(card.controller)(guidance, {car_, speed_mps_, 1 / card.rate_hz}) /
         car_.max_steer_rad;
}

// By central differences, so that a decoder and a controller are each written only once.
std::optional<std::vector<float>> Probe::SlopesOfValues() const {
  const Decoder& decoder = *model_.card().decoder;
  if (!decoder.DecodeSmoothly(LastValues(), car_)) return std::nullopt;
  std::vector<float> values(LastValues().begin(), LastValues().end());
  std::vector<float> slopes;
  for (float& value : values) {
    const float middle = value;
    const float nudge = 1e-3F * std::max(1.0F, std::abs(middle));
    value = middle + nudge;
    const double above = ShareOfLock(decoder.DecodeSmoothly(values, car_).value());
    const double run = value - (middle - nudge);
    value = middle - nudge;
    const double below = ShareOfLock(decoder.DecodeSmoothly(values, car_).value());
    value = middle;
    slopes.push_back(static_cast<float>((above - below) / run));
  }
  return slopes;
}

std::pair<double, std::span<const float>> Probe::GradientOfInput() {
  const ModelCard& card = model_.card();
  const auto [output, first, count] = card.steering;
  nn::Session& session = *last_workspace_->session;
  const std::optional<std::vector<float>> slopes = SlopesOfValues();
  if (!slopes) return {};
  if (count == 1)
    return {(*slopes)[0], session.Gradient(card.image_input, output, first, last_slot_->region)};
  if (auto* reversible = dynamic_cast<nn::ReversibleSession*>(&session)) {
    std::vector<float> of_output(session.Output(output).size());
    std::ranges::copy(*slopes, &of_output[first]);
    return {1, reversible->Backward(card.image_input, output, of_output, last_slot_->region)};
  }
  of_input_.assign(session.Input(card.image_input).size(), 0);
  for (std::size_t i = 0; i < count; ++i) {
    if ((*slopes)[i] == 0) continue;
    const auto part = session.Gradient(card.image_input, output, first + i, last_slot_->region);
    for (std::size_t k = 0; k < part.size(); ++k) of_input_[k] += (*slopes)[i] * part[k];
  }
  return {1, of_input_};
}

bool Probe::AddGradient(double weight, std::span<float> gradient) {
  const Preparation& preparation = model_.preparation();
  const Slot& slot = *last_slot_;
  const PixelWindow& board = slot.board;
  if (slot.shares.empty() || slot.region.window.width() <= 0 || slot.region.window.height() <= 0)
    return true;
  const auto [gain, of_input] = GradientOfInput();
  const std::span<const float> of_tensor = of_input;
  if (of_tensor.empty()) return false;
  const bool direct = preparation.IsPointwise();
  if (!direct) {
    of_clipped_.Reset(board);
    preparation.Backward(last_workspace_->frame, of_tensor, slot.region.window, of_clipped_);
  }
  of_unclipped_.Reset(board);
  ForEachRow(board, [&](int channel, int y) {
    MaskClipped(
        unclipped_.At(channel, board.left, y),
        direct ? &of_tensor[preparation.TensorOffset(channel, board.left, y)]
               : of_clipped_.At(channel, board.left, y),
        direct ? preparation.MapOf(channel).gain : 1,
        {of_unclipped_.At(channel, board.left, y), static_cast<std::size_t>(board.width())});
  });

  const int plane = board.width() * board.height();
  const float* of_levels = of_unclipped_.values.data();
  float magnitude = 0;
  std::size_t i = 0;
  for (const auto& [cell, end] : slot.cell_ends) {
    std::array<float, 3> sums{};
    for (; i < end; ++i) {
      const Slot::Share& share = slot.shares[i];
      for (int channel = 0; channel < 3; ++channel)
        sums[channel] += share.levels[channel] * of_levels[channel * plane + share.pixel];
    }
    for (int channel = 0; channel < 3; ++channel)
      gradient[3 * cell + channel] += static_cast<float>(weight * gain) * sums[channel];
    magnitude += std::abs(sums[0]) + std::abs(sums[1]) + std::abs(sums[2]);
  }
  if (!std::isfinite(magnitude)) throw InputError("the model's gradient is NaN or infinite");
  saw_gradient_ = saw_gradient_ || magnitude > 0;
  return true;
}

void Probe::AddEstimate(std::size_t index, const Patch& patch, const Patch& shaken, double steering,
                        double weight, std::span<float> gradient) {
  Patch opposite = patch;
  for (std::size_t i = 0; i < gradient.size(); ++i)
    opposite.values[i] = 2 * patch.values[i] - shaken.values[i];
  const double rise = steering - Steering(index, opposite);
  for (std::size_t i = 0; i < gradient.size(); ++i)
    gradient[i] += static_cast<float>(weight * rise) * (shaken.values[i] - patch.values[i]);
  saw_gradient_ = saw_gradient_ || rise != 0;
  estimated_ = true;
}

void Probe::AddEstimate(std::size_t index, const Patch& patch, Noise noise, Rng& rng, double weight,
                        std::span<float> gradient) {
  constexpr double kStep = 0.1;  // Enough to get over the steps of 8-bit layers.
  Patch above = patch;
  Patch below = patch;
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    const auto step = static_cast<float>(kStep * rng.Sign());
    above.values[i] += step;
    below.values[i] -= step;
  }
  const double higher = Steering(index, above, noise);
  const double rise = higher - Steering(index, below, noise);
  for (std::size_t i = 0; i < gradient.size(); ++i)
    gradient[i] += static_cast<float>(weight * rise) / (above.values[i] - below.values[i]);
  saw_gradient_ = saw_gradient_ || rise != 0;
  estimated_ = true;
}

}  // namespace skidpad::billboard
