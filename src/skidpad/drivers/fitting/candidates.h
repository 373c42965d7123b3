#pragma once

#include <mutex>

#include "skidpad/drivers/fitting/card_draft.h"
#include "skidpad/drivers/fitting/trials.h"

namespace skidpad {

// Makes models of the cards that a fit tries. They share one program. Threads can share it.
class Candidates {
 public:
  struct Ready {
    CameraModel model;
    Domain domain;
  };

  Candidates(std::shared_ptr<const nn::Network> network, const CardDraft& draft)
      : network_(std::move(network)), draft_(draft) {}

  [[nodiscard]] const CardDraft& draft() const { return draft_; }

  // `use(ready)` for the guess under what the draft states. Nothing if the two make no card, or
  // the network overflows with it.
  template <class Use>
  auto Try(const Json& guess, const Use& use) -> std::optional<std::invoke_result_t<Use, Ready>> {
    try {
      return use(Make(guess));
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

 private:
  Ready Make(const Json& guess) {
    const Json card = draft_.Over(guess);
    const std::scoped_lock lock(mutex_);
    last_ = ParseModelCard(card, "card", *network_, last_ ? &*last_ : nullptr);
    const Fields domain = Fields(card, "card", CardTables()).Table("domain", DomainKeys());
    return {{network_, *last_}, WithLayers({.jitter = 1}, std::array{domain})};
  }

  std::shared_ptr<const nn::Network> network_;
  const CardDraft& draft_;
  std::mutex mutex_;
  std::optional<ModelCard> last_;
};

}  // namespace skidpad
