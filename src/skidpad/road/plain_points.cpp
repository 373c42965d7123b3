#include "skidpad/road/plain_points.h"

#include <charconv>

namespace skidpad {
namespace {

class PairReader {
 public:
  explicit PairReader(std::string_view text) : rest(text) {}

  bool Take(char letter) {
    SkipBlanks();
    if (!rest.starts_with(letter)) return false;
    rest.remove_prefix(1);
    return true;
  }

  bool Take(double& number) {
    SkipBlanks();
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (error != std::errc()) return false;
    const std::string_view digits(rest.data() + (rest.starts_with('-') ? 1 : 0), end);
    rest.remove_prefix(end - rest.data());
    return IsAsInJson(digits);
  }

  std::string_view rest;

 private:
  void SkipBlanks() {
    while (!rest.empty() &&
           (rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\r' || rest[0] == '\t'))
      rest.remove_prefix(1);
  }

  // C++ also reads "nan", ".5", "5." and "05".
  static bool IsAsInJson(std::string_view number) {
    const auto is_digit = [&](std::size_t i) {
      return i < number.size() && number[i] >= '0' && number[i] <= '9';
    };
    std::size_t whole = 0;
    while (is_digit(whole)) ++whole;
    return whole > 0 && (number[0] != '0' || whole == 1) &&
           (whole == number.size() || number[whole] != '.' || is_digit(whole + 1));
  }
};

}  // namespace

std::optional<PlainPoints> CutPlainPoints(std::string_view entry) {
  constexpr std::string_view kKey = R"("road_points")";
  constexpr std::size_t kLongestRest = 1000;
  const std::size_t key = entry.substr(0, kLongestRest).find(kKey);
  if (key == std::string_view::npos) return std::nullopt;
  const std::string_view before = entry.substr(0, key + kKey.size());
  PairReader reader(entry.substr(before.size()));
  if (!reader.Take(':') || !reader.Take('[')) return std::nullopt;
  thread_local std::vector<Vec2> points;
  points.clear();
  for (bool goes_on = true; goes_on; goes_on = reader.Take(',')) {
    Vec2& point = points.emplace_back();
    if (!reader.Take('[') || !reader.Take(point.x) || !reader.Take(',') || !reader.Take(point.y) ||
        !reader.Take(']'))
      return std::nullopt;
  }
  if (!reader.Take(']') || reader.rest.size() > kLongestRest) return std::nullopt;
  PlainPoints plain{.points = points};
  plain.rest.append(before).append(R"(:"\u0001")").append(reader.rest);
  return plain;
}

}  // namespace skidpad
