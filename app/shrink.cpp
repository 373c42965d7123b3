#include "commands.h"
#include "console.h"
#include "skidpad/workflows/replay.h"

namespace skidpad::app {
namespace {

Exit RunShrink(const Arguments& arguments) {
  const std::string out = arguments.For("out").Text("out");
  const ShrinkResult result =
      ShrinkCase(arguments.Text("case"), arguments.Driver(""), arguments.DomainLayers(), out);
  const Shrinkage& shrinkage = result.shrinkage;
  PrintSubjectNotes(result.original);
  if (arguments.json()) {
    PrintJson(ToJson(result));
  } else {
    PrintLine(fmt::format("What matters: {}.", shrinkage.what_matters));
    PrintLine(fmt::format("It fails the same way with {}. That took {} simulations.",
                          shrinkage.SizeText(), shrinkage.runs));
    PrintLine("Case: " + out);
  }
  return Exit::kDone;
}

}  // namespace

Command ShrinkCommand() {
  return {
      "shrink", "Reduce a failing case for as long as it fails the same way",
      Join({{CaseArgument(), {"out", "FILE", "The new case file"}}, DriverFlags(), DomainFlags()}),
      RunShrink};
}

}  // namespace skidpad::app
