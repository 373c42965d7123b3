#pragma once

#include "skidpad/drivers/camera_model.h"
#include "skidpad/methods/billboard/injector.h"

namespace skidpad::billboard {

// A value for each level of a frame, in steps. Null without noise.
struct Noise {
  const std::int8_t* values = nullptr;
  float step = 0;
};

// The paper's generaliser: Gaussian noise over the whole frame, fresh for every use. It is drawn
// once, in bytes that reach four deviations, and each frame reads it from a random place.
class Generaliser {
 public:
  // `deviation` is on the scale from 0 to 1, and `size` is the most values that one use takes.
  Generaliser(double deviation, std::size_t size, Rng rng);

  Noise Next();

 private:
  Rng rng_;
  float step_;
  std::vector<std::int8_t> pool_;
};

// Gives a model's steering for a sight and a patch, and its gradient with respect to the patch,
// through the card's crop, resize and colours. One thread uses it at a time.
//
// With fused kernels it goes back only through the activations that the board can reach, and
// without noise it goes forward only through those too. Other graphs use torch's autograd.
// A model or a decoder without a gradient is a black box, whose gradient is estimated.
class Probe {
 public:
  // The model must outlive the probe.
  Probe(const CameraModel& model, const Car& car, double speed_mps);
  ~Probe();

  // Sights are numbered in the order in which they are added.
  std::size_t Add(Sight sight);
  void Clear() { count_ = 0; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::size_t noise_size() const;

  // As a share of the car's full lock, left positive, before the car limits it.
  double Steering(std::size_t index, const Patch& patch, Noise noise = {});
  // Adds `weight` times the gradient of the last call of Steering. False if there is none.
  bool AddGradient(double weight, std::span<float> gradient);
  // The same without the model's help, up to a factor and only on average over random shakes.
  // `steering` is that for `shaken`, and is compared with that for the opposite shake of `patch`.
  void AddEstimate(std::size_t index, const Patch& patch, const Patch& shaken, double steering,
                   double weight, std::span<float> gradient);
  // That around the last call of Steering, with its patch and noise, at about the gradient's size.
  void AddEstimate(std::size_t index, const Patch& patch, Noise noise, Rng& rng, double weight,
                   std::span<float> gradient);

  // How often Steering was called.
  [[nodiscard]] std::int64_t frame_iterations() const { return frame_iterations_; }
  [[nodiscard]] bool saw_gradient() const { return saw_gradient_; }
  [[nodiscard]] bool estimated() const { return estimated_; }

 private:
  struct Slot;
  struct Workspace;
  [[nodiscard]] std::size_t Offset(int channel, int x, int y) const;
  void Composite(const Slot& slot, const Patch& patch, Noise noise);
  [[nodiscard]] std::span<const float> LastValues() const;
  [[nodiscard]] double ShareOfLock(Guidance guidance) const;
  [[nodiscard]] std::optional<std::vector<float>> SlopesOfValues() const;
  // The gradient of the steering by the input is the first times the second.
  std::pair<double, std::span<const float>> GradientOfInput();

  const CameraModel& model_;
  PixelWindow source_;
  Car car_;
  double speed_mps_;
  std::vector<float> of_input_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::size_t count_ = 0;
  std::unique_ptr<Workspace> shared_;
  Slot* last_slot_ = nullptr;
  Workspace* last_workspace_ = nullptr;
  Planes unclipped_;                  // The board's pixels in the last call.
  Planes of_clipped_, of_unclipped_;  // Their gradients.
  std::int64_t frame_iterations_ = 0;
  bool saw_gradient_ = false;
  bool estimated_ = false;
};

}  // namespace skidpad::billboard
