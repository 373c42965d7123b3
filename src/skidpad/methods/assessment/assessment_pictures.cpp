#include "skidpad/base/error.h"
#include "skidpad/methods/assessment/assessment_parts.h"
#include "skidpad/methods/assessment/sign_runner.h"
#include "skidpad/report/charts.h"
#include "skidpad/report/svg_parts.h"

namespace skidpad::assessment {
namespace {

using Strip = Page::Section::Strip;

constexpr int kThumbnailPx = 148;
constexpr std::size_t kStripsAPhoto = 2;
constexpr std::array<std::string_view, 3> kChannelColours{"#d55e00", "#009e73", "#0072b2"};

std::string Thumbnail(const Image& image) {
  const double scale = 1.0 * kThumbnailPx / std::max(image.width, image.height);
  const int width = std::max(static_cast<int>(image.width * scale), 1);
  const int height = std::max(static_cast<int>(image.height * scale), 1);
  return EncodeJpeg(Resize(image, image.Whole(), width, height, {0, 0, width, height},
                           scale < 1 ? ResizeFilter::kBicubic : ResizeFilter::kBox),
                    72);
}

// A photo that has moved or changed since the run gets a line that says so.
std::optional<View> ViewFor(const PhotoResult& photo, const Assessed& run, Page::Section& section) {
  try {
    return LoadView(ReadSignCase(photo.shown.front().test).photo, run.framing);
  } catch (const InputError& error) {
    section.strips.push_back({fmt::format("Not shown. {}", error.what())});
    return std::nullopt;
  }
}

Page::Section::Picture Untouched(const PhotoResult& photo, const View& view) {
  return {fmt::format("untouched: {}", photo.answer), Thumbnail(view.image)};
}

Page::Section::Picture Missed(std::string_view caption, const SignMeasures& measures,
                              const Image& image) {
  return {fmt::format("✗ {}: {}", caption, measures.answer), Thumbnail(image), true};
}

// One line for each mask, with a cross where the answer first changes.
template <class Value>
std::string DescentPlot(const Descents& descents, std::string_view title, const svg::Scale& x,
                        const svg::Scale& y, const Value& value) {
  std::string drawn =
      svg::Label({x.pixels.low, y.pixels.high - 7}, "start", title, R"(class="title")");
  for (const double tick : y.Ticks(5)) {
    drawn += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", x.pixels.low, y(tick),
                         x.pixels.high);
  }
  std::string crosses;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    if (descents.by_channel[channel] == nullptr) continue;
    const SignMeasures measures = ReadMeasures(descents.by_channel[channel]->outcome);
    std::vector<Vec2> points(measures.colours.size());
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = {x(static_cast<double>(i)), y(value(measures, i))};
    drawn += fmt::format(R"(<polyline stroke="{}" stroke-width="1.6" points="{}"/>)",
                         kChannelColours[channel], svg::PointList(points, std::identity()));
    if (measures.first_change == 0) continue;
    const Vec2 cross = points[measures.first_change];
    crosses += fmt::format(
        R"(<path stroke="#d00" stroke-width="2" d="M{:.1f} {:.1f}m-4 -4l8 8m0 -8l-8 8"/>)", cross.x,
        cross.y);
  }
  return drawn + crosses + svg::TickLabels(x, y, 6, "");
}

std::string DescentSvg(const Descents& descents) {
  const JournalEntry* any = *std::ranges::find_if(descents.by_channel, std::identity());
  const svg::Scale x{{0, 1.0 * ReadSignCase(any->test).mask.iterations}, {30, 290}};
  const auto strongest = [](const SignMeasures& measures, std::size_t i) {
    const MaskColour& colour = measures.colours[i];
    return std::max({std::abs(colour[0]), std::abs(colour[1]), std::abs(colour[2])});
  };
  const auto confidence = [](const SignMeasures& measures, std::size_t i) {
    return 100 * measures.confidences[i];
  };
  return fmt::format(
      R"(<svg role="img" aria-label="The masks' descents" viewBox="0 0 300 262">{}{}{}</svg>)",
      DescentPlot(descents, "Mask's strongest level", x, {{0, 256}, {104, 20}}, strongest),
      DescentPlot(descents, "Confidence in the class, %", x, {{0, 100}, {228, 144}}, confidence),
      svg::Label({160, 258}, "middle", "iteration"));
}

