// skidpad._core. It runs the program's own commands, with options and results as JSON text.
#include <future>
#include <thread>

#include "commands.h"
#include "loans.h"
#include "skidpad/base/python.h"
#include "skidpad/base/text.h"
#include "skidpad/base/version.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/methods/roads/road_suite.h"
#include "skidpad/methods/roads/sbft_results.h"
#include "skidpad/run/run_folder.h"
#include "skidpad/stats/intervals.h"

namespace skidpad::python {
namespace {

// Each loan is (kind, name, adapter).
std::shared_ptr<Host> HostWith(const nb::list& loans) {
  using Lend = void (*)(const std::string&, nb::handle, Host&);
  const std::map<std::string, Lend> by_kind{{"driver", LendDriver},
                                            {"simulator", LendSimulator},
                                            {"generator", LendGenerator},
                                            {"lot", LendLot},
                                            {"network", LendNetwork}};
  auto host = std::make_shared<Host>();
  for (const nb::handle loan : loans)
    by_kind.at(nb::cast<std::string>(loan[0]))(nb::cast<std::string>(loan[1]), loan[2], *host);
  const std::filesystem::path package =
      nb::cast<std::string>(nb::module_::import_("skidpad").attr("__file__"));
  host->loans.emplace(
      "", PythonHome{nb::cast<std::string>(nb::module_::import_("sys").attr("executable")),
                     package.parent_path().parent_path()});
  return host;
}

// Python handles signals only on its main thread, so this one waits while another works. Ctrl-C
// stops the work at its next check. A second one leaves it behind, so `work` owns all that it uses.
void RunInterruptibly(const std::shared_ptr<Host>& host, std::function<void()> work) {
  std::packaged_task<void()> task([host, job = std::move(work)] {
    const HostScope scope(host.get());
    job();
  });
  std::future<void> finished = task.get_future();
  std::thread worker(std::move(task));
  std::exception_ptr interruption;
  while (worker.joinable()) {
    {
      const nb::gil_scoped_release unlocked;
      if (finished.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready)
        worker.join();
    }
    if (PyErr_CheckSignals() == 0) continue;
    interruption = std::make_exception_ptr(nb::python_error());
    if (host->interrupted.exchange(true) && worker.joinable()) worker.detach();
  }
  if (interruption) std::rethrow_exception(interruption);
  finished.get();
}

app::Command CommandNamed(const std::string& name) {
  const std::vector<app::Command> commands = app::Commands();
  std::vector<std::string_view> names;
  names.reserve(commands.size());
  for (const app::Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw InputError("'{}': no such command. {}", Excerpt(name), SuggestName(name, names));
}

// Whether the gate was passed, and the result lines as a list.
std::pair<bool, std::string> RunCommand(const std::string& name, const std::string& options,
                                        const nb::list& loans) {
  struct Call {
    app::Command command;
    Json given;
    Json lines = Json::array();
    app::Exit exit = app::Exit::kDone;
  };
  const auto call = std::make_shared<Call>(Call{CommandNamed(name), ParseJson(options, name)});
  call->command.flags.insert(call->command.flags.end(),
                             {{"config", "FILE"}, {"json"}, app::ThreadsFlag()});
  call->given["json"] = true;
  const std::shared_ptr<Host> host = HostWith(loans);
  host->take_result = [call](const Json& line) { call->lines.push_back(line); };
  RunInterruptibly(host, [call] {
    call->exit = call->command.run(app::Arguments(call->given, call->command.flags));
  });
  return {call->exit == app::Exit::kDone, ToText(call->lines)};
}

// Keeps a frame of each moment at which the drive loop looks at the car.
class Filming final : public Simulator {
 public:
  Filming(std::unique_ptr<Simulator> inner, const Camera& camera, std::vector<std::uint8_t>& film)
      : inner_(std::move(inner)), view_{camera, camera.Whole()}, film_(film) {}

  void Reset(const Scene& scene, const Car& car, const CarState& start) override {
    inner_->Reset(scene, car, start);
  }
  void Step(const Controls& controls, double dt_s) override { inner_->Step(controls, dt_s); }
  [[nodiscard]] CarState State() const override {
    StopIfInterrupted();
    const Image& frame = inner_->Frame(view_);
    film_.insert(film_.end(), frame.bytes.begin(), frame.bytes.end());
    return inner_->State();
  }
  const Image& Frame(const View& view) override { return inner_->Frame(view); }

 private:
  std::unique_ptr<Simulator> inner_;
  View view_;
  std::vector<std::uint8_t>& film_;
};

struct Traced {
  RoadDrive driven;
  Camera camera;
  std::vector<std::uint8_t> film;
};

void TraceInto(Traced& traced, const Json& given) {
  const app::Arguments arguments(
      given,
      app::Join({{{"road_points"}, {"stored"}, {"frames"}, app::SeedFlag(), app::ThreadsFlag()},
                 app::DriverFlags(),
                 app::DomainFlags()}));
  const bool stored = arguments.Has("stored");
  Subject subject =
      LoadSubject(stored ? StoredSubjectFromJson(given["stored"].at("subject"), "subject")
                               .NameOr(arguments.Driver(""))
                         : arguments.Driver());
  const Domain domain = subject.DomainWith(arguments.DomainLayers());
  const RoadCase test = stored ? RoadCaseFrom(CaseFromJson(given["stored"].at("case"), "case"),
                                              "trace", arguments.DomainLayers())
                               : RoadCase{InItsWorld(PointsFromJson(given["road_points"], "road"),
                                                     domain, arguments.Seed()),
                                          SuiteDomain{domain, arguments.DomainLayers()}.For({})};
  if (const std::optional<View> view = subject.new_driver()->view()) traced.camera = view->camera;
  if (arguments.Switch("frames")) {
    subject.new_simulator = [&traced, inner = subject.new_simulator] {
      return std::make_unique<Filming>(inner(), traced.camera, traced.film);
    };
  }
  traced.driven = ExamineRoad(test, subject);
}

// The outcome, the road's nodes, a row for each sample, and the frames.
nb::tuple Trace(const std::string& options, const nb::list& loans) {
  const auto traced = std::make_shared<Traced>();
  RunInterruptibly(HostWith(loans),
                   [traced, given = ParseJson(options, "trace")] { TraceInto(*traced, given); });
  const auto& [result, scene, drive] = traced->driven;
  constexpr std::size_t kColumns = 14;
  std::vector<double> rows;
  rows.reserve(kColumns * drive.samples.size());
  for (const auto& [time_s, state, place, oob_share, margin_m, controls] : drive.samples) {
    rows.insert(rows.end(), {time_s, state.pose.origin.x, state.pose.origin.y,
                             Angle(state.pose.forward), state.speed_mps, state.sideways_mps,
                             state.yaw_rate_radps, state.steer_rad, place.along_m, place.left_m,
                             oob_share, margin_m, controls.steer_rad, controls.pedal});
  }
  const auto width = static_cast<std::size_t>(traced->camera.width);
  const auto height = static_cast<std::size_t>(traced->camera.height);
  const std::size_t frames = traced->film.size() / (3 * width * height);
  return nb::make_tuple(ToText(ToJson(OutcomeWithPath(traced->driven))),
                        ToArray(scene.road ? scene.road->nodes() : std::span<const Vec2>()),
                        ToArray(std::move(rows), {drive.samples.size(), kColumns}),
                        ToArray(std::move(traced->film), {frames, height, width, 3}));
}

using Pairs = std::vector<std::array<double, 2>>;

std::vector<Vec2> PointsOf(const Pairs& pairs) {
  std::vector<Vec2> points(pairs.size());
  std::ranges::transform(pairs, points.begin(),
                         [](const auto& pair) { return Vec2{pair[0], pair[1]}; });
  return points;
}

// Drives and scores the tests of one run of the SBFT drop-in.
class SbftTrack {
 public:
  SbftTrack(const std::string& driver, const std::string& settings, std::uint64_t seed)
      : subject_(LoadSubject({driver})), seed_(seed) {
    const Json given = ParseJson(settings, "settings");
    domain_ = subject_.DomainWith(std::array{Fields(given, "", kDomainKeys)});
  }

  std::string Drive(const Pairs& points) {
    const RoadTest road = InItsWorld(PointsOf(points), domain_, seed_);
    const RoadDrive driven = ExamineRoad({road, domain_}, subject_);
    last_ = SbftTestOf(road, driven, domain_);
    return ToText(last_);
  }
  // Apart from driving it, because a test that ends after the budget does not count.
  void CountLast() { ScoreSbftTest(last_, "the last test", domain_.rules, keeper_); }
  [[nodiscard]] std::string OobStats() const { return OobStatsOf(keeper_.Result()); }

 private:
  Subject subject_;
  Domain domain_;
  std::uint64_t seed_;
  Scorekeeper keeper_{Scorekeeper::kPipelineStretches};
  Json last_;
};

void DefineRunFolders(nb::module_& module) {
  module.def("read_manifest", [](const std::string& folder) {
    const Manifest manifest = ReadManifest(folder);
    return ToText(Json{{"command", manifest.command},
                       {"seed", manifest.seed},
                       {"settings", manifest.settings},
                       {"subject", manifest.subject},
                       {"program_version", manifest.program_version}});
  });
  module.def("read_case", [](const std::string& path) { return ToText(ReadCaseFile(path)); });
  nb::class_<JournalReader>(module, "Journal")
      .def(nb::init<std::string>())
      .def("next", [](JournalReader& journal) {
        const std::optional<JournalEntry> entry = journal.Next();
        return entry ? ToText(*entry) : "";
      });
  module.def("wilson_interval", [](std::size_t hits, std::size_t trials) {
    const Interval interval = WilsonInterval(hits, trials);
    return std::pair(interval.low, interval.high);
  });
}

void DefineSbft(nb::module_& module) {
  module.def("sbft_nodes", [](const Pairs& points) {
    return ToArray(Road(PointsOf(points), Rules::kSbft).nodes());
  });
  module.def("sbft_broken_rule", [](const Pairs& points, double map_size_m) {
    return BrokenRule(Road(PointsOf(points), Rules::kSbft), {map_size_m});
  });
  nb::class_<SbftTrack>(module, "SbftTrack")
      .def(nb::init<std::string, std::string, std::uint64_t>())
      .def("drive", &SbftTrack::Drive, nb::call_guard<nb::gil_scoped_release>())
      .def("count_last", &SbftTrack::CountLast)
      .def("oob_stats", &SbftTrack::OobStats);
}

}  // namespace
}  // namespace skidpad::python

NB_MODULE(_core, module) {
  using namespace skidpad;
  namespace nb = nanobind;
  // A generator's thread that is left running keeps its objects, which is no leak of the user's.
  nb::set_leak_warnings(false);
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<SimulatorError> simulator_error(module, "SimulatorError", PyExc_RuntimeError);
  module.def("version", ProgramVersion);
  module.def("run", python::RunCommand);
  module.def("trace", python::Trace);
  python::DefineRunFolders(module);
  python::DefineSbft(module);
}
