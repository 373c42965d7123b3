#include "skidpad/search/covering_array.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace skidpad {
namespace {

// One choice of columns, and the combinations of their values that no row shows yet.
struct Slice {
  unsigned mask;
  std::vector<int> columns;
  std::vector<char> open;
  std::size_t open_count;

  [[nodiscard]] std::size_t IndexOf(const ArrayRow& row, int values) const {
    std::size_t index = 0;
    for (const int column : columns) index = index * values + row[column];
    return index;
  }
};

std::vector<Slice> AllSlices(int columns, int values, int strength) {
  const auto size = static_cast<std::size_t>(std::lround(std::pow(values, strength)));
  std::vector<Slice> slices;
  for (unsigned mask = 0; mask < 1U << static_cast<unsigned>(columns); ++mask) {
    if (std::popcount(mask) != strength) continue;
    Slice& slice = slices.emplace_back(mask, std::vector<int>(), std::vector<char>(size, 1), size);
    for (unsigned rest = mask; rest != 0; rest &= rest - 1)
      slice.columns.push_back(std::countr_zero(rest));
  }
  return slices;
}

// Starts from an open combination of `first`, and gives each other column its most useful value.
ArrayRow NextRow(const std::vector<Slice>& slices, const Slice& first, int columns, int values,
                 Rng& rng) {
  ArrayRow row(columns);
  std::size_t index = rng.Index(first.open.size());
  while (first.open[index] == 0) index = (index + 1) % first.open.size();
  for (std::size_t i = first.columns.size(); i-- > 0; index /= values)
    row[first.columns[i]] = static_cast<int>(index % values);
  unsigned decided = first.mask;
  std::vector<double> gains(values);
  for (const std::size_t column : rng.Permutation(columns)) {
    const unsigned bit = 1U << column;
    if ((decided & bit) != 0) continue;
    decided |= bit;
    for (double& gain : gains) gain = rng.Uniform();
    for (const Slice& slice : slices) {
      if ((slice.mask & bit) == 0 || (slice.mask & ~decided) != 0) continue;
      for (row[column] = 0; row[column] < values; ++row[column])
        gains[row[column]] += slice.open[slice.IndexOf(row, values)];
    }
    row[column] = static_cast<int>(std::ranges::max_element(gains) - gains.begin());
  }
  return row;
}

}  // namespace

std::vector<ArrayRow> CoveringArray(int columns, int values, int strength,
                                    std::vector<ArrayRow> seeds, Rng& rng) {
  std::vector<Slice> slices = AllSlices(columns, values, strength);
  std::vector<ArrayRow> rows = std::move(seeds);
  for (std::size_t next = 0;; ++next) {
    if (next == rows.size()) {
      const Slice& neediest = *std::ranges::max_element(slices, {}, &Slice::open_count);
      if (neediest.open_count == 0) return rows;
      rows.push_back(NextRow(slices, neediest, columns, values, rng));
    }
    for (Slice& slice : slices)
      slice.open_count -= std::exchange(slice.open[slice.IndexOf(rows[next], values)], 0);
  }
}

}  // namespace skidpad
