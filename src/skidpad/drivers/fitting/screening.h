#pragma once

#include "skidpad/drivers/fitting/candidates.h"
#include "skidpad/drivers/fitting/network_facts.h"

namespace skidpad {

struct Screened {
  Json card;  // With the steering's sign and size that the frames suggest.
  double score = 0;
  double doubt = 0;
};

// Compares guesses with a careful driver on still frames, until about `frames` are spent. It takes
// the likeliest first, and then those that differ from the best in one thing. The best come first.
std::vector<Screened> ScreenGuesses(const NetworkFacts& facts, Candidates& candidates,
                                    Trials& trials, double frames, int threads,
                                    const std::function<void()>& on_progress);

// The key that sets the size of this card's steering, if a fit may choose it, and its range.
std::optional<std::pair<std::string, Interval>> FreeGain(const Json& card, const CardDraft& draft);

}  // namespace skidpad
