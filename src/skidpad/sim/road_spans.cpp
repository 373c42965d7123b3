// CentreLine::FindSpans, for a vector of segments at a time. Each segment meets a few lines, and a
// processor guesses badly at how many. Nothing is fused, so every width gives the same spans.

#include "skidpad/sim/centre_line.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "skidpad/sim/road_spans.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skidpad::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, 8> kDoubles;
constexpr std::size_t kLanes = hn::MaxLanes(kDoubles);
using Doubles = hn::Vec<decltype(kDoubles)>;
using Stored = std::array<double, kLanes>;

HWY_INLINE Doubles All(double value) { return hn::Set(kDoubles, value); }
HWY_INLINE Stored Store(Doubles values) {
  Stored stored;
  hn::StoreU(values, kDoubles, stored.data());
  return stored;
}

struct Points {
  Doubles x, y;
};

HWY_INLINE Doubles Dot(Points a, Points b) { return a.x * b.x + a.y * b.y; }
HWY_INLINE Doubles Cross(Points a, Points b) { return a.x * b.y - a.y * b.x; }

// In the eye's frame.
struct Segments {
  Points start, end, start_mitre, end_mitre, forward;
};

struct Range {
  Doubles low, high;

  // Narrows it to the y for which `offset + slope * y` is not negative.
  HWY_INLINE void KeepWhereNotNegative(Doubles offset, Doubles slope) {
    const Doubles limit = hn::Neg(offset) / slope;
    low = hn::IfThenElse(slope > All(0), hn::Max(low, limit), low);
    high = hn::IfThenElse(slope < All(0), hn::Min(high, limit), high);
    high = hn::IfThenElse(hn::And(slope == All(0), offset < All(0)), All(-INFINITY), high);
  }
};

// Of some segments with one line.
struct Crossings {
  Stored first_columns, end_columns, lefts_m, aheads_m, forward_x, forward_y;
  std::size_t first_segment, line;
  std::array<std::uint8_t, 8> lanes;  // A bit for each segment that meets it in the window.
};

class SpanFinder {
 public:
  // `lines` are those in the window, and `spans` starts with the first one's.
  SpanFinder(const CentreLine& road, const Pose& eye, const View& view,
             std::span<const GroundLine> lines, const CentreLine::Reach& reach,
             std::vector<RoadSpan>* spans)
      : road_(road), eye_(eye), view_(view), reach_(reach), spans_(spans), lines_(lines) {
    const double middle = view.camera.width / 2.0;
    widest_slope_ =
        (std::max(middle - view.window.left, view.window.right - middle) + 2) / focal_px_;
  }

  void AddSegmentsFrom(std::size_t first) {
    const auto stored = [&](std::size_t what, std::size_t node) HWY_ATTR {
      return Points{hn::LoadU(kDoubles, &road_.by_coordinate[2 * what][node]),
                    hn::LoadU(kDoubles, &road_.by_coordinate[2 * what + 1][node])};
    };
    const Points ahead{All(eye_.forward.x), All(eye_.forward.y)};
    const auto turned = [&](Points way)
                            HWY_ATTR { return Points{Dot(ahead, way), Cross(ahead, way)}; };
    const auto placed = [&](Points world) HWY_ATTR {
      return turned({world.x - All(eye_.origin.x), world.y - All(eye_.origin.y)});
    };
    const Points from = stored(0, first);
    const Points to = stored(0, first + 1);
    const Segments seen{placed(from), placed(to), turned(stored(1, first)),
                        turned(stored(1, first + 1)), turned(stored(2, first))};
    const Box area = Box::Around(eye_.origin, reach_.ahead_m);
    const Doubles most_x_m = hn::Max(seen.start.x, seen.end.x);
    auto wanted = hn::And(hn::FirstN(kDoubles, road_.nodes.size() - 1 - first),
                          most_x_m >= All(lines_.back().x_m - 1.21 * reach_.aside_m));
    wanted = hn::And(wanted, hn::And(hn::Min(from.x, to.x) <= All(area.high.x),
                                     hn::Max(from.x, to.x) >= All(area.low.x)));
    wanted = hn::And(wanted, hn::And(hn::Min(from.y, to.y) <= All(area.high.y),
                                     hn::Max(from.y, to.y) >= All(area.low.y)));
    if (hn::AllFalse(kDoubles, wanted)) return;

    // A mitre is about two units long.
    const Doubles spread_m =
        All(0.6 * reach_.aside_m) * hn::Max(hn::Abs(seen.start_mitre.y), hn::Abs(seen.end_mitre.y));
    const Doubles farthest_m = most_x_m + spread_m;
    const Doubles nearest_m = hn::Min(seen.start.x, seen.end.x) - spread_m;
    // Unless the road has a kink here, its verges end within this of the axis.
    const auto is_smooth = hn::Min(Dot(stored(1, first), stored(1, first)),
                                   Dot(stored(1, first + 1), stored(1, first + 1))) > All(3);
    const Doubles aside_m = hn::IfThenElseZero(
        is_smooth,
        hn::Max(hn::Min(seen.start.y, seen.end.y), hn::Neg(hn::Max(seen.start.y, seen.end.y))) -
            All(1.2 * reach_.aside_m));

    const double most_m = hn::ReduceMax(kDoubles, farthest_m);
    const double least_m = hn::ReduceMin(kDoubles, nearest_m);
    while (line_ > 0 && lines_[line_ - 1].x_m <= most_m) --line_;
    while (line_ < lines_.size() && lines_[line_].x_m > most_m) ++line_;
    for (std::size_t line = line_; line < lines_.size() && lines_[line].x_m >= least_m; ++line) {
      const Doubles x_m = All(lines_[line].x_m);
      const auto may_meet =
          hn::And(hn::And(wanted, aside_m <= All(widest_slope_ * lines_[line].depth)),
                  hn::And(x_m <= farthest_m, x_m >= nearest_m));
      if (!hn::AllFalse(kDoubles, may_meet)) AddCrossings(seen, may_meet, first, line);
    }
  }

