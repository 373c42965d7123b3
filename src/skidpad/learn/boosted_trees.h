#pragma once

#include <memory>
#include <string>

#include "skidpad/learn/extra_trees.h"

namespace skidpad::learn {

// A binary classifier of LightGBM's, trained on one thread so that a seed decides it.
class BoostedTrees {
 public:
  // `parameters` are LightGBM's own, such as "num_leaves=12 learning_rate=0.03".
  BoostedTrees(const Matrix& inputs, const std::vector<bool>& labels, int trees,
               const std::string& parameters, std::uint64_t seed);
  // From Text(). Throws an InputError if that is damaged.
  explicit BoostedTrees(std::string text);

  [[nodiscard]] std::vector<double> Logits(const Matrix& inputs) const;
  [[nodiscard]] const std::string& Text() const { return text_; }

 private:
  std::string text_;
  std::shared_ptr<void> booster_;
};

}  // namespace skidpad::learn
