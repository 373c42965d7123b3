#pragma once

#include "skidpad/drivers/driving_log.h"
#include "skidpad/drivers/lessons.h"
#include "skidpad/drivers/model_card.h"

namespace skidpad {

// What all training of a driver is told.
struct TrainingOptions {
  std::filesystem::path out;  // The ONNX file. Its card goes beside it. Neither may exist yet.
  std::int64_t frames = 200'000;
  int epochs = 1;                       // Only a recipe that keeps its frames has more.
  std::optional<double> learning_rate;  // At its peak.
  std::shared_ptr<const DrivingLog> log;
  double log_share = 0.5;  // Of the frames, if there is a log. The rest are rendered.
  std::uint64_t seed = 1;
  int threads = 1;
  std::function<void(double share_done)> on_progress;

  // Throws an InputError unless `out` and its card can be written without replacing anything.
  void CheckOut() const;
};

struct TrainingSummary {
  std::int64_t frames = 0;
  double steering_error_deg = 0;  // Root mean square over the last twentieth, before learning it.
};

struct Teacher {
  Curriculum curriculum;
  double look_ahead_m = 0;
  double speed_mps = FromKmh(30);
  double learning_rate = 1e-3;  // Unless the options give one.
};

// Trains `graph` to steer like the teacher, on frames that are each rendered afresh and prepared as
// the card says.
TrainingSummary Imitate(nn::Graph& graph, const ModelCard& card, const Teacher& teacher,
                        const TrainingOptions& options);

}  // namespace skidpad
