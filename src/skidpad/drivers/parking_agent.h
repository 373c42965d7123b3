#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "skidpad/drivers/baselines_policy.h"
#include "skidpad/drivers/subject.h"
#include "skidpad/nn/network.h"
#include "skidpad/sim/parking_lot.h"

namespace skidpad::parking {

inline constexpr std::string_view kBundledAgent = "parking";

struct Episode {
  Ending ending = Ending::kUnfinished;
  std::vector<Motion> path;  // The start, and the car after each step.
  std::optional<int> hit;    // The spot of the car that it crashed into.

  [[nodiscard]] int steps() const { return static_cast<int>(path.size()) - 1; }
  [[nodiscard]] bool failed() const {
    return ending == Ending::kCrash || ending == Ending::kTimeout;
  }
};

// Unfinished if the actions run out.
Episode PlayActions(const Configuration& configuration, std::span<const Action> actions,
                    Collisions collisions);

// A host's simulator of the lot, in place of Lot.
struct OutsideLot {
  using Policy = std::function<Action(const Observation&)>;

  std::string name;  // With its version, as runs store it.
  std::function<Episode(const Configuration&, const Policy&)> play;
};

// A deterministic parking policy. Threads can share it.
class Agent {
 public:
  // The bundled agent's name, or the path of an ONNX, safetensors or Stable-Baselines3 file.
  explicit Agent(const SubjectName& source);

  [[nodiscard]] Action Act(const Observation& observation) const;
  [[nodiscard]] Episode Play(const Configuration& configuration, Collisions collisions) const;

  // With an absolute path.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string Label() const;
  [[nodiscard]] const std::string& sha256() const { return sha256_; }
  [[nodiscard]] const OutsideLot* outside_lot() const { return outside_lot_.get(); }

 private:
  enum class Part { kCar, kGoal, kTimeLeft };

  [[nodiscard]] std::vector<Part> PartsOfSoleInput(std::size_t size) const;
  void Prepare(Policy policy);
  [[nodiscard]] std::vector<nn::Shape> BindInputs();
  Action Act(nn::Session& session, const Observation& observation, int steps) const;

  std::string name_;
  std::string sha256_;
  std::shared_ptr<const OutsideLot> outside_lot_;
  Policy policy_;
  std::unique_ptr<nn::Program> program_;
  std::vector<std::vector<Part>> inputs_;  // What each input holds, in order.
  std::size_t output_ = 0;
};

std::filesystem::path AgentPath(const std::string& name);
// Where `train parking` puts an agent's training log.
std::filesystem::path LogBeside(const std::filesystem::path& agent);

}  // namespace skidpad::parking
