#pragma once

#include "skidpad/drivers/fitting/card_fit.h"
#include "skidpad/drivers/subject.h"

namespace skidpad {

// A model's card file, and the fits that start from it.
class CardOnFile {
 public:
  // If the model has no card, writes a starting one. Where the model's folder cannot be written,
  // that goes to `folder`, as fitted cards do.
  CardOnFile(SubjectName name, std::filesystem::path folder);

  [[nodiscard]] const SubjectName& name() const { return name_; }
  // Says where the starting card is, if one was needed.
  [[nodiscard]] const std::optional<std::string>& note() const { return note_; }
  [[nodiscard]] const CardDraft& draft() const { return draft_; }
  // Whether it is the starting card to the letter, and so holds nothing of the user's.
  [[nodiscard]] bool IsUntouched() const;

  // These keys of the layers count as stated under [domain].
  void StateDomain(std::span<const Fields> layers, Fields::Names keys);

  struct Fitted {
    std::optional<std::filesystem::path> card;
    std::vector<std::string> findings;
  };
  // A fit that was made before, from the same model and the same statements, is used again.
  Fitted Fit(FitOptions options);
  // The card, with a starting card's guesses for what it lacks.
  [[nodiscard]] Subject WithGapsGuessed() const;
  // Writes the subject's card with every default spelled out.
  [[nodiscard]] std::filesystem::path WriteComplete(const Subject& subject,
                                                    const Domain& domain) const;
  // Puts a fitted card in place of a starting one that this object wrote. False for any other.
  bool Adopt(const std::filesystem::path& fitted);

 private:
  [[nodiscard]] std::filesystem::path PathFor(const std::string& fingerprint) const;

  SubjectName name_;
  std::filesystem::path folder_, model_, card_;
  std::shared_ptr<const nn::Network> network_;
  std::string text_;
  CardDraft draft_;
  std::optional<std::string> note_;
  bool is_new_ = false;
  bool has_overrides_ = false;
};

}  // namespace skidpad
