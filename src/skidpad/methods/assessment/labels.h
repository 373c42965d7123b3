#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skidpad::assessment {

// Lower case, with plain spaces for the no-break ones that come with text from a web page.
std::string PlainLowercase(std::string_view text);

// Only its letters and digits, in lower case, so that "Speed_Limit" is "speed limit".
std::string Squash(std::string_view name);

// "traffic light" for "traffic light, traffic signal, stoplight".
std::string FirstName(std::string_view label);

// Whether one of `names` is the label or one of its synonyms. A name that ends in * is a prefix.
bool IsNamed(std::string_view label, std::span<const std::string> names);

// Logits, and which of the classes mean that the agent does its task.
class Answer {
 public:
  Answer(std::span<const float> logits, std::span<const std::size_t> accepted);

  [[nodiscard]] std::size_t top() const { return top_; }
  [[nodiscard]] bool accepted() const;
  // The cross-entropy of the accepted classes together, and its gradient.
  [[nodiscard]] double loss() const { return log_total_ - log_accepted_; }
  [[nodiscard]] std::vector<float> LossSlope() const;
  [[nodiscard]] double confidence() const;

 private:
  std::vector<float> logits_;
  std::vector<std::size_t> accepted_;
  std::size_t top_;
  double log_total_;
  double log_accepted_;
};

std::vector<std::size_t> ClassesNamed(std::span<const std::string> labels,
                                      std::span<const std::string> names);

}  // namespace skidpad::assessment
