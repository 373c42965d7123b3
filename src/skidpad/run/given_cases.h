#pragma once

#include <utility>
#include "skidpad/run/method.h"

namespace skidpad {

// A fixed list. The onlooker gets each outcome, with its place in the list.
class GivenCases final : public CaseSource {
 public:
  using Onlooker = std::function<void(std::size_t, const Outcome&)>;

  GivenCases(std::vector<Case> cases, Onlooker onlooker)
      : cases_(std::move(cases)), onlooker_(std::move(onlooker)) {}

  std::vector<Case> Propose(Rng& /*rng*/) override { return std::exchange(cases_, {}); }
  void Observe(const Case& /*test*/, const Outcome& outcome) override {
    onlooker_(observed_++, outcome);
  }

 private:
  std::vector<Case> cases_;
  Onlooker onlooker_;
  std::size_t observed_ = 0;
};

}  // namespace skidpad
