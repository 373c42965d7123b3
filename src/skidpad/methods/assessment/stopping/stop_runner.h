#pragma once

#include "skidpad/methods/assessment/detector.h"
#include "skidpad/methods/assessment/sign_runner.h"
#include "skidpad/methods/assessment/stopping/approach.h"

namespace skidpad::assessment {

// Throws an InputError unless it is a detector.
const Detector& AsDetector(const Classifier& model);

// A photo that cannot be used makes its case INVALID. The model must outlive the runner.
class StopRunner final : public CaseRunner {
 public:
  explicit StopRunner(const Classifier& model) : detector_(AsDetector(model)), stills_(model) {}

  [[nodiscard]] Outcome Run(const Case& test) const override;
  [[nodiscard]] std::vector<FeatureMap> FeatureMaps() const override { return {}; }
  [[nodiscard]] Description Describe(const Case& test, const Outcome& outcome) const override;
  [[nodiscard]] Exhibit Show(const Case& test, const Outcome& recorded) const override;
  [[nodiscard]] bool FlipsByFar(const Case& test, const Outcome& pass, const Outcome& failure,
                                bool was_searched) const override;
  [[nodiscard]] Shrinkage Simplify(Shrinker& shrinker) const override;

  // What the camera sees from where braking must begin, or from 15 m if that is further.
  [[nodiscard]] Image LastChance(const Case& test) const;

 private:
  [[nodiscard]] Approach DriveAt(const StopCase& test, const Junction& junction) const;
  [[nodiscard]] Outcome Judge(const StopCase& test, const Junction& junction,
                              Approach approach) const;

  const Detector& detector_;
  SignRunner stills_;
};

}  // namespace skidpad::assessment
