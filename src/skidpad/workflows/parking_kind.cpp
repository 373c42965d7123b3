#include "skidpad/methods/parking/parking_case.h"
#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/parking_search.h"

namespace skidpad {
namespace parking {
namespace {

void CheckLot(const Case& test, const std::string& where) { ParkingCaseOf(test, where); }

Rig OpenAgent(const Json& stored, const std::string& where, const SubjectName& other) {
  StoredAgent loaded = LoadStoredAgent(stored, where, other.driver);
  const auto agent = std::make_shared<const Agent>(std::move(loaded.agent));
  return {OwningRunner<ParkingRunner>(agent), ToJson(*agent), agent->Label(), {}, loaded.changed};
}

RunSummary RewriteSearchReport(const std::filesystem::path& folder, const SubjectName& moved,
                               int threads) {
  const StoredAgent stored = LoadStoredAgent(ReadManifest(folder).subject,
                                             (folder / kManifestName).string(), moved.driver);
  if (stored.changed) {
    throw InputError(
        "{}: the agent is not the one that this run tested, so the report is left as it is. Name "
        "the original with --driver",
        stored.agent.name());
  }
  return WriteSearchReport(ReadSearch(folder), stored.agent, threads);
}

}  // namespace
}  // namespace parking

CaseKind ParkingKind() {
  using namespace parking;

  return {kCaseKind, kSearchCommand, CheckLot, OpenAgent, RewriteSearchReport, IsSearchFinished};
}

}  // namespace skidpad
