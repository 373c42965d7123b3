#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include "skidpad/road/profile.h"
#include "skidpad/sim/scene.h"

namespace skidpad {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Removed at the end. Its name has a space and an accent, as users' folders do.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::filesystem::path operator/(std::string_view name) const {
    return path_ / name;
  }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // NOLINTNEXTLINE(modernize-use-nodiscard): some tests read the whole folder
  std::filesystem::path Write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

// The message of the InputError that `action` throws.
std::string InputErrorOf(const std::function<void()>& action);

// Empty if the outside data is not there. In CI that fails the test.
std::filesystem::path OutsideData();

// East from (20, 100).
std::vector<Vec2> StraightPoints(double length_m);
// A straight run-up and then an arc, left if the radius is positive.
std::vector<Vec2> BendPoints(double run_up_m, double radius_m, double turn_deg);
Scene SceneOf(std::vector<Vec2> points, Rules rules = Rules::kDefault);
// Writes a world from true poses along the lane of a drawn scene. Its look is grey, with a red
// lane.
std::shared_ptr<const World> RecordedCopyOf(const Scene& scene, const Camera& camera,
                                            const std::filesystem::path& folder);

// Calls `check` once for each instruction set that this processor has.
void ForEachVectorWidth(const std::function<void(bool fuses_multiply_add)>& check);

}  // namespace skidpad
