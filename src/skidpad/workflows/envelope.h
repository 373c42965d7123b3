#pragma once

#include "skidpad/report/results_table.h"
#include "skidpad/run/run.h"
#include "skidpad/workflows/proving_ground.h"

namespace skidpad {

// How far a model holds under each condition, at speed and in bends.

inline constexpr std::string_view kEnvelopeCommand = "envelope";

struct EnvelopeOptions {
  std::vector<std::string_view> axes;  // Empty for all that can affect the model.
  std::size_t roads = 6;
  std::uint64_t seed = 1;
  RunOptions run;
};

// One way along one axis.
struct Limit : Axis {
  struct Point {
    double level;
    CaseFile drive;
    std::filesystem::path file;
  };

  std::optional<Point> holds;  // Every road passes here, and at each milder level tried.
  std::optional<Point> fails;
  std::string excuse;  // Why failures just beyond `holds` are not the model's, if they are not.

  [[nodiscard]] std::string Amount(double level) const {
    return fmt::format(
        "{:g}{}{}", level,
        !unit.empty() && std::isalpha(static_cast<unsigned char>(unit[0])) != 0 ? " " : "", unit);
  }
  [[nodiscard]] std::string Words() const;
};

// Two conditions, each most of the way to its limit.
struct Pairing {
  std::array<std::size_t, 2> limits;
  std::array<double, 2> levels;
  double margin_lost_m = 0;    // Beyond what the worse of them costs alone.
  std::filesystem::path file;  // A case that fails with both, and with neither alone.
};

struct Envelope {
  ProvingGround ground;
  std::vector<Limit> limits;  // A condition with two ways has two, the nearer limit first.
  std::vector<Pairing> pairs;
  std::size_t roads = 0;  // That it keeps to with nothing wrong. Only those are used.
  std::size_t roads_tried = 0;
  std::size_t simulations = 0;
  std::filesystem::path folder;
};

// A run like any other, which resumes.
Envelope FindEnvelope(const ProvingGround& ground, const EnvelopeOptions& options);

// Writes report.html into the first one's folder, and returns its path.
std::filesystem::path WriteEnvelopeReport(std::span<const Envelope> envelopes, int threads);

ResultsTable LimitsTable(std::span<const Envelope> envelopes);

// One for each axis, as `--json` prints them.
std::vector<Json> ToJsonLines(const Envelope& envelope, const std::filesystem::path& report);

}  // namespace skidpad
