#pragma once

#include <memory>

#include "skidpad/drivers/model_card.h"
#include "skidpad/sim/driver.h"

namespace skidpad {

namespace nn {
class Lockstep;
}

class NetworkDriver : public Driver {
 public:
  // By input, what the next step would feed beside its new frame: speed, state, constants and
  // earlier frames. Empty for a network that takes one frame alone.
  [[nodiscard]] virtual std::vector<std::vector<float>> OtherInputs(
      const CarState& state) const = 0;
  // Draws the last step's mask and path, if it had any, over the camera's frame at any size.
  virtual void DrawDecoded(Image& frame) const = 0;
};

// A network and its card. Immutable, so threads can share it. It must outlive its drivers.
class CameraModel {
 public:
  CameraModel(std::shared_ptr<const nn::Network> network, ModelCard card);

  [[nodiscard]] const std::shared_ptr<const nn::Network>& network() const { return network_; }
  [[nodiscard]] const ModelCard& card() const { return card_; }
  [[nodiscard]] const Preparation& preparation() const { return preparation_; }

  // Its view covers only the pixels that can reach the network's output.
  [[nodiscard]] std::unique_ptr<NetworkDriver> NewDriver(nn::Lockstep* lockstep = nullptr) const;

  // What the network receives for a whole frame, as a picture.
  [[nodiscard]] Image InputPicture(const Image& frame) const;

 private:
  std::shared_ptr<const nn::Network> network_;
  ModelCard card_;
  Preparation preparation_;
};

}  // namespace skidpad
