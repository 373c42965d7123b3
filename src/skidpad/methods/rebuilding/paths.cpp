#include "skidpad/methods/rebuilding/paths.h"

#include <numeric>

#include "skidpad/base/error.h"
#include "skidpad/base/parallel.h"
#include "skidpad/stats/summary.h"

namespace skidpad::rebuilding {
namespace {

// Unbroken frames, and the motion from each to the next.
struct Leg {
  std::size_t first = 0;
  std::vector<Move> moves;
  std::optional<double> lap_m;

  [[nodiscard]] double Sum(MotionKey key, std::size_t from, std::size_t to) const {
    double sum = 0;
    for (std::size_t i = from; i < to; ++i) sum += moves[i].motion[key];
    return sum;
  }
};

std::vector<Leg> TrackClips(const Footage& footage, std::span<const Clip> clips,
                            const Calibration& calibration, int threads, const Progress& progress) {
  constexpr std::size_t kBlock = 48;
  std::vector<std::pair<std::size_t, Clip>> blocks;
  std::vector<Leg> legs;
  for (const Clip clip : clips) {
    const std::size_t pairs = clip.size() - 1;
    const std::size_t count = (pairs + kBlock - 1) / kBlock;
    for (std::size_t i = 0; i < count; ++i)
      blocks.push_back(
          {legs.size(),
           {clip.first + i * pairs / count, clip.first + (i + 1) * pairs / count + 1}});
    legs.push_back({clip.first});
  }
  ParallelStream(
      blocks.size(), threads,
      [&](std::size_t i) {
        return Track(footage, blocks[i].second, calibration.rig, calibration.bonnet());
      },
      [&](std::size_t i, const std::vector<Move>& moves) {
        std::ranges::copy(moves, std::back_inserter(legs[blocks[i].first].moves));
        progress(static_cast<double>(i + 1) / static_cast<double>(blocks.size()));
        return true;
      });
  return legs;
}

// Empty if it goes on from this frame to the next.
std::string_view BreakAt(const Leg& leg, std::ptrdiff_t index, double height_m) {
  constexpr std::ptrdiff_t kReach = 6;
  const auto around = [&](std::ptrdiff_t reach) {
    return std::span(leg.moves.begin() + std::max<std::ptrdiff_t>(0, index - reach),
                     leg.moves.begin() + std::min(std::ssize(leg.moves), index + reach + 1));
  };
  if (std::ranges::all_of(around(1),
                          [&](const Move& move) { return move.motion[kStep] < 0.003 * height_m; }))
    return "the car stops";
  const Move& move = leg.moves[index];
  const double usual = Quantile(Column(around(kReach), &Move::misfit), 0.7);
  const bool follows = move.motion.allFinite() && move.misfit < std::min(0.6, 1.7 * usual + 0.04);
  return follows ? "" : "the picture jumps";
}

std::vector<Leg> Split(std::span<const Leg> legs, Footage& footage, double height_m) {
  std::vector<Leg> pieces;
  for (const Leg& leg : legs) {
    pieces.push_back({leg.first});
    for (std::size_t i = 0; i < leg.moves.size(); ++i) {
      const std::string_view why = BreakAt(leg, static_cast<std::ptrdiff_t>(i), height_m);
      if (why.empty()) {
        pieces.back().moves.push_back(leg.moves[i]);
        continue;
      }
      if (!pieces.back().moves.empty()) footage.NoteSplit(leg.first + i, why);
      pieces.push_back({leg.first + i + 1});
    }
  }
  std::erase_if(pieces, [](const Leg& leg) { return leg.moves.empty(); });
  return pieces;
}

struct Lap {
  std::size_t moves;
  double turned_rad;  // By tracking, where it truly is a whole turn.
};

// The frame that shows again what the first does, about a whole turn later.
std::optional<Lap> FindLap(const Footage& footage, const Leg& leg, const Calibration& calibration,
                           int threads) {
  const auto compare = [&](std::size_t earlier, std::size_t later) {
    const Pyramid from = PyramidOf(footage.Load(leg.first + earlier));
    const Pyramid to = PyramidOf(footage.Load(leg.first + later));
    const FramePair pair{from, to, HorizonOf(calibration.rig)};
    const double turn_rad = FindTurn(pair, calibration.rig, std::nullopt);
    return std::pair(pair.Misfit(calibration.rig, Motion::Unit(kTurn) * turn_rad, 1), turn_rad);
  };
  std::vector<std::size_t> candidates;
  Pose pose;
  double turned_rad = 0;
  double driven_m = 0;
  for (std::size_t i = 0; i < leg.moves.size() && std::abs(turned_rad) < 2.6 * kPi; ++i) {
    const Motion& motion = leg.moves[i].motion;
    pose = {pose.ToWorld({motion[kStep], 0}), Direction(turned_rad += motion[kTurn])};
    driven_m += motion[kStep];
    if (std::abs(turned_rad) > 1.5 * kPi && Norm(pose.origin) < 0.2 * driven_m)
      candidates.push_back(i + 1);
  }
  if (candidates.empty()) return std::nullopt;
  const auto matches = ParallelMap(candidates.size(), threads,
                                   [&](std::size_t i) { return compare(0, candidates[i]); });
  const auto best = std::ranges::min_element(matches);
  const std::size_t moves = candidates[best - matches.begin()];
  std::vector<double> others;
  for (std::size_t eighth = 1; eighth < 8; ++eighth)
    others.push_back(compare(0, moves * eighth / 8).first);
  if (best->first > 0.7 * std::ranges::min(others)) return std::nullopt;
  return Lap{moves, leg.Sum(kTurn, 0, moves) - best->second};
}

// The frames know each step best, and the log knows their sum.
void MatchLoggedSpeed(const Footage& footage, std::vector<Leg>& legs) {
  double logged_m = 0;
  double tracked_m = 0;
  for (const Leg& leg : legs) {
    tracked_m += leg.Sum(kStep, 0, leg.moves.size());
    for (std::size_t i = 0; i < leg.moves.size(); ++i)
      logged_m += footage.StepAfterM(leg.first + i).value_or(0);
  }
  for (Leg& leg : legs) {
    for (Move& move : leg.moves) move.motion[kStep] *= logged_m / tracked_m;
  }
}

// Frames that lie very close together add only size.
Path PathOf(const Leg& leg, const Rig& rig) {
  const double least_m = 0.15 * std::exp(rig[kLogHeight]);
  Path path{{{leg.first}}, leg.lap_m};
  Path::Stop now = path.stops[0];
  for (const Move& move : leg.moves) {
    const Pose step = CameraMove(rig, move.motion);
    now = {now.frame + 1,
           {now.pose.ToWorld(step.origin), Unit(Rotate(now.pose.forward, step.forward))},
           now.driven_m + move.motion[kStep]};
    if (now.driven_m >= path.stops.back().driven_m + least_m) path.stops.push_back(now);
  }
  return path;
}

}  // namespace

void Path::Scale(double factor) {
  for (Stop& stop : stops) {
    stop.pose.origin = stop.pose.origin * factor;
    stop.driven_m *= factor;
  }
  if (lap_m) *lap_m *= factor;
}

std::vector<Path> FindPaths(Footage& footage, std::span<const Clip> clips,
                            const Calibration& calibration, int threads, const Progress& progress) {
  std::vector<Leg> legs = Split(TrackClips(footage, clips, calibration, threads, progress), footage,
                                std::exp(calibration.rig[kLogHeight]));
  if (legs.empty()) return {};
  if (calibration.fitted[kLogHeight]) MatchLoggedSpeed(footage, legs);
  for (Leg& leg : legs) {
    const std::optional<Lap> lap = FindLap(footage, leg, calibration, threads);
    if (!lap) continue;
    leg.lap_m = leg.Sum(kStep, 0, lap->moves);
    const double drift = (std::copysign(2 * kPi, lap->turned_rad) - lap->turned_rad) / *leg.lap_m;
    for (Move& move : leg.moves) move.motion[kTurn] += drift * move.motion[kStep];
  }
  std::vector<Path> paths;
  paths.reserve(legs.size());
  for (const Leg& leg : legs) paths.push_back(PathOf(leg, calibration.rig));
  return paths;
}

// What stands off the ground is misplaced by a warp, the more the further the camera moves. Later
// frames show by how much, for a move ahead.
double TrustedM(const Footage& footage, std::span<const Path> paths, const Calibration& calibration,
                int threads) {
  constexpr std::size_t kAnchors = 40;
  constexpr std::array kHeightsAhead{0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0};
  Rig rig = calibration.rig;
  rig[kLever] = 0;
  const double height_m = std::exp(rig[kLogHeight]);
  const auto curves = ParallelMap(kAnchors, threads, [&](std::size_t i) {
    const auto& stops = paths[i * paths.size() / kAnchors].stops;
    const std::size_t first = (i * 7 % kAnchors) * stops.size() * 3 / (4 * kAnchors);
    const Path::Stop& from = stops[first];
    const Pyramid source = PyramidOf(footage.Load(from.frame));
    std::vector<double> misfits;
    for (const double heights : kHeightsAhead) {
      const auto to =
          std::ranges::lower_bound(stops.begin(), stops.end() - 1,
                                   from.driven_m + heights * height_m, {}, &Path::Stop::driven_m);
      const double turn_rad = Angle(Pose{{}, to->pose.forward}.ToLocal(from.pose.forward));
      const Vec2 back = Rotate(to->pose.ToLocal(from.pose.origin), Direction(-turn_rad / 2));
      const Pyramid truth = PyramidOf(footage.Load(to->frame));
      misfits.push_back(FramePair{truth, source, calibration.bonnet()}.Misfit(
          rig, Motion{{back.x, turn_rad, back.y, 0, 0}}, 2));
    }
    const Pyramid unrelated =
        PyramidOf(footage.Load(stops[(first + stops.size() / 2) % stops.size()].frame));
    misfits.push_back(
        FramePair{unrelated, source, calibration.bonnet()}.Misfit(rig, Motion::Zero(), 2));
    return misfits;
  });
  const auto misfit_at = [&](std::size_t i) {
    return Mean(Column(curves, [&](const auto& curve) { return curve[i]; }));
  };
  // Until a warped frame is as near to an unrelated one as to the best that a warp can give.
  const double most = (misfit_at(0) + misfit_at(kHeightsAhead.size())) / 2;
  double ahead = kHeightsAhead.back();
  for (std::size_t i = kHeightsAhead.size(); i-- > 1;) {
    if (misfit_at(i) > most && misfit_at(i - 1) <= most)
      ahead = std::lerp(kHeightsAhead[i - 1], kHeightsAhead[i],
                        (most - misfit_at(i - 1)) / (misfit_at(i) - misfit_at(i - 1)));
  }
  // A move aside shifts the middle of the frame as much as this longer move ahead shifts its side.
  const double side_slope = 0.5 * footage.width / footage.height / std::exp(rig[kLogFocal]);
  return std::clamp(ahead * side_slope, 0.5, 4.0) * height_m;
}

}  // namespace skidpad::rebuilding
