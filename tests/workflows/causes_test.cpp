// Verdicts and causes, of a careful driver with weaknesses planted in it.
#include <set>

#include "skidpad/drivers/reference.h"
#include "skidpad/workflows/regress.h"
#include "skidpad/workflows/search.h"
#include "support/support.h"

namespace skidpad {
namespace {

using Weakness = std::function<double(double steer_rad, const Scene&, const Observation&)>;

class Weakened final : public Driver {
 public:
  explicit Weakened(std::vector<Weakness> weaknesses) : weaknesses_(std::move(weaknesses)) {}

  [[nodiscard]] std::optional<View> view() const override {
    const Camera camera{1, 1, 1};
    return View{camera, camera.Whole()};
  }
  [[nodiscard]] double rate_hz() const override { return 8; }
  void Start(const Task& task) override {
    scene_ = &task.scene;
    careful_->Start(task);
  }
  Controls Act(const Observation& seen) override {
    Controls controls = careful_->Act(seen);
    for (const Weakness& weakness : weaknesses_)
      controls.steer_rad = weakness(controls.steer_rad, *scene_, seen);
    return controls;
  }

 private:
  std::vector<Weakness> weaknesses_;
  const Scene* scene_ = nullptr;
  std::unique_ptr<Driver> careful_ = MakeReferenceDriver(/*slows_for_bends=*/false);
};

double WeakToTheLeft(double steer_rad, const Scene& /*scene*/, const Observation& /*seen*/) {
  return std::min(steer_rad, Radians(6));
}
double BlindAtDusk(double steer_rad, const Scene& scene, const Observation& /*seen*/) {
  return scene.conditions["dusk"] > 0.8 ? 0 : steer_rad;
}
double VeersInFog(double steer_rad, const Scene& scene, const Observation& /*seen*/) {
  return scene.conditions["fog"] > 0.7 ? Radians(3) : steer_rad;
}

RunSummary Tested(const std::vector<Weakness>& weaknesses, const std::filesystem::path& folder,
                  SearchOptions options = {}) {
  const Subject subject{.name = {"planted"},
                        .new_driver = [&] { return std::make_unique<Weakened>(weaknesses); }};
  options.budget = options.budget.value_or(Budget{Budget::Unit::kSimulations, 150});
  options.run = {folder, 2};
  options.shrink = false;
  return TestSubject(subject, {.map_size_m = 120, .jitter = 1, .ranges = {{"fog", {0, 1}}}},
                     options);
}

std::set<std::vector<std::string>> NeedsOf(const RunSummary& summary) {
  std::set<std::vector<std::string>> needs;
  for (const Cause& cause : summary.causes) needs.insert(cause.needs);
  EXPECT_EQ(needs.size(), summary.causes.size());
  return needs;
}

TEST(Causes, AreExactlyThePlantedWeaknesses) {
  using List = std::set<std::vector<std::string>>;
  const ScratchFolder scratch;
  const RunSummary two = Tested({WeakToTheLeft, BlindAtDusk}, scratch / "a");
  EXPECT_EQ(NeedsOf(two), (List{{"left-bend"}, {"dusk", "bend"}}));
  std::size_t failures = 0;
  for (const Cause& cause : two.causes) {
    failures += cause.count - cause.crossings;
    EXPECT_EQ(ReadCaseFile(cause.file).outcome.verdict, Verdict::kFail);
  }
  EXPECT_EQ(failures, two.total.failures);
  EXPECT_EQ(NeedsOf(Tested({WeakToTheLeft, VeersInFog}, scratch / "b")),
            (List{{"left-bend"}, {"fog"}}));
  EXPECT_EQ(NeedsOf(Tested({BlindAtDusk, VeersInFog}, scratch / "c")),
            (List{{"dusk", "bend"}, {"fog"}}));
  EXPECT_EQ(NeedsOf(Tested({WeakToTheLeft}, scratch / "d")), (List{{"left-bend"}}));
}

TEST(Causes, APlantedHazardIsToldFromThoseThatCameWithIt) {
  const Weakness dazzled = [](double steer_rad, const Scene& scene, const Observation&) {
    return scene.conditions["glare"] > 45 ? Radians(3) : steer_rad;
  };
  const ScratchFolder scratch;
  const Subject subject{
      .name = {"planted"}, .new_driver = [&] {
        return std::make_unique<Weakened>(std::vector<Weakness>{dazzled, WeakToTheLeft});
      }};
  const RunSummary found = TestSubject(subject, {.map_size_m = 120, .jitter = 1, .hazards = true},
                                       {.budget = Budget{Budget::Unit::kSimulations, 250},
                                        .run = {scratch / "a", 2},
                                        .shrink = false});
  EXPECT_THAT(NeedsOf(found), testing::ElementsAre(testing::ElementsAre("glare"),
                                                   testing::ElementsAre("left-bend")));
}

TEST(Verdict, APassStatesItsClaimAndNeedsEnoughRoads) {
  const ScratchFolder scratch;
  const RunSummary sound = Tested({}, scratch / "a");
  EXPECT_TRUE(sound.judgement.passed());
  // 1 - 0.05^(1/60) is 4.87%.
  EXPECT_THAT(sound.judgement.reason,
              HasSubstr("under 4.9% of ordinary roads, with 95% confidence"));
  EXPECT_TRUE(sound.causes.empty());
  EXPECT_EQ(Tested({}, scratch / "b", {.budget = Budget{Budget::Unit::kSimulations, 30}})
                .judgement.ruling,
            Ruling::kInconclusive);
}

TEST(Verdict, StopsEarlyOnlyIfAskedAndThenResumes) {
  const ScratchFolder scratch;
  const RunSummary early = Tested({VeersInFog}, scratch / "a", {.stop_early = true});
  EXPECT_EQ(early.total.failures, 1);
  EXPECT_THAT(early.judgement.Line(), AllOf(HasSubstr("FAIL"), HasSubstr("unfinished")));
  const RunSummary whole = Tested({VeersInFog}, scratch / "a");
  EXPECT_EQ(whole.resumed, early.total.simulations);
  EXPECT_EQ(whole.total.simulations, 150);
}

}  // namespace
}  // namespace skidpad
