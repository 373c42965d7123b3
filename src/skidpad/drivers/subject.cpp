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
#include "skidpad/nn/lent_network.h"
#include "skidpad/sim/outside_simulator.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> kBuiltinDrivers{"planner", "dave2", "pilotnet"};

bool IsBuiltin(const std::string& driver) {
  return std::ranges::count(kBuiltinDrivers, driver) > 0;
}

bool IsPlannerFile(const fs::path& driver) {
  return Lowercase(driver.extension().string()) == ".toml";
}

fs::path Absolute(const fs::path& path) {
  return path.empty() ? path : fs::absolute(path).lexically_normal();
}

bool IsLent(const std::string& driver) {
  return Lent<Subject>(driver) != nullptr || Lent<nn::LentNetwork>(driver) != nullptr;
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

Subject LentSubject(const std::string& driver) {
  if (const auto* whole = Lent<Subject>(driver)) return *whole;
  const nn::LentNetwork& lent = *Lent<nn::LentNetwork>(driver);
  Subject subject{.name = {driver}, .card_toml = lent.card, .card_where = lent.card_where};
  AddCameraModel(lent.load(), lent.version, subject);
  return subject;
}

Subject InLentSimulator(Subject subject) {
  if (const auto* simulator = Lent<OutsideSimulator>()) subject.new_simulator = *simulator;
  return subject;
}

}  // namespace

Domain Subject::DomainWith(std::span<const Fields> overrides) const {
  std::vector<Fields> layers;
  if (card_toml)
    layers.push_back(Fields(*card_toml, card_where, CardTables()).Table("domain", kDomainKeys));
  layers.insert(layers.end(), overrides.begin(), overrides.end());
  return WithLayers(default_domain, layers);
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

std::optional<fs::path> ModelPathOf(const std::string& driver) {
  if (driver == "planner" || IsPlannerFile(driver) || IsLent(driver)) return std::nullopt;
  if (IsBuiltin(driver)) return BundledModels() / (driver + ".onnx");
  std::error_code ignored;
  if (!fs::exists(driver, ignored)) {
    throw InputError("{}: no such file or built-in driver. {}", driver,
                     SuggestName(driver, kBuiltinDrivers));
  }
  return driver;
}

Subject LoadSubject(const SubjectName& name) {
  if (IsLent(name.driver)) return InLentSimulator(LentSubject(name.driver));
  Subject subject{.name = {IsBuiltin(name.driver) ? name.driver : Absolute(name.driver).string(),
                           Absolute(name.card)}};
  const std::optional<fs::path> path = ModelPathOf(name.driver);
  if (!path) {
    if (!name.card.empty())
      throw InputError("--card = {}: the planner has no model card", name.card.string());
    subject.planner = std::make_shared<PlannerTuning>(
        IsPlannerFile(name.driver) ? ReadPlannerTuning(name.driver) : BundledPlannerTuning());
    subject.sha256 = Sha256(ToText(*subject.planner));
    subject.new_driver = [tuning = *subject.planner] { return MakePlanner(tuning); };
    subject.chooses_speed = true;
    subject.default_domain.speed_limit_kmh = 70;
    return InLentSimulator(subject);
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
  return InLentSimulator(subject);
}

Subject SubjectWithCard(const std::shared_ptr<const nn::Network>& network, const Json& card) {
  Subject subject{.card_toml = std::make_shared<Json>(card), .card_where = "the card"};
  AddCameraModel(network, "", subject);
  return subject;
}

Json ToJson(const Subject& subject) {
  Json stored{{"driver", subject.name.driver}, {"sha256", subject.sha256}};
  if (!subject.name.card.empty()) stored["card"] = subject.name.card.string();
  if (const auto* simulator = OutsideSimulator::Behind(subject.new_simulator))
    stored["simulator"] = simulator->name;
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
  return {name.driver, other.card.empty() ? name.card : other.card};
}

StoredSubject StoredSubjectFromJson(const Json& stored, const std::string& where) {
  const Fields fields(stored, where, {"driver", "card", "sha256", "simulator"});
  return {{fields.Text("driver"), fields.Text("card", "")}, fields.Text("sha256")};
}

}  // namespace skidpad
