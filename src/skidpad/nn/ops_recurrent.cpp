// GRU and LSTM, a step at a time.
#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "skidpad/nn/ops.h"

namespace skidpad::nn {
namespace {

using at::Tensor;

// One direction's weights. A cell turns an input's projection and the states into new states.
struct Cell {
  const Call& call;
  std::int64_t direction;
  Tensor recurrent_weights;
  Tensor recurrent_bias;
};

Tensors GruStep(const Cell& cell, const Tensor& projected, const Tensors& states) {
  const Tensor& hidden = states[0];
  const Tensors from_input = projected.chunk(3, -1);
  const Tensors from_hidden =
      at::linear(hidden, cell.recurrent_weights, cell.recurrent_bias).chunk(3, -1);
  const Tensor update = (from_input.at(0) + from_hidden.at(0)).sigmoid();
  const Tensor reset = (from_input.at(1) + from_hidden.at(1)).sigmoid();
  const Tensor remembered = cell.call.Int("linear_before_reset", 0) != 0
                                ? reset * from_hidden.at(2)
                                : at::linear(reset * hidden, cell.recurrent_weights.chunk(3).at(2),
                                             cell.recurrent_bias.chunk(3).at(2));
  return {at::lerp((from_input.at(2) + remembered).tanh(), hidden, update)};
}

Tensors LstmStep(const Cell& cell, const Tensor& projected, const Tensors& states) {
  // ONNX orders the gates input, output, forget, cell.
  const Tensors gates =
      (projected + at::linear(states[0], cell.recurrent_weights, cell.recurrent_bias)).chunk(4, -1);
  const auto gate = [&](std::size_t which, const Tensor& memory) {
    if (!cell.call.Given(7)) return gates.at(which).sigmoid();
    return (gates.at(which) + cell.call[7][cell.direction].chunk(3).at(which) * memory).sigmoid();
  };
  const Tensor memory = gate(2, states[1]) * states[1] + gate(0, states[1]) * gates.at(3).tanh();
  return {gate(1, memory) * memory.tanh(), memory};
}

void RejectRareOptions(const Call& call, std::size_t state_count, std::int64_t steps) {
  if (const Attribute* activations = call.Find("activations")) {
    for (std::size_t i = 0; i < activations->texts.size(); ++i) {
      if (activations->texts[i] != (i % (state_count + 1) == 0 ? "Sigmoid" : "Tanh")) {
        throw Unsupported("only the usual sigmoid and tanh activations are supported");
      }
    }
  }
  if (call.Find("clip") != nullptr || call.Int("input_forget", 0) != 0)
    throw Unsupported("clip and input_forget are not supported");
  if (call.Given(4) && (call[4] != steps).any().item<bool>())
    throw Unsupported("sequences of unequal length are not supported");
}

Tensors Recur(const Call& call, std::size_t state_count,
              Tensors (*step)(const Cell&, const Tensor&, const Tensors&)) {
  const bool batch_first = call.Int("layout", 0) != 0;
  const auto swap_if_batch_first = [&](const Tensor& x) {
    return batch_first ? x.transpose(0, 1) : x;
  };
  const Tensor sequence = swap_if_batch_first(call[0]);
  const std::int64_t steps = sequence.size(0);
  RejectRareOptions(call, state_count, steps);

  std::vector<Tensors> results(1 + state_count);  // By output, then by direction.
  for (std::int64_t direction = 0; direction < call[1].size(0); ++direction) {
    const Tensors biases =
        (call.Given(3) ? call[3][direction] : at::zeros({2 * call[1].size(1)}, sequence.options()))
            .chunk(2);
    const Cell cell{call, direction, call[2][direction], biases.at(1)};
    const Tensor projected = at::linear(sequence, call[1][direction], biases.at(0));
    Tensors states;
    for (std::size_t i = 0; i < state_count; ++i) {
      states.push_back(call.Given(5 + i)
                           ? swap_if_batch_first(call[5 + i])[direction]
                           : at::zeros({sequence.size(1), call[2].size(2)}, sequence.options()));
    }
    const bool backwards = direction == 1 || call.Text("direction", "forward") == "reverse";
    Tensors hidden(static_cast<std::size_t>(steps));
    for (std::int64_t i = 0; i < steps; ++i) {
      const std::int64_t time = backwards ? steps - 1 - i : i;
      states = step(cell, projected[time], states);
      hidden[time] = states[0];
    }
    results[0].push_back(at::stack(hidden));
    for (std::size_t i = 0; i < state_count; ++i) results[1 + i].push_back(states[i]);
  }
  const Tensor all_steps = at::stack(results[0], 1);
  Tensors outputs{batch_first ? all_steps.movedim(2, 0) : all_steps};
  for (std::size_t i = 0; i < state_count; ++i)
    outputs.push_back(swap_if_batch_first(at::stack(results[1 + i])));
  return outputs;
}

}  // namespace

void AddRecurrentOperators(OperatorTable& table) {
  table["GRU"] = [](const Call& call) { return Recur(call, 1, GruStep); };
  table["LSTM"] = [](const Call& call) { return Recur(call, 2, LstmStep); };
}

}  // namespace skidpad::nn
