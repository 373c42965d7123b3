#include "skidpad/run/case.h"

#include <fmt/format.h>
#include "skidpad/base/escape.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/files.h"
#include "skidpad/run/relocation.h"

namespace skidpad {

Json ToJson(const Case& test) {
  Json stored;
  stored["kind"] = test.kind;
  stored["seed"] = test.seed;
  stored["spec"] = test.spec;
  return stored;
}

bool Outcome::Repeats(const Outcome& recorded) const {
  return std::tie(verdict, reason, excused) ==
             std::tie(recorded.verdict, recorded.reason, recorded.excused) &&
         std::ranges::all_of(recorded.measures.items(), [&](const auto& measure) {
           const Json now = measures.value(measure.key(), Json());
           if (measure.key() != "confidence" || !now.is_number() || !measure.value().is_number())
             return now == measure.value();
           // A classifier's last bits depend on the processor.
           return std::abs(now.template get<double>() - measure.value().template get<double>()) <=
                  1e-4 * now.template get<double>();
         });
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
  Case test{fields.Text("kind"), fields.Unsigned("seed"), fields.Value("spec")};
  // Format 1 had one world, and did not name it.
  if ((test.kind == "road" || test.kind == "billboard") && test.spec.is_object())
    test.spec.emplace("world", Json{{"name", "drawn"}, {"version", 1}});
  return test;
}

Outcome OutcomeFromJson(const Json& stored, const std::string& where) {
  const Fields fields(stored, where + ": outcome", {"verdict", "reason", "excused", "measures"});
  return {fields.Choice<Verdict>("verdict", kVerdictNames), fields.Text("reason", ""),
          fields.Flag("excused", false), fields.Value("measures")};
}

std::string Shrinkage::SizeText() const {
  return fmt::format("{:.0f} of its {:.0f} {}", size_after, size_before, unit);
}

Json ToJson(const Shrinkage& shrinkage) {
  return {{"what_matters", shrinkage.what_matters},
          {"unit", shrinkage.unit},
          {"size_before", shrinkage.size_before},
          {"size_after", shrinkage.size_after},
          {"simulations", shrinkage.runs}};
}

std::string ToText(const CaseFile& file) {
  Json stored{{"format_version", kCaseFormatVersion},
              {"case", ToJson(file.test)},
              {"outcome", ToJson(file.outcome)},
              {"subject", file.subject}};
  if (file.shrinkage) stored["shrunk"] = ToJson(*file.shrinkage);
  return ToPrettyText(stored);
}

std::string ReplayCommandFor(const std::filesystem::path& path) {
  return "skidpad replay " +
         ShellQuote(std::filesystem::absolute(path).lexically_normal().string());
}

CaseFile ReadCaseFile(const std::filesystem::path& path) {
  const std::string where = path.string();
  const Json stored = ParseJson(ReadText(path, kMaxCaseBytes), where);
  CheckFormatVersion(stored, where, kCaseFormatVersion);
  const Fields fields(stored, where, {"format_version", "case", "outcome", "subject", "shrunk"});
  CaseFile file{CaseFromJson(fields.Value("case"), where),
                OutcomeFromJson(fields.Value("outcome"), where), fields.Value("subject")};
  RelocateWorld(file.test.spec, path);
  if (fields.Has("shrunk")) {
    const Fields shrunk = fields.Table(
        "shrunk", {"what_matters", "unit", "size_before", "size_after", "simulations"});
    file.shrinkage = {shrunk.Text("what_matters"), shrunk.Text("unit"),
                      shrunk.Number("size_before", kAnyNumber),
                      shrunk.Number("size_after", kAnyNumber), shrunk.Unsigned("simulations")};
  }
  return file;
}

}  // namespace skidpad
