#include "skidpad/drivers/decoders/bins.h"

#include <numeric>

#include "skidpad/drivers/decoders/decoder.h"

namespace skidpad {
namespace {

class BinsDecoder final : public Decoder {
 public:
  BinsDecoder(const Fields& table, std::size_t available)
      : bins_(table, available, {-1, 1}), unit_(AngleUnit::Read(table)) {}

  [[nodiscard]] std::size_t size() const override { return bins_.size(); }
  [[nodiscard]] Guidance Decode(std::span<const float> scores, const Car& car) const override {
    return unit_.Steer(bins_.Value(scores), car);
  }
  [[nodiscard]] std::optional<Guidance> DecodeSmoothly(std::span<const float> scores,
                                                       const Car& car) const override {
    return unit_.Steer(bins_.Mean(scores), car);
  }

 private:
  Bins bins_;
  AngleUnit unit_;
};

}  // namespace

bool AreProbabilities(std::span<const float> scores) {
  // Wide enough for a softmax in 8 bits.
  return std::ranges::min(scores) >= -0.01F &&
         std::abs(std::accumulate(scores.begin(), scores.end(), 0.0) - 1) < 0.05;
}

Bins::Bins(const Fields& table, std::size_t available, Interval usual_range)
    : values_(table.Numbers("values", kModestNumber)),
      picks_mean_(table.Choice<std::size_t>(
                      "pick", std::array<std::string_view, 2>{"likeliest", "mean"}, 0) == 1) {
  const std::size_t usual_count = table.Has("values") ? values_.size() : available;
  const auto count = static_cast<std::size_t>(
      table.Integer("bins", {2, 1e5}, static_cast<int>(std::min<std::size_t>(usual_count, 1e9))));
  if (count < 2 || count > std::min<std::size_t>(available, 100'000)) {
    table.Reject(table.Has("values") ? "values" : "bins",
                 fmt::format("there must be from 2 to 100000 bins, and the output has {} values",
                             available));
  }
  if (table.Has("values")) {
    if (table.Has("range")) table.Reject("range", "give this or values, not both");
    if (values_.size() != count) table.Reject("values", "must list one number for each bin");
    return;
  }
  const Interval range = table.Range("range", kModestNumber, usual_range);
  if (range.low == range.high)
    table.Reject("range", "must be the values of the first bin and the last, such as [-1, 1]");
  for (std::size_t i = 0; i < count; ++i) {
    values_.push_back(
        std::lerp(range.low, range.high, static_cast<double>(i) / static_cast<double>(count - 1)));
  }
}

double Bins::Value(std::span<const float> scores) const {
  return picks_mean_ ? Mean(scores) : values_[std::ranges::max_element(scores) - scores.begin()];
}

double Bins::Mean(std::span<const float> scores) const {
  const bool are_logits = !AreProbabilities(scores);
  const double highest = std::ranges::max(scores);
  double total = 0;
  double sum = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double weight = are_logits ? std::exp(scores[i] - highest) : scores[i];
    total += weight;
    sum += weight * values_[i];
  }
  return sum / total;
}

DecoderKind BinsDecoding() {
  KeyList keys = Bins::Keys();
  keys.insert(keys.end(), {"unit", "positive", "full_lock_deg", "scale"});
  return {"bins", keys, /*gives_path=*/false,
          [](const Fields& table, const DecoderSetting& setting) -> std::unique_ptr<Decoder> {
            return std::make_unique<BinsDecoder>(table, setting.available);
          },
          "bins = 3\nunit = 'deg'\npositive = 'left'"};
}

}  // namespace skidpad
