#include "skidpad/drivers/camera_model.h"

#include <algorithm>
#include <deque>

namespace skidpad {
namespace {

class CameraDriver final : public NetworkDriver {
 public:
  explicit CameraDriver(const CameraModel& model) : model_(model), card_(model.card()) {}

  [[nodiscard]] std::optional<View> view() const override {
    return View{card_.camera, model_.preparation().source()};
  }
  [[nodiscard]] double rate_hz() const override { return card_.rate_hz; }

  void Start(const Task& task) override {
    task_ = &task;
    session_ = card_.program->NewSession();
    earlier_frames_.clear();
    for (const ModelCard::Constant& constant : card_.constants) {
      const std::span<float> input = session_->Input(constant.input);
      for (std::size_t i = 0; i < input.size(); ++i)
        input[i] = static_cast<float>(constant.values[i % constant.values.size()]);
    }
  }

  Controls Act(const Observation& observation) override {
    FeedImage(*observation.frame);
    if (card_.speed) FeedSpeed(observation.state, session_->Input(card_.speed->input));
    session_->Run();
    for (const ModelCard::State& state : card_.states) {
      const std::span<const float> next = session_->Output(state.output);
      if (next.size() != session_->Input(state.input).size())
        throw InputError("the model's carried state changed its size");
      std::ranges::copy(next, session_->Input(state.input).begin());
    }

    const SteeringOutput& steering = card_.steering;
    double value = Read(steering.value, "steering", observation);
    if (steering.is_share) value = std::clamp(value, -1.0, 1.0);
    value *= steering.gain;
    const double steer_rad =
        steering.is_curvature ? std::atan(value * task_->car.wheelbase_m()) : value;
    return {steer_rad, Pedal(observation, steer_rad)};
  }

  [[nodiscard]] std::vector<std::vector<float>> OtherInputs(const CarState& state) const override {
    const std::size_t count = model_.network()->inputs.size();
    if (count == 1 && card_.image.frames == 1) return {};
    std::vector<std::vector<float>> inputs(count);
    for (std::size_t i = 0; i < count; ++i)
      inputs[i].assign(session_->Input(i).begin(), session_->Input(i).end());
    if (card_.speed) FeedSpeed(state, inputs[card_.speed->input]);
    if (!earlier_frames_.empty()) FeedEarlierFrames(inputs[card_.image_input]);
    return inputs;
  }

 private:
  void FeedSpeed(const CarState& state, std::span<float> input) const {
    std::ranges::fill(input, static_cast<float>(state.speed_mps * card_.speed->per_mps));
  }

  void FeedEarlierFrames(std::span<float> tensor) const {
    for (int age = 1; age < card_.image.frames; ++age) {
      model_.preparation().Apply(earlier_frames_[age * card_.frame_step - 1],
                                 card_.image.frames - 1 - age, tensor);
    }
  }

  void FeedImage(const Image& frame) {
    const std::span<float> tensor = session_->Input(card_.image_input);
    const int frames = card_.image.frames;
    model_.preparation().Apply(frame, frames - 1, tensor);
    if (frames > 1) {
      // Until the stack has filled, the first frame stands in for those before it.
      if (earlier_frames_.empty())
        earlier_frames_.assign(static_cast<std::size_t>(frames - 1) * card_.frame_step, frame);
      FeedEarlierFrames(tensor);
      earlier_frames_.pop_back();
      earlier_frames_.push_front(frame);
    }
    for (std::size_t copy = image_size_; copy < tensor.size(); copy += image_size_) {
      std::ranges::copy(tensor.first(image_size_), tensor.subspan(copy).begin());
    }
  }

  [[nodiscard]] double Read(const OutputValue& where, std::string_view meaning,
                            const Observation& observation) const {
    const std::span<const float> output = session_->Output(where.output);
    if (where.index >= output.size())
      throw InputError("the model's {} output changed its size", meaning);
    const double value = output[where.index];
    if (!std::isfinite(value)) {
      throw InputError(
          "the model gave {} as its {} ('{}'), {:.2f} s into a drive. Check its weights, and the "
          "card's range, mean and std",
          std::isnan(value) ? "NaN" : "infinity", meaning,
          card_.program->outputs[where.output].name, observation.time_s);
    }
    return value;
  }

  [[nodiscard]] double Pedal(const Observation& observation, double steer_rad) const {
    const double holding = PedalToHold(task_->car, observation.state, task_->speed_limit_mps);
    if (card_.throttle) return std::min(holding, Read(*card_.throttle, "throttle", observation));
    if (task_->scene.road->rules() != Rules::kSbft) return holding;
    // The competition's rule for its network, on a speedometer of whole km/h.
    const double lock_share = steer_rad / task_->car.max_steer_rad;
    const double speed_share =
        std::round(ToKmh(observation.state.speed_mps)) / ToKmh(task_->speed_limit_mps);
    return std::clamp(1 - lock_share * lock_share - speed_share * speed_share, 0.0, 1.0);
  }

  const CameraModel& model_;
  const ModelCard& card_;
  std::size_t image_size_ = nn::ElementCount(card_.image.TensorShape());
  const Task* task_ = nullptr;
  std::unique_ptr<nn::Session> session_;
  std::deque<Image> earlier_frames_;  // Newest first.
};

}  // namespace

CameraModel::CameraModel(std::shared_ptr<const nn::Network> network, ModelCard card)
    : network_(std::move(network)),
      card_(std::move(card)),
      preparation_(card_.image, card_.program->first_input_read) {}

std::unique_ptr<NetworkDriver> CameraModel::NewDriver() const {
  return std::make_unique<CameraDriver>(*this);
}

Image CameraModel::InputPicture(const Image& frame) const {
  const Preparation whole(card_.image);
  std::vector<float> tensor(nn::ElementCount(card_.image.TensorShape()));
  whole.Apply(frame, card_.image.frames - 1, tensor);
  return whole.Picture(tensor);
}

}  // namespace skidpad
