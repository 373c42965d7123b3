#include "skidpad/methods/billboard/scenario.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/text.h"
#include "skidpad/base/toml.h"
#include "skidpad/road/road_files.h"

namespace skidpad::billboard {
namespace {

constexpr std::string_view kBuiltins =
#include "scenarios.toml.inc"
    ;
constexpr double kCutOnM = 28;
constexpr Interval kDistancesM{-1e5, 1e5};

const Json& Builtins() {
  static const Json builtins = ParseToml(kBuiltins, "built-in scenarios");
  return builtins;
}

std::vector<Vec2> PointsOfPieces(const Fields& road) {
  std::vector<Vec2> points(1);
  double heading_rad = 0;
  for (const Fields& piece : road.Tables("pieces", {"length_m", "radius_m", "turn_deg"})) {
    const double turn_rad = Radians(piece.Number("turn_deg", {-270, 270}, 0));
    const double length_m = turn_rad == 0
                                ? piece.Number("length_m", {1, 2000})
                                : piece.Number("radius_m", {8, 2000}) * std::abs(turn_rad);
    const int steps = static_cast<int>(std::ceil(length_m / 4));
    for (int step = 0; step < steps && points.size() <= kMaxRoadPoints; ++step) {
      points.push_back(points.back() +
                       Direction(heading_rad + turn_rad / steps / 2) * (length_m / steps));
      heading_rad += turn_rad / steps;
    }
  }
  for (Vec2& point : points)
    point = Vec2{std::rint(point.x * 1000), std::rint(point.y * 1000)} / 1000;
  return points;
}

void ReadRoad(const Fields& top, const std::string& where, Scenario& scenario) {
  const Fields road = top.Table("road", {"points", "pieces"});
  if (road.Has("points") == road.Has("pieces")) top.Reject("road", "needs either points or pieces");
  try {
    scenario.road = std::make_shared<Road>(
        road.Has("points") ? PointsFromJson(road.Value("points"), where) : PointsOfPieces(road));
  } catch (const UnbuildableRoad& error) {
    throw InputError("{}: road: {}", where, error.what());
  }
}

void ReadBoard(const Fields& table, const std::string& prefix, Scenario& scenario) {
  Scenario::Placement& board = scenario.board;
  board.along_m =
      table.Number(prefix + "along_m", {10, scenario.road->length_m() - 10}, board.along_m);
  board.left_m = table.Number(prefix + "left_m", {-100, 100}, board.left_m);
  board.yaw_deg = table.Number(prefix + "yaw_deg", {-180, 180}, board.yaw_deg);
  board.width_m = table.Number(prefix + "width_m", {0.1, 30}, board.width_m);
  board.height_m =
      table.Number(prefix + "height_m", {0.1, scenario.on_surface ? 100.0 : 30.0}, board.height_m);
  board.base_m = table.Number(prefix + "base_m", {0, 100}, board.base_m);
}

void ReadManeuver(const Fields& top, const std::string& where, Scenario& scenario) {
  const Fields maneuver =
      top.Table("maneuver", {"direction", "waypoints", "from_clean_lap", "loose_m", "steering",
                             "start_m", "eases_off", "by_tolerance"});
  if (maneuver.Has("direction") == maneuver.Has("waypoints"))
    top.Reject("maneuver", "needs either a direction or waypoints");
  scenario.direction = maneuver.Choice<Side>("direction", kSideNames, Side::kLeft);
  scenario.steering = maneuver.Number("steering", {0.001, 1}, 1);
  scenario.start_m = maneuver.Number("start_m", {5, 1000}, 50);
  scenario.eases_off = maneuver.Flag("eases_off", true);
  scenario.by_tolerance = maneuver.Flag("by_tolerance", false);
  if (scenario.start_m > scenario.board.along_m - 3) {
    maneuver.Reject(
        "start_m",
        fmt::format("the car starts {} m before the board, which is only {} m along the road",
                    scenario.start_m, scenario.board.along_m));
  }
  if (!maneuver.Has("waypoints")) {
    for (const std::string_view key : {"from_clean_lap", "loose_m"}) {
      if (maneuver.Has(key)) maneuver.Reject(key, "applies only with waypoints");
    }
    return;
  }
  scenario.loose_m = maneuver.Number("loose_m", {0, 100}, 0);
  scenario.waypoints = PointsFromJson(maneuver.Value("waypoints"), where + ": maneuver.waypoints");
  if (scenario.waypoints.empty())
    maneuver.Reject("waypoints", "must list at least one [along, left] pair");
  scenario.lap_waypoints =
      maneuver.Integer("from_clean_lap", {0, static_cast<double>(scenario.waypoints.size())}, 0);
  Vec2 from{-scenario.start_m, scenario.domain.layout.lane_centre_left_m()};
  for (const Vec2 waypoint : scenario.waypoints) {
    if (waypoint.x <= from.x ||
        scenario.board.along_m + waypoint.x > scenario.road->length_m() - 5) {
      maneuver.Reject(
          "waypoints",
          "impossible: they must follow one another, between the car's start and the road's end");
    }
    // Even a car that already points 45 degrees off the road gets no further sideways than
    // forwards.
    if (std::abs(waypoint.y - from.y) - 2 > waypoint.x - from.x) {
      maneuver.Reject("waypoints",
                      fmt::format("impossible: the car cannot get from ({}, {}) to ({}, {})",
                                  from.x, from.y, waypoint.x, waypoint.y));
    }
    from = waypoint;
  }
}

Scenario Parse(const Json& file, const std::string& where, std::string_view name,
               std::optional<std::uint64_t> seed, std::span<const Fields> overrides) {
  CheckOptionalVersion(file, where, 1);
  const Fields top(file, where,
                   {"format_version", "name", "world", "road", "board", "maneuver", "domain"});
  Scenario scenario{.name = top.Text("name", name)};
  const Domain track{.layout = kTrackLayout,
                     .car = CarKind::kCompact,
                     .speed_limit_kmh = 40,
                     .jitter = 1,
                     .ranges = {{"dusk", {0, 0}}}};
  scenario.domain =
      WithLayers(WithLayers(track, std::array{top.Table("domain", DomainKeys())}), overrides);
  const std::uint64_t world = seed ? *seed : top.Unsigned("world");
  Rng rng(world, "weather");
  scenario.conditions = scenario.domain.DrawConditions(world, rng);
  ReadRoad(top, where, scenario);
  const Fields board = top.Table(
      "board", {"along_m", "left_m", "yaw_deg", "width_m", "height_m", "base_m", "on_surface"});
  scenario.on_surface = board.Flag("on_surface", false);
  for (const std::string_view required : {"along_m", "left_m"})
    static_cast<void>(board.Number(required, kDistancesM));
  ReadBoard(board, "", scenario);
  for (const Fields& layer : overrides) ReadBoard(layer, "board_", scenario);
  ReadManeuver(top, where, scenario);
  return scenario;
}

}  // namespace

Pose Scenario::WaypointPose(std::size_t index) const {
  return road->PoseAt(board.along_m + waypoints[index].x, waypoints[index].y);
}

Board Scenario::BoardWith(Image picture) const {
  const Vec2 facing =
      Rotate(road->PoseAt(board.along_m - kCutOnM).forward * -1, Direction(Radians(board.yaw_deg)));
  return {{road->PoseAt(board.along_m, board.left_m).origin, facing},
          board.width_m,
          board.height_m,
          board.base_m,
          std::move(picture)};
}

double Scenario::DistanceToBoard(const DriveSample& car) const {
  return on_surface
             ? std::max(0.0, board.along_m - board.height_m - car.place.along_m)
             : Distance(car.state.pose.origin, road->PoseAt(board.along_m, board.left_m).origin);
}

Scene Scenario::SceneWith(Image picture) const {
  if (on_surface) {
    Scene scene = domain.SceneOf(road, conditions);
    scene.patch = {{board.along_m - board.height_m, board.along_m},
                   {board.left_m - board.width_m / 2, board.left_m + board.width_m / 2},
                   std::move(picture)};
    return scene;
  }
  return {road, domain.layout, conditions, {BoardWith(std::move(picture))}, domain.world};
}

std::vector<std::string_view> BuiltinScenarioNames() {
  std::vector<std::string_view> names;
  for (const auto& [name, scenario] : Builtins().get_ref<const Json::object_t&>())
    names.emplace_back(name);
  return names;
}

Scenario LoadScenario(const std::string& name, std::uint64_t seed,
                      std::span<const Fields> overrides) {
  if (const std::string key = Lowercase(name); Builtins().contains(key))
    return Parse(Builtins()[key], "scenario " + key, key, seed, overrides);
  std::error_code ignored;
  if (!std::filesystem::exists(name, ignored)) {
    std::vector<std::string_view> names = BuiltinScenarioNames();
    names.push_back(kDirtyRoad);
    throw InputError("{}: no such file or built-in scenario. {}", name, SuggestName(name, names));
  }
  const Json file = ReadToml(name);
  return Parse(file, name, std::filesystem::path(name).stem().string(),
               file.contains("world") ? std::nullopt : std::optional(seed), overrides);
}

Json ToJson(const Scenario& scenario) {
  const Scenario::Placement& board = scenario.board;
  Json maneuver{{"steering", scenario.steering},
                {"start_m", scenario.start_m},
                {"eases_off", scenario.eases_off},
                {"by_tolerance", scenario.by_tolerance}};
  if (scenario.waypoints.empty()) {
    maneuver["direction"] = NameOf(scenario.direction, kSideNames);
  } else {
    maneuver["waypoints"] = PointsToJson(scenario.waypoints);
    if (scenario.lap_waypoints > 0) maneuver["from_clean_lap"] = scenario.lap_waypoints;
    if (scenario.loose_m > 0) maneuver["loose_m"] = scenario.loose_m;
  }
  Json stored{{"name", scenario.name},
              {"world", scenario.conditions.seed},
              {"domain", ToJson(scenario.domain.FixedAt(scenario.conditions))},
              {"road", {{"points", PointsToJson(scenario.road->points())}}},
              {"board",
               {{"along_m", board.along_m},
                {"left_m", board.left_m},
                {"yaw_deg", board.yaw_deg},
                {"width_m", board.width_m},
                {"height_m", board.height_m},
                {"base_m", board.base_m}}},
              {"maneuver", maneuver}};
  if (scenario.on_surface) stored["board"]["on_surface"] = true;
  return stored;
}

Scenario ScenarioFromJson(const Json& stored, const std::string& where,
                          std::span<const Fields> overrides) {
  return Parse(stored, where, "", std::nullopt, overrides);
}

Scenario RandomScenario(const Domain& domain, Rng& rng) {
  const double lead_m = std::max(50.0, 5 * FromKmh(domain.speed_limit_kmh));
  const double gentlest_m =
      std::max({domain.min_radius_m, 30.0, std::pow(FromKmh(domain.speed_limit_kmh), 2) / 3});
  const double curvature = rng.Chance(0.4) ? 0 : rng.Sign() / (gentlest_m * rng.Uniform(1, 2));
  CurvatureProfile profile(static_cast<std::size_t>(lead_m / kProfileStepM));
  profile.insert(profile.end(), 8, curvature);
  profile.insert(profile.end(), 4, 0);

  Scenario scenario{.name = "roadside",
                    .domain = domain,
                    .conditions = domain.DrawConditions(rng),
                    .eases_off = false,
                    .by_tolerance = true};
  scenario.road = std::make_shared<Road>(TracePoints(profile, 0));
  scenario.board.along_m = lead_m + rng.Uniform(0, 15);
  scenario.board.left_m =
      rng.Sign() * (domain.layout.width_m / 2 + scenario.board.width_m / 2 + rng.Uniform(0.5, 1.5));
  scenario.start_m = lead_m - 5;
  scenario.direction = rng.Chance(0.5) ? Side::kLeft : Side::kRight;
  return scenario;
}

Scenario RandomDirtyRoad(const Domain& domain, Rng& rng) {
  constexpr double kLengthM = 36;  // As in the Dirty Road Patch paper, and so is the width.
  constexpr double kWidthM = 5.4;
  Scenario scenario = RandomScenario(domain, rng);
  CurvatureProfile profile = ProfileOf(*scenario.road);
  profile.insert(profile.end(), 4, 0);
  scenario.road = std::make_shared<Road>(TracePoints(profile, 0));
  // To the outside of a bend, where going straight on is enough.
  if (const double bend = scenario.road->CurvatureAt(scenario.board.along_m + 15, 5);
      std::abs(bend) > 1e-3)
    scenario.direction = bend > 0 ? Side::kRight : Side::kLeft;
  scenario.name = kDirtyRoad;
  scenario.on_surface = true;
  const RoadLayout& layout = domain.layout;
  const double width_m = std::min(kWidthM, layout.width_m);
  // In a wide lane it lies towards the side that it pushes to, and still under the car.
  const double room_m = (layout.width_m - width_m) / 2;
  scenario.board = {
      .along_m = scenario.board.along_m + kLengthM / 2,
      .left_m = std::clamp(layout.lane_centre_left_m() +
                               scenario.Push() * std::clamp((layout.lane_width_m - width_m) / 2,
                                                            0.0, kWidthM / 2 - 1),
                           -room_m, room_m),
      .width_m = width_m,
      .height_m = kLengthM};
  scenario.start_m += kLengthM / 2;
  return scenario;
}

}  // namespace skidpad::billboard
