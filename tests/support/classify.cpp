// classify MODEL PHOTO...: prints each photo's logits as a JSON list, or a detector's boxes.
#include <fmt/ranges.h>

#include "skidpad/base/photo_files.h"
#include "skidpad/methods/assessment/detector.h"

int main(int argc, char** argv) try {
  using namespace skidpad::assessment;
  const auto classifier = LoadClassifier(argv[1]);
  for (int i = 2; i < argc; ++i) {
    if (const auto* detector = dynamic_cast<const Detector*>(classifier.get())) {
      std::vector<std::array<double, 6>> rows;
      for (const auto& [box, label, score] : detector->Detect(skidpad::ReadPhoto(argv[i]).upright))
        rows.push_back(
            {box.low.x, box.low.y, box.high.x, box.high.y, score, static_cast<double>(label)});
      fmt::print("{}\n", rows);
      continue;
    }
    const View view = MakeView(skidpad::ReadPhoto(argv[i]).upright, {}, Outline::kRectangle, {},
                               classifier->framing, /*crop=*/false);
    fmt::print("{}\n", classifier->Read(ToLevels(view.image), {}).logits);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
