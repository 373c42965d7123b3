#include "skidpad/workflows/kinds.h"

#include "skidpad/workflows/runners.h"

namespace skidpad {

Case CheckedCase(const Case& test, const std::string& where, std::span<const Fields> overrides) {
  for (const CaseKind& kind : OtherKinds()) {
    if (kind.name != test.kind) continue;
    for (const Fields& layer : overrides) {
      for (const std::string_view key : kDomainKeys) {
        if (layer.Has(key)) layer.Reject(key, fmt::format("means nothing to a {} case", kind.name));
      }
    }
    kind.check(test, where);
    return test;
  }
  if (test.kind == billboard::kBillboardKind)
    return ToCase(billboard::BillboardCaseFrom(test, where, overrides));
  return ToCase(RoadCaseFrom(test, where, overrides));
}

Rig OpenRig(std::string_view kind, const Json& stored, const std::string& where,
            const SubjectName& other) {
  for (const CaseKind& known : OtherKinds()) {
    if (known.name == kind) return known.open(stored, where, other);
  }
  const StoredSubject recorded = StoredSubjectFromJson(stored, where + ": subject");
  const auto subject = std::make_shared<const Subject>(LoadSubject(recorded.NameOr(other)));
  return {
      OwningRunner<DrivingRunner>(subject), ToJson(*subject), subject->Label(), subject->Caveats(),
      subject->sha256 != recorded.sha256,   subject};
}

}  // namespace skidpad
