#pragma once

#include <string>
#include <utility>
#include <vector>

#include "skidpad/run/findings.h"

namespace skidpad {

// What a report says beside its findings. All of it is plain text.
struct Page {
  struct Figure {
    std::string value;
    std::string label;
  };

  std::string subject;
  bool passed = false;
  std::string verdict;
  std::vector<std::string> notes;
  std::vector<Figure> figures;
  std::string input_png;  // What the model receives, if it has a camera.
  std::vector<std::pair<std::string, std::string>> settings;
};

// One HTML file that needs no server or network. Runs each distinct failure again to show it.
std::string RenderPage(const Page& page, const Findings& findings, const CaseRunner& runner,
                       int threads);

}  // namespace skidpad
