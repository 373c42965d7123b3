#include <optional>

#include "skidpad/sim/renderer.h"
#include "skidpad/sim/simulator.h"

namespace skidpad {
namespace {

class BuiltinSimulator final : public Simulator {
 public:
  void Reset(const Scene& scene, const Car& car, const CarState& start) override {
    scene_ = scene;
    car_ = car;
    state_ = start;
    scenery_.reset();
  }

  void Step(const Controls& controls, double dt_s) override {
    state_ = Advance(car_, state_, controls, dt_s);
  }

  [[nodiscard]] CarState State() const override { return state_; }

  const Image& Frame(const View& view) override {
    // Made on demand, so that a driver without a camera pays for neither.
    if (!scenery_) scenery_.emplace(scene_);
    if (!renderer_ || renderer_->camera() != view.camera) renderer_.emplace(view.camera);
    return renderer_->Render(*scenery_, state_.pose, view.window);
  }

 private:
  Scene scene_;
  Car car_;
  CarState state_;
  std::optional<Scenery> scenery_;
  std::optional<Renderer> renderer_;
};

}  // namespace

std::unique_ptr<Simulator> MakeBuiltinSimulator() { return std::make_unique<BuiltinSimulator>(); }

}  // namespace skidpad
