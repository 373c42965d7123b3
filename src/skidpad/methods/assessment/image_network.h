#pragma once

#include <mutex>

#include "skidpad/methods/assessment/classifier.h"
#include "skidpad/methods/assessment/classifier_card.h"

namespace skidpad::assessment {

struct LoadedModel {
  ClassifierCard card;
  std::vector<std::filesystem::path> files;
  std::unique_ptr<nn::Network> network;  // Null if the program needs none.
  std::unique_ptr<nn::Program> program;
  std::string version;  // Stands for weights that are in no file.
};

// Runs a network on views, as its card says. Threads can share it.
class ImageNetwork {
 public:
  explicit ImageNetwork(LoadedModel loaded);

  // It goes back to the others when it is dropped.
  using Lease = std::unique_ptr<nn::Session, std::function<void(nn::Session*)>>;
  [[nodiscard]] Lease Run(const Levels& view) const;
  [[nodiscard]] Lease Run(const Image& view) const;

  // Empty for a model that rounds or compares its input, and so passes nothing back.
  [[nodiscard]] Levels GradientOfView(std::span<const float> of_input) const;
  void Introduce(Classifier& classifier, std::string name) const;

  const LoadedModel model;

 private:
  // One colour's part in one channel of the input.
  struct Feed {
    std::size_t colour;
    std::size_t channel;
    float gain;
  };
  [[nodiscard]] Lease Borrow() const;

  std::array<Feed, 3> feeds_{};
  std::array<float, 3> offsets_{};
  std::size_t pixels_ = 0, pixel_step_ = 0, channel_step_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<nn::Session>> idle_;
};

}  // namespace skidpad::assessment
