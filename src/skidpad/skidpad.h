#pragma once

// The whole of skidpad's C++ interface, and the only header that is installed.
// Units are SI. The car's frame has x forward and y left, from the middle of its rear axle.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace skidpad::v1 {

// Such as "0.1.0".
[[nodiscard]] std::string Version();

struct Options {
  std::string budget;  // As --budget: "500" or "90s". Empty for the default.
  std::uint64_t seed = 1;
  int threads = 0;               // 0 for all the CPUs that the process may use.
  std::size_t max_failures = 0;  // How many distinct failures still pass.
  std::filesystem::path out;     // The run folder. Empty for one under "skidpad-runs".
  std::string domain;            // TOML with the operating domain's keys: "speed_limit = 50".
  double max_crossings = 0.1;    // The share of ordinary roads on which it may cross the line.
  std::optional<double> min_speed_kmh;  // As --min-speed.
};

struct Cause {
  std::string title;
  bool attack = false;
  std::vector<std::string> needs;
  std::filesystem::path smallest_case;
  std::size_t count = 0;
};

struct Summary {
  bool passed = false;
  std::string verdict;  // One sentence.
  std::size_t simulations = 0;
  std::size_t failures = 0;
  std::size_t distinct_failures = 0;
  std::vector<std::filesystem::path> cases;  // A file for each failure.
  std::filesystem::path report;
  bool inconclusive = false;  // It has neither passed nor failed.
  std::vector<Cause> causes;
};

struct Point {
  double x_m = 0;
  double y_m = 0;
};

// The spans last until the driver returns.
struct Observation {
  double time_s = 0;
  double speed_mps = 0;
  double wheelbase_m = 0;
  // The lane's centre line in the car's frame: a point a metre, from the rear axle to 50 m ahead.
  std::span<const Point> lane;
  // 8-bit RGB, interleaved, top row first. Empty for a driver without a camera.
  std::span<const std::uint8_t> frame;
};

// Level, looking ahead, 1.4 m above the road.
struct Camera {
  int width = 320;
  int height = 160;
  double vertical_fov_rad = 1.0471975511965976;  // 60 degrees.
};

// Called 15 times a simulated second, for the road wheels' angle in radians, left positive.
// A cruise control holds the speed limit.
using Steering = std::function<double(const Observation&)>;

struct Driver {
  std::string name;
  // Change it whenever the driver changes: runs with the same name and revision resume one another.
  std::string revision;
  std::optional<Camera> camera;
  // Called before each drive, from several threads at once.
  std::function<Steering()> start;
};

// As `skidpad test`. A failing drive is a result. Bad input throws std::invalid_argument, and
// whatever else the driver throws is passed on.
//
// `model` is "planner", a bundled network, or the path of a model with its card beside it.
[[nodiscard]] Summary Test(const std::string& model, const Options& options = {});
[[nodiscard]] Summary Test(const Driver& driver, const Options& options = {});

// The other jobs read `domain` from the options, and whatever else their commands have.
using Model = std::variant<std::string, Driver>;

struct Checkup {
  bool ok = false;
  std::vector<std::string> findings;
  std::optional<std::filesystem::path> fitted_card;
};
[[nodiscard]] Checkup Doctor(const Model& model, const Options& options = {});

// `baseline` is a run folder. The summary's failures and cases are the new ones.
[[nodiscard]] Summary Regress(const std::filesystem::path& baseline, const Model& model,
                              const Options& options = {});

struct Outcome {
  std::string id;
  std::string verdict;  // PASS, FAIL, INVALID or ERROR.
  std::string reason;
  double min_margin_m = 0;
};
[[nodiscard]] std::vector<Outcome> Drive(const std::filesystem::path& roads, const Model& model,
                                         const Options& options = {});

// Writes the simplest form of a failing case to the new file `out`, and says what matters in it.
std::string Shrink(const std::filesystem::path& failing, const Model& model,
                   const std::filesystem::path& out, const Options& options = {});

}  // namespace skidpad::v1
