#include "properties/properties.h"
#include "skidpad/methods/parking/strategy.h"
#include "skidpad/methods/roads/generator.h"

namespace skidpad {
namespace {

// These are slow, so each tries only a few cases.
template <class Property>
void CheckAFew(const Property& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = 3;
  params.disableShrinking = true;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), params);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << rc::toString(result);
}

// Made up, so that a generator meets outcomes that no simulator has shown it.
RoadResult AnyResult(Rng& rng) {
  return {.verdict = static_cast<Verdict>(rng.Index(kVerdictNames.size())),
          .max_oob_share = rng.Uniform(),
          .min_margin_m = rng.Uniform(-3, 1),
          .critical = {.along_m = rng.Uniform(0, 40), .bend = rng.Uniform(-0.07, 0.07)},
          .lane_position = {2, rng.Uniform(-2, 2), rng.Uniform(-2, 2)}};
}

std::vector<std::vector<Vec2>> RoadsOf(const GeneratorEntry& entry, const Domain& domain, Rng rng) {
  constexpr std::size_t kRoads = 24;
  const auto generator = entry.make({domain, rng.Chance(0.5), kRoads});
  std::vector<std::vector<Vec2>> roads;
  while (roads.size() < kRoads) {
    const std::vector<RoadTest> batch = generator->Propose(rng);
    RC_ASSERT(!batch.empty());
    for (const RoadTest& road : batch) {
      RC_ASSERT(domain.ranges.at("dusk").Contains(road.conditions["dusk"]));
      generator->Observe(road, AnyResult(rng));
      roads.push_back(road.points);
    }
  }
  return roads;
}

TEST(ContractProperty, AGeneratorKeepsToAnyDomainWhateverItsOutcomes) {
  for (const GeneratorEntry& entry : RoadGenerators()) {
    SCOPED_TRACE(entry.name);
    CheckAFew([&] {
      Rng rng = AnyRng();
      const Domain domain{.map_size_m = rng.Uniform(200, 400),
                          .min_radius_m = rng.Uniform(15, 50),
                          .ranges = {{"dusk", {rng.Uniform(0, 0.5), rng.Uniform(0.5, 1)}}}};
      for (const std::vector<Vec2>& points : RoadsOf(entry, domain, rng)) {
        RC_ASSERT(points.size() >= 2U);
        RC_ASSERT(std::isfinite(Norm(points.back())));
        if (entry.published) continue;
        const Road road(points);
        RC_ASSERT(BrokenRule(road, domain.Roads().bounds).empty());
        RC_ASSERT(MaxCurvature(road.nodes(), road.rules()) <= 1 / domain.min_radius_m);
      }
    });
  }
}

TEST(ContractProperty, AParkingStrategyProposesValidLotsFromAnyLog) {
  using namespace parking;
  CheckAFew([] {
    Rng rng = AnyRng();
    TrainingLog log{.path = "log"};
    for (int i = 0; i < 100; ++i) {
      log.episodes.push_back({RandomConfiguration(rng),
                              i % 3 == 0 ? Ending::kCrash : Ending::kSuccess, rng.Integer(1, 100),
                              1.0 * i});
    }
    const auto trained = [&](SurrogateKind kind) {
      SurrogateOptions options = SurrogateWith(kind);
      options.design.conv_width = 2;
      options.training.epochs = 1;
      return Surrogate(log, options, rng.Seed());
    };
    const std::array surrogates{trained(SurrogateKind::kMlp), trained(SurrogateKind::kCnn)};
    for (const StrategyEntry& entry : Strategies()) {
      const StrategyContext context{
          log,
          &surrogates[static_cast<std::size_t>(entry.surrogate.value_or(SurrogateKind::kMlp))],
          {entry.effort.operators, 2, 20}};
      const std::size_t most = 1 + rng.Index(3);
      const std::vector<Configuration> lots = entry.make(context)->Propose(most, rng);
      RC_ASSERT(!lots.empty());
      RC_ASSERT(lots.size() <= most);
      RC_ASSERT(std::ranges::all_of(lots, &Configuration::IsValid));
    }
  });
}

}  // namespace
}  // namespace skidpad
