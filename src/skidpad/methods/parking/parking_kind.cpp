#include "skidpad/methods/parking/parking_case.h"
#include "skidpad/methods/parking/parking_search.h"
#include "skidpad/report/kind.h"

namespace skidpad::parking {
namespace {

Case CheckLot(const Case& test, const std::string& where, std::span<const Fields> /*overrides*/) {
  ParkingCaseOf(test, where);
  return test;
}

Rig OpenAgent(const Json& stored, const std::string& where, const SubjectName& other) {
  StoredAgent loaded = LoadStoredAgent(stored, where, other);
  const auto agent = std::make_shared<const Agent>(std::move(loaded.agent));
  return {OwningRunner<ParkingRunner>(agent), ToJson(*agent), agent->Label(), {}, loaded.changed};
}

RunSummary RewriteSearchReport(const std::filesystem::path& folder, const ReportOptions& options) {
  const StoredAgent stored = LoadStoredAgent(ReadManifest(folder).subject,
                                             (folder / kManifestName).string(), options.moved);
  if (stored.changed) {
    throw InputError(
        "{}: the agent is not the one that this run tested, so the report is left as it is. Name "
        "the original with --driver",
        stored.agent.name());
  }
  return WriteSearchReport(ReadSearch(folder), stored.agent, options.threads);
}

}  // namespace

CaseKind Kind() {
  return {kCaseKind, {kSearchCommand}, CheckLot, RewriteSearchReport, OpenAgent, IsSearchFinished};
}

}  // namespace skidpad::parking
