#include "skidpad/run/case.h"

#include "skidpad/base/fields.h"
#include "skidpad/base/files.h"

namespace skidpad {

Json ToJson(const Case& test) {
  Json stored;
  stored["kind"] = test.kind;
  stored["seed"] = test.seed;
  stored["spec"] = test.spec;
  return stored;
}

Json ToJson(const Outcome& outcome) {
  Json stored;
  stored["verdict"] = NameOf(outcome.verdict, kVerdictNames);
  stored["measures"] = outcome.measures;
  if (!outcome.reason.empty()) stored["reason"] = outcome.reason;
  if (outcome.excused) stored["excused"] = true;
  return stored;
}

Case CaseFromJson(const Json& stored, const std::string& where) {
  const Fields fields(stored, where + ": case", {"kind", "seed", "spec"});
  return {fields.Text("kind"), fields.Unsigned("seed"), fields.Value("spec")};
}

Outcome OutcomeFromJson(const Json& stored, const std::string& where) {
  const Fields fields(stored, where + ": outcome", {"verdict", "reason", "excused", "measures"});
  return {fields.Choice<Verdict>("verdict", kVerdictNames), fields.Text("reason", ""),
          fields.Flag("excused", false), fields.Value("measures")};
}

std::string ToText(const CaseFile& file) {
  return ToPrettyText({{"format_version", kCaseFormatVersion},
                       {"case", ToJson(file.test)},
                       {"outcome", ToJson(file.outcome)},
                       {"subject", file.subject}});
}

CaseFile ReadCaseFile(const std::filesystem::path& path) {
  const std::string where = path.string();
  const Json stored = ParseJson(ReadText(path, 64 * kMegabyte), where);
  CheckFormatVersion(stored, where, kCaseFormatVersion);
  const Fields fields(stored, where, {"format_version", "case", "outcome", "subject"});
  return {CaseFromJson(fields.Value("case"), where),
          OutcomeFromJson(fields.Value("outcome"), where), fields.Value("subject")};
}

}  // namespace skidpad
