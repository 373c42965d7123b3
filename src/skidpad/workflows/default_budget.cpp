#include "skidpad/workflows/default_budget.h"

#include "skidpad/base/parallel.h"
#include "skidpad/base/text.h"
#include "skidpad/drivers/fitting/network_facts.h"

namespace skidpad {
namespace {

std::optional<double> SecondsADrive(const Subject& subject, const Domain& domain) {
  const std::optional<double> frame_s = SecondsAFrame(subject);
  if (!frame_s) return std::nullopt;
  const double length_m = 0.9 * std::min(domain.map_size_m, 200.0);
  return *frame_s * subject.new_driver()->rate_hz() *
         (2 + length_m / FromKmh(domain.speed_limit_kmh));
}

}  // namespace

std::optional<double> SecondsAFrame(const Subject& subject) {
  if (subject.outside != nullptr) return std::nullopt;
  if (subject.planner) return 1e-6;
  if (!subject.model || subject.model->network()->files.empty()) return std::nullopt;
  const ModelCard& card = subject.model->card();
  return SecondsAFrame(*subject.model->network(), card.input_shapes, card.program.get(),
                       1.0 * card.image.width * card.image.height);
}

std::size_t DefaultDrives(const Subject& subject, const Domain& domain) {
  constexpr double kCoreSeconds = 80;
  constexpr std::size_t kLeast = 100;
  if (subject.planner) return 10'000;
  const std::optional<double> drive_s = SecondsADrive(subject, domain);
  if (!drive_s) return subject.outside != nullptr ? kLeast : 400;
  return std::clamp<std::size_t>(std::lround(kCoreSeconds / *drive_s / 50) * 50, kLeast, 2000);
}

std::string Forecast(const Subject& subject, const Domain& domain, Budget budget, int threads) {
  const auto words = [](double seconds) {
    return seconds < 100    ? fmt::format("{:.0f} s", 5 * std::ceil(seconds / 5))
           : seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                            : fmt::format("{:.1f} h", seconds / 3600);
  };
  if (budget.unit == Budget::Unit::kSeconds)
    return fmt::format("This should take about {}.", words(budget.amount));
  const std::string drives = Counted(static_cast<std::size_t>(budget.amount), "drive");
  const std::optional<double> drive_s = SecondsADrive(subject, domain);
  if (!drive_s) return fmt::format("This will take {}.", drives);
  // Patches, causes and the report add about a half.
  const double cores = std::min(threads, AvailableThreads());
  return fmt::format("{}, which should take about {} on {}.", drives,
                     words(1.5 * budget.amount * *drive_s / cores), Counted(threads, "thread"));
}

}  // namespace skidpad
