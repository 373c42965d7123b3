#include "commands.h"
#include "console.h"
#include "skidpad/base/files.h"
#include "skidpad/methods/roads/generators/rigaa_policy.h"
#include "skidpad/nn/onnx_file.h"

namespace skidpad::app {
namespace {

Exit Train(const Arguments& arguments) {
  const std::string out = arguments.For("out").Text("out");
  const int steps = arguments.For("steps").Integer("steps", {1, 2e9}, 500'000);
  CheckFileIsNew(out);
  std::vector<double> returns;
  {
    ProgressBar progress;
    const auto on_progress = [&](double share_done, double mean_return) {
      progress.Update(share_done);
      returns.push_back(mean_return);
    };
    WriteFileAtomically(out,
                        nn::EncodeOnnx(rigaa::TrainPolicy(steps, arguments.Seed(), on_progress)));
  }
  if (arguments.json()) {
    PrintJson({{"model", out}, {"first_return", returns.front()}, {"last_return", returns.back()}});
  } else {
    PrintLine(fmt::format("Wrote {}. The mean return went from {:.2f} to {:.2f}.", out,
                          returns.front(), returns.back()));
  }
  return Exit::kDone;
}

}  // namespace

Command TrainRigaaCommand() {
  return {"train rigaa",
          "Train the policy that seeds the generator 'rigaa'",
          {{"out", "FILE", "The .onnx file to write"}, {"steps", "N", "(500000)"}, SeedFlag()},
          Train};
}

}  // namespace skidpad::app
