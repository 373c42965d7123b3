// The drive loop, stepped by skidpad/gym.py.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "loans.h"
#include "skidpad/methods/roads/road_runner.h"

namespace skidpad::python {
namespace {

class Environment {
 public:
  // Of the subject it takes only the camera, the rate and the domain.
  Environment(const std::string& options, const nb::list& loans)
      : given_(ArgumentsOf(
            options, app::Join({app::DriverFlags(), {app::MinRadiusFlag()}, app::DomainFlags()}),
            loans)) {
    const Subject subject = LoadSubject(given_->Driver());
    const std::unique_ptr<Driver> driver = subject.new_driver();
    domain_ = {subject.DomainWith(given_->DomainLayers()), given_->DomainLayers()};
    if (const std::optional<View> view = driver->view()) camera = view->camera;
    rate_hz = driver->rate_hz();
  }

  // Null points ask for a random road.
  void Reset(const std::string& points, std::uint64_t seed) {
    const Json given = ParseJson(points, "the road");
    Rng rng(seed, "environment");
    const RoadRecord road{.points = given.is_null()
                                        ? RandomRoad(domain_.domain.Roads(), rng).points()
                                        : PointsFromJson(given, "the road")};
    if (const std::string problem = CheckRoad(road, domain_).message; !problem.empty())
      throw InputError("the road is invalid: {}", problem);
    const auto [test, settings] = CaseOfRoad(road, domain_, seed);
    loop_.emplace(
        settings.SceneOf(std::make_shared<Road>(test.points, settings.rules), test.conditions),
        settings.Driving(), rate_hz);
  }

  void Step(double steer_rad, std::optional<double> pedal) {
    if (!loop_ || loop_->done()) throw InputError("no drive is under way. Call reset() first");
    const Task& task = loop_->task();
    loop_->Step({steer_rad,
                 pedal.value_or(PedalToHold(task.car, loop_->now().state, task.speed_limit_mps))});
  }

  // The frame, the sample, and the drive's end if it has come.
  nb::tuple Look() {
    const Image& frame = loop_.value().Frame({camera, camera.Whole()});
    return nb::make_tuple(ToArray(frame.bytes, {static_cast<std::size_t>(frame.height),
                                                static_cast<std::size_t>(frame.width), 3}),
                          RowOf(loop_->now()), loop_->drive.end);
  }

  [[nodiscard]] double MaxSteerRad() const { return MakeCar(domain_.domain.car).max_steer_rad; }

  Camera camera;
  double rate_hz;

 private:
  std::shared_ptr<const app::Arguments> given_;
  SuiteDomain domain_;
  std::optional<DriveLoop> loop_;
};

}  // namespace

void DefineEnvironment(nb::module_& module) {
  nb::class_<Environment>(module, "Environment")
      .def(nb::init<const std::string&, const nb::list&>())
      .def("reset", &Environment::Reset)
      .def("step", &Environment::Step, nb::arg(), nb::arg().none())
      .def("look", &Environment::Look)
      .def_ro("rate_hz", &Environment::rate_hz)
      .def_prop_ro("max_steer_rad", &Environment::MaxSteerRad)
      .def_prop_ro("frame_shape", [](const Environment& self) {
        return nb::make_tuple(self.camera.height, self.camera.width, 3);
      });
}

}  // namespace skidpad::python
