#pragma once

#include <functional>

#include "skidpad/drivers/fitting/card_draft.h"
#include "skidpad/nn/network.h"

namespace skidpad {

struct FitOptions {
  int threads = 1;
  // The share of the work that is done, and what is being tried; at the end, nothing.
  std::function<void(double, std::string_view)> on_progress;
  // A further check that the result must pass, if it can.
  std::function<bool(const Json& card)> accepts;
};

struct CardFit {
  Json card;  // The best that was found, with [domain]; null if nothing came near.
  // On random roads that played no part in the fit.
  int roads = 0;
  int kept = 0;
  double radius_m = 0;  // Of their tightest bends.

  [[nodiscard]] bool drives() const { return roads > 0 && 5 * kept >= 4 * roads; }
};

// Finds values for what `draft` does not state, with which the unchanged network drives. The work
// is counted in frames, from the network's size, so the result does not depend on the clock.
CardFit FitCard(const std::shared_ptr<const nn::Network>& network, const CardDraft& draft,
                const FitOptions& options);

}  // namespace skidpad
