#include "skidpad/methods/parking/parking_case.h"

#include <fmt/ranges.h>
#include "skidpad/base/fields.h"
#include "skidpad/methods/parking/configuration_text.h"
#include "skidpad/methods/parking/drawings.h"
#include "skidpad/run/shrink.h"

namespace skidpad::parking {

Case ToCase(const ParkingCase& test) {
  return {.kind = std::string(kCaseKind),
          .spec = {{"env_config", ToJson(test.configuration)},
                   {"collisions", NameOf(test.collisions, kCollisionNames)}}};
}

ParkingCase ParkingCaseOf(const Case& test, const std::string& where) {
  const Fields spec(test.spec, where + ": spec", {"env_config", "collisions"});
  return {ConfigurationFromJson(spec.Value("env_config"), where),
          spec.Choice<Collisions>("collisions", kCollisionNames)};
}

Outcome ToOutcome(const Episode& episode) {
  const Motion& last = episode.path.back();
  Outcome outcome{
      .verdict = episode.failed() ? Verdict::kFail : Verdict::kPass,
      .reason = std::string(episode.failed() ? NameOf(episode.ending, kEndingNames) : ""),
      .measures = {{"steps", episode.steps()},
                   {"x", last.position_m.x},
                   {"y", last.position_m.y},
                   {"heading", last.heading_rad},
                   {"speed", last.speed_mps}}};
  if (episode.hit) outcome.measures["hit"] = *episode.hit;
  Json& path = outcome.measures["path"];
  for (const Motion& car : episode.path) {
    Json& point = path.emplace_back();
    for (const double value : {car.position_m.x, car.position_m.y, car.heading_rad, car.speed_mps})
      point.push_back(std::round(1000 * value) / 1000 + 0.0);
  }
  return outcome;
}

Episode EpisodeOf(const Outcome& outcome, const std::string& where) {
  const Fields measures(outcome.measures, where + ": measures",
                        {"steps", "x", "y", "heading", "speed", "hit", "path"});
  Episode episode{.ending = outcome.IsFailure() ? Ending::kTimeout : Ending::kSuccess};
  if (measures.Has("hit")) {
    episode.ending = Ending::kCrash;
    episode.hit = measures.Integer("hit", {0, kWall});
  }
  for (const Json& point : measures.Value("path")) {
    if (!point.is_array() || point.size() != 4 || !std::ranges::all_of(point, &Json::is_number))
      measures.Reject("path", "each point must be [x, y, heading, speed]");
    const auto [x, y, heading, speed] = point.get<std::array<double, 4>>();
    episode.path.push_back({{x, y}, heading, speed});
  }
  if (episode.path.size() < 2) measures.Reject("path", "must have two points or more");
  return episode;
}

Json FailureKey(const Configuration& configuration, const Episode& episode) {
  if (!episode.failed()) return {};
  const Pose goal = SpotPose(configuration.goal, configuration.row_spots);
  const Motion& last = episode.path.back();
  if (!episode.hit) {
    return {{"moving", std::abs(last.speed_mps) >= 0.5},
            {"near_goal", Distance(last.position_m, goal.origin) < kSpotSizeM.y}};
  }
  return {
      {"reversing", last.speed_mps < 0},
      {"hit", episode.hit == kWall                                                      ? "wall"
              : SpotPose(*episode.hit, configuration.row_spots).forward != goal.forward ? "opposite"
              : std::abs(*episode.hit - configuration.goal) == 1 ? "neighbour"
                                                                 : "row"}};
}

std::string TitleOf(const Json& key) {
  if (key.is_null()) return "Parks";
  if (!key.contains("hit"))
    return fmt::format("Runs out of time {} {} the goal",
                       key["moving"] == true ? "moving" : "standing",
                       key["near_goal"] == true ? "near" : "away from");
  return fmt::format("{} into {}", key["reversing"] == true ? "Reverses" : "Drives",
                     key["hit"] == "wall"        ? "a wall"
                     : key["hit"] == "opposite"  ? "a car in the opposite row"
                     : key["hit"] == "neighbour" ? "the car next to the goal"
                                                 : "a car further along the goal's row");
}

Json ToJson(const Agent& agent) {
  Json stored{{"agent", agent.name()}, {"sha256", agent.sha256()}};
  if (agent.outside_lot() != nullptr) stored["simulator"] = agent.outside_lot()->name;
  return stored;
}

StoredAgent LoadStoredAgent(const Json& stored, const std::string& where, SubjectName moved) {
  const Fields fields(stored, where + ": subject", {"agent", "sha256", "simulator"});
  const std::string name = fields.Text("agent");
  std::error_code ignored;
  if (moved.driver.empty() && name != kBundledAgent && !std::filesystem::exists(name, ignored))
    throw InputError("{}: the recorded agent is not there. Say where it is with --driver", name);
  if (moved.driver.empty()) moved.driver = name;
  Agent agent(moved);
  const bool changed = agent.sha256() != fields.Text("sha256");
  return {std::move(agent), changed};
}

Outcome ParkingRunner::Run(const Case& test) const {
  const auto [configuration, collisions] = ParkingCaseOf(test);
  return ToOutcome(agent_.Play(configuration, collisions));
}

Description ParkingRunner::Describe(const Case& test, const Outcome& outcome) const {
  const Configuration configuration = ParkingCaseOf(test).configuration;
  const Episode episode = EpisodeOf(outcome);
  const Json key = FailureKey(configuration, episode);
  return {.key = key,
          .title = TitleOf(key),
          .detail = fmt::format("{}, after {} steps", ToText(configuration), episode.steps()),
          .difficulty = static_cast<double>(configuration.parked.size()),
          .risk = 1.0 * episode.steps() / kMaxSteps - 1};
}

Exhibit ParkingRunner::Show(const Case& test, const Outcome& recorded) const {
  return {.matches = Run(test) == recorded};
}

Shrinkage ParkingRunner::Simplify(Shrinker& shrinker) const {
  const ParkingCase found = ParkingCaseOf(shrinker.test());
  shrinker.DropParts(found.configuration.parked, [&](std::span<const int> spots) {
    ParkingCase simpler = found;
    simpler.configuration.parked.assign(spots.begin(), spots.end());
    return ToCase(simpler);
  });
  const Configuration lot = ParkingCaseOf(shrinker.test()).configuration;
  return {fmt::format("the start at ({:g}, {:g}) m with the goal in spot {}, {}", lot.start_m.x,
                      lot.start_m.y, lot.goal,
                      lot.parked.empty() ? "even in an empty lot"
                      : lot.parked.size() == 1
                          ? fmt::format("and a car in spot {}", lot.parked[0])
                          : fmt::format("and cars in spots {}", fmt::join(lot.parked, ", "))),
          "parked cars", static_cast<double>(found.configuration.parked.size()),
          static_cast<double>(lot.parked.size())};
}

std::string ParkingRunner::DrawBoth(const Case& test, const Outcome& before,
                                    const Outcome& after) const {
  return LotSvg({ParkingCaseOf(test).configuration, EpisodeOf(after)}, EpisodeOf(before).path);
}

}  // namespace skidpad::parking
