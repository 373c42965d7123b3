#include "flags.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include <fmt/ranges.h>
#include "console.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/table.h"
#include "skidpad/base/text.h"
#include "skidpad/base/toml.h"

namespace skidpad::app {
namespace {

bool TakesText(const Flag& flag) {
  constexpr auto kTexts = std::to_array<std::string_view>(
      {"DRIVER", "FILE", "DIR", "ROADS", "CASE", "RUN", "BUDGET", "AGENT", "LOG", "EPISODES",
       "MODEL", "CORPUS", "TEXT", "I/N", "ADDRESS"});
  return std::ranges::count(kTexts, flag.value_name) > 0;
}

// What was typed, with the type that it would have in a TOML file.
Json Typed(const std::string& text) {
  std::uint64_t whole = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (error == std::errc() && stop == text.data() + text.size()) return whole;
  if (const std::optional<double> number = ParseNumber(text)) return *number;
  if (text == "true" || text == "false") return text == "true";
  if (const std::size_t slash = text.find('/'); slash != std::string::npos) {
    const auto above = ParseNumber(text.substr(0, slash));
    const auto below = ParseNumber(text.substr(slash + 1));
    if (above && below.value_or(0) != 0) return *above / *below;
  }
  if (const std::size_t colon = text.find(':'); colon != std::string::npos) {
    const auto low = ParseNumber(text.substr(0, colon));
    const auto high = ParseNumber(text.substr(colon + 1));
    if (low && high) return {*low, *high};
  }
  return text;
}

}  // namespace

Arguments::Arguments(const Json& given, const std::vector<Flag>& flags, Objects objects)
    : objects_(std::move(objects)), typed_(std::make_unique<Json>(given)) {
  std::vector<std::string_view> keys;
  for (const Flag& flag : flags) {
    keys.emplace_back(flag.key);
    if (given.contains(flag.key) && given[flag.key].is_string() && !TakesText(flag))
      (*typed_)[flag.key] = Typed(given[flag.key]);
  }
  const Fields command_line(*typed_, "", keys);
  if (command_line.Has("config")) {
    const std::string path = command_line.Text("config");
    config_ = std::make_unique<Json>(ReadToml(path));
    std::erase(keys, "config");
    keys.emplace_back("domain");  // So that a card's [domain] can be pasted in.
    const Fields file(*config_, path, keys);
    layers_ = {file.Table("domain", DomainKeys()), file};
  }
  layers_.push_back(command_line);
}

Arguments::~Arguments() = default;

const Fields& Arguments::For(std::string_view key) const {
  const auto holder = std::ranges::find_if(layers_.rbegin(), layers_.rend(),
                                           [&](const Fields& layer) { return layer.Has(key); });
  return holder == layers_.rend() ? layers_.back() : *holder;
}

std::string Arguments::Text(std::string_view key, std::string_view fallback) const {
  return Has(key) && For(key).Value(key).is_number() ? ToText(For(key).Value(key))
                                                     : For(key).Text(key, fallback);
}

std::vector<std::size_t> Arguments::Choices(std::string_view key, Fields::Names names) const {
  std::vector<std::size_t> chosen;
  if (!Has(key)) return chosen;
  for (const Json& item : For(key).Value(key)) {
    for (const std::string& word : SplitCells(PlainText(item), ',')) {
      const auto found = std::ranges::find(names, NormalName(word), NormalName);
      if (found == names.end()) {
        std::string hint = SuggestName(word, names);
        if (hint.ends_with('?')) hint += fmt::format(" Choose from: {}.", fmt::join(names, ", "));
        For(key).Reject(key, fmt::format("'{}' is unknown. {}", Excerpt(word), hint));
      }
      chosen.push_back(static_cast<std::size_t>(found - names.begin()));
    }
  }
  return chosen;
}

std::optional<Budget> Arguments::GivenBudget() const {
  if (!Has("budget")) return std::nullopt;
  const std::optional<Budget> budget = Budget::Parse(Text("budget"));
  if (!budget) For("budget").Reject("budget", Budget::kRule);
  return budget;
}

std::vector<std::string> Arguments::DriverNames() const {
  const std::string given = Driver().driver;
  std::vector<std::string> names =
      std::filesystem::exists(given) ? std::vector{given} : SplitCells(given, ',');
  if (names.empty()) For("driver").Reject("driver", "names no driver");
  return names;
}

SubjectName Arguments::Named(const std::string& name) const {
  SubjectName named = objects_.subjects.contains(name) ? objects_.subjects.at(name)
                                                       : SubjectName{name, Text("card")};
  named.simulator = objects_.simulator;
  named.lot = objects_.lot;
  return named;
}

GeneratorEntry Arguments::Generator(const std::string& name) const {
  return objects_.generators.contains(name) ? objects_.generators.at(name)
                                            : FindRoadGenerator(name);
}

Json Arguments::TextOrNull(std::string_view key) const {
  return Has(key) ? Json(Text(key)) : Json();
}

Json Arguments::CountOrNull(std::string_view key) const {
  return Has(key) ? Json(For(key).Integer(key, {1, 2e9})) : Json();
}

int Arguments::Threads() const {
  return For("threads").Integer("threads", {1, 1024}, AvailableThreads());
}

std::optional<double> LearningRate(const Arguments& arguments) {
  if (!arguments.Has("learning_rate")) return std::nullopt;
  return arguments.For("learning_rate").Number("learning_rate", {1e-8, 1});
}

std::shared_ptr<const DrivingLog> GivenLog(const Arguments& arguments) {
  if (!arguments.Has("data")) return nullptr;
  auto log =
      std::make_shared<DrivingLog>(ReadDrivingLog(arguments.Text("data"), arguments.Threads()));
  PrintSkipped(log->skipped);
  return log;
}

nn::DeviceScope UseDevice(const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> kDevices{"cpu", "cuda"};
  const Fields& fields = arguments.For("device");
  const std::string_view device = kDevices[fields.Choice<std::size_t>("device", kDevices, 0)];
  try {
    if (device == "cuda") nn::RequireCuda();
  } catch (const InputError& error) {
    fields.Reject("device", error.what());
  }
  return nn::DeviceScope(std::string(device));
}

std::vector<Flag> DriverFlags(bool positional) {
  return {{"driver", "DRIVER",
           "planner, a bundled network such as dave2, a model's file, or a planner's .toml",
           positional},
          {"card", "FILE", "The model's card, if it is not the .toml file beside the model"}};
}

std::vector<Flag> RoadRuleFlags() {
  return {{"rules", "NAME", "default, or sbft for the competition's pipeline with its quirks"},
          {"map_size", "M", "The side of the square map (200)"},
          {"road_width", "M", "(8)"}};
}

std::vector<Flag> DomainFlags() {
  std::vector<Flag> conditions{{"hazards", "NAME",
                                "everyday gives each drive about two of those below, in everyday "
                                "amounts; or none (everyday for test and harden, otherwise none)"}};
  for (const Condition& condition : AllConditions()) {
    const auto [low, high] = condition.IsHazard() ? condition.everyday : condition.usual;
    conditions.push_back(
        {std::string(condition.name), "LOW:HIGH",
         fmt::format("{} ({}{:g}:{})", condition.meaning, condition.IsHazard() ? "everyday " : "",
                     low, condition.Amount(high))});
  }
  return Join(
      {RoadRuleFlags(),
       {{"world", "DIR",
         "A folder that 'skidpad world' wrote, whose road is then the default; or drawn"},
        {"lane_width", "M", "(half the road); a wider lane is centred on the road"},
        {"side", "NAME", "right or left"},
        {"markings", "NAME", "solid-yellow, solid-white, dashed-white, edges-only or none"},
        {"car", "NAME", "saloon or compact"},
        {"speed_limit", "KMH", "(30 for a camera model, 70 for the planner)"},
        {"risk", "R", "The share of grip that the planner counts on (0.7)"},
        {"oob_tolerance", "T",
         "The share of the car that may leave its lane (0.5; 0.95 under --rules sbft)"},
        {"jitter", "J", "How much the start and speed vary (1 for a camera model, otherwise 0)"}},
       conditions});
}

std::vector<Flag> DomainFlagsWithout(std::initializer_list<std::string_view> keys) {
  std::vector<Flag> flags = DomainFlags();
  std::erase_if(flags, [&](const Flag& flag) { return std::ranges::count(keys, flag.key) > 0; });
  return flags;
}

std::vector<Flag> ScenarioDomainFlags() {
  std::vector<Flag> flags = DomainFlagsWithout({"rules", "map_size", "risk"});
  for (Flag& flag : flags) flag.help = "Overrides the scenario; see 'skidpad test --help'";
  return flags;
}

std::vector<Flag> SearchFlags() {
  return {{"budget", "BUDGET",
           "Simulations such as 500, or a time such as 90s, 10m or 3h (a count that suits the "
           "model's size)"},
          {"out", "DIR", "The run folder; an unfinished run there is resumed (under skidpad-runs)"},
          MinRadiusFlag(),
          SeedFlag(),
          ThreadsFlag()};
}

Flag RoadsArgument() {
  return {"roads", "ROADS", "A JSON, JSON Lines or CSV file of roads, or a folder of them", true};
}
Flag CaseArgument() { return {"case", "CASE", "A file from a run's cases folder", true}; }
Flag RunArgument() { return {"run", "RUN", "A run folder", true}; }
Flag MinRadiusFlag() {
  return {"min_radius", "M", "Of the tightest bend that may be generated (14.3)"};
}
Flag SourceFlag() { return {"source", "TEXT", "Only the recorded roads whose 'source' is this"}; }
Flag SeedFlag() { return {"seed", "N", "Decides everything random (1)"}; }
Flag DeviceFlag() { return {"device", "NAME", "Where the network runs: cpu or cuda (cpu)"}; }
Flag ThreadsFlag() { return {"threads", "N", "(all CPUs that the process may use)"}; }
Flag StopEarlyFlag() { return {"stop_early", "", "Stop as soon as the model has failed"}; }

std::vector<Flag> Join(std::initializer_list<std::vector<Flag>> groups) {
  std::vector<Flag> flags;
  for (const std::vector<Flag>& group : groups)
    flags.insert(flags.end(), group.begin(), group.end());
  return flags;
}

}  // namespace skidpad::app
