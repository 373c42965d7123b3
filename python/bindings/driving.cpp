// Python objects as a driver, a simulator, a road generator or a parking lot.
#include "loans.h"
#include "skidpad/base/hash.h"
#include "skidpad/drivers/parking_agent.h"
#include "skidpad/methods/roads/generator.h"
#include "skidpad/road/road_files.h"

namespace skidpad::python {
namespace {

// Each in the order of the fields of its class in skidpad/_objects.py.
nb::tuple ToTuple(const CarState& state) {
  return nb::make_tuple(state.pose.origin.x, state.pose.origin.y, Angle(state.pose.forward),
                        state.speed_mps, state.sideways_mps, state.yaw_rate_radps, state.steer_rad);
}

CarState StateFrom(nb::handle values) {
  const auto [x, y, heading, speed, sideways, yaw_rate, steer] =
      nb::cast<std::array<double, 7>>(values);
  return {{{x, y}, Direction(heading)}, speed, sideways, yaw_rate, steer};
}

nb::tuple ToTuple(const Scene& scene, const Car& car) {
  return nb::make_tuple(ToArray(scene.road->nodes()), scene.layout.width_m,
                        scene.layout.lane_width_m, scene.layout.lane_centre_left_m(),
                        scene.conditions.seed, scene.conditions["dusk"], scene.conditions["fog"],
                        car.wheelbase_m(), car.max_steer_rad);
}

nb::tuple ToTuple(const Camera& camera) {
  return nb::make_tuple(camera.width, camera.height, Degrees(camera.vertical_fov_rad),
                        camera.offset_m.x, camera.offset_m.y, camera.height_m,
                        Degrees(camera.pitch_rad), Degrees(camera.yaw_rad));
}

Camera CameraFrom(nb::handle values) {
  const auto [width, height, fov, forward, left, up, pitch, yaw] =
      nb::cast<std::array<double, 8>>(values);
  return {static_cast<int>(width),
          static_cast<int>(height),
          Radians(fov),
          {forward, left},
          up,
          Radians(pitch),
          Radians(yaw)};
}

// Shows Python a simulator's frame without a copy. If Python still holds the array afterwards, it
// keeps those bytes, and the simulator goes on with a copy.
class FrameLoan {
 public:
  explicit FrameLoan(const Image* frame) : frame_(const_cast<Image*>(frame)) {}
  FrameLoan(const FrameLoan&) = delete;
  FrameLoan& operator=(const FrameLoan&) = delete;
  ~FrameLoan() {
    if (kept_.use_count() < 2) return;
    *kept_ = frame_->bytes;
    kept_->swap(frame_->bytes);
  }

  [[nodiscard]] nb::object Array() const {
    if (frame_ == nullptr) return nb::none();
    const nb::capsule owner(new Bytes(kept_),
                            [](void* held) noexcept { delete static_cast<Bytes*>(held); });
    return nb::ndarray<nb::numpy, const std::uint8_t>(frame_->bytes.data(),
                                                      {static_cast<std::size_t>(frame_->height),
                                                       static_cast<std::size_t>(frame_->width), 3},
                                                      owner)
        .cast();
  }

 private:
  using Bytes = std::shared_ptr<std::vector<std::uint8_t>>;

  Image* frame_;
  Bytes kept_ = std::make_shared<std::vector<std::uint8_t>>();
};

// A SimulatorError gives the verdict ERROR. Any other exception ends the command.
template <class Call>
auto CatchingBreakdowns(const Call& call) {
  const Gil gil;
  try {
    return call();
  } catch (const nb::python_error& error) {
    if (!error.matches(nb::module_::import_("skidpad._core").attr("SimulatorError"))) throw;
    throw SimulatorError(nb::str(error.value()).c_str());
  }
}

class PythonDriver final : public Driver {
 public:
  explicit PythonDriver(nb::handle adapter)
      : adapter_(Hold(nb::borrow(adapter))), rate_hz_(nb::cast<double>(adapter.attr("rate_hz"))) {
    if (const nb::object given = adapter.attr("camera"); !given.is_none()) {
      const Camera camera = CameraFrom(given);
      view_ = {camera, camera.Whole()};
    }
  }

  [[nodiscard]] std::optional<View> view() const override { return view_; }
  [[nodiscard]] double rate_hz() const override { return rate_hz_; }

  void Start(const Task& task) override {
    task_ = &task;
    act_ = CatchingBreakdowns([&] {
      return Hold(
          adapter_->attr("start")(ToTuple(task.scene, task.car), task.speed_limit_mps, task.risk));
    });
  }

  Controls Act(const Observation& seen) override {
    const auto [steer_rad, pedal] = CatchingBreakdowns([&] {
      const FrameLoan frame(seen.frame);
      return nb::cast<std::pair<double, std::optional<double>>>((*act_)(
          seen.time_s, ToTuple(seen.state), seen.place.along_m, seen.place.left_m, frame.Array()));
    });
    return {steer_rad,
            pedal ? *pedal : PedalToHold(task_->car, seen.state, task_->speed_limit_mps)};
  }

 private:
  Held adapter_;
  double rate_hz_;
  std::optional<View> view_;
  const Task* task_ = nullptr;
  Held act_;
};

class PythonSimulator final : public Simulator {
 public:
  explicit PythonSimulator(Held adapter) : adapter_(std::move(adapter)) {}

  void Reset(const Scene& scene, const Car& car, const CarState& start) override {
    CatchingBreakdowns([&] { adapter_->attr("reset")(ToTuple(scene, car), ToTuple(start)); });
  }

