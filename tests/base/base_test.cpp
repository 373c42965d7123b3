#include <atomic>
#include <nlohmann/json.hpp>
#include <thread>

#include "skidpad/base/encoding.h"
#include "skidpad/base/escape.h"
#include "skidpad/base/fields.h"
#include "skidpad/base/files.h"
#include "skidpad/base/hash.h"
#include "skidpad/base/parallel.h"
#include "skidpad/base/toml.h"
#include "support/support.h"

namespace skidpad {
namespace {

TEST(Rng, DrawsHaveTheMomentsOfTheirDistributions) {
  Rng rng(1);
  constexpr int kDraws = 100'000;
  double uniform = 0;
  double normal_squares = 0;
  double second_of_two = 0;
  for (int i = 0; i < kDraws; ++i) {
    uniform += rng.Uniform();
    normal_squares += std::pow(rng.Normal(), 2);
    second_of_two += static_cast<double>(rng.Weighted(std::array{1.0, 3.0}));
  }
  EXPECT_NEAR(uniform / kDraws, 0.5, 0.005);
  EXPECT_NEAR(normal_squares / kDraws, 1, 0.02);
  EXPECT_NEAR(second_of_two / kDraws, 0.75, 0.005);
}

TEST(Rng, StreamsDifferBySeedPurposeAndIndex) {
  const std::uint64_t first = Rng(1, "a", 0).Bits();
  EXPECT_EQ(first, Rng(1, "a", 0).Bits());
  EXPECT_NE(first, Rng(2, "a", 0).Bits());
  EXPECT_NE(first, Rng(1, "b", 0).Bits());
  EXPECT_NE(first, Rng(1, "a", 1).Bits());
}

TEST(Sha256, MatchesTheStandardsExampleAcrossTextAndFiles) {
  const ScratchFolder folder;
  EXPECT_EQ(Sha256("a", std::array{folder.Write("rest", "bc")}),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(ParallelFor, CommitsInOrderUpToTheFirstError) {
  std::vector<std::size_t> committed;
  const auto work = [](std::size_t i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5 - i % 5));
    if (i >= 3) throw InputError("item {}", i);
  };
  const auto commit = [&](std::size_t i) {
    committed.push_back(i);
    return true;
  };
  EXPECT_EQ(InputErrorOf([&] { ParallelFor(50, 5, work, commit); }), "item 3");
  EXPECT_THAT(committed, ElementsAre(0, 1, 2));
}

TEST(ParallelFor, StartsNothingOnceACommitSaysStop) {
  std::atomic<int> started = 0;
  ParallelFor(1000, 1, [&](std::size_t) { ++started; }, [](std::size_t i) { return i < 4; });
  EXPECT_EQ(started, 5);
}

TEST(Text, ReadsByteOrderMarksAndUtf16) {
  using namespace std::string_view_literals;
  const ScratchFolder folder;
  EXPECT_EQ(ReadText(folder.Write("a", "\xef\xbb\xbfx"), 100), "x");
  EXPECT_EQ(ReadText(folder.Write("b", "\xff\xfe\xe9\0\x3d\xd8\x97\xde"sv), 100), "é🚗");
  EXPECT_EQ(ReadText(folder.Write("c", "\xfe\xff\0x"sv), 100), "x");
  EXPECT_EQ(RepairUtf8("caf\xe9 é"), "caf\ufffd é");
  EXPECT_THAT(InputErrorOf([] { ParseToml("a = 'caf\xe9'", "f"); }), HasSubstr("is not UTF-8"));
  EXPECT_EQ(ToText(ParseToml("a = 1 # caf\xe9", "f")), R"({"a":1})");
}

TEST(Text, QuotesForShellsAndMarkup) {
  EXPECT_EQ(ShellQuote("runs/a.json"), "runs/a.json");
  EXPECT_EQ(ShellQuote("it's $x"), "'it'\\''s $x'");
  EXPECT_EQ(EscapeMarkup("<a b=\"&\">"), "&#60;a b=&#34;&#38;&#34;&#62;");
  EXPECT_EQ(Base64("fooba"), "Zm9vYmE=");
}

TEST(Json, ReadsPythonsNonFiniteNumbersAndRefusesDeepNesting) {
  EXPECT_EQ(ToText(ParseJson(R"([NaN, -Infinity, "NaN \" NaN"])", "f")),
            R"([null,null,"NaN \" NaN"])");
  EXPECT_THAT(InputErrorOf([] { ParseJson(std::string(100'000, '['), "f"); }),
              HasSubstr("f: nested over"));
}

TEST(Fields, ErrorsNameTheFileTheKeyTheValueAndTheRule) {
  const Json toml = ParseToml("[Camera]\r\nWidth = 0\r\nside = 'lift'\r\n", "card.toml");
  const Fields camera =
      Fields(toml, "card.toml", {"camera"}).Table("camera", {"width", "side", "height"});
  EXPECT_EQ(InputErrorOf([&] { (void)camera.Integer("width", {1, 9}); }),
            "card.toml: camera.width = 0: must be a whole number from 1 to 9");
  EXPECT_THAT(InputErrorOf([&] { (void)camera.Choice<Side>("side", kSideNames); }),
              HasSubstr("Did you mean 'left'?"));
  EXPECT_EQ(InputErrorOf([&] { (void)camera.Number("height", kShare); }),
            "card.toml: camera.height: missing, and required");
  EXPECT_EQ(InputErrorOf([&] { Fields(toml, "card.toml", {"cameras", "image"}); }),
            "card.toml: Camera: unknown setting. Did you mean 'cameras'?");
}

TEST(Text, ControlCharactersAndFalseUtf8NeverReachAFile) {
  EXPECT_EQ(Printable("a\x1b[\n\u009b\uffffé", "\n"), "a [\n  é");
  EXPECT_EQ(RepairUtf8("\xed\xa1\xa1"), "\ufffd\ufffd\ufffd");  // A surrogate.
}

TEST(Toml, AKeyOfEndlessDotsIsRefusedButDotsElsewhereAreRead) {
  std::string key = "a";
  std::string numbers;
  for (int i = 0; i < 200'000; ++i) key += ".a";
  for (int i = 0; i < 200; ++i) numbers += "0.5, ";
  EXPECT_THAT(InputErrorOf([&] { ParseToml(key + " = 1", "f"); }), HasSubstr("levels deep"));
  const std::string text =
      fmt::format("# {}\nx = [{}]\ny = '{}'", std::string(200, '.'), numbers, key);
  EXPECT_EQ(ParseToml(text, "f")["x"].size(), 200);
}

TEST(Toml, ASyntaxErrorShowsItsLine) {
  EXPECT_THAT(InputErrorOf([] { ParseToml("a = 1\nrisk = 0,7\n", "f.toml"); }),
              HasSubstr("f.toml, line 2: 'risk = 0,7'"));
}

}  // namespace
}  // namespace skidpad
