#pragma once

#include "skidpad/methods/assessment/image_network.h"

namespace skidpad::assessment {

// A model whose card has [boxes]. As a classifier it has one more label, for finding nothing.
class Detector final : public Classifier {
 public:
  Detector(std::string model_name, LoadedModel model);

  [[nodiscard]] const ClassifierCard& said() const { return network_.model.card; }

  // What reaches the card's threshold, best first, in the pixels of a frame of any size.
  [[nodiscard]] std::vector<Detection> Detect(const Image& frame) const;

  // The answer of the best box anywhere.
  [[nodiscard]] Reading Read(const Levels& view, const Slope& slope) const override;
  // Only boxes on the object count, and one of the `wanted` classes wins if it is found at all.
  [[nodiscard]] Reading ReadAt(const Levels& view, const std::optional<Area>& object,
                               std::span<const std::size_t> wanted) const;

 private:
  ImageNetwork network_;
  BoxDecoder decoder_;
};

// Loosely, because a tilted sign is narrower than its annotation.
inline bool IsOn(const Area& box, const Area& object) { return OverlapOf(box, object) >= 0.25; }

}  // namespace skidpad::assessment
