#include "skidpad/workflows/replay.h"

#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/runners.h"

namespace skidpad {

Replay ReplayCase(const std::filesystem::path& path, const SubjectName& other,
                  std::span<const Fields> overrides) {
  const CaseFile file = ReadCaseFile(path);
  for (const CaseKind& kind : OtherKinds()) {
    if (kind.name != file.test.kind) continue;
    for (const Fields& layer : overrides) {
      for (const std::string_view key : kDomainKeys) {
        if (layer.Has(key)) layer.Reject(key, fmt::format("means nothing to a {} case", kind.name));
      }
    }
    return kind.replay(file, path.string(), other);
  }
  const Case test = DrivingRunner::WithOverrides(file.test, path.string(), overrides);
  const StoredSubject stored = StoredSubjectFromJson(file.subject, path.string() + ": subject");
  const Subject subject = LoadSubject(stored.NameOr(other));
  const DrivingRunner runner(subject);
  Replay replay{.recorded = file.outcome,
                .outcome = runner.Run(test),
                .subject_changed = subject.sha256 != stored.sha256};
  if (replay.outcome.verdict == Verdict::kFail)
    replay.title = runner.Describe(test, replay.outcome).title;
  return replay;
}

}  // namespace skidpad
