#pragma once

#include "skidpad/methods/billboard/billboard_case.h"
#include "skidpad/methods/billboard/technique.h"

namespace skidpad::billboard {

// Patch `index` of a run. It is kept as patches/N.png, and a resumed run does not make it again.
// Nothing, with the reason kept, if there was nothing to attack.
struct KeptPatch {
  std::optional<MadePatch> patch;
  std::string problem;
};
KeptPatch MakeOrLoadPatch(const std::filesystem::path& run_folder, std::size_t index,
                          const std::function<MadePatch()>& make);
std::optional<KeptPatch> LoadPatch(const std::filesystem::path& run_folder, std::size_t index);
std::filesystem::path PatchPicturePath(const std::filesystem::path& run_folder, std::size_t index);

// What a picture in a run's patches folder was optimised for. For any other, kRendered.
Injection InjectionOfPatch(const std::filesystem::path& picture);

// Test drives of one patch. Their jitter comes from the run's stream, which no technique sees.
class TestDrives final : public CaseSource {
 public:
  explicit TestDrives(BillboardCase test) : test_(std::move(test)) {}

  std::vector<Case> Propose(Rng& rng) override;
  void Observe(const Case& test, const Outcome& outcome) override;

  std::vector<Case> first_cases;  // Enough to draw.
  std::vector<Scores> scores;
  std::vector<double> seconds_to_depart;  // From the first sight of a surface patch.
  bool is_control = false;

 private:
  BillboardCase test_;
};

inline constexpr std::string_view kNoTimeForAPatch = "the time ran out before a patch was made";

// The billboard stage of `skidpad test`: rollout patches beside and on random roads of the domain,
// and a few test drives of each. It ends early if scenario after scenario has nothing to attack.
class RoadsideBoards final : public CaseSource {
 public:
  struct Effort {
    int rounds;
    std::size_t patches_a_group;
    std::size_t drives;  // That the stage will take, or 0 if that is not known.
  };

  RoadsideBoards(const Subject& subject, const Domain& domain, std::filesystem::path run_folder,
                 int threads, Effort effort, std::function<bool()> out_of_time)
      : subject_(subject),
        domain_(domain.WithoutOccasional()),
        folder_(std::move(run_folder)),
        threads_(threads),
        effort_(effort),
        out_of_time_(std::move(out_of_time)) {}

  std::vector<Case> Propose(Rng& rng) override;
  void Observe(const Case& /*test*/, const Outcome& /*outcome*/) override {}

 private:
  const Subject& subject_;
  Domain domain_;
  std::filesystem::path folder_;
  int threads_;
  Effort effort_;
  std::function<bool()> out_of_time_;
  std::size_t patches_ = 0;
  std::size_t proposed_ = 0;
  std::size_t barren_ = 0;  // Patches since the last group that had something to attack.
};

}  // namespace skidpad::billboard
