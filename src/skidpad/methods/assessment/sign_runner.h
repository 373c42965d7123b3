#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "skidpad/methods/assessment/sign_case.h"
#include "skidpad/run/method.h"

namespace skidpad::assessment {

// Reads or draws the photo, and frames it. Throws an InputError that names a bad one.
View LoadView(const Instance& photo, const Framing& framing);

// Processor time, summed over threads.
struct Costs {
  std::atomic<double> photos_s = 0;
  std::atomic<double> synthesis_s = 0;
  std::atomic<double> inference_s = 0;  // With gradients.
  std::atomic<std::size_t> queries = 0;
  std::atomic<std::size_t> gradients = 0;
};

// A photo that cannot be used makes its case INVALID. The classifier must outlive the runner.
class SignRunner final : public CaseRunner {
 public:
  explicit SignRunner(const Classifier& classifier) : classifier_(classifier) {}

  [[nodiscard]] Outcome Run(const Case& test) const override;
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override { return {}; }
  [[nodiscard]] Description Describe(const Case& test, const Outcome& outcome) const override;
  [[nodiscard]] Exhibit Show(const Case& test, const Outcome& recorded) const override;
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override;

  [[nodiscard]] const Costs& costs() const { return costs_; }

 private:
  [[nodiscard]] std::shared_ptr<const View> ViewOf(const Instance& photo) const;

  const Classifier& classifier_;
  mutable Costs costs_;
  mutable std::mutex mutex_;
  mutable std::deque<std::pair<Instance, std::shared_ptr<const View>>> recent_;
};

// What the model was shown; for a mask, at the first change or else at the end.
Image PictureOf(const SignCase& test, const SignMeasures& measures, const View& view);

// A failure's key has its `task` and, if the sign was in view, its `function`.
std::string TitleOf(const Json& key);

}  // namespace skidpad::assessment