  void Step(const Controls& controls, double dt_s) override {
    CatchingBreakdowns([&] { adapter_->attr("step")(controls.steer_rad, controls.pedal, dt_s); });
  }

  [[nodiscard]] CarState State() const override {
    return CatchingBreakdowns([&] { return StateFrom(adapter_->attr("state")()); });
  }

  const Image& Frame(const View& view) override {
    frame_ = Image(view.camera.width, view.camera.height);
    CatchingBreakdowns([&] {
      const auto pixels = nb::cast<nb::ndarray<const std::uint8_t, nb::c_contig>>(
          adapter_->attr("frame")(ToTuple(view.camera)));
      std::copy_n(pixels.data(), std::min(pixels.size(), frame_.bytes.size()), frame_.bytes.data());
    });
    return frame_;
  }

 private:
  Held adapter_;
  Image frame_;
};

class PythonGenerator final : public RoadGenerator {
 public:
  PythonGenerator(Held adapter, GeneratorTask task)
      : adapter_(std::move(adapter)), task_(std::move(task)) {}

  std::vector<RoadTest> Propose(Rng& rng) override {
    const std::string answer = [&] {
      const Gil gil;
      if (!propose_) {
        propose_ = Hold(
            adapter_->attr("start")(rng.Seed(), task_.simulations, ToText(ToJson(task_.domain))));
      }
      return nb::cast<std::string>((*propose_)(ToText(std::exchange(outcomes_, Json::array()))));
    }();
    const Json roads = ParseJson(answer, "the generator");
    std::vector<RoadTest> batch;
    batch.reserve(roads.size());
    for (const Json& points : roads)
      batch.push_back(task_.Test(PointsFromJson(points, "the generator"), rng));
    return batch;
  }

  void Observe(const RoadTest& /*road*/, const RoadResult& result) override {
    outcomes_.push_back(ToJson(ToOutcome(result)));
  }

 private:
  Held adapter_;
  GeneratorTask task_;
  Held propose_;
  Json outcomes_ = Json::array();
};

parking::Episode PlayOutside(const Held& adapter, const parking::Configuration& lot,
                             const parking::OutsideLot::Policy& policy) {
  const auto call = [&](const char* method, const auto&... arguments) {
    return CatchingBreakdowns([&] { return Hold(adapter->attr(method)(arguments...)); });
  };
  // The policy runs between the calls, and without the GIL.
  Held moment = call("reset", lot.row_spots, lot.goal, lot.parked, lot.start_m.x, lot.start_m.y,
                     2 * kPi * lot.heading_turns);
  parking::Episode episode;
  while (true) {
    const parking::Observation seen = CatchingBreakdowns([&] {
      const auto [x, y, heading, speed] = nb::cast<std::array<double, 4>>((*moment)[0]);
      episode.path.push_back({{x, y}, heading, speed});
      episode.hit = nb::cast<std::optional<int>>((*moment)[3]);
      episode.ending = episode.hit                    ? parking::Ending::kCrash
                       : nb::cast<bool>((*moment)[4]) ? parking::Ending::kSuccess
                                                      : parking::Ending::kTimeout;
      return parking::Observation{nb::cast<parking::Features>((*moment)[1]),
                                  nb::cast<parking::Features>((*moment)[2])};
    });
    const bool ended = episode.ending != parking::Ending::kTimeout && episode.steps() > 0;
    if (ended || episode.steps() == parking::kMaxSteps) return episode;
    const parking::Action action = policy(seen);
    moment = call("step", std::clamp(action.throttle, -1.0, 1.0),
                  std::clamp(action.steering, -1.0, 1.0));
  }
}

}  // namespace

nb::object ToArray(std::span<const Vec2> points) {
  std::vector<double> values;
  values.reserve(2 * points.size());
  for (const Vec2 point : points) values.insert(values.end(), {point.x, point.y});
  return ToArray(std::move(values), {points.size(), 2});
}

void LendDriver(const std::string& name, nb::handle adapter, app::Objects& objects) {
  const PythonDriver unstarted(adapter);
  Subject subject{.name = {name},
                  .sha256 = Sha256(nb::cast<std::string>(adapter.attr("version"))),
                  .new_driver = [unstarted] { return std::make_unique<PythonDriver>(unstarted); },
                  .chooses_speed = nb::cast<bool>(adapter.attr("chooses_speed"))};
  // The defaults of a camera model, or of the planner.
  if (unstarted.view()) {
    subject.default_domain.jitter = 1;
  } else if (subject.chooses_speed) {
    subject.default_domain.speed_limit_kmh = 70;
  }
  objects.subjects[name] = {.driver = name,
                            .own_driver = std::make_shared<Subject>(std::move(subject))};
}

void LendSimulator(const std::string& name, nb::handle adapter, app::Objects& objects) {
  objects.simulator = std::make_shared<OutsideSimulator>(
      name, [held = Hold(nb::borrow(adapter))] { return std::make_unique<PythonSimulator>(held); });
}

void LendGenerator(const std::string& name, nb::handle adapter, app::Objects& objects) {
  const auto kept_name = std::make_shared<std::string>(name);
  const auto make = [kept_name, held = Hold(nb::borrow(adapter))](const GeneratorTask& task) {
    return std::make_unique<PythonGenerator>(held, task);
  };
  objects.generators[name] = {*kept_name, make};
}

void LendLot(const std::string& name, nb::handle adapter, app::Objects& objects) {
  objects.lot = std::make_shared<parking::OutsideLot>(
      name, std::bind_front(PlayOutside, Hold(nb::borrow(adapter))));
}

}  // namespace skidpad::python
