#include "skidpad/methods/parking/parking_case.h"
#include "skidpad/workflows/kinds.h"
#include "skidpad/workflows/parking_search.h"

namespace skidpad {
namespace parking {
namespace {

Replay ReplayParking(const CaseFile& file, const std::string& where, const SubjectName& moved) {
  const ParkingCase test = ParkingCaseOf(file.test, where);
  const StoredAgent stored = LoadStoredAgent(file.subject, where, moved.driver);
  const Episode episode = stored.agent.Play(test.configuration, test.collisions);
  return {file.outcome, ToOutcome(episode), FailureTitle(test.configuration, episode),
          stored.changed};
}

RunSummary RewriteSearchReport(const std::filesystem::path& folder, const SubjectName& moved,
                               int threads) {
  const StoredAgent stored = LoadStoredAgent(ReadManifest(folder).subject,
                                             (folder / "manifest.json").string(), moved.driver);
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

  return {kCaseKind, kSearchCommand, ReplayParking, RewriteSearchReport};
}

}  // namespace skidpad
