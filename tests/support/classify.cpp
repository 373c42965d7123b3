// classify MODEL PHOTO...: prints each photo's logits as a JSON list.
#include <fmt/ranges.h>

#include "skidpad/base/photo_files.h"
#include "skidpad/methods/assessment/classifier.h"

int main(int argc, char** argv) try {
  using namespace skidpad::assessment;
  const auto classifier = LoadClassifier(argv[1]);
  for (int i = 2; i < argc; ++i) {
    const View view = MakeView(skidpad::ReadPhoto(argv[i]).upright, {}, Outline::kRectangle, {},
                               classifier->framing, /*crop=*/false);
    fmt::print("{}\n", classifier->Read(ToLevels(view.image), {}).logits);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
