#include <nlohmann/json.hpp>

#include "commands.h"
#include "sharing.h"

namespace skidpad::app {
namespace {

Exit Merge(const Arguments& arguments) {
  const std::filesystem::path folder = arguments.Text("study");
  return RunRequest(FinishedShards(folder).request,
                    {{"merging", true},
                     {"out", std::filesystem::absolute(folder).string()},
                     {"threads", arguments.Threads()},
                     {"json", arguments.json()}});
}

}  // namespace

Command MergeCommand() {
  return {"merge",
          "Check the shards of a study or contest, and make its tables and report",
          {{"study", "DIR", "The folder that the shards wrote to", true}, ThreadsFlag()},
          Merge};
}

}  // namespace skidpad::app
