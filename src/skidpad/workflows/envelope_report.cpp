#include <fmt/ranges.h>
#include "skidpad/base/files.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/text.h"
#include "skidpad/report/charts.h"
#include "skidpad/report/page.h"
#include "skidpad/report/svg_parts.h"
#include "skidpad/workflows/envelope.h"

namespace skidpad {
namespace {

using svg::Label;

// The axis with both its ways, for one model.
std::vector<const Limit*> WaysOf(const Envelope& envelope, std::string_view name) {
  std::vector<const Limit*> ways;
  for (const Limit& limit : envelope.limits) {
    if (limit.name == name) ways.push_back(&limit);
  }
  return ways;
}

std::vector<std::string_view> AxesIn(std::span<const Envelope> envelopes) {
  std::vector<std::string_view> names = EnvelopeAxisNames();
  std::erase_if(names, [&](std::string_view name) {
    return std::ranges::all_of(envelopes,
                               [&](const Envelope& one) { return WaysOf(one, name).empty(); });
  });
  return names;
}

bool FailsOnOrdinaryDays(const Limit& limit) {
  return limit.fails && limit.everyday &&
         std::abs(limit.fails->level - limit.start) <= std::abs(*limit.everyday - limit.start);
}

Json ToJson(const Limit& limit) {
  const auto level = [](const auto& point) { return point ? Json(point->level) : Json(); };
  const auto file = [](const auto& point) { return point ? Json(point->file.string()) : Json(); };
  return {{"holds_to", level(limit.holds)},
          {"fails_at", level(limit.fails)},
          {"passing_case", file(limit.holds)},
          {"failing_case", file(limit.fails)},
          {"excuse", limit.excuse.empty() ? Json() : Json(limit.excuse)}};
}

// A row for each model: green where it holds, red where it has failed, and grey where neither is
// known.
std::string BarSvg(std::span<const Envelope> envelopes, std::string_view name) {
  constexpr double kRowPx = 38;
  Interval range = svg::kNothing;
  for (const Envelope& envelope : envelopes) {
    for (const Limit* way : WaysOf(envelope, name)) {
      svg::Widen(range, way->start);
      svg::Widen(range, way->end);
    }
  }
  if (range.low == range.high) range.high += 1;
  const svg::Scale x{range, {20, 500}};
  std::string drawn;
  double top = 18;
  for (const Envelope& envelope : envelopes) {
    const auto bar = [&](double from, double to, std::string_view colour) {
      drawn += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="14" fill="{}"/>)",
                           x(std::min(from, to)), top, std::abs(x(to) - x(from)), colour);
    };
    for (const Limit* way : WaysOf(envelope, name)) {
      bar(way->start, way->end, "#d5dae0");
      if (way->holds) bar(way->start, way->holds->level, "#3f9d6d");
      if (way->fails) bar(way->fails->level, way->end, "#d9605a");
      if (way->everyday)
        drawn += fmt::format(R"(<path d="M{:.1f} {}v20" stroke="#1d232a" stroke-width="2"/>)",
                             x(*way->everyday), top - 3);
    }
    if (envelopes.size() > 1) drawn += Label({20, top - 5}, "start", envelope.ground.rig.label);
    top += kRowPx;
  }
  for (const double tick : x.Ticks(8))
    drawn += Label({x(tick), top - 8}, "middle", fmt::format("{:g}", tick));
  return fmt::format(R"(<svg viewBox="0 0 520 {}" font-size="12" role="img">{}</svg>)", top, drawn);
}

// Both from the same place.
std::vector<Page::Section::Picture> FramesAt(const Limit& limit, const Envelope& envelope) {
  std::vector<Page::Section::Picture> pictures;
  for (const auto* point : {&limit.holds, &limit.fails}) {
    if (!point->has_value()) continue;
    const bool fails = point == &limit.fails;
    const Outcome& decisive = (limit.fails ? limit.fails : limit.holds)->drive.outcome;
    pictures.push_back(
        {fmt::format("{} at {}", fails ? "Fails" : "Holds", limit.Amount((*point)->level)),
         EncodeJpeg(envelope.ground.frame((*point)->drive.test, decisive), 82), fails});
  }
  return pictures;
}

Page::Section::Panel AxisPanel(std::span<const Envelope> envelopes, std::string_view name) {
  Page::Section::Panel panel{std::string(name), BarSvg(envelopes, name)};
  for (const Envelope& envelope : envelopes) {
    const std::vector<const Limit*> ways = WaysOf(envelope, name);
    if (ways.empty()) continue;
    if (panel.caption == name && !ways[0]->unit.empty())
      panel.caption += fmt::format(" ({})", ways[0]->unit);
    for (auto& picture : FramesAt(*ways[0], envelope)) {
      if (envelopes.size() > 1)
        picture.caption = envelope.ground.rig.label + ": " + picture.caption;
      panel.pictures.push_back(std::move(picture));
    }
  }
  return panel;
}

