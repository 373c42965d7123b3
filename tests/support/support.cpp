#include "support/support.h"

#include <hwy/targets.h>

#include <cstdlib>

#include "skidpad/base/files.h"

namespace skidpad {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string pattern = (fs::temp_directory_path() / "skidpad tést XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::Write(std::string_view name, std::string_view content) const {
  WriteFileAtomically(path_ / name, content, Durability::kKillOnly);
  return path_ / name;
}

std::string InputErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

fs::path OutsideData() {
  const char* chosen = std::getenv("SKIDPAD_DATA");
  fs::path folder = chosen != nullptr ? chosen : SKIDPAD_SOURCE_DIR "/../shared/data";
  if (fs::is_directory(folder)) return folder;
  if (std::getenv("CI") != nullptr) ADD_FAILURE() << "CI needs the outside data in " << folder;
  return {};
}

std::vector<Vec2> StraightPoints(double length_m) { return {{20, 100}, {20 + length_m, 100}}; }

std::vector<Vec2> BendPoints(double run_up_m, double radius_m, double turn_deg) {
  CurvatureProfile profile(static_cast<std::size_t>(run_up_m / kProfileStepM));
  profile.insert(profile.end(),
                 static_cast<std::size_t>(std::abs(radius_m) * Radians(turn_deg) / kProfileStepM),
                 1 / radius_m);
  std::vector<Vec2> points = TracePoints(profile, 0);
  for (Vec2& point : points) point = point + Vec2{20, 100};
  return points;
}

Scene SceneOf(std::vector<Vec2> points, Rules rules) {
  return {std::make_shared<Road>(std::move(points), rules)};
}

void ForEachVectorWidth(const std::function<void(bool)>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check(target != HWY_SSE2 && target != HWY_EMU128 && target != HWY_SCALAR);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace skidpad
