#include "skidpad/methods/assessment/image_network.h"

#include "skidpad/base/hash.h"
#include "skidpad/base/levels.h"

namespace skidpad::assessment {

ImageNetwork::ImageNetwork(LoadedModel loaded) : model(std::move(loaded)) {
  const ClassifierCard& said = model.card;
  constexpr std::array kLuma{0.299, 0.587, 0.114};
  const bool grey = said.colour == ClassifierCard::Colour::kGrey;
  for (std::size_t colour = 0; colour < 3; ++colour) {
    const std::size_t channel =
        grey ? 0 : (said.colour == ClassifierCard::Colour::kBgr ? 2 - colour : colour);
    const double gain = (said.range.high - said.range.low) / said.deviation[channel];
    feeds_[colour] = {colour, channel, static_cast<float>(grey ? gain * kLuma[colour] : gain)};
    offsets_[channel] =
        static_cast<float>((said.range.low - said.mean[channel]) / said.deviation[channel]);
  }
  pixels_ = static_cast<std::size_t>(said.framing.width) * said.framing.height;
  pixel_step_ = said.channels_last ? said.channels() : 1;
  channel_step_ = said.channels_last ? 1 : pixels_;
}

void ImageNetwork::Introduce(Classifier& classifier, std::string name) const {
  classifier.name = std::move(name);
  classifier.labels = model.card.labels;
  classifier.framing = model.card.framing;
  classifier.sha256 = Sha256(IdentityOf(model.card) + model.version, model.files);
}

ImageNetwork::Lease ImageNetwork::Borrow() const {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(model.program->NewSession());
  Lease lease(idle_.back().release(), [this](nn::Session* session) {
    const std::scoped_lock again(mutex_);
    idle_.emplace_back(session);
  });
  idle_.pop_back();
  return lease;
}

ImageNetwork::Lease ImageNetwork::Run(const Levels& view) const {
  Lease session = Borrow();
  float* input = session->Input(0).data();
  for (int channel = 0; channel < model.card.channels(); ++channel) {
    for (std::size_t i = 0; i < pixels_; ++i)
      input[channel * channel_step_ + i * pixel_step_] = offsets_[channel];
  }
  for (const auto& [colour, channel, gain] : feeds_) {
    for (std::size_t i = 0; i < pixels_; ++i)
      input[channel * channel_step_ + i * pixel_step_] += gain * view[3 * i + colour];
  }
  session->Run();
  return session;
}

ImageNetwork::Lease ImageNetwork::Run(const Image& view) const {
  if (pixel_step_ != 1 || model.card.channels() != 3) return Run(ToLevels(view));
  Lease session = Borrow();
  // A piece at a time, so that it is still in the cache when it is scaled.
  constexpr std::size_t kPiece = 1024;
  const std::span<float> input = session->Input(0);
  for (std::size_t first = 0; first < pixels_; first += kPiece) {
    const auto plane = [&](std::size_t colour) {
      return input.subspan(feeds_[colour].channel * pixels_ + first,
                           std::min(kPiece, pixels_ - first));
    };
    SplitChannels(&view.bytes[3 * first], plane(0), plane(1).data(), plane(2).data());
    for (const auto& [colour, channel, gain] : feeds_)
      MapClippedLevels(plane(colour).data(), {gain / 255, offsets_[channel]}, plane(colour));
  }
  session->Run();
  return session;
}

Levels ImageNetwork::GradientOfView(std::span<const float> of_input) const {
  if (std::ranges::all_of(of_input, [](float slope) { return slope == 0; }) ||
      !std::ranges::all_of(of_input, [](float slope) { return std::isfinite(slope); }))
    return {};
  Levels gradient(3 * pixels_);
  for (const auto& [colour, channel, gain] : feeds_) {
    for (std::size_t i = 0; i < pixels_; ++i)
      gradient[3 * i + colour] = gain * of_input[channel * channel_step_ + i * pixel_step_];
  }
  return gradient;
}

}  // namespace skidpad::assessment
