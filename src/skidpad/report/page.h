#pragma once

#include <string>
#include <utility>
#include <vector>

#include "skidpad/report/results_table.h"
#include "skidpad/run/findings.h"
#include "skidpad/run/judgement.h"

namespace skidpad {

// What a report says beside its findings. All of it is plain text.
struct Page {
  struct Figure {
    std::string value;
    std::string label;
  };

  using Table = ResultsTable;
  // A grid of drawings, or rows of pictures, under a heading.
  struct Section {
    struct Picture {
      std::string caption;
      std::string jpeg;
      bool marked = false;
    };
    struct Panel {
      std::string caption;
      std::string svg;                // Taken as it is, so its maker escapes the text in it.
      std::vector<Picture> pictures;  // Below that, two to a row.
    };
    struct Strip {
      std::string caption;
      std::vector<Picture> pictures;
    };
    std::string title;
    std::string note;
    std::vector<Panel> panels;
    std::vector<Strip> strips;
    int panel_px = 420;  // The least width of a panel.
  };

  // A gate's first screen, under its verdict.
  struct Answers {
    struct Cause {
      std::string title;
      std::string detail;
      bool attack = false;
      std::filesystem::path file;  // A case to show, if any.
    };
    std::vector<Cause> causes;
    std::vector<std::string> untested;
  };

  std::string subject;
  std::optional<Ruling> ruling;
  std::string verdict;
  std::optional<Answers> answers;
  std::vector<std::string> notes;
  std::vector<Figure> figures;
  std::vector<Table> tables;
  std::vector<Section> sections;
  std::vector<Table> detail_tables;  // After the sections.
  std::vector<std::pair<std::string, Exhibit>>
      gallery;              // Captioned, with a picture and one moment each.
  std::string input_png;    // What the model receives, if it has a camera.
  std::string decoded_png;  // Its path or mask over that frame, if it gives one.
  std::vector<std::pair<std::string, std::string>> settings;
};

// For a report without a run of its own.
std::string RenderPage(const Page& page);

// One HTML file that needs no server or network. Runs each distinct failure again to show it.
std::string RenderPage(const Page& page, const Findings& findings, const CaseRunner& runner,
                       int threads);

}  // namespace skidpad
