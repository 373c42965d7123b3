#include "skidpad/workflows/cause_groups.h"

#include <bit>
#include <map>

namespace skidpad {
namespace {

constexpr Needs Only(std::size_t need) { return 1ULL << need; }
constexpr Needs kBends = 0b11ULL << kLeftBend;

class Grouping {
 public:
  explicit Grouping(std::span<const Proof> proofs) : proofs_(proofs) {
    std::map<int, NeedGroup> by_first_need;
    for (std::size_t i = 0; i < proofs.size(); ++i)
      by_first_need[std::countr_zero(proofs[i].needed.to_ulong())].members.push_back(i);
    for (auto& [first, group] : by_first_need)
      FindSharedNeeds(groups.emplace_back(std::move(group)));
    JoinHands();
    std::ranges::stable_sort(groups, std::greater(), [](auto& one) { return one.members.size(); });
    for (std::size_t i = groups.size(); i-- > 0;) Dissolve(groups[i]);
    std::erase_if(groups, [](const NeedGroup& group) { return group.members.empty(); });
  }

  std::vector<NeedGroup> groups;

 private:
  void FindSharedNeeds(NeedGroup& group) const {
    const auto nearly_all = [&](Needs any_of) {
      const auto has = [&](std::size_t i) { return (proofs_[i].needed & any_of).any(); };
      return 5 * std::ranges::count_if(group.members, has) >= 4 * std::ssize(group.members);
    };
    for (std::size_t i = 0; i < group.needs.size(); ++i) group.needs[i] = nearly_all(Only(i));
    // A loop is made of bends, and cutting or straightening it changes all that is in view.
    const bool is_loop = (group.needs & Only(kNearbyRoad)).any();
    if (is_loop) group.needs = Only(kNearbyRoad);
    group.any_bend = !is_loop && (group.needs & kBends).none() && nearly_all(kBends);
  }

  // Trouble that is as bad in bends of both hands is one trouble.
  void JoinHands() {
    const auto left = std::ranges::find_if(groups, [](const NeedGroup& group) {
      return (group.needs & ~kBends).none() && (group.needs & Only(kLeftBend)).any();
    });
    const auto right = std::ranges::find(groups, Only(kRightBend), &NeedGroup::needs);
    const auto fails = [&](const NeedGroup& group) {
      return std::ranges::any_of(group.members, [&](std::size_t i) { return proofs_[i].fails; });
    };
    if (left == groups.end() || right == groups.end() || fails(*left) != fails(*right)) return;
    left->members.insert(left->members.end(), right->members.begin(), right->members.end());
    FindSharedNeeds(*left);
    groups.erase(right);
  }

  // Where two weaknesses each suffice, taking one away cures nothing. So a drive that needed
  // nothing is explained by what it has.
  static bool Explains(const NeedGroup& group, const Proof& proof) {
    const Needs known = proof.needed.any() ? proof.needed : proof.present;
    return (group.needs.any() || group.any_bend) && (group.needs & ~known).none() &&
           (!group.any_bend || (known & kBends).any());
  }

  void Dissolve(NeedGroup& small) {
    // A hazard that makes a clean drive fail is a cause of its own, however rare.
    if (std::ranges::any_of(small.members, [&](std::size_t i) {
          return (proofs_[i].decisive & small.needs).any();
        }))
      return;
    const std::size_t size = small.members.size();
    const std::size_t times = size == 1 || small.needs.none() ? 1 : 4;
    std::vector<NeedGroup*> homes;
    for (const std::size_t i : small.members) {
      const auto home = std::ranges::find_if(groups, [&](const NeedGroup& large) {
        return &large != &small && large.members.size() >= times * size &&
               Explains(large, proofs_[i]);
      });
      homes.push_back(home == groups.end() ? nullptr : &*home);
    }
    if (small.any_bend && small.needs.none()) return;
    if (2 * std::ranges::count(homes, nullptr) > std::ssize(homes)) return;
    NeedGroup* const usual = *std::ranges::find_if(homes, std::identity());
    for (std::size_t i = 0; i < size; ++i)
      (homes[i] != nullptr ? homes[i] : usual)->members.push_back(small.members[i]);
    small.members.clear();
  }

  std::span<const Proof> proofs_;
};

}  // namespace

std::vector<NeedGroup> GroupByNeeds(std::span<const Proof> proofs) {
  return Grouping(proofs).groups;
}

}  // namespace skidpad
