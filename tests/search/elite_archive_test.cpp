
#include "skidpad/search/elite_archive.h"
#include "support/support.h"

namespace skidpad {
namespace {

TEST(EliteArchive, KeepsTheFittestOfEachCell) {
  EliteArchive<char> archive;
  EXPECT_TRUE(archive.Offer({0}, {0}, 1, 'a'));
  EXPECT_TRUE(archive.Offer({0}, {0}, 2, 'b'));
  EXPECT_FALSE(archive.Offer({0}, {0}, 1.5, 'c'));
  Rng rng(1);
  EXPECT_EQ(archive.size(), 1);
  EXPECT_EQ(archive.PickFit(rng, 1), 'b');
}

TEST(EliteArchive, AWornOutEliteGivesWay) {
  EliteArchive<char> archive;
  archive.Offer({0}, {0}, 1, 'a');
  archive.Offer({0}, {1}, 0.75, 'b');
  Rng rng(1);
  std::string picked;
  for (int i = 0; i < 4; ++i) picked += archive.PickFit(rng, 50, 0.1);
  EXPECT_EQ(picked, "aaab");
}

TEST(EliteArchive, ARareNicheIsPickedAsOftenAsACrowdedOne) {
  EliteArchive<int> archive;
  for (int cell = 0; cell < 99; ++cell) archive.Offer({0}, {cell}, 0, 0);
  archive.Offer({1}, {0}, 0, 1);
  Rng rng(1);
  int rare = 0;
  for (int i = 0; i < 1000; ++i) rare += archive.PickSparse(rng);
  EXPECT_NEAR(rare, 500, 60);
}

}  // namespace
}  // namespace skidpad