void AddPairs(const Envelope& envelope, Page& page) {
  if (envelope.pairs.empty()) return;
  std::map<std::size_t, std::size_t> places;
  for (const Pairing& pair : envelope.pairs)
    places.insert({{pair.limits[0], 0}, {pair.limits[1], 0}});
  HeatMap map{
      .full_scale = std::max(
          1.5, std::ranges::max(envelope.pairs, {}, &Pairing::margin_lost_m).margin_lost_m)};
  for (auto& [limit, place] : places) {
    place = map.x.names.size();
    map.x.names.push_back(std::to_string(place + 1));
    map.y.names.push_back(fmt::format("{} {}", envelope.limits[limit].name, place + 1));
  }
  map.rows.assign(places.size(), std::vector(places.size(), std::nan("")));
  ResultsTable table{
      .title = "Pairs that break " + envelope.ground.rig.label + ", where each alone does not",
      .header = {"One", "With", "Margin lost", "Case"}};
  std::vector<Pairing> pairs = envelope.pairs;
  std::ranges::stable_sort(pairs, std::greater(), &Pairing::margin_lost_m);
  for (const Pairing& pair : pairs) {
    const std::size_t a = places[pair.limits[0]];
    const std::size_t b = places[pair.limits[1]];
    map.rows[a][b] = map.rows[b][a] = pair.margin_lost_m;
    const auto words = [&](std::size_t i) {
      const Limit& limit = envelope.limits[pair.limits[i]];
      return fmt::format("{} {}", limit.name, limit.Amount(pair.levels[i]));
    };
    if (!pair.file.empty())
      table.rows.push_back({words(0), words(1), fmt::format("{:.2f} m", pair.margin_lost_m),
                            pair.file.lexically_relative(envelope.folder).string()});
  }
  page.sections.push_back(
      {"Worse together than apart: " + envelope.ground.rig.label,
       "Each is 70% of the way to its limit. A cell is the margin, in metres, that both cost "
       "beyond the worse one alone: red is lost, and blue is won back.",
       {{"", ToSvg(map)}}});
  if (!table.rows.empty()) page.detail_tables.push_back(std::move(table));
}

std::string VerdictOf(const Envelope& envelope) {
  if (envelope.roads == 0)
    return envelope.ground.rig.label +
           " fails most of the roads with nothing wrong, so it has no envelope.";
  std::set<std::string_view> all, limited, ordinary;
  for (const Limit& limit : envelope.limits) {
    all.insert(limit.name);
    if (limit.fails) limited.insert(limit.name);
    if (FailsOnOrdinaryDays(limit)) ordinary.insert(limit.name);
  }
  return fmt::format("{} has a limit in {} of {}{}.", envelope.ground.rig.label, limited.size(),
                     Counted(all.size(), "condition"),
                     ordinary.empty() ? ""
                                      : fmt::format(", and within everyday amounts of {}",
                                                    fmt::join(ordinary, ", ")));
}

}  // namespace

std::string Limit::Words() const {
  if (!holds) return "fails from the start";
  if (fails)
    return fmt::format("holds to {:g}, fails at {}{}", holds->level, Amount(fails->level),
                       FailsOnOrdinaryDays(*this) ? " (everyday)" : "");
  return fmt::format("holds to {}{}", Amount(holds->level),
                     excuse.empty() ? ", the end" : ", and then " + excuse);
}

ResultsTable LimitsTable(std::span<const Envelope> envelopes) {
  ResultsTable table{.title = "Limits",
                     .note = "The cases either side of each are in the folder 'limits'.",
                     .header = {"Condition"}};
  for (const Envelope& envelope : envelopes) table.header.push_back(envelope.ground.rig.label);
  for (const std::string_view name : AxesIn(envelopes)) {
    std::vector<std::string>& row = table.rows.emplace_back(1, std::string(name));
    for (const Envelope& envelope : envelopes) {
      std::vector<std::string> words;
      for (const Limit* way : WaysOf(envelope, name)) words.push_back(way->Words());
      row.push_back(words.empty() ? std::string(kMissingCell)
                                  : fmt::to_string(fmt::join(words, "; ")));
    }
  }
  return table;
}

std::vector<Json> ToJsonLines(const Envelope& envelope, const std::filesystem::path& report) {
  std::vector<Json> lines;
  for (const std::string_view name : AxesIn({&envelope, 1})) {
    const std::vector<const Limit*> ways = WaysOf(envelope, name);
    Json& line = lines.emplace_back(
        Json{{"condition", name}, {"unit", ways[0]->unit}, {"driver", envelope.ground.rig.label}});
    line.update(ToJson(*ways[0]));
    line["other_way"] = ways.size() > 1 ? ToJson(*ways[1]) : Json();
    line["report"] = report.string();
  }
  return lines;
}

std::filesystem::path WriteEnvelopeReport(std::span<const Envelope> envelopes, int threads) {
  const std::vector<std::string_view> names = AxesIn(envelopes);
  Page page{.subject = envelopes[0].ground.rig.label,
            .sections =
                {{"How far it holds",
                  "Green is where every road passes, and red is beyond the first failure. The "
                  "black mark is where everyday amounts end. The frames are from the nearer limit.",
                  ParallelMap(names.size(), threads,
                              [&](std::size_t i) { return AxisPanel(envelopes, names[i]); })}},
            .detail_tables = {LimitsTable(envelopes)}};
  for (const Envelope& envelope : envelopes) {
    page.verdict += (page.verdict.empty() ? "" : " ") + VerdictOf(envelope);
    std::ranges::copy(envelope.ground.rig.caveats, std::back_inserter(page.notes));
    if (envelope.roads > 0 && envelope.roads < envelope.roads_tried)
      page.notes.push_back(fmt::format(
          "{} fails {} of the {} roads with nothing wrong. Its limits are on the others.",
          envelope.ground.rig.label, envelope.roads_tried - envelope.roads, envelope.roads_tried));
    page.settings.emplace_back(
        envelope.ground.rig.label,
        fmt::format("{} on {} at {:g} km/h, in {}", Counted(envelope.simulations, "drive"),
                    Counted(envelope.roads_tried, "road"), envelope.ground.domain.speed_limit_kmh,
                    envelope.folder.string()));
    AddPairs(envelope, page);
  }
  page.notes.emplace_back(
      "A limit holds for these few short roads. A longer run, such as 'skidpad test', can fail a "
      "model sooner.");
  std::filesystem::path report = envelopes[0].folder / "report.html";
  WriteFileAtomically(report, RenderPage(page));
  return report;
}

}  // namespace skidpad
