#include <nlohmann/json.hpp>

#include "skidpad/base/encoding.h"
#include "skidpad/base/files.h"
#include "skidpad/base/toml.h"
#include "skidpad/drivers/training.h"
#include "skidpad/nn/onnx_file.h"

namespace skidpad {
namespace {

std::string AdaptedCard(const Subject& subject, std::string_view purpose) {
  Json card{{"format_version", kCardFormatVersion}};
  const Fields tables(*subject.card_toml, subject.card_where, CardTables());
  for (const std::string_view name : CardTables()) {
    // Only steering is trained, so what the throttle output becomes is left to chance.
    if (name != "throttle" && tables.Has(name)) card[name] = tables.Value(name);
  }
  Origin origin = subject.origin.value_or(Origin{subject.Label(), subject.sha256});
  if (origin.retrained.find(purpose) == std::string::npos)
    origin.retrained += fmt::format("{}{}", origin.retrained.empty() ? "" : ", and then ", purpose);
  card["origin"] = {{"model", RepairUtf8(origin.model)},
                    {"sha256", origin.sha256},
                    {"retrained", RepairUtf8(origin.retrained)}};
  return ToToml(card);
}

}  // namespace

bool IsAdaptable(const Subject& subject) {
  return subject.model && subject.model->network()->onnx() != nullptr &&
         subject.model->card().decoder->angle();
}

void CheckAdaptable(const Subject& subject) {
  if (!subject.model)
    throw InputError("{}: has no network to train. Name an ONNX model", subject.Label());
  if (!subject.model->card().decoder->angle()) {
    throw InputError(
        "{}: only a model that gives an angle can be trained here. Train it in its own framework "
        "on frames from 'skidpad collect'",
        subject.Label());
  }
  if (!IsAdaptable(subject)) {
    throw InputError(
        "{}: only an ONNX model can be trained here. Export it with torch.onnx.export, or train it "
        "in PyTorch on frames from 'skidpad collect'",
        subject.Label());
  }
}

Teacher TeacherFor(const Subject& subject, const Domain& domain) {
  CheckAdaptable(subject);
  return {[domain](Rng& rng) { return LessonWorld(LessonScene(domain, rng), domain.car); },
          TeachersLookAheadM(subject.new_driver()->view().value(), domain),
          FromKmh(domain.speed_limit_kmh)};
}

TrainingSummary AdaptDriver(const Subject& subject, const Teacher& teacher,
                            std::string_view purpose, const TrainingOptions& options) {
  CheckAdaptable(subject);
  options.CheckOut();
  const nn::OnnxModel& original = *subject.model->network()->onnx();
  nn::Graph graph = nn::GraphOf(original);
  const TrainingSummary summary = Imitate(graph, subject.model->card(), teacher, options);
  options.CheckOut();  // Training takes long enough for a file to appear.
  WriteWithCompanion(options.out, nn::WithWeightsOf(graph, original), CardPathFor(options.out),
                     AdaptedCard(subject, purpose));
  return summary;
}

}  // namespace skidpad
