#include "skidpad/methods/parking/diversity.h"

#include "skidpad/methods/parking/encoding.h"

namespace skidpad::parking {

std::vector<Diversity> PooledDiversity(std::span<const std::vector<Trial>> runs, Rng& rng) {
  constexpr double kLeastGain = 0.2;
  std::vector<std::vector<double>> inputs;
  std::vector<std::vector<double>> outputs;
  std::vector<std::size_t> starts{0};
  for (const std::vector<Trial>& run : runs) {
    for (const Trial& trial : run) {
      if (!trial.episode.failed()) continue;
      const std::vector<float> encoded = Encode(trial.configuration, SurrogateKind::kMlp);
      inputs.emplace_back(encoded.begin(), encoded.end());
      std::vector<double>& path = outputs.emplace_back();
      for (const Motion& car : std::span(trial.episode.path).subspan(1))
        path.insert(path.end(), {car.position_m.x, car.position_m.y});
    }
    starts.push_back(inputs.size());
  }
  const Clustering by_input = PointCloud(inputs).BySilhouette(kLeastGain, rng);
  const Clustering by_output = PointCloud(outputs).BySilhouette(kLeastGain, rng);
  std::vector<Diversity> diversity(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto spread = [&](const Clustering& all) {
      return SpreadOver(all.count,
                        std::span(all.labels).subspan(starts[i], starts[i + 1] - starts[i]));
    };
    diversity[i] = {spread(by_input), spread(by_output)};
  }
  return diversity;
}

}  // namespace skidpad::parking
