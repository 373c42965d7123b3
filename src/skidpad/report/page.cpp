#include "skidpad/report/page.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <inja/inja.hpp>

#include <ranges>
#include "skidpad/base/encoding.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/parallel.h"
#include "skidpad/report/svg.h"
#include "skidpad/run/shrink.h"

namespace skidpad {
namespace {

constexpr std::string_view kTemplate =
#include "page.html.inc"
    ;
constexpr std::string_view kTableTemplate =
#include "table.html.inc"
    ;
constexpr std::string_view kStyle =
#include "page.css.inc"
    ;
constexpr std::string_view kScript =
#include "page.js.inc"
    ;

// Templates escape every value. Markup made here goes around them: the template gets a token, and
// the token is swapped afterwards. Its marks are control characters, which no other value keeps.
class Markup {
 public:
  static constexpr char kMark = '\x01';

  std::string Token(std::string html) {
    pieces_.push_back(std::move(html));
    return fmt::format("{0}{1}{0}", kMark, pieces_.size() - 1);
  }

  [[nodiscard]] std::string Expand(std::string_view text) const {
    std::string html;
    for (std::size_t open = text.find(kMark); open != std::string_view::npos;
         open = text.find(kMark)) {
      const std::size_t close = text.find(kMark, open + 1);
      html += text.substr(0, open);
      html += pieces_.at(std::stoul(std::string(text.substr(open + 1, close - open - 1))));
      text.remove_prefix(close + 1);
    }
    return html.append(text);
  }