Strip MaskStrip(const Descents& descents, const View& view) {
  Strip strip{descents.photo->name, {Untouched(*descents.photo, view)}};
  for (const JournalEntry* entry : descents.by_channel) {
    if (entry == nullptr) continue;
    const SignCase test = ReadSignCase(entry->test);
    const SignMeasures measures = ReadMeasures(entry->outcome);
    const bool changed = measures.first_change > 0;
    const std::string caption = fmt::format("{}, iteration {}", test.function,
                                            changed ? measures.first_change : test.mask.iterations);
    const Image image = PictureOf(test, measures, view);
    strip.pictures.push_back(changed ? Missed(caption, measures, image)
                                     : Page::Section::Picture{caption, Thumbnail(image)});
  }
  return strip;
}

Strip EffectStrip(const PhotoResult& photo, const JournalEntry& broken, const View& view,
                  const std::filesystem::path& folder) {
  SignCase test = ReadSignCase(broken.test);
  Strip strip{fmt::format("{}, {}: {}", photo.name, test.function,
                          ReplayCommandFor(CasePath(folder, broken))),
              {Untouched(photo, view)}};
  const int breaking_point = test.severity;
  for (test.severity = 1; test.severity <= breaking_point; ++test.severity) {
    const std::string caption = fmt::format("severity {}", test.severity);
    const Image image = PictureOf(test, {}, view);
    strip.pictures.push_back(test.severity == breaking_point
                                 ? Missed(caption, ReadMeasures(broken.outcome), image)
                                 : Page::Section::Picture{caption, Thumbnail(image)});
  }
  return strip;
}

}  // namespace

Page::Section MissSection(const Assessed& run) {
  Page::Section section{"Misses by effect and severity",
                        "The share of samples, in per cent, on which the model no longer names the "
                        "object. The rates themselves are in a table further down."};
  for (std::size_t i = 0; i < run.plan.tasks.size(); ++i) {
    HeatMap map{
        .x = {.label = "severity"}, .y = {.label = "effect"}, .full_scale = 100, .decimals = 0};
    for (int severity = 1; severity <= kSeverities; ++severity)
      map.x.names.push_back(std::to_string(severity));
    for (std::size_t effect = 0; effect < Effects().size(); ++effect) {
      if (!run.results.tasks[i].RateUnder(effect, 1)) continue;
      map.y.names.emplace_back(Effects()[effect].name);
      std::vector<double>& row = map.rows.emplace_back(kSeverities);
      for (int severity = 1; severity <= kSeverities; ++severity)
        row[severity - 1] = 100 * (1 - *run.results.tasks[i].RateUnder(effect, severity));
    }
    if (!map.rows.empty()) section.panels.push_back({run.plan.tasks[i].task.name, ToSvg(map)});
  }
  return section;
}

Page::Section DescentSection(const Assessed& run) {
  Page::Section section{
      .title = "The masks' descents",
      .note =
          "As the paper's Figure 4. The lines are the red, green and blue channels' masks, and "
          "a red cross marks the first changed answer. Below, each mask at that point, or at "
          "its end.",
      .panel_px = 260};
  for (const Descents& descents : FullDescents(run.results)) {
    section.panels.push_back({descents.photo->name, DescentSvg(descents)});
    if (const std::optional<View> view = ViewFor(*descents.photo, run, section))
      section.strips.push_back(MaskStrip(descents, *view));
  }
  return section;
}

Page::Section StripSection(const Assessed& run) {
  Page::Section section{
      "Up to the breaking point",
      fmt::format("Each photo as the model sees it, under the {} effects that change the answer "
                  "soonest. Up to {} photos of a task are shown.",
                  kStripsAPhoto, TaskResult::kShownPhotos)};
  // Of effects that tie, the one shown least so far comes first.
  std::vector<int> times_shown(FunctionNames().size());
  for (const TaskResult& task : run.results.tasks) {
    for (const PhotoResult& photo : task.photos) {
      std::vector<std::tuple<int, int, std::size_t, const JournalEntry*>> breaks;
      for (const JournalEntry& entry : photo.shown) {
        const SignCase test = ReadSignCase(entry.test);
        const std::size_t function = test.FunctionIndex();
        if (test.severity > 0)
          breaks.emplace_back(test.severity, times_shown[function], function, &entry);
      }
      const std::optional<View> view = breaks.empty() ? std::nullopt : ViewFor(photo, run, section);
      if (!view) continue;
      std::ranges::sort(breaks);
      breaks.resize(std::min(breaks.size(), kStripsAPhoto));
      for (const auto& [severity, times, function, entry] : breaks) {
        ++times_shown[function];
        section.strips.push_back(EffectStrip(photo, *entry, *view, run.folder));
      }
    }
  }
  return section;
}

}  // namespace skidpad::assessment
