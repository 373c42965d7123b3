#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace skidpad {

// A vector that straddles two cache lines takes twice as long to load or store.
template <class Number>
using Aligned = std::vector<Number, boost::alignment::aligned_allocator<Number, 64>>;
using AlignedFloats = Aligned<float>;

}  // namespace skidpad
