#include "skidpad/drivers/camera_model.h"

#include <algorithm>

#include "skidpad/drivers/overlay.h"
#include "skidpad/nn/lockstep.h"

namespace skidpad {
namespace {

class CameraDriver final : public NetworkDriver {
 public:
  CameraDriver(const CameraModel& model, nn::Lockstep* lockstep)
      : model_(model), lockstep_(lockstep), card_(model.card()), feeds_(card_.feeds) {
    feeds_.push_back(CameraFeed(card_.image, card_.frame_step, model.preparation()));
    feeds_.back().input = card_.image_input;
  }

  [[nodiscard]] std::optional<View> view() const override {
    return View{card_.camera, model_.preparation().source()};
  }
  [[nodiscard]] double rate_hz() const override { return card_.rate_hz; }

  void Start(const Task& task) override {
    task_ = &task;
    session_ = card_.program->NewSession();
    controller_ = card_.controller;
    has_run_ = false;
    earlier_frames_.clear();
  }

  Controls Act(const Observation& observation) override {
    const FeedSources sources = Sources(observation.state, observation.frame);
    for (const Feed& feed : feeds_) feed.fill(sources, session_->Input(feed.input));
    if (lockstep_ != nullptr) {
      lockstep_->Run(*session_);
    } else {
      session_->Run();
    }
    has_run_ = true;
    if (const int kept = (card_.image.frames - 1) * card_.frame_step; kept > 0) {
      earlier_frames_.push_front(*observation.frame);
      if (std::ssize(earlier_frames_) > kept) earlier_frames_.pop_back();
    }
    guidance_ = card_.decoder->Decode(Read(card_.steering, "steering", observation), task_->car);
    const double steer_rad =
        controller_(guidance_, {task_->car, observation.state.speed_mps, 1 / card_.rate_hz});
    return {steer_rad, Pedal(observation, steer_rad)};
  }

  [[nodiscard]] std::vector<std::vector<float>> OtherInputs(const CarState& state) const override {
    if (feeds_.size() == 1 && card_.image.frames == 1) return {};
    std::vector<std::vector<float>> inputs(feeds_.size());
    for (const Feed& feed : feeds_) {
      inputs[feed.input].resize(session_->Input(feed.input).size());
      feed.fill(Sources(state, nullptr), inputs[feed.input]);
    }
    return inputs;
  }

  void DrawDecoded(Image& frame) const override {
    if (!card_.gives_path) return;
    DrawOverlay(*card_.decoder, Read(card_.steering, "steering", {}), guidance_.path, card_.camera,
                frame);
  }

 private:
  [[nodiscard]] FeedSources Sources(const CarState& state, const Image* frame) const {
    return {state.speed_mps, has_run_ ? session_.get() : nullptr, frame, &earlier_frames_};
  }

  [[nodiscard]] std::span<const float> Read(const OutputValues& where, std::string_view meaning,
                                            const Observation& observation) const {
    const std::span<const float> output = session_->Output(where.output);
    if (where.index + where.size > output.size())
      throw InputError("the model's {} output changed its size", meaning);
    const std::span<const float> values = output.subspan(where.index, where.size);
    const auto bad = std::ranges::find_if(values, [](float one) { return !std::isfinite(one); });
    if (bad != values.end()) {
      throw InputError(
          "the model gave {} as its {} ('{}'), {:.2f} s into a drive. Check its weights, and the "
          "card's range, mean and std",
          std::isnan(*bad) ? "NaN" : "infinity", meaning, card_.program->outputs[where.output].name,
          observation.time_s);
    }
    return values;
  }

  [[nodiscard]] double Pedal(const Observation& observation, double steer_rad) const {
    const double holding = PedalToHold(task_->car, observation.state, task_->speed_limit_mps);
    if (card_.throttle) {
      const std::span<const float> values = Read(*card_.throttle, "throttle", observation);
      return std::min<double>(holding,
                              card_.throttle_bins ? card_.throttle_bins->Value(values) : values[0]);
    }
    if (task_->scene.road->rules() != Rules::kSbft) return holding;
    // The competition's rule for its network, on a speedometer of whole km/h.
    const double lock_share = steer_rad / task_->car.max_steer_rad;
    const double speed_share =
        std::round(ToKmh(observation.state.speed_mps)) / ToKmh(task_->speed_limit_mps);
    return std::clamp(1 - lock_share * lock_share - speed_share * speed_share, 0.0, 1.0);
  }

  const CameraModel& model_;
  nn::Lockstep* lockstep_;
  const ModelCard& card_;
  std::vector<Feed> feeds_;
  const Task* task_ = nullptr;
  std::unique_ptr<nn::Session> session_;
  Controller controller_;
  bool has_run_ = false;
  Guidance guidance_;
  std::deque<Image> earlier_frames_;  // Newest first.
};

}  // namespace

CameraModel::CameraModel(std::shared_ptr<const nn::Network> network, ModelCard card)
    : network_(std::move(network)),
      card_(std::move(card)),
      preparation_(card_.image, card_.program->first_input_read) {}

std::unique_ptr<NetworkDriver> CameraModel::NewDriver(nn::Lockstep* lockstep) const {
  return std::make_unique<CameraDriver>(*this, lockstep);
}

Image CameraModel::InputPicture(const Image& frame) const {
  const Preparation whole(card_.image);
  std::vector<float> tensor(nn::ElementCount(card_.image.TensorShape()));
  whole.Apply(frame, card_.image.frames - 1, tensor);
  return whole.Picture(tensor);
}

}  // namespace skidpad
