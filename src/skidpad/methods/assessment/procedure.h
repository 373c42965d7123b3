#pragma once

#include "skidpad/methods/assessment/plan.h"
#include "skidpad/methods/assessment/sign_case.h"
#include "skidpad/run/method.h"

namespace skidpad::assessment {

struct ProcedureOptions {
  bool crop = false;
  // Also vary the photos that the model gets wrong untouched, against its own answer.
  bool vary_wrong = false;
  MaskOptions mask;
  // After this many photos a mask stops at the first change, which is all that a rate needs.
  int full_descents = 10;
};

// The untouched case of each task in each photo that shows its object, in an order that `seed`
// picks. Of several such objects, the largest is taken. Files that cannot be read go to the plan's
// `skipped`.
std::vector<SignCase> ListInstances(Plan& plan, const Corpus& corpus,
                                    std::span<const std::string> model_labels, bool crop,
                                    std::uint64_t seed);

// The cases that follow from an untouched one: five for an effect and one for a mask.
std::vector<SignCase> VariantsOf(const SignCase& untouched, const Outcome& outcome,
                                 const Plan& plan, bool vary_wrong);

// The paper's Procedure 1, a few photos at a time, so that a run that ends early has a fair sample.
class Procedure final : public CaseSource {
 public:
  Procedure(const Plan& plan, std::vector<SignCase> instances, const ProcedureOptions& options)
      : plan_(plan), instances_(std::move(instances)), options_(options) {}

  std::vector<Case> Propose(Rng& rng) override;
  void Observe(const Case& test, const Outcome& outcome) override;

  [[nodiscard]] double ShareDone() const;

 private:
  const Plan& plan_;
  std::vector<SignCase> instances_;
  ProcedureOptions options_;
  std::vector<Case> waiting_;
  std::size_t proposed_ = 0, looked_at_ = 0, variants_ = 0, variants_done_ = 0;
  int descents_ = 0;
};

}  // namespace skidpad::assessment
