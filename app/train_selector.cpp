#include "commands.h"
#include "console.h"
#include "selector_flags.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"

namespace skidpad::app {
namespace {

Exit Train(const Arguments& arguments) {
  const std::string out = arguments.For("out").Text("out");
  CheckFileIsNew(out);
  const selection::Ranker ranker = ReadRanker(arguments);
  WriteFileAtomically(out, ranker.Encode());
  if (arguments.json()) {
    PrintJson({{"selector", ranker.entry().name}, {"file", out}});
  } else {
    PrintLine(fmt::format("Wrote {0}. Use it with --selector {0}", ShellQuote(out)));
  }
  return Exit::kDone;
}

}  // namespace

Command TrainSelectorCommand() {
  Flag history = HistoryFlag();
  history.positional = true;
  return {"train selector", "Train a selector on recorded verdicts, and save it",
          Join({{history, {"out", "FILE", "The file to write"}}, SelectorFlags()}), Train};
}

}  // namespace skidpad::app
