// skidpad._core. Keywords and results cross as JSON text.
#include <future>
#include <thread>

#include "commands.h"
#include "console.h"
#include "loans.h"
#include "skidpad/base/text.h"
#include "skidpad/base/version.h"
#include "skidpad/run/run_folder.h"
#include "skidpad/stats/intervals.h"

namespace skidpad::python {

std::shared_ptr<const app::Arguments> ArgumentsOf(const std::string& options,
                                                  std::vector<app::Flag> flags,
                                                  const nb::list& loans) {
  using Lend = void (*)(const std::string&, nb::handle, app::Objects&);
  const std::map<std::string, Lend> by_kind{{"driver", LendDriver},
                                            {"simulator", LendSimulator},
                                            {"generator", LendGenerator},
                                            {"lot", LendLot},
                                            {"network", LendNetwork}};
  app::Objects objects;
  for (const nb::handle loan : loans)
    by_kind.at(nb::cast<std::string>(loan[0]))(nb::cast<std::string>(loan[1]), loan[2], objects);
  flags.insert(flags.end(), {{"config", "FILE"}, {"json"}, app::ThreadsFlag()});
  Json given = ParseJson(options, "the keywords");
  given["json"] = true;
  return std::make_shared<const app::Arguments>(given, flags, std::move(objects));
}

// Python handles signals only on its main thread, so this one waits while another works.
void RunInterruptibly(std::function<void()> work, std::function<void(const Json&)> take_result) {
  const auto host = std::make_shared<Host>();
  host->take_result = std::move(take_result);
  const std::filesystem::path package =
      nb::cast<std::string>(nb::module_::import_("skidpad").attr("__file__"));
  host->python = {nb::cast<std::string>(nb::module_::import_("sys").attr("executable")),
                  package.parent_path().parent_path()};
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

namespace {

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

// The result lines of any command, as a list.
std::string RunCommand(const std::string& name, const std::string& options, const nb::list& loans) {
  const app::Command command = CommandNamed(name);
  const auto lines = std::make_shared<Json>(Json::array());
  RunInterruptibly([command, arguments = ArgumentsOf(options, command.flags,
                                                     loans)] { command.run(*arguments); },
                   [lines](const Json& line) { lines->push_back(line); });
  return ToText(*lines);
}

// The same typed functions that the command line and the C++ interface call.
void DefineJobs(nb::module_& module) {
  const auto define = [&](const char* name, Json (*job)(const app::Arguments&)) {
    module.def(name, [name, job](const std::string& options, const nb::list& loans) {
      const auto result = std::make_shared<Json>();
      RunInterruptibly(
          [job, result, given = ArgumentsOf(options, CommandNamed(name).flags, loans)] {
            *result = job(*given);
          });
      return ToText(*result);
    });
  };
  define("test", [](const app::Arguments& given) {
    const nn::DeviceScope device = app::UseDevice(given);
    return ToJson(
        Test(given.Driver(), given.DomainLayers(), app::WithProgress(app::SearchOptionsOf(given))));
  });
  define("doctor", [](const app::Arguments& given) {
    return ToJson(Doctor(given.Driver(), given.DomainLayers(), app::DoctorOptionsOf(given)));
  });
  define("regress", [](const app::Arguments& given) {
    return ToJson(Regress(app::WithProgress(app::RegressOptionsOf(given))));
  });
  define("shrink", [](const app::Arguments& given) {
    return ToJson(
        ShrinkCase(given.Text("case"), given.Driver(""), given.DomainLayers(), given.Text("out")));
  });
  define("drive", [](const app::Arguments& given) {
    Json lines = Json::array();
    app::RoadNotes notes;
    DriveRoads(given.Text("roads"), LoadSubject(given.Driver()), given.DomainLayers(),
               app::SuiteOptionsOf(given), [&](const RoadRecord& road, const RoadResult& result) {
                 notes.Print(road.notes);
                 lines.push_back(ToJson(road, result));
               });
    return lines;
  });
}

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
  python::DefineJobs(module);
  python::DefineTrace(module);
  python::DefineEnvironment(module);
  python::DefineRunFolders(module);
}
