#include "skidpad/methods/assessment/labels.h"

#include <algorithm>
#include <cmath>

#include "skidpad/base/order.h"
#include "skidpad/base/text.h"

namespace skidpad::assessment {
namespace {

constexpr std::string_view kBetweenSynonyms = ", ";

double LogSumExp(std::span<const float> values) {
  const double most = std::ranges::max(values);
  double sum = 0;
  for (const float value : values) sum += std::exp(value - most);
  return most + std::log(sum);
}

}  // namespace

std::string PlainLowercase(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::string plain = Lowercase(text);
  for (std::size_t at = 0; (at = plain.find(kNoBreakSpace, at)) != std::string::npos;)
    plain.replace(at, kNoBreakSpace.size(), " ");
  return plain;
}

std::string Squash(std::string_view name) {
  std::string squashed = PlainLowercase(name);
  std::erase_if(squashed,
                [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  return squashed;
}

std::string FirstName(std::string_view label) {
  return std::string(label.substr(0, label.find(kBetweenSynonyms)));
}

bool IsNamed(std::string_view label, std::span<const std::string> names) {
  const auto is_named = [&](const std::string& synonym) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return name.ends_with('*') ? synonym.starts_with(Squash(name)) : synonym == Squash(name);
    });
  };
  if (is_named(Squash(label))) return true;
  for (std::size_t end = 0; (end = label.find(kBetweenSynonyms)) != std::string_view::npos;) {
    if (is_named(Squash(label.substr(0, end)))) return true;
    label.remove_prefix(end + kBetweenSynonyms.size());
  }
  return is_named(Squash(label));
}

std::vector<std::size_t> ClassesNamed(std::span<const std::string> labels,
                                      std::span<const std::string> names) {
  std::vector<std::size_t> classes = Indices(labels.size());
  std::erase_if(classes, [&](std::size_t i) { return !IsNamed(labels[i], names); });
  return classes;
}

Answer::Answer(std::span<const float> logits, std::span<const std::size_t> accepted)
    : logits_(logits.begin(), logits.end()),
      accepted_(accepted.begin(), accepted.end()),
      top_(static_cast<std::size_t>(std::ranges::max_element(logits) - logits.begin())),
      log_total_(LogSumExp(logits)),
      log_accepted_(LogSumExp(Pick(logits_, accepted))) {}

bool Answer::accepted() const { return std::ranges::count(accepted_, top_) > 0; }

double Answer::confidence() const { return std::exp(-loss()); }

std::vector<float> Answer::LossSlope() const {
  std::vector<float> slope(logits_.size());
  for (std::size_t i = 0; i < slope.size(); ++i)
    slope[i] = static_cast<float>(std::exp(logits_[i] - log_total_));
  for (const std::size_t i : accepted_) {
    slope[i] = static_cast<float>(std::exp(logits_[i] - log_total_) -
                                  std::exp(logits_[i] - log_accepted_));
  }
  return slope;
}

}  // namespace skidpad::assessment
