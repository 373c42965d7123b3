// One drive, with every step of it.
#include <nanobind/stl/string.h>

#include "loans.h"
#include "skidpad/methods/roads/road_runner.h"

namespace skidpad::python {
namespace {

struct Traced {
  RoadDrive driven;
  Camera camera;
  std::vector<std::uint8_t> film;
};

void TraceInto(Traced& traced, const app::Arguments& given) {
  const Json stored = given.Has("stored") ? given.For("stored").Value("stored") : Json();
  const Subject subject = LoadSubject(
      stored.is_null()
          ? given.Driver()
          : StoredSubjectFromJson(stored.at("subject"), "subject").NameOr(given.Driver("")));
  const RoadCase test =
      stored.is_null()
          ? CaseOfRoad(
                {.points = PointsFromJson(given.For("road_points").Value("road_points"), "road")},
                {subject.DomainWith(given.DomainLayers()), given.DomainLayers()}, given.Seed())
          : RoadCaseFrom(CaseFromJson(stored.at("case"), "case"), "trace", given.DomainLayers());
  if (const std::optional<View> view = subject.new_driver()->view()) traced.camera = view->camera;
  traced.driven = ExamineRoad(test, subject, [&, films = given.Switch("frames")](DriveLoop& loop) {
    StopIfInterrupted();
    if (!films) return;
    const Image& frame = loop.Frame({traced.camera, traced.camera.Whole()});
    traced.film.insert(traced.film.end(), frame.bytes.begin(), frame.bytes.end());
  });
}

// The outcome, the road's nodes, a row for each sample, and the frames.
nb::tuple Trace(const std::string& options, const nb::list& loans) {
  const auto traced = std::make_shared<Traced>();
  const auto flags = app::Join({{{"road_points"}, {"stored"}, {"frames"}, app::SeedFlag()},
                                app::DriverFlags(),
                                app::DomainFlags()});
  RunInterruptibly(
      [traced, given = ArgumentsOf(options, flags, loans)] { TraceInto(*traced, *given); });
  const auto& [result, scene, drive] = traced->driven;
  std::vector<double> rows;
  for (const DriveSample& sample : drive.samples)
    std::ranges::copy(RowOf(sample), std::back_inserter(rows));
  const auto width = static_cast<std::size_t>(traced->camera.width);
  const auto height = static_cast<std::size_t>(traced->camera.height);
  const std::size_t frames = traced->film.size() / (3 * width * height);
  return nb::make_tuple(ToText(ToJson(OutcomeWithPath(traced->driven))),
                        ToArray(scene.road ? scene.road->nodes() : std::span<const Vec2>()),
                        ToArray(std::move(rows), {drive.samples.size(), RowOf({}).size()}),
                        ToArray(std::move(traced->film), {frames, height, width, 3}));
}

}  // namespace

std::array<double, 14> RowOf(const DriveSample& sample) {
  const auto& [time_s, state, place, oob_share, margin_m, controls] = sample;
  return {time_s,
          state.pose.origin.x,
          state.pose.origin.y,
          Angle(state.pose.forward),
          state.speed_mps,
          state.sideways_mps,
          state.yaw_rate_radps,
          state.steer_rad,
          place.along_m,
          place.left_m,
          oob_share,
          margin_m,
          controls.steer_rad,
          controls.pedal};
}

void DefineTrace(nb::module_& module) { module.def("trace", Trace); }

}  // namespace skidpad::python
