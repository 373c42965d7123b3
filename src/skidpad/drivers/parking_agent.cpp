#include "skidpad/drivers/parking_agent.h"

#include <algorithm>

#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/safetensors.h"

namespace skidpad::parking {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPart = std::tuple_size_v<Features>;
constexpr std::string_view kInputRule =
    "a parking policy takes 12 values (observation, desired_goal), 18 values (achieved_goal, "
    "desired_goal, observation), or inputs of 6 values with those "
    "names";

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
    return Naming(path.string(), [&] { return PolicyFromArchive(bytes, path); });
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
  if (!fs::is_regular_file(name, ignored))
    throw InputError("{}: no such file. The bundled agent is '{}'", name, kBundledAgent);
  return name;
}

fs::path LogBeside(const fs::path& agent) {
  return fs::path(agent).replace_extension(".log.jsonl");
}

Agent::Agent(const SubjectName& source) : name_(source.driver), outside_lot_(source.lot) {
  const std::string& name = source.driver;
  if (const auto& lent = source.network) {
    sha256_ = Sha256(lent->version);
    Naming(name, [&] { Prepare({.network = lent->load()}); });
    return;
  }
  if (name != kBundledAgent) name_ = fs::absolute(name).lexically_normal().string();
  const fs::path path = AgentPath(name);
  Policy policy = ReadPolicy(path);
  sha256_ = Sha256("", policy.network->files.empty() ? std::vector{path} : policy.network->files);
  Naming(name, [&] { Prepare(std::move(policy)); });
}

std::string Agent::Label() const {
  return name_ == kBundledAgent ? "The bundled agent" : fs::path(name_).filename().string();
}

// Empty if there is no such layout.
std::vector<Agent::Part> Agent::PartsOfSoleInput(std::size_t size) const {
  using enum Part;
  std::vector<Part> parts;
  std::size_t filled = 0;
  const auto add = [&](std::initializer_list<Part> more, std::size_t values) {
    parts.insert(parts.end(), more);
    filled += more.size() * kPart;
    // Only an archive shows that one more value is the time.
    if (values != more.size() * kPart + 1 || policy_.parts.empty()) return;
    parts.push_back(kTimeLeft);
    ++filled;
  };
  for (const auto& [key, values] : policy_.parts) {
    if (key == "desired_goal") {
      add({kGoal}, values);
    } else if (key == "achieved_goal" || key == "observation") {
      add({kCar}, values);
    } else if (!key.empty()) {
      throw InputError("its observation has the key '{}', but {}", Excerpt(key), kInputRule);
    }
  }
  if (parts.empty() && size >= 3 * kPart) add({kCar, kGoal, kCar}, size);
  if (parts.empty() && policy_.sorts_keys) add({kGoal, kCar}, size);
  if (parts.empty()) add({kCar, kGoal}, size);
  return filled == size ? parts : std::vector<Part>();
}

std::vector<nn::Shape> Agent::BindInputs() {
  std::vector<nn::Shape> shapes;
  bool has_goal = false;
  bool has_car = false;
  for (const nn::Port& port : policy_.network->inputs) {
    nn::Shape& shape = shapes.emplace_back(port.shape);
    std::ranges::replace(shape, nn::kFreeSize, 1);
    const std::size_t size = nn::ElementCount(shape);
    const std::string name = Lowercase(port.name);
    const bool alone = policy_.network->inputs.size() == 1;
    if (alone && !PartsOfSoleInput(size).empty()) {
      inputs_.push_back(PartsOfSoleInput(size));
    } else if (!alone && size == kPart && name.find("desired") != std::string::npos) {
      inputs_.push_back({Part::kGoal});
    } else if (!alone && size == kPart &&
               (name.find("achieved") != std::string::npos || name.ends_with("observation"))) {
      inputs_.push_back({Part::kCar});
    } else {
      throw InputError("the input '{}' has shape {}, but {}", Excerpt(port.name),
                       nn::ShapeText(port.shape), kInputRule);
    }
    has_goal = has_goal || std::ranges::count(inputs_.back(), Part::kGoal) > 0;
    has_car = has_car || std::ranges::count(inputs_.back(), Part::kCar) > 0;
    if (!policy_.scaling.empty() && policy_.scaling.size() != size)
      throw InputError("it takes {} values, and its statistics have {}", size,
                       policy_.scaling.size());
  }
  if (!has_goal || !has_car)
    throw InputError("no input holds the {}, but {}", has_car ? "goal" : "car", kInputRule);
  return shapes;
}

void Agent::Prepare(Policy policy) {
  policy_ = std::move(policy);
  program_ = policy_.network->Compile(BindInputs());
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

Action Agent::Act(nn::Session& session, const Observation& observation, int steps) const {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::span<float> input = session.Input(i);
    std::size_t at = 0;
    const auto put = [&](double value) {
      if (!policy_.scaling.empty()) {
        const auto [mean, deviation, limit] = policy_.scaling[at];
        value = std::clamp((value - mean) / deviation, -limit, limit);
      }
      input[at++] = static_cast<float>(value);
    };
    for (const Part part : inputs_[i]) {
      if (part == Part::kTimeLeft) {
        put(1 - 1.0 * steps / policy_.time_feature_steps.value_or(kMaxSteps));
      } else {
        std::ranges::for_each(part == Part::kCar ? observation.car : observation.goal, put);
      }
    }
  }
  session.Run();
  const std::span<const float> output = session.Output(output_);
  if (std::isnan(output[0]) || std::isnan(output[1]))
    throw InputError("{}: the policy's action is NaN, so its weights are broken", name_);
  return {policy_.Action(output[0]), policy_.Action(output[1])};
}

Action Agent::Act(const Observation& observation) const {
  return Act(*program_->NewSession(), observation, 0);
}

Episode Agent::Play(const Configuration& configuration, Collisions collisions) const {
  const std::unique_ptr<nn::Session> session = program_->NewSession();
  if (outside_lot_) {
    if (configuration.walls) throw InputError("add_walls: only skidpad's own lot has walls");
    int steps = 0;
    return outside_lot_->play(
        configuration, [&](const Observation& seen) { return Act(*session, seen, steps++); });
  }
  return parking::Play(configuration, collisions,
                       [&](const Lot& lot) { return Act(*session, lot.Observe(), lot.steps()); });
}

}  // namespace skidpad::parking
