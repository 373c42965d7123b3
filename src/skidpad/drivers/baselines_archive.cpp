// What a saved model's settings say about its policy. They hold each object as text beside its
// pickle.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "skidpad/base/encoding.h"
#include "skidpad/base/files.h"
#include "skidpad/base/json_lines.h"
#include "skidpad/base/text.h"
#include "skidpad/base/zip_archive.h"
#include "skidpad/drivers/baselines_statistics.h"
#include "skidpad/nn/onnx_file.h"
#include "skidpad/nn/pickle.h"
#include "skidpad/nn/state_dict.h"

namespace skidpad {
namespace {

// They shape the training, or show in the tensors.
constexpr auto kHarmlessOptions = std::to_array<std::string_view>({":type:",
                                                                   ":serialized:",
                                                                   "net_arch",
                                                                   "use_sde",
                                                                   "log_std_init",
                                                                   "use_expln",
                                                                   "full_std",
                                                                   "ortho_init",
                                                                   "normalize_images",
                                                                   "optimizer_class",
                                                                   "optimizer_kwargs",
                                                                   "n_critics",
                                                                   "n_quantiles",
                                                                   "share_features_extractor",
                                                                   "batch_norm",
                                                                   "batch_norm_momentum",
                                                                   "renorm_warmup_steps",
                                                                   "with_bias",
                                                                   "features_extractor_kwargs",
                                                                   "sde_net_arch"});

// Empty if it is missing.
std::string Described(const Json& settings, const char* object, const char* key) {
  const auto found = settings.find(object);
  return found != settings.end() && found->contains(key) ? PlainText(found->at(key)) : "";
}

bool Holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

[[noreturn]] void RefuseSetting(std::string_view name, std::string_view value,
                                std::string_view rule) {
  throw InputError("{} = {}: {}. Export the policy to ONNX", Excerpt(name), Excerpt(value), rule);
}

std::string ActivationNamed(const std::string& text) {
  for (const char* name : {"Relu", "Tanh", "Elu", "LeakyRelu", "Sigmoid"}) {
    if (Lowercase(text) == fmt::format("<class 'torch.nn.modules.activation.{}'>", Lowercase(name)))
      return name;
  }
  RefuseSetting("activation_fn", text, "must be torch's ReLU, Tanh, ELU, LeakyReLU or Sigmoid");
}

PolicyOptions OptionsIn(const Json& settings) {
  const std::string module = Described(settings, "policy_class", "__module__");
  if (!module.empty() && !module.starts_with("stable_baselines3.") &&
      !module.starts_with("sb3_contrib."))
    RefuseSetting("policy_class", module, "is a class of your own, whose code is not run");
  PolicyOptions options;
  if (Holds(module, ".ars."))
    options.squash_output = !Holds(Described(settings, "policy_class", "__init__"), "Linear");
  const Json* given = FindMember(settings, "policy_kwargs");
  if (given == nullptr) return options;
  for (const auto& [key, value] : given->items()) {
    const std::string text = PlainText(value);
    if (key == "activation_fn") {
      options.activation = ActivationNamed(text);
    } else if (key == "squash_output" && value.is_boolean()) {
      options.squash_output = value.get<bool>();
    } else if (key == "clip_mean" && value.is_number()) {
      options.clip_mean = std::max(0.0, value.get<double>());
    } else if (key == "batch_norm_eps" && value.is_number()) {
      options.batch_norm_eps = value.get<double>();
    } else if (key == "features_extractor_class") {
      if (!Holds(text, "torch_layers.FlattenExtractor") &&
          !Holds(text, "torch_layers.CombinedExtractor"))
        RefuseSetting(key, text, "a feature extractor's code is not run");
    } else if (std::ranges::count(kHarmlessOptions, key) == 0) {
      RefuseSetting(key, text, "this policy option may change the action");
    }
  }
  return options;
}

void CheckActionSpace(const Json& settings) {
  const std::string type = Described(settings, "action_space", ":type:");
  if (type.empty()) return;
  const std::string range = Described(settings, "action_space", "low") + " to " +
                            Described(settings, "action_space", "high");
  if (!Holds(type, ".Box'")) RefuseSetting("action_space", type, "must be a Box");
  if (range != "[-1. -1.] to [1. 1.]")
    RefuseSetting("action_space", range, "must be two values from -1 to 1");
}

// Calls `read` with the object, if it is there.
template <class Read>
void Unpickle(const Json& settings, const char* name, const Read& read) {
  const std::string bytes = FromBase64(Described(settings, name, ":serialized:"));
  if (bytes.empty()) return;
  ByteReader reader(bytes);
  read(nn::Pickle(reader).root());
}

std::vector<ObservationPart> PartsIn(const Json& settings) {
  std::vector<ObservationPart> parts;
  const auto add = [&](std::string_view key, const nn::PickleValue& box) {
    const nn::PickleValue* low = box.Find("low");
    parts.push_back({RepairUtf8(key), low != nullptr ? low->Numbers().size() : 0});
  };
  Unpickle(settings, "observation_space", [&](const nn::PickleValue& space) {
    const nn::PickleValue* spaces = space.Find("spaces");
    if (spaces == nullptr) add("", space);
    for (std::size_t i = 0; spaces != nullptr && i + 1 < spaces->entries.size(); i += 2)
      add(spaces->entries[i]->text, *spaces->entries[i + 1]);
  });
  return parts;
}

// An observation of the training, part by part. Of several environments, the first.
std::vector<std::vector<double>> ObservationIn(const Json& settings, const char* name,
                                               std::span<const ObservationPart> parts) {
  std::vector<std::vector<double>> seen;
  Unpickle(settings, name, [&](const nn::PickleValue& observation) {
    for (const ObservationPart& part : parts) {
      const nn::PickleValue* array = part.key.empty() ? &observation : observation.Find(part.key);
      std::vector<double> values = array != nullptr ? array->Numbers() : std::vector<double>();
      values.resize(part.size);
      seen.push_back(std::move(values));
    }
  });
  return seen;
}

// Unless it was normalised, each six values end with a heading's cosine and sine.
bool IsRaw(const std::vector<std::vector<double>>& observation) {
  for (const std::vector<double>& part : observation) {
    for (std::size_t at = 0; at + 6 <= part.size(); at += 6) {
      if (std::abs(std::hypot(part[at + 4], part[at + 5]) - 1) > 1e-5) return false;
    }
  }
  return !observation.empty();
}

// TimeFeatureWrapper counts down over the environment's limit, or over 1,000 steps if it has none.
std::optional<int> TimeFeatureSteps(const std::vector<std::vector<double>>& raw) {
  for (const std::vector<double>& part : raw) {
    if (part.size() % 6 == 1 && std::abs(std::remainder(part.back(), 0.01)) > 1e-4) return 1000;
  }
  return std::nullopt;
}

void ReadInputSettings(const Json& settings, const std::filesystem::path& path, Policy& policy) {
  policy.parts = PartsIn(settings);
  policy.sorts_keys = Holds(Described(settings, "observation_space", ":type:"), "gymnasium");
  const auto last = ObservationIn(settings, "_last_obs", policy.parts);
  const auto original = ObservationIn(settings, "_last_original_obs", policy.parts);
  policy.time_feature_steps = TimeFeatureSteps(IsRaw(last) ? last : original);
  if (IsRaw(last)) return;
  const std::optional<std::filesystem::path> statistics = StatisticsBeside(path);
  if (statistics) {
    policy.scaling = ReadStatistics(*statistics, policy.parts);
    if (!policy.scaling.empty()) policy.network->files = {path, *statistics};
    return;
  }
  // An algorithm with a replay buffer keeps an original observation in any case.
  if (!original.empty() && (IsRaw(original) || !settings.contains("buffer_size"))) {
    throw InputError(
        "was trained with VecNormalize, and acts wrongly without its statistics. Put them beside "
        "it "
        "as vecnormalize.pkl; VecNormalize.save writes that file");
  }
}

}  // namespace

Policy PolicyFromArchive(std::string_view bytes, const std::filesystem::path& path) {
  if (!bytes.starts_with("PK")) return PolicyFromTensors(nn::ParseStateDict(bytes));
  const ZipArchive archive(bytes);
  const std::optional<std::string> weights = archive.Find("policy.pth");
  if (!weights && archive.Find("data.pkl")) return PolicyFromTensors(nn::ParseStateDict(bytes));
  if (!weights)
    throw InputError("this zip archive has no policy.pth, so Stable-Baselines3 did not save it");
  const std::optional<std::string> data = archive.Find("data");
  const Json settings = data ? ParseJson(archive.Read(*data, 256 * kMegabyte), "data") : Json();
  CheckActionSpace(settings);
  Policy policy = PolicyFromTensors(nn::ParseStateDict(archive.Read(*weights, nn::kMaxModelBytes)),
                                    OptionsIn(settings));
  ReadInputSettings(settings, path, policy);
  return policy;
}

}  // namespace skidpad
