#pragma once

#include <deque>
#include <functional>

#include "skidpad/drivers/card_tables.h"
#include "skidpad/drivers/preparation.h"

namespace skidpad {

// What there is to tell the network at one step.
struct FeedSources {
  double speed_mps = 0;
  const nn::Session* last_step = nullptr;  // Null at the start of a drive.
  const Image* frame = nullptr;            // If null, the newest frame's place is left as it is.
  const std::deque<Image>* earlier_frames = nullptr;  // Newest first.
};

// Fills one of the network's inputs. It remembers nothing, so threads can share it.
struct Feed {
  std::function<void(const FeedSources&, std::span<float> input)> fill;
  std::size_t input = 0;
  std::optional<std::size_t> carried_output;  // The output that it brings from the step before.
};

// A table of the card that feeds an input. Beside its `keys` it has `input` and `shape`.
struct FeedKind {
  std::string_view table;
  KeyList keys;
  Feed (*read)(const Fields& table, const nn::Shape& input, const std::vector<nn::Port>& outputs);
};

std::span<const FeedKind> FeedKinds();

// Every network has this one. `preparation` must outlive it.
Feed CameraFeed(const ImageFormat& format, int frame_step, const Preparation& preparation);

}  // namespace skidpad
