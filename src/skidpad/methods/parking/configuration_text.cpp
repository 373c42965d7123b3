#include "skidpad/methods/parking/configuration_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "skidpad/base/error.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/text.h"

namespace skidpad::parking {
namespace {

// In the order of the text form.
using Keys = std::array<std::string_view, 5>;
constexpr Keys kIndagoKeys{"num_lanes", "goal_lane_idx", "heading_ego",
                           "parked_vehicles_lane_indices", "position_ego"};
constexpr Keys kThesisKeys{"num_lanes", "goal_lane_idx", "head_ego", "pvehicles", "pos_ego"};

constexpr std::string_view kWallsKey = "add_walls";

// highway-env's settings may stand beside a configuration. The lot knows only their usual values.
void ApplyLotSettings(const Json& entry, const std::string& where, Configuration& configuration) {
  static const Json usual{{"simulation_frequency", 15},
                          {"policy_frequency", 5},
                          {"vehicles_count", 0},
                          {"controlled_vehicles", 1},
                          {"success_goal_reward", -kSuccessReward},
                          {"steering_range", kPi / 4},
                          {"reward_weights", {1, 0.3, 0, 0, 0.02, 0.02}}};
  for (const auto& [key, value] : usual.items()) {
    if (const Json* given = FindMember(entry, key); given != nullptr && *given != value) {
      throw InputError("{}: {} = {}: skidpad's lot has only {}", where, key,
                       Excerpt(skidpad::ToText(*given)), skidpad::ToText(value));
    }
  }
  if (const Json* walls = FindMember(entry, kWallsKey)) {
    const Json alone{{kWallsKey, *walls}};
    configuration.walls = Fields(alone, where, {kWallsKey}).Flag(kWallsKey);
  }
}

const Keys& SpellingOf(const Json& object) {
  const bool thesis = std::ranges::any_of(std::span(kThesisKeys).subspan(2), [&](auto key) {
    return FindMember(object, key) != nullptr;
  });
  return thesis ? kThesisKeys : kIndagoKeys;
}

Json ObjectFromText(std::string_view text, const std::string& where) {
  if (std::ranges::count(text, '#') + 1 != std::ssize(kIndagoKeys)) {
    throw InputError("{}: '{}' must have five parts, as in 10#4#0.45#[7, 18]#(-7.94, 2.85)", where,
                     Excerpt(text));
  }
  Json object;
  for (const std::string_view key : kIndagoKeys) {
    const std::string_view part = text.substr(0, text.find('#'));
    object[key] =
        ParseJson(LiteralToJson(Trim(part)), fmt::format("{}: {} = {}", where, key, Excerpt(part)));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return object;
}

}  // namespace

Json ToJson(const Configuration& configuration) {
  Json stored{{kIndagoKeys[0], configuration.row_spots},
              {kIndagoKeys[1], configuration.goal},
              {kIndagoKeys[2], configuration.heading_turns},
              {kIndagoKeys[3], configuration.parked},
              {kIndagoKeys[4], {configuration.start_m.x, configuration.start_m.y}}};
  if (configuration.walls) stored[kWallsKey] = true;
  return stored;
}

std::string ToText(const Configuration& configuration) {
  return fmt::format("{}#{}#{}#[{}]#({}, {})", configuration.row_spots, configuration.goal,
                     configuration.heading_turns, fmt::join(configuration.parked, ", "),
                     configuration.start_m.x, configuration.start_m.y);
}

Configuration ConfigurationFromJson(const Json& value, const std::string& where) {
  if (value.is_string())
    return ConfigurationFromJson(ObjectFromText(value.get<std::string>(), where), where);
  const Keys& keys = SpellingOf(value);
  const auto [size_key, goal_key, heading_key, parked_key, start_key] = keys;
  const Fields fields(value, where,
                      {size_key, goal_key, heading_key, parked_key, start_key, kWallsKey});
  Configuration read{.row_spots = fields.Integer(size_key, {1, kMaxRowSpots}),
                     .walls = fields.Flag(kWallsKey, false)};

  const int first = &keys == &kThesisKeys ? 1 : 0;
  const int last = first + read.spots() - 1;
  const auto spot_of = [&](const Json& number, std::string_view key) {
    const double spot = number.is_number() ? number.get<double>() : -1;
    if (spot < first || spot > last || spot != std::floor(spot)) {
      fields.Reject(key, fmt::format("a spot must be a whole number from {} to {}{}", first, last,
                                     first == 1 ? ", as the thesis's spelling counts from 1" : ""));
    }
    return static_cast<int>(spot) - first;
  };
  read.goal = spot_of(fields.Value(goal_key), goal_key);
  read.heading_turns = fields.Number(heading_key, {0, 1});
  if (!fields.Value(parked_key).is_array()) fields.Reject(parked_key, "must be a list of spots");
  for (const Json& number : fields.Value(parked_key)) {
    const int spot = spot_of(number, parked_key);
    if (spot == read.goal)
      fields.Reject(parked_key, fmt::format("spot {} is the goal, and must be free", spot + first));
    if (read.IsOccupied(spot))
      fields.Reject(parked_key, fmt::format("spot {} is listed twice", spot + first));
    read.parked.push_back(spot);
  }
  const std::vector<double> start = fields.Numbers(start_key, kAnyNumber);
  if (start.size() == 2) read.start_m = {start[0], start[1]};
  if (start.size() != 2 || !read.IsValid()) {
    fields.Reject(start_key, fmt::format("must be [x, y], with x from -{0} to {0} and y from -{1} "
                                         "to {1}",
                                         kStartLimitM.x, kStartLimitM.y));
  }
  return read;
}

Configuration ConfigurationIn(const Json& entry, const std::string& where) {
  if (!entry.is_object()) return ConfigurationFromJson(entry, where);
  for (const std::string_view key : {"env_config", "config", "env_configuration", "case", "spec"}) {
    if (const Json* inner = FindMember(entry, key)) {
      Configuration read = key == "case" || key == "spec" ? ConfigurationIn(*inner, where)
                                                          : ConfigurationFromJson(*inner, where);
      ApplyLotSettings(entry, where, read);
      return read;
    }
  }
  Json own = Json::object();
  for (const std::string_view key : SpellingOf(entry)) {
    if (const Json* member = FindMember(entry, key)) own[key] = *member;
  }
  if (own.empty())
    throw InputError("{}: has no configuration, under 'env_config' or 'config'", where);
  Configuration read = ConfigurationFromJson(own, where);
  ApplyLotSettings(entry, where, read);
  return read;
}

std::string LiteralToJson(std::string_view literal) {
  std::string json;
  std::string closers;
  bool in_string = false;
  for (; !literal.empty(); literal.remove_prefix(1)) {
    const char letter = literal[0];
    if (letter == '"' || letter == '\'') {
      in_string = !in_string;
      json += '"';
    } else if (!in_string && (literal.starts_with("True") || literal.starts_with("False"))) {
      json += letter == 'T' ? 't' : 'f';
    } else if (!in_string && literal.starts_with("set()")) {
      literal.remove_prefix(2);  // What is left is an empty tuple.
    } else if (!in_string && (letter == '(' || letter == '[' || letter == '{')) {
      const bool is_object = letter == '{' && Trim(literal.substr(1)).find_first_of("\"'") == 0;
      json += is_object ? '{' : '[';
      closers += is_object ? '}' : ']';
    } else if (!in_string && !closers.empty() &&
               (letter == ')' || letter == ']' || letter == '}')) {
      if (Trim(json).ends_with(',')) json.erase(json.rfind(','));
      json += closers.back();
      closers.pop_back();
    } else {
      json += letter;
    }
  }
  // Only objects: a list that is left open may have lost items.
  return closers.find(']') == std::string::npos ? json + closers : json;
}

}  // namespace skidpad::parking
