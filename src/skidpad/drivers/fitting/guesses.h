#pragma once

#include "skidpad/drivers/fitting/card_draft.h"
#include "skidpad/drivers/fitting/network_facts.h"
#include "skidpad/drivers/model_card.h"

namespace skidpad {

// Some keys of a card that go together.
struct Guess {
  Json keys;
  double doubt = 0;  // 0 for the likeliest. Each 1 is about a third as likely.
};

// The answers to one question, likeliest first. Never empty.
using Guesses = std::vector<Guess>;

// Known cameras, and the crops that could make the network's image from their frames.
Guesses GuessViews(const NetworkFacts& facts, const CardDraft& draft);
// Colours and ranges.
Guesses GuessLooks(const NetworkFacts& facts);
// Which output steers, and what kind it is. Each is a whole [steering] table.
Guesses GuessReadings(const NetworkFacts& facts, const CardDraft& draft);
Guesses GuessLayouts(const CardDraft& draft);
Guesses GuessSpeedUnits(const NetworkFacts& facts);

// The part of a card that no guess varies.
Json CardBase(const NetworkFacts& facts, const CardDraft& draft);

// The text of a card with the likeliest of each, and with each guess marked.
std::string StarterCard(const nn::Network& network);

}  // namespace skidpad
