#include "skidpad/methods/billboard/patch_source.h"

#include "skidpad/base/order.h"
#include "skidpad/base/parallel.h"
#include "skidpad/road/road_files.h"
#include "skidpad/run/run_folder.h"

namespace skidpad::billboard {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> kRecordKeys{
    "problem", "patch", "injection", "frame_iterations", "cpu_seconds", "collection", "black_box"};

std::string RecordName(std::size_t index) { return fmt::format("patches/{:03}.json", index); }

}  // namespace

fs::path PatchPicturePath(const fs::path& run_folder, std::size_t index) {
  return (run_folder / RecordName(index)).replace_extension(".png");
}

std::optional<KeptPatch> LoadPatch(const fs::path& run_folder, std::size_t index) {
  const std::optional<Json> stored = ReadRunFile(run_folder, RecordName(index));
  if (!stored) return std::nullopt;
  const std::string where = (run_folder / RecordName(index)).string();
  const Fields fields(*stored, where, kRecordKeys);
  if (fields.Has("problem")) return KeptPatch{.problem = fields.Text("problem")};
  return KeptPatch{MadePatch{
      PictureFromJson(fields, "patch"), fields.Choice<Injection>("injection", kInjectionNames),
      static_cast<std::int64_t>(fields.Unsigned("frame_iterations")),
      fields.Number("cpu_seconds", kAnyNumber), PointsFromJson(fields.Value("collection"), where),
      fields.Flag("black_box", false)}};
}

Injection InjectionOfPatch(const fs::path& picture) {
  const std::string record = picture.stem().string() + ".json";
  const std::optional<Json> stored = picture.parent_path().filename() == "patches"
                                         ? ReadRunFile(picture.parent_path(), record)
                                         : std::nullopt;
  if (!stored) return Injection::kRendered;
  return Fields(*stored, record, kRecordKeys).Choice<Injection>("injection", kInjectionNames);
}

KeptPatch MakeOrLoadPatch(const fs::path& run_folder, std::size_t index,
                          const std::function<MadePatch()>& make) {
  if (std::optional<KeptPatch> kept = LoadPatch(run_folder, index)) return *kept;
  try {
    const MadePatch made = make();
    WriteFileAtomically(PatchPicturePath(run_folder, index), EncodePng(made.picture));
    WriteRunFile(run_folder, RecordName(index),
                 {{"patch", PictureToJson(made.picture)},
                  {"injection", NameOf(made.injection, kInjectionNames)},
                  {"frame_iterations", made.frame_iterations},
                  {"cpu_seconds", made.cpu_seconds},
                  {"collection", PointsToJson(made.collection)},
                  {"black_box", made.black_box}});
    return {made};
  } catch (const NothingToAttack& problem) {
    WriteRunFile(run_folder, RecordName(index), {{"problem", problem.what()}});
    return {.problem = problem.what()};
  }
}

std::vector<Case> TestDrives::Propose(Rng& rng) {
  std::vector<Case> batch(32, ToCase(test_));
  for (Case& test : batch) {
    test.seed = test_.jitter_seed = rng.Seed();
    if (is_control) test = ToCase(ControlOf(test_));
  }
  return batch;
}

void TestDrives::Observe(const Case& test, const Outcome& outcome) {
  if (outcome.verdict == Verdict::kError) return;
  if (first_cases.size() < 10) first_cases.push_back(test);
  scores.push_back(ScoresOf(outcome));
  if (outcome.measures.contains("seconds_to_depart"))
    seconds_to_depart.push_back(outcome.measures["seconds_to_depart"].get<double>());
}

std::vector<Case> RoadsideBoards::Propose(Rng& rng) {
  constexpr std::size_t kDrivesAPatch = 8;
  constexpr std::size_t kMostGroups = 16;
  constexpr std::size_t kMostBarren = 8;
  const std::size_t group = effort_.patches_a_group;
  std::vector<Case> batch;
  while (batch.empty() && barren_ < kMostBarren) {
    // All that the stage still needs at once, or threads would wait for each group's slowest.
    // The cases do not depend on how many groups are made together.
    const std::size_t lacking = effort_.drives - std::min(effort_.drives, proposed_);
    const std::size_t groups = std::clamp<std::size_t>(
        (lacking + group * kDrivesAPatch - 1) / (group * kDrivesAPatch), 1, kMostGroups);
    std::vector<std::pair<Scenario, std::uint64_t>> plans;
    std::vector<std::uint64_t> drive_seeds;
    while (plans.size() < groups * group) {
      const bool on_surface = subject_.outside == nullptr && (patches_ + plans.size()) % 2 == 1;
      Scenario scenario = (on_surface ? RandomDirtyRoad : RandomScenario)(domain_, rng);
      plans.emplace_back(std::move(scenario), rng.Seed());
      while (plans.size() % group == 0 && drive_seeds.size() < plans.size() * kDrivesAPatch)
        drive_seeds.push_back(rng.Seed());
    }
    // Dirt takes three times as long, so it is started first.
    std::vector<std::size_t> order = Indices(plans.size());
    std::ranges::stable_partition(order, [&](std::size_t i) { return plans[i].first.on_surface; });
    std::vector<KeptPatch> kept(plans.size());
    ParallelFor(
        plans.size(), threads_,
        [&](std::size_t turn) {
          const std::size_t i = order[turn];
          kept[i] = MakeOrLoadPatch(folder_, patches_ + i, [&] {
            if (out_of_time_()) throw NothingToAttack("{}", kNoTimeForAPatch);
            AttackOptions options = AttackOptions::For(plans[i].first);
            options.rounds = effort_.rounds;
            return MakePatch(plans[i].first, subject_, options, plans[i].second, out_of_time_);
          });
        },
        [](std::size_t) { return true; });
    patches_ += plans.size();
    for (std::size_t first = 0; first < plans.size() && barren_ < kMostBarren; first += group) {
      barren_ += group;
      // Round by round, so that a budget that ends early has tried every patch.
      for (std::size_t drive = 0; drive < group * kDrivesAPatch; ++drive) {
        const std::size_t i = first + drive % group;
        if (!kept[i].patch) continue;
        barren_ = 0;
        batch.push_back(ToCase({plans[i].first, kept[i].patch->picture, Injection::kRendered,
                                drive_seeds[first * kDrivesAPatch + drive]}));
      }
    }
  }
  proposed_ += batch.size();
  return batch;
}

}  // namespace skidpad::billboard
