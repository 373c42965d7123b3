#include "commands.h"
#include "console.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/drivers/fitting/guesses.h"

namespace skidpad::app {
namespace {

Exit RunConvert(const Arguments& arguments) {
  const std::filesystem::path out = arguments.For("out").Text("out");
  if (out.extension() != ".onnx") arguments.For("out").Reject("out", "must name an .onnx file");
  CheckFileIsNew(out);
  const auto network = nn::LoadNetwork(arguments.Text("model"), arguments.Text("structure"));
  if (network->onnx() == nullptr)
    throw InputError("{}: TorchScript needs no converting. Test it as it is",
                     arguments.Text("model"));
  // The original and its conversion may share a name, and so a card.
  const std::filesystem::path card = CardPathFor(out);
  const bool has_card = std::filesystem::exists(card);
  if (has_card) {
    WriteFileAtomically(out, network->onnx()->bytes);
  } else {
    WriteWithCompanion(out, network->onnx()->bytes, card, StarterCard(*network));
  }
  if (arguments.json()) {
    PrintJson({{"model", out.string()}, {"card", card.string()}});
  } else {
    PrintLine(fmt::format("Wrote {}, and {} {}. Next: skidpad doctor {}", out.string(),
                          has_card ? "kept the card" : "a starting card,", card.string(),
                          ShellQuote(out.string())));
  }
  return Exit::kDone;
}

}  // namespace

Command ConvertCommand() {
  return {"convert",
          "Turn a Keras or TFLite file into ONNX, with a starting card",
          {{"model", "MODEL", "A .h5, .keras or .tflite file", /*positional=*/true},
           {"out", "FILE", "The .onnx file to write; its card goes beside it"},
           {"structure", "FILE", "The model's JSON, if the file holds only its weights"}},
          RunConvert};
}

}  // namespace skidpad::app
