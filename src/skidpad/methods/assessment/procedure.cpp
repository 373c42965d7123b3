#include "skidpad/methods/assessment/procedure.h"

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/labels.h"

namespace skidpad::assessment {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPhotosABatch = 8;

std::string HashOf(const fs::path& path) {
  std::error_code missing;
  if (fs::exists(path, missing) && !fs::is_regular_file(path))
    throw InputError("{}: a photo must be a plain file", path.string());
  if (fs::file_size(path, missing) > 512 * kMegabyte && !missing)
    throw InputError("{}: the file is larger than the limit of 512 MB", path.string());
  return Sha256("", {&path, 1});
}

std::optional<Instance> InstanceIn(const Photo& photo, const Task& task) {
  const auto size = [](const Annotation& object) { return object.box ? object.box->size() : 0; };
  const Annotation* chosen = nullptr;
  for (const Annotation& object : photo.objects) {
    if (IsNamed(object.label, task.labels) && (chosen == nullptr || size(object) > size(*chosen)))
      chosen = &object;
  }
  if (chosen == nullptr) return std::nullopt;
  Instance instance{.name = photo.name,
                    .label = chosen->label,
                    .path = photo.path.string(),
                    .drawing_seed = photo.drawing_seed,
                    .box = chosen->box,
                    .annotated_size = photo.annotated_size,
                    .outline = task.outline,
                    .group = photo.group};
  for (const Annotation& object : photo.objects) {
    if (&object != chosen && object.box) instance.others.push_back(*object.box);
  }
  return instance;
}

// The 30 of "Speed limit (30km/h)".
std::string_view FirstNumberIn(std::string_view label) {
  constexpr std::string_view kDigits = "0123456789";
  label.remove_prefix(std::min(label.size(), label.find_first_of(kDigits.substr(1))));
  return label.substr(0, label.find_first_not_of(kDigits));
}

// A model that tells "speed limit 30" from "speed limit 50" must name the one that the photo has.
std::vector<std::string> ClassesFor(const std::string& label, const PlannedTask& planned,
                                    std::span<const std::string> model_labels) {
  std::vector<std::string> families = planned.classes;
  std::erase_if(families, [](const std::string& name) { return !name.ends_with('*'); });
  std::vector<std::string> same_number;
  bool tells_numbers = false;
  for (const std::size_t i : ClassesNamed(model_labels, families)) {
    if (IsNamed(model_labels[i], {&label, 1})) return {label};
    tells_numbers = tells_numbers || !FirstNumberIn(model_labels[i]).empty();
    if (FirstNumberIn(model_labels[i]) == FirstNumberIn(label))
      same_number.push_back(model_labels[i]);
  }
  if (!tells_numbers || FirstNumberIn(label).empty()) return planned.classes;
  return same_number;
}

}  // namespace

std::vector<SignCase> ListInstances(Plan& plan, const Corpus& corpus,
                                    std::span<const std::string> model_labels, bool crop,
                                    std::uint64_t seed) {
  std::vector<SignCase> instances;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> classes;
  for (const Photo& photo : corpus.photos) {
    try {
      for (const PlannedTask& planned : plan.tasks) {
        std::optional<Instance> instance = InstanceIn(photo, planned.task);
        if (!instance || !planned.obstacle.empty()) continue;
        instance->crop = crop;
        if (!photo.path.empty()) instance->sha256 = HashOf(photo.path);
        std::vector<std::string>& names = classes[{planned.task.name, instance->label}];
        if (names.empty()) names = ClassesFor(instance->label, planned, model_labels);
        if (names.empty())
          throw InputError("{}: the model has no class for '{}'", photo.name, instance->label);
        // By content, so a photo gets the same variants whatever its name or its company.
        const std::uint64_t its_seed = Rng(seed, instance->sha256, photo.drawing_seed).Seed();
        instances.push_back({.task = planned.task.name,
                             .photo = std::move(*instance),
                             .classes = names,
                             .seed = its_seed});
      }
    } catch (const InputError& error) {
      plan.skipped.emplace_back(error.what());
    }
  }
  std::ranges::stable_sort(instances, {}, &SignCase::seed);
  return instances;
}

std::vector<SignCase> VariantsOf(const SignCase& untouched, const Outcome& outcome,
                                 const Plan& plan, bool vary_wrong) {
  const bool passed = outcome.verdict == Verdict::kPass;
  const auto planned = std::ranges::find(plan.tasks, untouched.task,
                                         [](const PlannedTask& one) { return one.task.name; });
  if (planned == plan.tasks.end() ||
      (!passed && (!vary_wrong || outcome.reason != kWrongUntouched)))
    return {};
  const SignMeasures measures = ReadMeasures(outcome);
  SignCase variant = untouched;
  variant.counts = passed;
  if (!passed) variant.classes = {measures.answer};
  std::vector<SignCase> variants;
  for (const std::string& function : planned->functions) {
    variant.function = function;
    variant.severity = 0;
    // Masks take longest, so they start first and no thread waits at the end.
    if (variant.MaskChannel()) variants.insert(variants.begin(), variant);
    const auto effect = std::ranges::find(Effects(), function, &Effect::name);
    if (effect == Effects().end() || (effect->needs_other_object && !measures.has_others)) continue;
    for (variant.severity = 1; variant.severity <= kSeverities; ++variant.severity)
      variants.push_back(variant);
  }
  return variants;
}

std::vector<Case> Procedure::Propose(Rng& /*rng*/) {
  std::vector<Case> batch = std::exchange(waiting_, {});
  for (std::size_t i = 0; i < kPhotosABatch && proposed_ < instances_.size(); ++i)
    batch.push_back(ToCase(instances_[proposed_++]));
  return batch;
}

void Procedure::Observe(const Case& test, const Outcome& outcome) {
  if (test.spec.at("function") != kUntouched) {
    ++variants_done_;
    return;
  }
  std::vector<SignCase> variants =
      VariantsOf(instances_.at(looked_at_++), outcome, plan_, options_.vary_wrong);
  if (variants.empty()) return;
  MaskOptions mask = options_.mask;
  mask.stops_at_change = descents_++ >= options_.full_descents;
  for (SignCase& variant : variants) {
    variant.mask = mask;
    waiting_.push_back(ToCase(variant));
  }
  variants_ += variants.size();
}

double Procedure::ShareDone() const {
  if (variants_ == 0) return 0;
  return static_cast<double>(variants_done_ * looked_at_) /
         static_cast<double>(variants_ * instances_.size());
}

}  // namespace skidpad::assessment
