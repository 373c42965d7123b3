#pragma once

#include <cstddef>

namespace skidpad::nn {

// While it lives, torch throws TooLarge in place of making a larger tensor on this thread.
class TensorLimit {
 public:
  explicit TensorLimit(std::size_t bytes);
  TensorLimit(const TensorLimit&) = delete;
  TensorLimit& operator=(const TensorLimit&) = delete;
  ~TensorLimit();

  // For a view, which takes no memory until it is copied.
  static void Check(std::size_t bytes);

 private:
  std::size_t outer_;
};

}  // namespace skidpad::nn
