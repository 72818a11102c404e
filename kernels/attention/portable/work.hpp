// How a problem divides among blocks, and which keys each query sees.
#pragma once

#include <cstdint>

#include "attention/portable/tiles.hpp"

namespace regraft::kernels::attention::portable {

// Work items are numbered along one axis and blocks stride over them, so no grid limit binds.
struct Division {
  int tiles;   // Of the longest sequence on the owned side.
  int slices;  // Of the result's columns.
  int heads;
  std::int64_t items;
};

struct WorkItem {
  Span queries;
  Span keys;
  int diagonal;
  Rows owned;  // None, if the sequence ends before this tile.
  int first_column;
};

enum class Owner : std::uint8_t { kQueries, kKeys };

REGRAFT_DEVICE WorkItem work_item(const Problem& problem, const Division& division, Owner owner,
                                  int tile_rows, std::int64_t index) {
  const auto take = [&index](int count) {
    const auto digit = static_cast<int>(index % count);
    index /= count;
    return digit;
  };
  const int first = take(division.tiles) * tile_rows;
  const int first_column = take(division.slices) * kSlice;
  const int head = take(division.heads);
  const auto batch = static_cast<int>(index);
  const Span queries = problem.queries.span(batch);
  const Span keys = problem.keys.span(batch);
  const Span owned = owner == Owner::kQueries ? queries : keys;
  return {queries,
          keys,
          problem.diagonal(queries.length, keys.length),
          {batch, head, owned.begin, first, lesser(owned.length - first, tile_rows)},
          first_column};
}

// One past the last key that any of the item's queries sees.
REGRAFT_DEVICE int end_of_visible_keys(const WorkItem& item) {
  return lesser(item.keys.length, item.owned.first + item.owned.count + item.diagonal);
}

// The tile of keys from `first` on, for an item that owns queries.
REGRAFT_DEVICE Rows key_tile(const Problem& problem, const WorkItem& item, int first) {
  return {item.owned.batch, item.owned.head / problem.group(), item.keys.begin, first,
          lesser(end_of_visible_keys(item) - first, kTile)};
}

// The scaled and masked score of row `query` of `queries` and row `key` of `keys`. If the key is
// hidden, or either row does not exist, it is -infinity whatever `dot` holds.
REGRAFT_DEVICE float score(const Problem& problem, int diagonal, const Rows& queries, int query,
                           const Rows& keys, int key, float dot) {
  if (query >= queries.count || key >= keys.count) return -INFINITY;
  const int i = queries.first + query;
  const int j = keys.first + key;
  if (j > i + diagonal) return -INFINITY;
  const Mask& mask = problem.mask;
  if (mask.kind == MaskKind::kNone) return dot * problem.scale;
  const std::int64_t index = queries.batch * mask.rows.batch_stride +
                             queries.head * mask.rows.head_stride + i * mask.rows.row_stride +
                             j * mask.column_stride;
  if (mask.kind == MaskKind::kBoolean) {
    const bool attends = static_cast<const std::uint8_t*>(mask.rows.data)[index] != 0;
    return attends ? dot * problem.scale : -INFINITY;
  }
  const DType dtype = mask.kind == MaskKind::kAddFloat ? DType::kFloat32 : problem.dtype;
  const float bias = load_as_float(dtype, mask.rows.data, index);
  return bias == -INFINITY ? bias : dot * problem.scale + bias;
}

// e^(score - offset), and 0 for a hidden key even when the offset is not finite.
REGRAFT_DEVICE float weight_of(float score, float offset) {
  constexpr float kLog2E = 1.44269504F;
  return score == -INFINITY ? 0 : fast_exp2((score - offset) * kLog2E);
}

}  // namespace regraft::kernels::attention::portable
