#pragma once

#include "skidpad/base/levels.h"

namespace skidpad {

template <class Work>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] void WithAvx512(
    const Work& work) {
  work();
}

template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void WithAvx2(const Work& work) {
  work();
}

// Runs `work` as compiled for this processor's widest vectors. Nothing is fused, so every width
// gives the same values.
template <class Work>
void Vectorised(const Work& work) {
  const int lanes = FloatLanes();
  if (lanes == 16) {
    WithAvx512(work);
  } else if (lanes == 8) {
    WithAvx2(work);
  } else {
    work();
  }
}

}  // namespace skidpad
