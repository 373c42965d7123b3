#include "skidpad/drivers/parking_agent.h"

#include <algorithm>

#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/text.h"
#include "skidpad/drivers/subject.h"
#include "skidpad/nn/lent_network.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/safetensors.h"

namespace skidpad::parking {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kInputRule =
    "a parking policy takes 12 values (observation, desired_goal), 18 values (achieved_goal, "
    "desired_goal, observation), or inputs of 6 values with those names";

// `choose` returns nothing to stop early.
template <class Choose>
Episode Play(const Configuration& configuration, Collisions collisions, const Choose& choose) {
  Lot lot(configuration, collisions);
  Episode episode{.path = {lot.car()}};
  while (lot.ending() == Ending::kUnfinished) {
    const std::optional<Action> action = choose(lot);
    if (!action) break;
    lot.Step(*action);
    episode.path.push_back(lot.car());
  }
  episode.ending = lot.ending();
  episode.hit = lot.hit();
  return episode;
}

template <class Read>
auto Naming(const std::string& file, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError("{}: {}", file, error.what());
  }
}

Policy ReadPolicy(const fs::path& path) {
  std::string start(16, '\0');
  OpenFile(path).read(start.data(), std::ssize(start));
  if (start[8] == '{' || Lowercase(path.extension().string()) == ".safetensors") {
    const nn::Safetensors file = nn::ReadSafetensors(path);
    return Naming(path.string(), [&] { return PolicyFromTensors(file.tensors); });
  }
  if (start.starts_with("PK") || start.starts_with('\x80')) {
    const std::string bytes = ReadFile(path, nn::kMaxModelBytes);
    return Naming(path.string(), [&] { return PolicyFromArchive(bytes); });
  }
  return {.network = nn::LoadNetwork(path)};
}

}  // namespace

Episode PlayActions(const Configuration& configuration, std::span<const Action> actions,
                    Collisions collisions) {
  return Play(configuration, collisions, [&](const Lot& lot) {
    return lot.steps() < std::ssize(actions) ? std::optional(actions[lot.steps()]) : std::nullopt;
  });
}

fs::path AgentPath(const std::string& name) {
  if (name == kBundledAgent) return BundledModels() / "parking.onnx";
  std::error_code ignored;
  if (Lent<nn::LentNetwork>(name) == nullptr && !fs::is_regular_file(name, ignored))
    throw InputError("{}: no such file. The bundled agent is '{}'", name, kBundledAgent);
  return name;
}

fs::path LogBeside(const fs::path& agent) {
  return fs::path(agent).replace_extension(".log.jsonl");
}

Agent::Agent(const std::string& name)
    : name_(name == kBundledAgent ? name : fs::absolute(name).lexically_normal().string()) {
  if (const auto* lot = Lent<OutsideLot>()) outside_lot_ = *lot;
  if (const auto* lent = Lent<nn::LentNetwork>(name)) {
    name_ = name;
    sha256_ = Sha256(lent->version);
    Naming(name, [&] { Prepare({.network = lent->load()}); });
    return;
  }
  const fs::path path = AgentPath(name);
  Policy policy = ReadPolicy(path);
  sha256_ = Sha256("", policy.network->files.empty() ? std::vector{path} : policy.network->files);
  Naming(name, [&] { Prepare(std::move(policy)); });
}

std::string Agent::Label() const {
  return name_ == kBundledAgent ? "The bundled agent" : fs::path(name_).filename().string();
}

std::vector<nn::Shape> Agent::BindInputs() {
  constexpr std::size_t kPart = std::tuple_size_v<Features>;
  std::vector<nn::Shape> shapes;
  bool has_goal = false;
  bool has_car = false;
  for (const nn::Port& port : network_->inputs) {
    nn::Shape& shape = shapes.emplace_back(port.shape);
    std::ranges::replace(shape, nn::kFreeSize, 1);
    const std::size_t size = nn::ElementCount(shape);
    const std::string name = Lowercase(port.name);
    const bool alone = network_->inputs.size() == 1;
    if (alone && size == 2 * kPart) {
      inputs_.push_back({&Observation::car, &Observation::goal});
    } else if (alone && size == 3 * kPart) {
      inputs_.push_back({&Observation::car, &Observation::goal, &Observation::car});
    } else if (!alone && size == kPart && name.find("desired") != std::string::npos) {
      inputs_.push_back({&Observation::goal});
    } else if (!alone && size == kPart &&
               (name.find("achieved") != std::string::npos || name.ends_with("observation"))) {
      inputs_.push_back({&Observation::car});
    } else {
      throw InputError("the input '{}' has shape {}, but {}", Excerpt(port.name),
                       nn::ShapeText(port.shape), kInputRule);
    }
    has_goal = has_goal || inputs_.back().size() > 1 || inputs_.back()[0] == &Observation::goal;
    has_car = has_car || inputs_.back()[0] == &Observation::car;
  }
  if (!has_goal || !has_car)
    throw InputError("no input holds the {}, but {}", has_car ? "goal" : "car", kInputRule);
  return shapes;
}

void Agent::Prepare(Policy policy) {
  network_ = std::move(policy.network);
  squash_ = policy.squash;
  program_ = network_->Compile(BindInputs());
  const std::vector<nn::Port>& outputs = program_->outputs;
  if (outputs.empty()) throw InputError("the model has no output");
  const auto named = std::ranges::find_if(
      outputs, [](const nn::Port& port) { return Lowercase(port.name).starts_with("action"); });
  output_ = named == outputs.end() ? 0 : static_cast<std::size_t>(named - outputs.begin());
  if (nn::ElementCount(outputs[output_].shape) != 2) {
    throw InputError(
        "the output '{}' has shape {}, but a parking policy gives 2 values: throttle and steering",
        Excerpt(outputs[output_].name), nn::ShapeText(outputs[output_].shape));
  }
}

Action Agent::Act(nn::Session& session, const Observation& observation) const {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    auto next = session.Input(i).begin();
    for (const auto part : inputs_[i]) next = std::ranges::copy(observation.*part, next).out;
  }
  session.Run();
  const std::span<const float> output = session.Output(output_);
  if (std::isnan(output[0]) || std::isnan(output[1]))
    throw InputError("{}: the policy's action is NaN, so its weights are broken", name_);
  return {Squashed(output[0], squash_), Squashed(output[1], squash_)};
}

Action Agent::Act(const Observation& observation) const {
  return Act(*program_->NewSession(), observation);
}

Episode Agent::Play(const Configuration& configuration, Collisions collisions) const {
  const std::unique_ptr<nn::Session> session = program_->NewSession();
  if (outside_lot_) {
    return outside_lot_->play(configuration,
                              [&](const Observation& seen) { return Act(*session, seen); });
  }
  return parking::Play(configuration, collisions,
                       [&](const Lot& lot) { return Act(*session, lot.Observe()); });
}

}  // namespace skidpad::parking
