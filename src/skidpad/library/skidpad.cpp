#include "skidpad/skidpad.h"

#include "skidpad/base/hash.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/toml.h"
#include "skidpad/base/version.h"
#include "skidpad/workflows/search.h"

namespace skidpad {
namespace {

class SteeringDriver final : public Driver {
 public:
  SteeringDriver(const v1::Driver& driver, const std::optional<View>& view)
      : driver_(driver), view_(view) {}

  [[nodiscard]] std::optional<View> view() const override { return view_; }

  void Start(const Task& task) override {
    task_ = &task;
    steering_ = driver_.start();
    if (!steering_) throw InputError("{}: start() returned no function", driver_.name);
  }

  Controls Act(const Observation& observation) override {
    const Car& car = task_->car;
    const Scene& scene = task_->scene;
    double along_m = observation.place.along_m - car.rear_axle_m;
    for (v1::Point& point : lane_) {
      const Vec2 local = observation.state.pose.ToLocal(
          scene.road->PoseAt(along_m++, scene.layout.lane_centre_left_m()).origin);
      point = {local.x + car.rear_axle_m, local.y};
    }
    v1::Observation seen{observation.time_s, observation.state.speed_mps, car.wheelbase_m(), lane_};
    if (observation.frame != nullptr) seen.frame = observation.frame->bytes;
    return {steering_(seen), PedalToHold(car, observation.state, task_->speed_limit_mps)};
  }

 private:
  const v1::Driver& driver_;
  std::optional<View> view_;
  const Task* task_ = nullptr;
  v1::Steering steering_;
  std::array<v1::Point, 51> lane_{};
};

View ViewOf(const v1::Camera& given) {
  constexpr Interval kSides{1, kMaxCameraPixelsASide};
  if (!kSides.Contains(given.width) || !kSides.Contains(given.height) ||
      !Interval{Radians(1), Radians(170)}.Contains(given.vertical_fov_rad)) {
    throw InputError(
        "camera of {} by {} pixels and {} rad: must have 1 to {} pixels a side, and see 1 to 170 "
        "degrees",
        given.width, given.height, given.vertical_fov_rad, kMaxCameraPixelsASide);
  }
  const Camera camera{given.width, given.height, given.vertical_fov_rad};
  return {camera, camera.Whole()};
}

Subject SubjectOf(const v1::Driver& driver) {
  if (driver.name.empty() || !driver.start) throw InputError("a driver needs a name and start()");
  const auto view = driver.camera ? std::optional(ViewOf(*driver.camera)) : std::nullopt;
  const v1::Camera camera = driver.camera.value_or(v1::Camera{0, 0, 0});
  return {.name = {driver.name},
          .sha256 = Sha256(fmt::format("{} {} {} {}", camera.width, camera.height,
                                       camera.vertical_fov_rad, driver.revision)),
          .new_driver = [&driver, view] { return std::make_unique<SteeringDriver>(driver, view); }};
}

v1::Summary TestLoaded(const std::function<Subject()>& load, const v1::Options& options) try {
  if (options.threads < 0 || options.threads > 1024)
    throw InputError("threads = {}: must be from 0 to 1024", options.threads);
  const SearchOptions search{
      options.seed,
      Budget::Parse(options.budget),
      {options.max_failures, options.max_crossings, options.min_speed_kmh},
      {options.out, options.threads > 0 ? options.threads : AvailableThreads()}};
  if (!search.budget && !options.budget.empty())
    throw InputError("budget = '{}': must be a count such as 500, or a time such as 90s",
                     options.budget);
  const Subject subject = load();
  const Json domain = ParseToml(options.domain, "domain");
  const RunSummary found = TestSubject(
      subject, subject.DomainWith(std::array{Fields(domain, "domain", kDomainKeys)}), search);
  v1::Summary summary{found.judgement.passed(),
                      found.judgement.reason,
                      found.total.simulations,
                      found.total.failures,
                      found.distinct.size(),
                      {found.cases.begin(), found.cases.end()},
                      found.report,
                      found.judgement.ruling == Ruling::kInconclusive};
  for (const Cause& cause : found.causes)
    summary.causes.push_back({cause.title, cause.attack, cause.needs, cause.file, cause.count});
  return summary;
} catch (const InputError& error) {
  throw std::invalid_argument(error.what());
}

}  // namespace

std::string v1::Version() { return std::string(ProgramVersion()); }

v1::Summary v1::Test(const std::string& model, const Options& options) {
  return TestLoaded([&] { return LoadSubject({model}); }, options);
}

v1::Summary v1::Test(const Driver& driver, const Options& options) {
  return TestLoaded([&] { return SubjectOf(driver); }, options);
}

}  // namespace skidpad