 private:
  std::vector<std::string> pieces_;
};

std::string Plain(std::string_view text) {
  std::string plain = RepairUtf8(text);
  std::erase(plain, Markup::kMark);
  return plain;
}

std::string ReplayLine(const std::filesystem::path& path) { return Plain(ReplayCommandFor(path)); }

Json Summary(const DistinctFailure& failure, const Findings& findings) {
  return {{"title", Plain(failure.description.title)},
          {"detail", Plain(failure.description.detail)},
          {"count", failure.count},
          {"command", ReplayLine(CasePath(findings.folder, failure.example))}};
}

// So that the page opens quickly after any budget. Rarer failures get their title and command.
constexpr std::size_t kMostPictured = 40;
constexpr std::size_t kMostNotes = 20;

struct ShownFailure {
  Exhibit found;
  std::optional<CaseFile> shrunk_file;
  Exhibit shrunk;
};

ShownFailure ShowBothForms(const JournalEntry& entry, const std::filesystem::path& folder,
                           const CaseRunner& runner) {
  ShownFailure shown{runner.Show(entry.test, entry.outcome), ReadShrunk(folder, entry)};
  if (shown.shrunk_file)
    shown.shrunk = runner.Show(shown.shrunk_file->test, shown.shrunk_file->outcome);
  return shown;
}

Json CaseInBrief(const Exhibit& exhibit, const std::filesystem::path& path, Markup& markup) {
  // A little before the end, where the cause is still in view.
  const Exhibit::Moment& moment = exhibit.moments[exhibit.moments.size() * 2 / 3];
  return {{"picture", exhibit.picture.bytes.empty() ? "" : Base64(EncodePng(exhibit.picture))},
          {"caption", Plain(moment.caption)},
          {"jpeg", markup.Token(Base64(moment.jpeg))},
          {"whole", markup.Token(TopViewSvg(exhibit, /*close_up=*/false))},
          {"command", ReplayLine(path)}};
}

Json ShrunkForm(const ShownFailure& shown, const std::filesystem::path& path, Markup& markup) {
  if (!shown.shrunk_file || !shown.shrunk_file->shrinkage || shown.shrunk.moments.empty())
    return false;
  const Shrinkage& shrinkage = *shown.shrunk_file->shrinkage;
  Json form = CaseInBrief(shown.shrunk, path, markup);
  form.update(
      {{"what_matters", Plain(shrinkage.what_matters)}, {"size", Plain(shrinkage.SizeText())}});
  return form;
}

void AddExhibit(const Exhibit& exhibit, Markup& markup, Json& failure) {
  failure["picture"] = exhibit.picture.bytes.empty() ? "" : Base64(EncodePng(exhibit.picture));
  failure["matches"] = exhibit.matches;
  failure["shown"] = !exhibit.moments.empty();
  if (exhibit.moments.empty()) return;
  failure["whole"] = markup.Token(TopViewSvg(exhibit, /*close_up=*/false));
  failure["close_up"] = markup.Token(TopViewSvg(exhibit, /*close_up=*/true));
  failure["plots"] = Json::array();
  for (const Exhibit::Plot& plot : exhibit.plots)
    failure["plots"].push_back(markup.Token(PlotSvg(plot)));
  for (const Exhibit::Moment& moment : exhibit.moments) {
    failure["moments"].push_back({{"time", moment.time_s},
                                  {"car", CarTransform(exhibit, moment)},
                                  {"caption", Plain(moment.caption)},
                                  {"jpeg", markup.Token(Base64(moment.jpeg))}});
  }
  failure["last"] = exhibit.moments.size() - 1;
  failure["opening"] = exhibit.moments.size() - 1 - exhibit.moments_after_opening;
  failure["frame"] = {{"width", exhibit.frame.width()}, {"height", exhibit.frame.height()}};
  failure["decoded"] = exhibit.decoded;
  failure["reads_part"] = exhibit.read != exhibit.frame;
  failure["read"] = {{"x", exhibit.read.left},
                     {"y", exhibit.read.top},
                     {"width", exhibit.read.width()},
                     {"height", exhibit.read.height()}};
}

Json ToJson(Page::Table table) {
  for (std::string& cell : table.header) cell = Plain(cell);
  for (auto& row : table.rows) std::ranges::transform(row, row.begin(), Plain);
  return {{"title", Plain(table.title)},
          {"note", Plain(table.note)},
          {"header", table.header},
          {"rows", table.rows}};
}

Json ToJson(const Page::Section& section, Markup& markup) {
  Json data{{"title", Plain(section.title)},
            {"note", Plain(section.note)},
            {"panel_px", section.panel_px},
            {"panels", Json::array()},
            {"strips", Json::array()}};
  const auto pictures_of = [&](const auto& holder) {
    Json pictures = Json::array();
    for (const Page::Section::Picture& picture : holder.pictures) {
      pictures.push_back({{"caption", Plain(picture.caption)},
                          {"jpeg", markup.Token(Base64(picture.jpeg))},
                          {"marked", picture.marked}});
    }
    return pictures;
  };
  for (const Page::Section::Panel& panel : section.panels)
    data["panels"].push_back({{"caption", Plain(panel.caption)},
                              {"svg", markup.Token(panel.svg)},
                              {"pictures", pictures_of(panel)}});
  for (const Page::Section::Strip& strip : section.strips)
    data["strips"].push_back({{"caption", Plain(strip.caption)}, {"pictures", pictures_of(strip)}});
  return data;
}

Json ToJson(const Page& page, Markup& markup) {
  Json data{{"style", markup.Token(std::string(kStyle))},
            {"script", markup.Token(std::string(kScript))},
            {"subject", Plain(page.subject)},
            {"ruling", page.ruling ? NameOf(*page.ruling, kRulingNames) : ""},
            {"badge", page.ruling ? NameOf(*page.ruling, kRulingBadges) : ""},
            {"has_answers", page.answers.has_value()},
            {"verdict", Plain(page.verdict)},
            {"input_png", Base64(page.input_png)},
            {"decoded_png", Base64(page.decoded_png)}};
  for (const char* list :
       {"causes", "shown_causes", "untested", "notes", "figures", "settings", "maps", "failures",
        "excused", "tables", "sections", "detail_tables", "gallery"})
    data[list] = Json::array();
  const Page::Answers answers = page.answers.value_or(Page::Answers());
  for (const Page::Answers::Cause& cause : answers.causes) {
    data["causes"].push_back({{"title", Plain(cause.title)},
                              {"detail", Plain(cause.detail)},
                              {"attack", cause.attack},
                              {"shown", false}});
  }
  for (const std::string& words : answers.untested) data["untested"].push_back(Plain(words));
  for (const std::string& note : page.notes | std::views::take(kMostNotes))
    data["notes"].push_back(Plain(note));
  if (page.notes.size() > kMostNotes)
    data["notes"].push_back(fmt::format("And {} more.", page.notes.size() - kMostNotes));
  for (const Page::Figure& figure : page.figures)
    data["figures"].push_back({{"value", Plain(figure.value)}, {"label", Plain(figure.label)}});
  for (const auto& [name, value] : page.settings)
    data["settings"].push_back({{"name", Plain(name)}, {"value", Plain(value)}});
  for (const Page::Table& table : page.tables) data["tables"].push_back(ToJson(table));
  for (const auto& [caption, exhibit] : page.gallery) {
    data["gallery"].push_back(
        {{"caption", Plain(caption)},
         {"picture", Base64(EncodePng(exhibit.picture))},
         {"view", Base64(exhibit.moments.at(0).jpeg)},
         {"from_above", markup.Token(TopViewSvg(exhibit, /*close_up=*/true))}});
  }
  for (const Page::Section& section : page.sections)
    data["sections"].push_back(ToJson(section, markup));
  for (const Page::Table& table : page.detail_tables)
    data["detail_tables"].push_back(ToJson(table));
  return data;
}

void AddCauseCases(const Page::Answers& answers, const CaseRunner& runner, int threads,
                   Markup& markup, Json& data) {
  ParallelStream(
      answers.causes.size(), threads,
      [&](std::size_t i) -> std::pair<CaseFile, Exhibit> {
        if (answers.causes[i].file.empty()) return {};
        CaseFile file = ReadCaseFile(answers.causes[i].file);
        Exhibit exhibit = runner.Show(file.test, file.outcome);
        return {std::move(file), std::move(exhibit)};
      },
      [&](std::size_t i, const auto& shown) {
        const auto& [file, exhibit] = shown;
        if (exhibit.moments.empty()) return true;
        Json& cause = data["causes"][i];
        cause["shown"] = true;
        cause.update(CaseInBrief(exhibit, answers.causes[i].file, markup));
        cause["what_matters"] = file.shrinkage ? Plain(file.shrinkage->what_matters) : "";
        data["shown_causes"].push_back(cause);
        data["shown_causes"].back()["number"] = i + 1;
        return true;
      });
}

std::string Render(const Json& data, const Markup& markup) {
  inja::Environment templates;
  templates.set_html_autoescape(true);
  templates.set_trim_blocks(true);
  templates.include_template("table", templates.parse(kTableTemplate));
  return markup.Expand(templates.render(kTemplate, data));
}

}  // namespace

std::string RenderPage(const Page& page) {
  Markup markup;
  return Render(ToJson(page, markup), markup);
}

std::string RenderPage(const Page& page, const Findings& findings, const CaseRunner& runner,
                       int threads) {
  Markup markup;
  Json data = ToJson(page, markup);
  for (std::size_t i = 0; i < findings.maps.size() && findings.total.simulations > 0; ++i) {
    data["maps"].push_back(markup.Token(FeatureMapSvg(findings.maps[i], findings.grids[i])));
  }
  if (page.answers) AddCauseCases(*page.answers, runner, threads, markup, data);
  for (const DistinctFailure* failure : CommonestFirst(findings.excused))
    data["excused"].push_back(Summary(*failure, findings));

  const std::vector<const DistinctFailure*> failures = CommonestFirst(findings.distinct);
  ParallelStream(
      failures.size(), threads,
      [&](std::size_t i) {
        return i < kMostPictured ? ShowBothForms(failures[i]->example, findings.folder, runner)
                                 : ShownFailure();
      },
      [&](std::size_t i, const ShownFailure& shown) {
        Json& failure = data["failures"].emplace_back(Summary(*failures[i], findings));
        AddExhibit(shown.found, markup, failure);
        failure["shrunk"] =
            ShrunkForm(shown, ShrunkPath(findings.folder, failures[i]->example), markup);
        return true;
      });

  return Render(data, markup);
}

}  // namespace skidpad
