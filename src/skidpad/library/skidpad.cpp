#include "skidpad/skidpad.h"

#include "skidpad/base/hash.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/toml.h"
#include "skidpad/base/version.h"
#include "skidpad/methods/roads/road_suite.h"
#include "skidpad/workflows/regress.h"
#include "skidpad/workflows/replay.h"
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

// What every job is given.
struct Call {
  SubjectName subject;
  std::span<const Fields> domain;
  std::optional<Budget> budget;
  RunOptions run;
};

template <class Job>
auto Checked(const v1::Model& model, const v1::Options& options, const Job& job) try {
  const Json numbers{{"threads", options.threads},
                     {"max_crossings", options.max_crossings},
                     {"min_speed_kmh", options.min_speed_kmh.value_or(0)}};
  const Fields fields(numbers, "options", {"threads", "max_crossings", "min_speed_kmh"});
  std::ignore = fields.Number("max_crossings", kShare) + fields.Number("min_speed_kmh", {0, 300});
  const Json toml = ParseToml(options.domain, "domain");
  const std::array domain{Fields(toml, "domain", DomainKeys())};
  Call call{{},
            domain,
            Budget::Parse(options.budget),
            {options.out,
             fields.Integer("threads", {0, 1024}) > 0 ? options.threads : AvailableThreads()}};
  if (!call.budget && !options.budget.empty())
    throw InputError("budget = '{}': {}", options.budget, Budget::kRule);
  if (const auto* driver = std::get_if<v1::Driver>(&model)) {
    call.subject = {.driver = driver->name,
                    .own_driver = std::make_shared<Subject>(SubjectOf(*driver))};
  } else {
    call.subject.driver = std::get<std::string>(model);
  }
  return job(call);
} catch (const InputError& error) {
  throw std::invalid_argument(error.what());
}

v1::Summary SummaryOf(const Judgement& judgement, std::size_t simulations,
                      std::vector<std::filesystem::path> cases, std::filesystem::path report) {
  return {judgement.passed(),
          judgement.reason,
          simulations,
          cases.size(),
          0,
          std::move(cases),
          std::move(report),
          judgement.ruling == Ruling::kInconclusive};
}

v1::Summary TestAny(const v1::Model& model, const v1::Options& options) {
  return Checked(model, options, [&](const Call& call) {
    const RunSummary found =
        Test(call.subject, call.domain,
             {options.seed,
              call.budget,
              {options.max_failures, options.max_crossings, options.min_speed_kmh},
              call.run});
    v1::Summary summary = SummaryOf(found.judgement, found.total.simulations,
                                    {found.cases.begin(), found.cases.end()}, found.report);
    summary.distinct_failures = found.distinct.size();
    for (const Cause& cause : found.causes)
      summary.causes.push_back({cause.title, cause.attack, cause.needs, cause.file, cause.count});
    return summary;
  });
}

}  // namespace

std::string v1::Version() { return std::string(ProgramVersion()); }

v1::Summary v1::Test(const std::string& model, const Options& options) {
  return TestAny(model, options);
}
v1::Summary v1::Test(const Driver& driver, const Options& options) {
  return TestAny(driver, options);
}

v1::Checkup v1::Doctor(const Model& model, const Options& options) {
  return Checked(model, options, [&](const Call& call) {
    const DoctorResult result = skidpad::Doctor(
        call.subject, call.domain,
        {.folder = options.out.empty() ? kDoctorFolder : options.out, .threads = call.run.threads});
    return Checkup{result.checkup.ok(), result.checkup.findings, result.fitted_card};
  });
}

v1::Summary v1::Regress(const std::filesystem::path& baseline, const Model& model,
                        const Options& options) {
  return Checked(model, options, [&](const Call& call) {
    const Regression found = skidpad::Regress({.baseline = baseline,
                                               .subject = call.subject,
                                               .overrides = call.domain,
                                               .budget = call.budget,
                                               .seed = options.seed,
                                               .run = call.run});
    const Json line = ToJson(found);
    return SummaryOf(found.judgement, found.simulations, line["cases"], found.Report());
  });
}

std::vector<v1::Outcome> v1::Drive(const std::filesystem::path& roads, const Model& model,
                                   const Options& options) {
  return Checked(model, options, [&](const Call& call) {
    std::vector<Outcome> outcomes;
    DriveRoads(roads, LoadSubject(call.subject), call.domain, {options.seed, call.run.threads},
               [&](const RoadRecord& road, const RoadResult& result) {
                 outcomes.push_back({road.id, std::string(NameOf(result.verdict, kVerdictNames)),
                                     result.reason, result.min_margin_m});
               });
    return outcomes;
  });
}

std::string v1::Shrink(const std::filesystem::path& failing, const Model& model,
                       const std::filesystem::path& out, const Options& options) {
  return Checked(model, options, [&](const Call& call) {
    return ShrinkCase(failing, call.subject, call.domain, out).shrinkage.what_matters;
  });
}

}  // namespace skidpad
