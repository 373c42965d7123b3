#include "skidpad/workflows/replay.h"

#include "skidpad/run/relocation.h"
#include "skidpad/run/shrink.h"
#include "skidpad/workflows/kinds.h"

namespace skidpad {
namespace {

struct Replayed {
  Rig rig;
  Case test;
  Replay replay;
};

Replayed RunAgain(const std::filesystem::path& path, const SubjectName& other,
                  std::span<const Fields> overrides) {
  const CaseFile file = ReadCaseFile(path);
  Case test = CheckedCase(file.test, path.string(), overrides);
  test.spec = Relocated(std::move(test.spec), path);
  Rig rig = OpenRig(test.kind, Relocated(file.subject, path), path.string(), other);
  Replay replay{.recorded = file.outcome,
                .outcome = rig.runner->Run(test),
                .subject_changed = rig.changed,
                .caveats = rig.caveats};
  if (replay.outcome.verdict == Verdict::kFail) {
    const Description description = rig.runner->Describe(test, replay.outcome);
    replay.title = fmt::format("{}; {}", description.title, description.detail);
  }
  return {std::move(rig), std::move(test), std::move(replay)};
}

}  // namespace

Replay ReplayCase(const std::filesystem::path& path, const SubjectName& other,
                  std::span<const Fields> overrides) {
  return RunAgain(path, other, overrides).replay;
}

ShrinkResult ShrinkCase(const std::filesystem::path& path, const SubjectName& other,
                        std::span<const Fields> overrides, const std::filesystem::path& out) {
  CheckFileIsNew(out);
  const auto [rig, test, replay] = RunAgain(path, other, overrides);
  if (replay.outcome.verdict == Verdict::kError) throw SimulatorError(replay.outcome.reason);
  if (replay.outcome.verdict != Verdict::kFail) {
    throw InputError("{}: the case gives {} on {}{}, so there is no failure to shrink",
                     path.string(), NameOf(replay.outcome.verdict, kVerdictNames), rig.label,
                     rig.changed ? ", which is not the model that it was recorded with" : "");
  }
  const CaseFile shrunk = Shrink(*rig.runner, {test, replay.outcome, rig.subject});
  WriteFileAtomically(out, ToText(shrunk));
  return {replay, shrunk.shrinkage.value(), out};
}

Json ToJson(const ShrinkResult& result) {
  const auto& [original, shrinkage, file] = result;
  const bool is_road = shrinkage.unit == kRoadLength;
  Json line = ToJson(shrinkage);
  line.update({{"length_before_m", is_road ? Json(shrinkage.size_before) : Json()},
               {"length_after_m", is_road ? Json(shrinkage.size_after) : Json()},
               {"outcome", NameOf(original.outcome.verdict, kVerdictNames)},
               {"subject_changed", original.subject_changed},
               {"case", file.string()}});
  return line;
}

}  // namespace skidpad
