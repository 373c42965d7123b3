#include "skidpad/workflows/doctor.h"

#include "skidpad/base/escape.h"
#include "skidpad/base/files.h"
#include "skidpad/workflows/fitted_card.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

void Append(std::vector<std::string>& findings, const std::vector<std::string>& more) {
  findings.insert(findings.end(), more.begin(), more.end());
}

// Whether keys that the user left open could be the cause.
bool MayBeFitted(const Checkup& checkup, const CardDraft& draft) {
  using enum Diagnosis;
  const bool image_is_open = !draft.States("image.colour") || !draft.States("image.range");
  const Diagnosis found = checkup.diagnosis;
  return found == kCannotDrive || found == kConstant || found == kStrangeWorld ||
         (found == kWrongImage && image_is_open);
}

class Consultation {
 public:
  Consultation(std::span<const Fields> overrides, const DoctorOptions& options)
      : overrides_(overrides), options_(options) {}

  DoctorResult See(const SubjectName& name) {
    if (!ModelPathOf(name)) {
      Check(LoadSubject(name));
      return Finish();
    }
    CardOnFile card(name, options_.folder);
    card.StateDomain(overrides_, DomainKeys());
    // Without these, the card cannot be tried as it stands.
    const CardDraft& draft = card.draft();
    const bool has_gaps = !draft.guessed().empty() || !IsWhole(card.name());
    if (has_gaps && options_.fit) Fit(card);
    if (!result_.fitted_card && options_.fit && !IsWhole(card.name())) {
      Check(card.WithGapsGuessed());
      if (result_.checkup.ok()) result_.checkup.diagnosis = Diagnosis::kIncompleteCard;
    } else if (!result_.fitted_card) {
      Check(LoadSubject(card.name()));
      if (result_.checkup.ok()) {
        result_.fitted_card = card.WriteComplete(*subject_, subject_->DomainWith(overrides_));
      } else if (!has_gaps && options_.fit && MayBeFitted(result_.checkup, draft)) {
        Fit(card);
      }
    }
    if (card.note())
      result_.checkup.findings.insert(result_.checkup.findings.begin(), *card.note());
    return Finish();
  }

 private:
  static bool IsWhole(const SubjectName& name) {
    try {
      return LoadSubject(name).model != nullptr;
    } catch (const InputError&) {
      return false;
    }
  }

  void Check(Subject subject) {
    subject_ = std::move(subject);
    Checkup& checkup = result_.checkup;
    checkup = Examine(*subject_, subject_->DomainWith(overrides_), options_.threads);
    if (options_.log != nullptr)
      checkup = WithLogEvidence(checkup, *subject_, *options_.log, options_.threads);
  }

  void Fit(CardOnFile& card) {
    const auto [fitted, findings] = card.Fit({options_.threads, options_.on_progress});
    of_fit_ = findings;
    if (!fitted) return;
    const Checkup before = result_.checkup;
    const std::optional<Subject> as_given = subject_;
    Check(LoadSubject({card.name().driver, *fitted}));
    if (!result_.checkup.ok()) {
      of_fit_ = {fmt::format("A fit was tried, but {} fails the check too.", fitted->string())};
      result_.checkup = before;
      subject_ = as_given;
      return;
    }
    result_.fitted_card = fitted;
    if (card.Adopt(*fitted) || card.IsUntouched()) return;
    // The user's own card is what other commands read, and that is not ready.
    result_.checkup = as_given ? before : Checkup{Diagnosis::kIncompleteCard};
    if (before.diagnosis == Diagnosis::kCannotDrive || before.diagnosis == Diagnosis::kConstant)
      result_.checkup = {Diagnosis::kIncompleteCard, {before.findings.front()}};
    if (!as_given && IsWhole(card.name())) {
      const Subject own = LoadSubject(card.name());
      if (Checkup own_check = Examine(own, own.DomainWith(overrides_), options_.threads);
          own_check.ok())
        result_.checkup = std::move(own_check);
    }
    of_fit_.push_back(fmt::format("Test it with that card: skidpad test {} --card {}",
                                  ShellQuote(card.name().driver), ShellQuote(fitted->string())));
  }

  DoctorResult Finish() {
    Checkup& checkup = result_.checkup;
    Append(checkup.findings, of_fit_);
    const bool strange = checkup.diagnosis == Diagnosis::kCannotDrive ||
                         checkup.diagnosis == Diagnosis::kStrangeWorld;
    if (strange && subject_->model)
      Append(checkup.findings, AdaptingRemedies(*subject_, options_.log.get()));
    result_.caveats = subject_->Caveats();
    if (const auto view = SampleView(*subject_, subject_->DomainWith(overrides_))) {
      CheckFolderIsWritable(options_.folder);
      const auto save = [&](std::string_view what, const Image& picture) {
        const fs::path path =
            options_.folder /
            fmt::format("{}-{}.png", fs::path(subject_->Label()).stem().string(), what);
        WriteFileAtomically(path, EncodePng(picture));
        return path;
      };
      result_.input_image = save("input", view->input);
      result_.camera_image = save("camera", view->frame);
      if (view->decoded) result_.decoded_image = save("decoded", *view->decoded);
    }
    return result_;
  }

  std::span<const Fields> overrides_;
  const DoctorOptions& options_;
  std::optional<Subject> subject_;  // What the checkup is of.
  std::vector<std::string> of_fit_;
  DoctorResult result_;
};

}  // namespace

DoctorResult Doctor(const SubjectName& name, std::span<const Fields> overrides,
                    const DoctorOptions& options) {
  WithLayers({}, overrides);  // A bad flag must not cost a fit.
  return Consultation(overrides, options).See(name);
}

std::vector<std::string> FitIfUnknown(SubjectName& name, std::span<const Fields> overrides,
                                      const FitOptions& options) {
  const std::optional<fs::path> model = ModelPathOf(name);
  if (!model) return {};
  WithLayers({}, overrides);
  CardOnFile card(name, kDoctorFolder);
  name = card.name();
  std::vector<std::string> notes;
  if (card.IsUntouched()) {
    // The other flags say how hard the test is, and not what the model is.
    card.StateDomain(overrides, std::array<std::string_view, 5>{"road_width", "lane_width", "side",
                                                                "markings", "car"});
    const auto [fitted, findings] = card.Fit(options);
    notes = findings;
    if (fitted && !card.Adopt(*fitted)) {
      name.card = *fitted;
      notes.push_back(fmt::format("The test uses the fitted card, {}.", fitted->string()));
    }
  }
  if (card.note()) notes.push_back(*card.note());
  return notes;
}

Json ToJson(const DoctorResult& result) {
  const auto or_null = [](const auto& path) { return path ? Json(path->string()) : Json(); };
  Json line = ToJson(result.checkup);
  line.update({{"fitted_card", or_null(result.fitted_card)},
               {"input_image", or_null(result.input_image)},
               {"camera_image", or_null(result.camera_image)},
               {"decoded_image", or_null(result.decoded_image)},
               {"caveats", result.caveats}});
  return line;
}

}  // namespace skidpad
