#include "skidpad/workflows/proving_ground.h"

#include "skidpad/methods/assessment/effect.h"
#include "skidpad/methods/assessment/stopping/stop_run.h"
#include "skidpad/methods/roads/road_runner.h"
#include "skidpad/road/polyline.h"
#include "skidpad/road/profile.h"

namespace skidpad {
namespace {

constexpr std::string_view kBendRadius = "bend_radius";
constexpr double kTightestM = 15.5;

// Bends that ask for 0.3 g at most.
double ComfortableRadiusM(double speed_kmh) { return std::pow(FromKmh(speed_kmh), 2) / 3; }

double UsualRadiusM(const Domain& domain) {
  return std::ceil(std::max(1.5 * domain.min_radius_m, ComfortableRadiusM(domain.speed_limit_kmh)));
}

// A run-up and two opposite bends. Together the roads face every way, so some face the sun.
Case RoadCaseAt(const Domain& domain, std::uint64_t seed, std::size_t road, std::size_t count,
                std::span<const Setting> settings) {
  Rng rng(seed, "envelope road", road);
  RoadCase test{{{}, domain.MildestConditions(rng.Seed())}, domain};
  double radius_m = UsualRadiusM(domain);
  for (const auto& [name, level] : settings) {
    if (name == kSpeedAxis) {
      test.settings.speed_limit_kmh = level;
      radius_m = std::max(radius_m, ComfortableRadiusM(level));
    } else if (name == kBendRadius) {
      radius_m = level;
    } else {
      test.road.conditions.levels[name] = level;
    }
  }
  const double speed_mps = FromKmh(test.settings.speed_limit_kmh);
  const auto steps = [](double length_m) {
    return static_cast<std::size_t>(std::ceil(length_m / kProfileStepM));
  };
  CurvatureProfile profile(steps(5 + speed_mps * speed_mps / 4 + std::pow(speed_mps, 3) / 200));
  for (const double hand : {1, -1}) {
    const double length_m = std::min(rng.Uniform(1, 1.6) * radius_m, std::max(40.0, 3 * speed_mps));
    profile.insert(profile.end(), steps(length_m), (road % 2 == 0 ? hand : -hand) / radius_m);
    profile.insert(profile.end(), steps(rng.Uniform(1, 2) * speed_mps), 0);
  }
  EaseProfile(profile, kMinRadiusM);
  test.road.points =
      TracePoints(profile, 2 * kPi * static_cast<double>(road) / static_cast<double>(count));
  const Box box = BoundsOf(test.road.points);
  const Vec2 border{50, 50};
  for (Vec2& point : test.road.points) point = point - box.low + border;
  const Vec2 size = box.high - box.low + border * 2;
  test.settings.map_size_m =
      std::max(test.settings.map_size_m, std::ceil(std::max(size.x, size.y)));
  return ToCase(test);
}

// A second before the failure, or else in the first bend.
Image FrameBefore(const Subject& subject, const Case& test, const Outcome& decisive) {
  const Camera camera = subject.new_driver()->view().value_or(View{{240, 135}}).camera;
  const RoadDrive driven = DriveRoad(RoadCaseFrom(test, "case"), subject);
  const std::vector<DriveSample>& samples = driven.drive.samples;
  const CriticalMoment critical = RoadResultFrom(decisive).critical;
  const auto sample =
      std::ranges::find_if(samples.begin(), samples.end() - 1, [&](const DriveSample& one) {
        return one.place.along_m >= critical.along_m - critical.speed_mps;
      });
  return Viewer(driven.scene).Render(sample->state.pose, camera);
}

ProvingGround LaneKeeping(const SubjectName& name, std::span<const Fields> overrides) {
  const auto subject = std::make_shared<const Subject>(LoadSubject(name));
  const Domain domain = subject->DomainWith(overrides);
  return {
      {OwningRunner<RoadRunner>(subject), ToJson(*subject), subject->Label(), subject->Caveats()},
      domain,
      subject->sees(),
      {{kBendRadius, "m", UsualRadiusM(domain), kTightestM}},
      std::bind_front(RoadCaseAt, domain),
      [](const Outcome& outcome) { return RoadResultFrom(outcome).min_margin_m; },
      [](const Outcome& outcome) -> std::string {
        return RoadResultFrom(outcome).unseen ? "nobody could see the road"
               : outcome.excused              ? "a careful driver fails too"
                                              : "the road breaks the rules";
      },
      [subject](const Case& test, const Outcome& decisive) {
        return FrameBefore(*subject, test, decisive);
      }};
}

ProvingGround Stopping(const SubjectName& name, std::span<const Fields> overrides) {
  using namespace assessment;
  const std::shared_ptr<const Classifier> model =
      LoadClassifier(name.driver, name.card, name.network.get());
  const Corpus corpus = DrawnCorpus(1, 1);
  Plan plan = PlanStopping(ReadAssessment(), corpus, *model);
  const SignCase sign = ListInstances(plan, corpus, model->labels, /*crop=*/false, 1).at(0);
  ProvingGround ground{{OwningRunner<StopRunner>(model), SubjectOf(*model),
                        std::filesystem::path(model->name).filename().string()},
                       ApproachDomain(overrides)};
  for (const std::string_view effect : kSignEffects)
    ground.own_axes.push_back({effect, "", 0, kSeverities, {}, true});
  ground.drive = [sign, domain = ground.domain](std::uint64_t seed, std::size_t number, std::size_t,
                                                std::span<const Setting> settings) {
    StopCase test{sign, Roadside::kStopSign, domain,
                  domain.MildestConditions(Rng(seed, "envelope sign", number).Seed())};
    test.sign.seed = test.conditions.seed;
    for (const auto& [axis, level] : settings) {
      if (axis == kSpeedAxis) {
        test.settings.speed_limit_kmh = level;
      } else if (std::ranges::count(kSignEffects, axis) == 0) {
        test.conditions.levels[axis] = level;
      } else {
        test.sign.function = axis;
        test.sign.severity = static_cast<int>(level);
      }
    }
    return ToCase(test);
  };
  ground.margin_m = [](const Outcome& outcome) { return ReadStopMeasures(outcome).margin_m; };
  ground.excuse = [](const Outcome&) { return "a perfect detector fails too"; };
  ground.frame = [runner = ground.rig.runner](const Case& test, const Outcome&) {
    return dynamic_cast<const StopRunner&>(*runner).LastChance(test);
  };
  return ground;
}

}  // namespace

ProvingGround ProvingGroundFor(const SubjectName& name, std::span<const Fields> overrides) {
  const bool detects = name.network ? name.network->card->contains("boxes")
                                    : assessment::IsDetectorCard(name.driver, name.card);
  return detects ? Stopping(name, overrides) : LaneKeeping(name, overrides);
}

std::vector<std::string_view> EnvelopeAxisNames() {
  std::vector<std::string_view> names;
  std::ranges::transform(AllConditions(), std::back_inserter(names), &Condition::name);
  names.insert(names.end(), {kSpeedAxis, kBendRadius});
  names.insert(names.end(), assessment::kSignEffects.begin(), assessment::kSignEffects.end());
  return names;
}

}  // namespace skidpad
