#include "skidpad/nn/steadiness.h"

#include <cmath>
#include <set>

namespace skidpad::nn {

void FillWithPattern(std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(7919 * (i + 1) % 251) / 250;
}

std::vector<std::vector<float>> OutputsForPattern(const Program& program, std::size_t input_count) {
  const std::unique_ptr<Session> session = program.NewSession();
  for (std::size_t i = 0; i < input_count; ++i) FillWithPattern(session->Input(i));
  session->Run();
  std::vector<std::vector<float>> outputs;
  outputs.reserve(program.outputs.size());
  for (std::size_t i = 0; i < program.outputs.size(); ++i)
    outputs.emplace_back(session->Output(i).begin(), session->Output(i).end());
  return outputs;
}

bool NearlyEqual(std::span<const float> ours, std::span<const float> theirs) {
  float largest = 1e-2F;
  for (const float value : theirs) largest = std::max(largest, std::abs(value));
  return std::ranges::equal(ours, theirs,
                            [&](float a, float b) { return std::abs(a - b) <= 1e-2F * largest; });
}

bool OutputsNear(const Program& program, std::size_t input_count,
                 const std::vector<std::vector<float>>& expected) {
  return std::ranges::equal(OutputsForPattern(program, input_count), expected, NearlyEqual);
}

bool IsSteady(const Program& program, std::size_t input_count) {
  std::set<std::string> results;
  for (int run = 0; run < 4; ++run) {
    std::string bytes;
    for (const std::vector<float>& output : OutputsForPattern(program, input_count))
      bytes += TensorData::FromFloats({}, output).bytes;
    results.insert(std::move(bytes));
  }
  return results.size() == 1;
}

}  // namespace skidpad::nn
