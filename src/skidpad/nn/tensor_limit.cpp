#include "skidpad/nn/tensor_limit.h"

#include <c10/core/CPUAllocator.h>

#include <limits>
#include <utility>

#include "skidpad/nn/graph.h"

namespace skidpad::nn {
namespace {

thread_local std::size_t largest_tensor_bytes = std::numeric_limits<std::size_t>::max();

class LimitedAllocator final : public c10::Allocator {
 public:
  LimitedAllocator() { c10::SetCPUAllocator(this); }

  c10::DataPtr allocate(std::size_t bytes) override {
    TensorLimit::Check(bytes);
    return plain_->allocate(bytes);
  }
  [[nodiscard]] c10::DeleterFnPtr raw_deleter() const override { return plain_->raw_deleter(); }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    plain_->copy_data(to, from, bytes);
  }

 private:
  c10::Allocator* plain_ = c10::GetCPUAllocator();
};

// Made on loading, before other threads allocate. Torch keeps pointers to it, so it is never freed.
[[maybe_unused]] const auto* const kLimitedAllocator = new LimitedAllocator;

}  // namespace

TensorLimit::TensorLimit(std::size_t bytes) : outer_(std::exchange(largest_tensor_bytes, bytes)) {}

TensorLimit::~TensorLimit() { largest_tensor_bytes = outer_; }

void TensorLimit::Check(std::size_t bytes) {
  CheckTensorBytes(static_cast<double>(bytes), largest_tensor_bytes);
}

}  // namespace skidpad::nn
