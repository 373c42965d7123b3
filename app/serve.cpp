#include "commands.h"
#include "console.h"
#include "selector_flags.h"
#include "service/server.h"
#include "skidpad/methods/selection/drvn_network.h"

namespace skidpad::app {
namespace {

using namespace selection;

Exit Serve(const Arguments& arguments) {
  service::ServerOptions options{
      .host = arguments.Text("host", "127.0.0.1"),
      .port = arguments.For("port").Integer("port", {0, 65'535}, 4545),
      .max_roads = static_cast<std::size_t>(
          arguments.For("max_roads").Integer("max_roads", {1, 2e9}, 200'000))};
  const SelectorEntry* entry = EntryOrFile(arguments.Text("selector", "default"));
  if (entry == nullptr || arguments.Has("history")) {
    options.train = [trained = ReadRanker(arguments)](Suite) { return trained; };
  } else {
    const SelectorOptions selector = ReadSelectorOptions(arguments);
    if (entry->name == "drvn") DrvnNetwork{selector};  // Missing weights are reported now.
    options.train = [entry, selector](Suite history) {
      // A selector that cannot learn from this history must still answer.
      const bool has_both = std::ranges::count(history, true, &RoadRecord::failed) > 0 &&
                            std::ranges::count(history, false, &RoadRecord::failed) > 0;
      return Ranker(entry->name == "drvn" && !has_both ? Selectors().front() : *entry, history,
                    selector);
    };
  }
  options.on_listening = [&](const std::string& address, int port) {
    if (arguments.json()) {
      PrintJson({{"address", address}, {"port", port}});
    } else {
      PrintLine("Listening on " + address);
    }
    FlushResults();
  };
  service::Serve(options);
  return Exit::kDone;
}

}  // namespace

Command ServeCommand() {
  return {"serve", "Offer a selector through the SDC competition's gRPC interface",
          Join({{{"port", "PORT", "0 takes any free one (4545)", false, 'p'},
                 {"host", "TEXT", "The address to listen on; :: is all (127.0.0.1)"},
                 {"max_roads", "N", "In one call (200000)"},
                 {"history", "ROADS", "Learn from these once, and not from Initialize"}},
                SelectorFlags()}),
          Serve};
}

}  // namespace skidpad::app
