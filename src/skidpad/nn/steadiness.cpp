#include "skidpad/nn/steadiness.h"

#include <set>

namespace skidpad::nn {

void FillWithPattern(std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(7919 * (i + 1) % 251) / 250;
}

bool IsSteady(const Program& program, std::size_t input_count) {
  std::set<std::string> results;
  for (int run = 0; run < 4; ++run) {
    const std::unique_ptr<Session> session = program.NewSession();
    for (std::size_t i = 0; i < input_count; ++i) FillWithPattern(session->Input(i));
    session->Run();
    std::string bytes;
    for (std::size_t i = 0; i < program.outputs.size(); ++i)
      bytes += TensorData::FromFloats({}, session->Output(i)).bytes;
    results.insert(std::move(bytes));
  }
  return results.size() == 1;
}

}  // namespace skidpad::nn