  // Crossings wait for this, so that no branch waits for their divisions.
  void Flush() {
    for (const Crossings& some : std::span(found_).first(std::exchange(count_, 0))) {
      for (unsigned lanes = some.lanes[0]; lanes != 0; lanes &= lanes - 1) {
        const int i = std::countr_zero(lanes);
        const double along_m = road_.nodes[some.first_segment + i].along_m;
        const double wraps_m = reach_.period_m * static_cast<int>(along_m / reach_.period_m);
        spans_[some.line].push_back(
            {static_cast<int>(some.first_columns[i]), static_cast<int>(some.end_columns[i]),
             static_cast<float>(some.lefts_m[i]),
             static_cast<float>(along_m - wraps_m + some.aheads_m[i]),
             static_cast<float>(some.forward_x[i]), static_cast<float>(some.forward_y[i])});
      }
    }
  }

 private:
  HWY_INLINE void AddCrossings(const Segments& seen, hn::Mask<decltype(kDoubles)> may_meet,
                               std::size_t first, std::size_t line) {
    const auto from = [&](Points node) HWY_ATTR {
      return Points{All(lines_[line].x_m) - node.x, All(0) - node.y};
    };
    const Doubles left_m = Cross(seen.forward, from(seen.start));
    Range y_m{All(-1e9), All(1e9)};
    y_m.KeepWhereNotNegative(Dot(from(seen.start), seen.start_mitre), seen.start_mitre.y);
    y_m.KeepWhereNotNegative(hn::Neg(Dot(from(seen.end), seen.end_mitre)),
                             hn::Neg(seen.end_mitre.y));
    y_m.KeepWhereNotNegative(All(reach_.aside_m) + left_m, seen.forward.x);
    y_m.KeepWhereNotNegative(All(reach_.aside_m) - left_m, hn::Neg(seen.forward.x));
    const auto column = [&](Doubles y) HWY_ATTR {
      return hn::Floor(hn::Clamp(
          All(view_.camera.width / 2.0 + 0.5) - y * All(focal_px_) / All(lines_[line].depth),
          All(view_.window.left), All(view_.window.right)));
    };
    const Doubles first_columns = column(y_m.high);
    const Doubles end_columns = column(y_m.low);
    Crossings& crossings = found_[count_++];
    crossings = {Store(first_columns),
                 Store(end_columns),
                 Store(left_m),
                 Store(Dot(seen.forward, from(seen.start))),
                 Store(seen.forward.x),
                 Store(seen.forward.y),
                 first,
                 line};
    hn::StoreMaskBits(kDoubles, hn::And(may_meet, first_columns < end_columns),
                      crossings.lanes.data());
    if (count_ == found_.size()) Flush();
  }

  const CentreLine& road_;
  Pose eye_;
  View view_;
  CentreLine::Reach reach_;
  std::vector<RoadSpan>* spans_;
  std::span<const GroundLine> lines_;
  double focal_px_ = view_.camera.focal_px();
  double widest_slope_ = 0;
  std::size_t line_ = 0;  // Neighbouring segments start at nearly the same line.
  std::array<Crossings, 16> found_;
  std::size_t count_ = 0;
};

}  // namespace

void FindSpansKernel(const CentreLine& road, const Pose& eye, const View& view,
                     std::span<const GroundLine> lines, const CentreLine::Reach& reach,
                     std::vector<RoadSpan>* spans) {
  SpanFinder finder(road, eye, view, lines, reach, spans);
  road.segment_boxes.ForEachRunTouching(
      Box::Around(eye.origin, reach.ahead_m), CentreLine::kRunLength,
      [&](std::size_t run) HWY_ATTR {
        for (std::size_t first = run;
             first < std::min(run + CentreLine::kRunLength, road.nodes.size() - 1); first += kLanes)
          finder.AddSegmentsFrom(first);
      });
  finder.Flush();
}

}  // namespace skidpad::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skidpad {

HWY_EXPORT(FindSpansKernel);

void CentreLine::FindSpans(const Pose& eye, const View& view, std::span<const GroundLine> lines,
                           const Reach& reach, std::vector<std::vector<RoadSpan>>& spans) const {
  for (auto& of_line : spans) of_line.clear();
  const auto first = std::ranges::lower_bound(lines, view.window.top, {}, &GroundLine::row);
  const auto end = std::ranges::lower_bound(lines, view.window.bottom, {}, &GroundLine::row);
  if (first == end) return;
  HWY_DYNAMIC_DISPATCH(FindSpansKernel)(*this, eye, view, {first, end}, reach,
                                        &spans[first - lines.begin()]);
}

}  // namespace skidpad
#endif
