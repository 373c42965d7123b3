#include "skidpad/workflows/fitted_card.h"

#include <fmt/ranges.h>

#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/toml.h"
#include "skidpad/base/version.h"
#include "skidpad/drivers/fitting/guesses.h"
#include "skidpad/nn/untrained.h"
#include "skidpad/workflows/doctor.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

// `card` with the defaults that decide what the model sees, and where it drives.
Json Completed(const Json& card, const ModelCard& read, const Domain& domain) {
  const auto degrees = [](double radians) { return std::round(1e6 * Degrees(radians)) / 1e6; };
  const Camera& camera = read.camera;
  Json whole{{"camera",
              {{"width", camera.width},
               {"height", camera.height},
               {"vertical_fov_deg", degrees(camera.vertical_fov_rad)},
               {"forward_m", camera.offset_m.x},
               {"height_m", camera.height_m},
               {"pitch_deg", degrees(camera.pitch_rad)},
               {"rate_hz", read.rate_hz}}},
             {"image",
              {{"resize", NameOf(read.image.resampling, kResamplingNames)},
               {"colour", NameOf(read.image.colour, kColourNames)},
               {"range", {read.image.range.low, read.image.range.high}}}}};
  if (card.contains(PointerTo("camera.horizontal_fov_deg")))
    whole["camera"].erase("vertical_fov_deg");
  const Json settings = ToJson(domain);
  for (const char* key : {"road_width", "lane_width", "side", "markings", "speed_limit", "dusk"})
    whole["domain"][key] = settings[key];
  whole.merge_patch(card);
  return whole;
}

std::string ChosenText(const Json& card, const std::set<std::string>& chosen) {
  std::vector<std::string> pairs;
  for (const std::string& key : KeysOf(card)) {
    if (chosen.contains(key)) pairs.push_back(key + " = " + ValueText(card[PointerTo(key)]));
  }
  return fmt::format("It chose {}.", fmt::join(pairs, ", "));
}

}  // namespace

CardOnFile::CardOnFile(SubjectName name, fs::path folder)
    : name_(std::move(name)),
      folder_(std::move(folder)),
      model_(ModelPathOf(name_).value()),
      card_(name_.card.empty() ? CardPathFor(model_) : name_.card),
      network_(nn::LoadNetwork(model_)) {
  if (name_.card.empty() && !fs::exists(card_)) {
    const std::string starter = StarterCard(*network_);
    try {
      WriteFileAtomically(card_, starter);
      is_new_ = true;
    } catch (const std::system_error& error) {
      using enum std::errc;
      if (error.code() != permission_denied && error.code() != operation_not_permitted &&
          error.code() != read_only_file_system)
        throw;
      name_.card = card_ = folder_ / card_.filename();
      is_new_ = !fs::exists(card_);
      if (is_new_) WriteFileAtomically(card_, starter);
    }
    note_ = fmt::format(
        fmt::runtime(is_new_ ? "Wrote a starting card, {}. Check each line marked as a guess."
                             : "The model's folder is read-only, so its card is {}."),
        card_.string());
  }
  text_ = ReadText(card_, kMegabyte);
  draft_ = CardDraft(text_, card_.string());
}

bool CardOnFile::IsUntouched() const {
  return is_new_ || (!draft_.guessed().empty() && text_ == StarterCard(*network_));
}

void CardOnFile::StateDomain(std::span<const Fields> layers, Fields::Names keys) {
  for (const Fields& layer : layers) {
    for (const std::string_view key : keys) {
      if (!layer.Has(key)) continue;
      Json value = layer.Value(key);
      // The card must work from any folder.
      if (key == "world" && value.is_string() && value != "drawn")
        value = fs::absolute(layer.Text(key)).lexically_normal().string();
      draft_.State(fmt::format("domain.{}", key), value);
      has_overrides_ = true;
    }
  }
}

// Runs name their cards by path, so a name is never given to a second card.
fs::path CardOnFile::PathFor(const std::string& fingerprint) const {
  return folder_ / fmt::format("{}-{}.toml", model_.stem().string(), fingerprint.substr(0, 8));
}

CardOnFile::Fitted CardOnFile::Fit(FitOptions options) {
  // Among hundreds of cards, about every second random network finds one that keeps it on a road.
  if (nn::LooksUntrained(*network_)) {
    return {{},
            {"No card was fitted, because the weights look untrained: every layer is like random "
             "numbers. Check that they were loaded before the model was exported."}};
  }
  const fs::path path = PathFor(
      Sha256(ToText({ProgramVersion(), draft_.stated(), draft_.guessed()}), network_->files));
  CheckFolderIsWritable(folder_);
  std::string outcome = "It was fitted before.";
  if (!fs::exists(path)) {
    options.accepts = [&](const Json& card) {
      const Subject subject = SubjectWithCard(network_, card);
      return Examine(subject, subject.DomainWith({}), options.threads).ok();
    };
    const CardFit fit = FitCard(network_, draft_, options);
    if (fit.card.is_null())
      return {{}, {"No usual camera, image and road makes it steer much like a careful driver."}};
    outcome = fmt::format(
        "With the {} card it keeps {} of {} new roads, whose bends go down to {:.0f} m.",
        fit.drives() ? "fitted" : "best fitted", fit.kept, fit.roads, fit.radius_m);
    if (!fit.drives()) return {{}, {outcome + " That is too few."}};
    std::set<std::string> chosen;
    const Json known = InspectNetwork(*network_, draft_.stated()).image;
    for (const std::string& key : KeysOf(fit.card)) {
      const bool in_graph = key.starts_with("image.") && known.contains(PointerTo(key).back());
      if (!draft_.stated().contains(PointerTo(key)) && !in_graph) chosen.insert(key);
    }
    const Subject fitted = SubjectWithCard(network_, fit.card);
    const Json whole = Completed(fit.card, fitted.model->card(), fitted.DomainWith({}));
    WriteFileAtomically(path, fmt::format("# Fitted by `skidpad doctor`. {}\n{}", outcome,
                                          CardText(whole, chosen, "fitted")));
  }
  const std::string text = ReadText(path, kMegabyte);
  return {path, {outcome, ChosenText(ParseToml(text, path.string()), KeysMarked(text, "fitted"))}};
}

Subject CardOnFile::WithGapsGuessed() const {
  Json guesses = ParseToml(StarterCard(*network_), "the starting card");
  guesses.merge_patch(draft_.guessed());
  Subject subject;
  try {
    subject = SubjectWithCard(network_, draft_.Over(guesses));
  } catch (const InputError&) {
    return LoadSubject(name_);  // For an error that names the file.
  }
  subject.name = name_;
  return subject;
}

fs::path CardOnFile::WriteComplete(const Subject& subject, const Domain& domain) const {
  const Json card = Completed(draft_.Over(draft_.guessed()), subject.model->card(), domain);
  const bool guesses = !draft_.guessed().empty();
  const std::string_view mark = guesses ? "guess" : "fitted";
  const std::string text = CardText(card, KeysMarked(text_, mark), mark);
  fs::path path = PathFor(Sha256(text));
  if (!fs::exists(path)) WriteFileAtomically(path, text);
  return path;
}

bool CardOnFile::Adopt(const fs::path& fitted) {
  // Flags are for one command, and the user may have edited the card while the fit ran.
  if (!is_new_ || has_overrides_ || ReadText(card_, kMegabyte) != text_) return false;
  WriteFileAtomically(card_, ReadText(fitted, kMegabyte));
  note_ = fmt::format("The model had no card, so the fitted one is now {}.", card_.string());
  return true;
}

}  // namespace skidpad
