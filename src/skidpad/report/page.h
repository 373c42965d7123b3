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

  struct Table {
    std::string title;
    std::string note;
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
  };

  std::string subject;
  std::optional<bool> passed;
  std::string verdict;
  std::vector<std::string> notes;
  std::vector<Figure> figures;
  std::vector<Table> tables;
  std::vector<std::pair<std::string, Exhibit>>
      gallery;            // Captioned, with a picture and one moment each.
  std::string input_png;  // What the model receives, if it has a camera.
  std::vector<std::pair<std::string, std::string>> settings;
};

std::string ToMarkdown(const Page::Table& table);

// One HTML file that needs no server or network. Runs each distinct failure again to show it.
std::string RenderPage(const Page& page, const Findings& findings, const CaseRunner& runner,
                       int threads);

}  // namespace skidpad
