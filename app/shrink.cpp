#include "commands.h"
#include "console.h"
#include "skidpad/workflows/replay.h"

namespace skidpad::app {
namespace {

Exit RunShrink(const Arguments& arguments) {
  const std::string out = arguments.For("out").Text("out");
  const auto [original, shrinkage] =
      ShrinkCase(arguments.Text("case"), arguments.Driver(""), arguments.DomainLayers(), out);
  PrintSubjectNotes(original);
  if (arguments.json()) {
    const bool is_road = shrinkage.unit == kRoadLength;
    Json line = ToJson(shrinkage);
    line.update({{"length_before_m", is_road ? Json(shrinkage.size_before) : Json()},
                 {"length_after_m", is_road ? Json(shrinkage.size_after) : Json()},
                 {"outcome", NameOf(original.outcome.verdict, kVerdictNames)},
                 {"subject_changed", original.subject_changed},
                 {"case", out}});
    PrintJson(line);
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
