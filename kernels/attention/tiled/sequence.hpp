// One sequence of a problem, and which of its queries see which keys.
#pragma once

#include "attention/problem.hpp"

namespace regraft::kernels::attention::fast {

// For a count from 0 to kMaxSequenceLength.
constexpr REGRAFT_HOST_DEVICE int tiles_in(int count, int tile) {
  return static_cast<int>(static_cast<unsigned>(count + tile - 1) / static_cast<unsigned>(tile));
}

// Keys that no query sees, and queries that see no key, are never loaded, so whatever they hold
// cannot reach a result through a product with zero.
struct Sequence {
  int batch;
  Span queries;
  Span keys;
  int diagonal;  // Query i sees keys j <= i + diagonal.

  [[nodiscard]] static REGRAFT_HOST_DEVICE Sequence of(const Problem& problem, int batch) {
    const Span queries = problem.queries.span(batch);
    const Span keys = problem.keys.span(batch);
    return {batch, queries, keys, problem.diagonal(queries.length, keys.length)};
  }

  // How many keys a query sees. Rows past the last query see what it does.
  [[nodiscard]] REGRAFT_HOST_DEVICE int keys_seen_by(int query) const {
    const int count = (query < queries.length ? query + 1 : queries.length) + diagonal;
    if (count < 0) return 0;
    return count < keys.length ? count : keys.length;
  }

  [[nodiscard]] REGRAFT_HOST_DEVICE Span seen_keys() const {
    return {keys.begin, keys_seen_by(queries.length)};
  }

  // How many queries, all at the start, see no key.
  [[nodiscard]] REGRAFT_HOST_DEVICE int blind_queries() const {
    if (keys.length == 0) return queries.length;
    return diagonal < 0 ? -diagonal : 0;
  }

  [[nodiscard]] REGRAFT_HOST_DEVICE Sequence without_blind_queries() const {
    const int blind = blind_queries();
    return {batch, {queries.begin + blind, queries.length - blind}, keys, diagonal + blind};
  }

  // The first query that sees a key, or the number of queries if none does.
  [[nodiscard]] REGRAFT_HOST_DEVICE int first_query_seeing(int key) const {
    if (key >= seen_keys().length) return queries.length;
    return key > diagonal ? key - diagonal : 0;
  }
};

// Some rows of one head of a sequence: queries in a forward pass, keys in a backward one.
struct Tile {
  Sequence sequence;
  int head;
  int first_row;
};

}  // namespace regraft::kernels::attention::fast
