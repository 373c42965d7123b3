#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/run_report.h"

namespace skidpad {

namespace billboard {
CaseKind Kind();
}
namespace parking {
CaseKind Kind();
}
namespace assessment {
CaseKind Kind();
CaseKind StopKind();
}  // namespace assessment

std::span<const CaseKind> CaseKinds() {
  static const std::array kinds{RoadKind(), billboard::Kind(), parking::Kind(), assessment::Kind(),
                                assessment::StopKind()};
  return kinds;
}

namespace {

const CaseKind& KindNamed(std::string_view name, const std::string& where) {
  const auto kind = std::ranges::find(CaseKinds(), name, &CaseKind::name);
  if (kind == CaseKinds().end())
    throw InputError("{}: a case of kind '{}' is unknown to this skidpad", where, name);
  return *kind;
}

}  // namespace

const CaseKind* KindOfCommand(std::string_view command) {
  const auto kind = std::ranges::find_if(CaseKinds(), [&](const CaseKind& one) {
    return std::ranges::count(one.commands, command) > 0;
  });
  return kind == CaseKinds().end() ? nullptr : &*kind;
}

Case CheckedCase(const Case& test, const std::string& where, std::span<const Fields> overrides) {
  const CaseKind& kind = KindNamed(test.kind, where);
  for (const Fields& layer : overrides) {
    for (const std::string_view key : DomainKeys()) {
      if (!kind.has_domain && layer.Has(key))
        layer.Reject(key, fmt::format("means nothing to a {} case", kind.name));
    }
  }
  return kind.checked(test, where, overrides);
}

Rig OpenRig(std::string_view kind, const Json& stored, const std::string& where,
            const SubjectName& other) {
  if (const auto open = KindNamed(kind, where).open) return open(stored, where, other);
  const StoredSubject recorded = StoredSubjectFromJson(stored, where + ": subject");
  const auto subject = std::make_shared<const Subject>(LoadSubject(recorded.NameOr(other)));
  return {
      OwningRunner<DrivingRunner>(subject), ToJson(*subject), subject->Label(), subject->Caveats(),
      subject->sha256 != recorded.sha256,   subject};
}

}  // namespace skidpad
