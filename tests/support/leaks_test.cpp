// What LeakSanitizer excuses, and proof that it still watches the rest.
#ifdef __SANITIZE_ADDRESS__
#include "skidpad/drivers/reference.h"
#include "support/support.h"

// LLVM's OpenMP and ONNX Runtime's cpuinfo each leak a table while they map the processor's cores.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's hook
extern "C" const char* __lsan_default_suppressions() {
  return "leak:__kmp_affinity_\nleak:cpuinfo_x86_linux_init\n";
}

namespace skidpad {
namespace {

[[noreturn]] void LeakAndExit() {
  // Several, because a register may still point at the last.
  for (int i = 0; i < 8; ++i) std::ignore = MakeReferenceDriver(false).release();
  std::exit(0);
}

TEST(LeakSanitizer, CatchesALeakInOurOwnCode) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(LeakAndExit(), "detected memory leaks.*MakeReferenceDriver");
}

}  // namespace
}  // namespace skidpad
#endif
