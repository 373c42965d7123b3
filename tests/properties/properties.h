#pragma once

// Each property is tried on many drawn cases. ctest fixes the seed in RC_PARAMS; without that,
// every run draws anew, and a failure prints the seed that repeats it.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "skidpad/base/rng.h"

namespace skidpad {

inline Rng AnyRng() { return Rng(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())); }

}  // namespace skidpad
