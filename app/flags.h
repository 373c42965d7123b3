#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "skidpad/base/fields.h"
#include "skidpad/drivers/driving_log.h"
#include "skidpad/drivers/subject.h"
#include "skidpad/methods/roads/generator.h"
#include "skidpad/nn/device.h"
#include "skidpad/run/budget.h"
#include "skidpad/run/judgement.h"

namespace skidpad::app {

enum class Exit { kDone = 0, kGateFailed = 1, kBadInput = 2, kToolError = 3, kInconclusive = 4 };

inline Exit ExitFor(const Judgement& judgement) {
  return judgement.passed()                  ? Exit::kDone
         : judgement.ruling == Ruling::kFail ? Exit::kGateFailed
                                             : Exit::kInconclusive;
}

struct Flag {
  std::string key;         // With underscores. On the command line they are hyphens.
  std::string value_name;  // Empty for a switch.
  std::string help;
  bool positional = false;
  char letter = 0;  // For a short form, such as -p.
};

// What Python gives in place of files, under the names that its options hold.
struct Objects {
  std::map<std::string, SubjectName> subjects;
  std::map<std::string, GeneratorEntry> generators;
  std::shared_ptr<const OutsideSimulator> simulator;
  std::shared_ptr<const parking::OutsideLot> lot;
};

// A command's arguments. One on the command line overrides the same key in the --config file.
class Arguments {
 public:
  // `given` maps keys to what was typed, or to true for a switch.
  Arguments(const Json& given, const std::vector<Flag>& flags, Objects objects = {});
  ~Arguments();

  // The reader that holds `key`, so that its errors name the flag or the file.
  [[nodiscard]] const Fields& For(std::string_view key) const;
  [[nodiscard]] bool Has(std::string_view key) const { return For(key).Has(key); }
  [[nodiscard]] bool Switch(std::string_view key) const { return For(key).Flag(key, false); }
  // A number is also text.
  [[nodiscard]] std::string Text(std::string_view key, std::string_view fallback = "") const;

  // For settings that are handed to Python.
  [[nodiscard]] Json TextOrNull(std::string_view key) const;
  [[nodiscard]] Json CountOrNull(std::string_view key) const;

  // A list, or text with commas, as indices into `names`.
  [[nodiscard]] std::vector<std::size_t> Choices(std::string_view key, Fields::Names names) const;

  [[nodiscard]] bool json() const { return Switch("json"); }
  [[nodiscard]] std::uint64_t Seed() const {
    return Has("seed") ? For("seed").Unsigned("seed") : 1;
  }
  [[nodiscard]] int Threads() const;
  [[nodiscard]] std::optional<Budget> GivenBudget() const;
  [[nodiscard]] SubjectName Driver(std::string_view fallback = "dave2") const {
    return Named(Text("driver", fallback));
  }
  // Of --driver, where it may have several with commas.
  [[nodiscard]] std::vector<std::string> DriverNames() const;
  // With --card.
  [[nodiscard]] SubjectName Named(const std::string& name) const;
  [[nodiscard]] GeneratorEntry Generator(const std::string& name) const;
  [[nodiscard]] std::span<const Fields> DomainLayers() const { return layers_; }

 private:
  Objects objects_;
  std::unique_ptr<Json> typed_;
  std::unique_ptr<Json> config_;
  std::vector<Fields> layers_;  // Weakest first.
};

std::optional<double> LearningRate(const Arguments& arguments);
// The log that --data names, or null. Says which rows were left out.
std::shared_ptr<const DrivingLog> GivenLog(const Arguments& arguments);
// Throws an InputError if the device is not there.
[[nodiscard]] nn::DeviceScope UseDevice(const Arguments& arguments);

struct Command {
  std::string name;  // Such as "drive" or "roads check".
  std::string help;
  std::vector<Flag> flags;
  std::function<Exit(const Arguments&)> run;
};

// Groups of flags that several commands share.
std::vector<Flag> DriverFlags(bool positional = false);
std::vector<Flag> RoadRuleFlags();
std::vector<Flag> DomainFlags();
std::vector<Flag> DomainFlagsWithout(std::initializer_list<std::string_view> keys);
// Those that can change a scenario, which has its own defaults.
std::vector<Flag> ScenarioDomainFlags();
std::vector<Flag> SearchFlags();
Flag RoadsArgument();
Flag CaseArgument();
Flag RunArgument();
Flag MinRadiusFlag();
Flag SourceFlag();
Flag SeedFlag();
Flag ThreadsFlag();
Flag StopEarlyFlag();
Flag DeviceFlag();
std::vector<Flag> Join(std::initializer_list<std::vector<Flag>> groups);

}  // namespace skidpad::app
