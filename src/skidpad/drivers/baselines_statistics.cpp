#include "skidpad/drivers/baselines_statistics.h"

#include "skidpad/base/files.h"
#include "skidpad/base/text.h"
#include "skidpad/nn/pickle.h"

namespace skidpad {
namespace {

namespace fs = std::filesystem;

const nn::PickleValue& Attribute(const nn::PickleValue& object, std::string_view name) {
  const nn::PickleValue* value = object.Find(name);
  if (value == nullptr) throw InputError("has no '{}', so VecNormalize did not save it", name);
  return *value;
}

double RealAttribute(const nn::PickleValue& object, std::string_view name) {
  const nn::PickleValue& value = Attribute(object, name);
  if (value.kind == nn::PickleValue::Kind::kInteger) return static_cast<double>(value.integer);
  if (value.kind != nn::PickleValue::Kind::kReal || !(value.real >= 0))
    throw InputError("its '{}' must be a plain number from 0", name);
  return value.real;
}

std::vector<InputScaling> ScalingIn(const nn::PickleValue& wrapper,
                                    std::span<const ObservationPart> parts) {
  if (Attribute(wrapper, "norm_obs").integer == 0) return {};
  const nn::PickleValue& all = Attribute(wrapper, "obs_rms");
  if (parts.empty() || (all.Find("mean") != nullptr) != parts[0].key.empty())
    throw InputError("is for another kind of observation than the model's");
  std::vector<InputScaling> scaling;
  for (const ObservationPart& part : parts) {
    const nn::PickleValue* own = part.key.empty() ? &all : all.Find(part.key);
    if (own == nullptr) {  // Not among its norm_obs_keys.
      scaling.resize(scaling.size() + part.size);
      continue;
    }
    const std::vector<double> mean = Attribute(*own, "mean").Numbers();
    const std::vector<double> variance = Attribute(*own, "var").Numbers();
    if (mean.size() != part.size || variance.size() != part.size)
      throw InputError("has statistics of {} values where the model takes {}", mean.size(),
                       part.size);
    for (std::size_t i = 0; i < part.size; ++i) {
      scaling.push_back({mean[i], std::sqrt(variance[i] + RealAttribute(wrapper, "epsilon")),
                         RealAttribute(wrapper, "clip_obs")});
    }
  }
  return scaling;
}

}  // namespace

std::optional<fs::path> StatisticsBeside(const fs::path& archive) {
  if (archive.empty()) return std::nullopt;
  const fs::path folder = fs::absolute(archive).parent_path();
  const std::string stem = archive.stem().string();
  std::vector<fs::path> places;
  for (const std::string word : {"vecnormalize", "vec_normalize"}) {
    places.push_back(folder / fmt::format("{}_{}.pkl", stem, word));
    // model_1000_steps.zip has model_vecnormalize_1000_steps.pkl.
    if (const std::size_t at = stem.rfind('_', stem.rfind("_steps") - 1);
        stem.ends_with("_steps") && at != std::string::npos)
      places.push_back(folder /
                       fmt::format("{}_{}{}.pkl", stem.substr(0, at), word, stem.substr(at)));
  }
  places.insert(places.end(), {folder / stem / "vecnormalize.pkl", folder / "vecnormalize.pkl",
                               folder / "vec_normalize.pkl"});
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (fs::exists(entry.path() / "config.yml", ignored))
      places.push_back(entry.path() / "vecnormalize.pkl");
  }
  for (const fs::path& place : places) {
    if (fs::is_regular_file(place, ignored)) return place;
  }
  return std::nullopt;
}

std::vector<InputScaling> ReadStatistics(const fs::path& path,
                                         std::span<const ObservationPart> parts) {
  const std::string bytes = ReadFile(path, 64 * kMegabyte);
  try {
    ByteReader reader(bytes);
    return ScalingIn(nn::Pickle(reader).root(), parts);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace skidpad
