#include "skidpad/drivers/subject.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/text.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/planner.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr auto kBuiltinDrivers =
    std::to_array<std::string_view>({"planner", kFirstPlanner, "dave2", "dave2-82k", "dave2-82k-b",
                                     "dave2-82k-c", "pilotnet", "pilotnet-sbft"});

bool IsBuiltin(const std::string& driver) {
  return std::ranges::count(kBuiltinDrivers, driver) > 0;
}

bool IsPlanner(const std::string& driver) {
  return driver == "planner" || driver == kFirstPlanner ||
         Lowercase(fs::path(driver).extension().string()) == ".toml";
}

fs::path Absolute(const fs::path& path) {
  return path.empty() ? path : fs::absolute(path).lexically_normal();
}

// The subject holds its card already. `version` stands for weights that are in no file.
void AddCameraModel(const std::shared_ptr<const nn::Network>& network, const std::string& version,
                    Subject& subject) {
  subject.model = std::make_shared<CameraModel>(
      network, ParseModelCard(*subject.card_toml, subject.card_where, *network));
  subject.sha256 = Sha256(ToText(*subject.card_toml) + version, network->files);
  subject.new_driver = [model = subject.model] { return model->NewDriver(); };
  subject.chooses_speed = subject.model->card().throttle.has_value();
  subject.default_domain.jitter = 1;
  if (const Fields card(*subject.card_toml, subject.card_where, CardTables()); card.Has("origin")) {
    const Fields origin = card.Table("origin", {"model", "sha256", "retrained"});
    subject.origin = {origin.Text("model"), origin.Text("sha256", ""),
                      origin.Text("retrained", "for this simulator")};
  }
}

}  // namespace

Domain Subject::DomainWith(std::span<const Fields> overrides) const {
  std::vector<Fields> layers;
  if (card_toml)
    layers.push_back(Fields(*card_toml, card_where, CardTables()).Table("domain", DomainKeys()));
  layers.insert(layers.end(), overrides.begin(), overrides.end());
  Domain domain = NewDomain(default_domain, layers);
  if (outside && domain.world->recording)
    throw InputError("{} has a world of its own, and cannot show a recorded one", outside->name);
  return domain;
}

std::string Subject::Label() const { return fs::path(name.driver).filename().string(); }

std::vector<std::string> Subject::Caveats() const {
  std::vector<std::string> caveats;
  if (origin) {
    caveats.push_back(
        fmt::format("{} is not the original {}: it was retrained {}. What is found here may not "
                    "hold for the original.",
                    Label(), origin->model, origin->retrained));
  }
  if (!guessed_keys.empty()) {
    caveats.push_back(fmt::format("The card only guesses {}. A wrong guess can cause failures.",
                                  fmt::join(guessed_keys, ", ")));
  }
  if (!fitted_keys.empty()) {
    caveats.push_back(fmt::format(
        "The weights are unchanged, but these keys of the card were fitted to make them drive: {}. "
        "With another camera or road, the findings may differ.",
        fmt::join(fitted_keys, ", ")));
  }
  return caveats;
}

std::optional<fs::path> ModelPathOf(const SubjectName& name) {
  const std::string& driver = name.driver;
  if (name.own_driver || name.network || IsPlanner(driver)) return std::nullopt;
  if (IsBuiltin(driver)) return BundledModels() / (driver + ".onnx");
  std::error_code ignored;
  if (!fs::exists(driver, ignored)) {
    throw InputError("{}: no such file or built-in driver. {}", driver,
                     SuggestName(driver, kBuiltinDrivers));
  }
  return driver;
}

Subject LoadSubject(const SubjectName& name) {
  Subject subject = name.own_driver ? *name.own_driver : Subject{{name.driver}};
  subject.outside = name.simulator;
  if (name.network) {
    subject.card_toml = name.network->card;
    subject.card_where = name.network->card_where;
    AddCameraModel(name.network->load(), name.network->version, subject);
  }
  if (name.own_driver || name.network) return subject;
  subject.name = {IsBuiltin(name.driver) ? name.driver : Absolute(name.driver).string(),
                  Absolute(name.card)};
  const std::optional<fs::path> path = ModelPathOf(name);
  if (!path) {
    if (!name.card.empty())
      throw InputError("--card = {}: the planner has no model card", name.card.string());
    subject.planner = std::make_shared<PlannerTuning>(PlannerNamed(name.driver));
    subject.sha256 = Sha256(ToText(*subject.planner));
    subject.new_driver = [tuning = *subject.planner] { return MakePlanner(tuning); };
    subject.chooses_speed = true;
    subject.default_domain.speed_limit_kmh = 70;
    return subject;
  }

  const std::shared_ptr<const nn::Network> network = nn::LoadNetwork(*path);
  const fs::path card_path = name.card.empty() ? CardPathFor(*path) : name.card;
  if (name.card.empty() && !fs::exists(card_path)) {
    throw InputError("{}: the model has no card. 'skidpad doctor {}' writes a starting one",
                     card_path.string(), ShellQuote(name.driver));
  }
  subject.card_where = card_path.string();
  const std::string card = ReadText(card_path, kMegabyte);
  subject.card_toml = std::make_shared<Json>(ParseToml(card, subject.card_where));
  subject.guessed_keys = KeysMarked(card, "guess");
  subject.fitted_keys = KeysMarked(card, "fitted");
  AddCameraModel(network, "", subject);
  return subject;
}

Subject SubjectWithCard(const std::shared_ptr<const nn::Network>& network, const Json& card) {
  Subject subject{.card_toml = std::make_shared<Json>(card), .card_where = "the card"};
  AddCameraModel(network, "", subject);
  return subject;
}

Json ToJson(const Subject& subject) {
  Json stored{{"driver", subject.name.driver}, {"sha256", subject.sha256}};
  if (!subject.name.card.empty()) stored["card"] = subject.name.card.string();
  if (subject.outside) stored["simulator"] = subject.outside->name;
  return stored;
}

SubjectName StoredSubject::NameOr(const SubjectName& other) const {
  if (!other.driver.empty()) return other;
  if (name.driver.starts_with(kLentPrefix)) {
    throw InputError("{}: the recorded driver was a Python object. Give it again, from Python",
                     name.driver);
  }
  std::error_code ignored;
  if (!IsBuiltin(name.driver) && !fs::exists(name.driver, ignored)) {
    throw InputError("{}: the recorded model is not there. Say where it is with --driver",
                     name.driver);
  }
  SubjectName found = other;
  found.driver = name.driver;
  if (name.driver == "planner" && sha256 == LoadSubject({std::string(kFirstPlanner)}).sha256)
    found.driver = kFirstPlanner;
  if (other.card.empty()) found.card = name.card;
  return found;
}

StoredSubject StoredSubjectFromJson(const Json& stored, const std::string& where) {
  const Fields fields(stored, where, {"driver", "card", "sha256", "simulator"});
  return {{fields.Text("driver"), fields.Text("card", "")}, fields.Text("sha256")};
}

}  // namespace skidpad
