#include "skidpad/workflows/envelope.h"

#include "commands.h"
#include "console.h"

namespace skidpad::app {
namespace {

Exit RunEnvelope(const Arguments& arguments) {
  EnvelopeOptions options{.seed = arguments.Seed(),
                          .run = {arguments.Text("out"), arguments.Threads()}};
  options.roads =
      arguments.For("roads").Integer("roads", {1, 1000}, static_cast<int>(options.roads));
  const std::vector<std::string_view> names = EnvelopeAxisNames();
  for (const std::size_t i : arguments.Choices("conditions", names))
    options.axes.push_back(names[i]);
  std::vector grounds{ProvingGroundFor(arguments.Driver(), arguments.DomainLayers())};
  if (arguments.Has("other")) {
    SubjectName other = arguments.Named(arguments.Text("other"));
    if (other.network == nullptr) other.card = arguments.Text("other_card");
    grounds.push_back(ProvingGroundFor(other, arguments.DomainLayers()));
  }

  std::vector<Envelope> envelopes;
  for (const ProvingGround& ground : grounds) {
    std::ranges::for_each(ground.rig.caveats, PrintNote);
    // Named after the model, so that the first can be set beside any other.
    if (!envelopes.empty())
      options.run.folder = envelopes[0].folder /
                           ("beside-" + PlainText(ground.rig.subject.at("sha256")).substr(0, 8));
    envelopes.push_back(FindEnvelope(ground, WithProgress(options)));
  }
  const std::filesystem::path report = WriteEnvelopeReport(envelopes, arguments.Threads());
  if (arguments.json()) {
    for (const Envelope& envelope : envelopes)
      std::ranges::for_each(ToJsonLines(envelope, report), PrintJson);
  } else {
    PrintTables(std::array{LimitsTable(envelopes)}, report);
  }
  return Exit::kDone;
}

}  // namespace

Command EnvelopeCommand() {
  return {"envelope",
          "Find how far a driver or a detector holds under each condition, at speed and in bends",
          Join({DriverFlags(/*positional=*/true),
                {{"other", "DRIVER", "A second driver, to show beside it", true},
                 {"other_card", "FILE", "That one's card"},
                 {"conditions", "A,B",
                  "Any of those below, speed, and bend_radius or a detector's effects on the sign "
                  "(all that can affect it)"},
                 {"roads", "N", "That must all pass at a level (6)"},
                 {"out", "DIR",
                  "The run folder; an unfinished run there is resumed (under skidpad-runs)"},
                 MinRadiusFlag(),
                 SeedFlag(),
                 ThreadsFlag()},
                DomainFlagsWithout({"hazards", "map_size", "rules"})}),
          RunEnvelope};
}

}  // namespace skidpad::app
