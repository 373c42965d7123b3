#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "skidpad/nn/network.h"

namespace skidpad::nn {

using Tensors = std::vector<at::Tensor>;

at::ScalarType TorchType(ElementType type);
at::Tensor ToTensor(const TensorData& data);
TensorData FromTensor(const at::Tensor& tensor);

// Torch's results can depend on how it splits work, so during a search it must not split any.
void UseOneTorchThread();

// The line of a torch error that says what went wrong, without the stack trace.
std::string Gist(const std::exception& error);

Tensors ZerosFor(const std::vector<Port>& ports);

// A session around any function of tensors.
std::unique_ptr<Session> MakeTorchSession(const std::vector<Port>& inputs,
                                          std::function<Tensors(const Tensors&)> forward);

// One call of `forward` serves all of these sessions, even if it was written for a batch of one.
// Throws where torch cannot map it over a batch.
void RunAsBatch(std::span<Session* const> sessions,
                const std::function<Tensors(const Tensors&)>& forward);

}  // namespace skidpad::nn
