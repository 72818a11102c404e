// Deals tiles out to a grid of one block a multiprocessor. The deal is fixed in advance, so it
// needs no counter in device memory, and every warp that walks it finds the same tiles.
//
// The unit dealt is one tile or, under a causal mask, a long tile with the matching short one, so
// that the units of a sequence cost the same. Consecutive units share a head, and with it the
// cache. Packed sequences are taken 32 at a time, costliest first, and each round of the deal runs
// against the one before, which evens out unequal lengths.
#pragma once

#include <algorithm>
#include <cstdint>

#include "attention/tiled/fragment.hpp"
#include "attention/tiled/sequence.hpp"

namespace regraft::kernels::attention::fast {

// Which of an odd number of tiles has no partner. Going forward the last is the longest, and costs
// as much as each pair of the others.
enum class OddTile : std::uint8_t { kMiddle, kLast };

struct Schedule {
  Side tiled;   // The side cut into tiles.
  Side walked;  // The side that each tile runs along.
  int batch;
  bool paired;
  OddTile odd_tile;
  int blocks;
  bool batch_inside;  // Of each head, so that dense sequences that share a mask do so in the cache.

  [[nodiscard]] static Schedule of(const Problem& problem, const Side& tiled, const Side& walked,
                                   int tile_rows, OddTile odd_tile, int multiprocessors) {
    std::int64_t tiles = std::int64_t{problem.batch} * tiles_in(tiled.max_length, tile_rows);
    if (problem.packed)
      tiles = std::min<std::int64_t>(tiles, tiled.rows / tile_rows + problem.batch);
    tiles *= tiled.heads;
    return {tiled,
            walked,
            problem.batch,
            problem.causal != Causal::kNone && tiles > multiprocessors,
            odd_tile,
            static_cast<int>(std::min<std::int64_t>(tiles, multiprocessors)),
            problem.mask.rows.batch_stride == 0 && problem.mask.rows.head_stride != 0};
  }
};

// A block's way through a schedule. All lanes of a warp call together.
template <int TileRows>
class TileWalk {
 public:
  REGRAFT_DEVICE explicit TileWalk(const Schedule& schedule) : schedule_(schedule) {}

  // Moves to the block's next tile, if there is one.
  REGRAFT_DEVICE bool advance() {
    if (partner_ >= 0) {
      tile_ = partner_;
      partner_ = -1;
      return true;
    }
    const unsigned seat = round_ % 2 == 0 ? blockIdx.x : gridDim.x - 1 - blockIdx.x;
    unsigned unit = round_++ * gridDim.x + seat;
    if (!(schedule_.tiled.cu_seqlens == nullptr ? find_dense(unit) : find_packed(unit))) {
      return false;
    }
    const int tiles = tiles_of(batch_);
    const unsigned units = units_in(tiles);
    const int from_start = static_cast<int>(unit % units);
    head_ = static_cast<int>(unit / units);
    tile_ = tiles - 1 - from_start;
    const int partner = from_start - (schedule_.odd_tile == OddTile::kLast ? tiles % 2 : 0);
    if (schedule_.paired && partner != tile_) partner_ = partner;
    return true;
  }

  [[nodiscard]] REGRAFT_DEVICE Tile tile(const Problem& problem) const {
    return {Sequence::of(problem, batch_), head_, tile_ * TileRows};
  }

 private:
  [[nodiscard]] REGRAFT_DEVICE int tiles_of(int batch) const {
    return tiles_in(schedule_.tiled.span(batch).length, TileRows);
  }

  [[nodiscard]] REGRAFT_DEVICE unsigned units_in(int tiles) const {
    return schedule_.paired ? (tiles + 1) / 2 : tiles;
  }

  // Each sets batch_, and makes `unit` count from that sequence's first.
  REGRAFT_DEVICE bool find_dense(unsigned& unit) {
    const unsigned of_head = units_in(tiles_of(0));
    if (schedule_.batch_inside) {
      const unsigned head = unit / of_head / schedule_.batch;
      batch_ = static_cast<int>(unit / of_head % schedule_.batch);
      unit = head * of_head + unit % of_head;
      return head < static_cast<unsigned>(schedule_.tiled.heads);
    }
    const unsigned units = of_head * schedule_.tiled.heads;
    batch_ = static_cast<int>(unit / units);
    unit %= units;
    return batch_ < schedule_.batch;
  }

  REGRAFT_DEVICE bool find_packed(unsigned& unit) {
    while (unit >= dealt_) {
      if (ranked_ >= schedule_.batch) return false;
      rank_next_sequences();
    }
    const int lane = __ffs(__ballot_sync(kAllLanes, unit - first_unit_ < unit_count_)) - 1;
    batch_ = ranked_ - kLanes + lane;
    unit -= shuffle(first_unit_, lane);
    return true;
  }

  // Gives each lane one sequence, and that sequence's place in the deal.
  REGRAFT_DEVICE void rank_next_sequences() {
    const int batch = ranked_ + lane_index();
    const bool exists = batch < schedule_.batch;
    const int cost = exists ? schedule_.walked.span(batch).length : 0;
    unit_count_ = exists ? units_in(tiles_of(batch)) * schedule_.tiled.heads : 0;
    first_unit_ = dealt_;
#pragma unroll 4
    for (int other = 0; other < kLanes; ++other) {
      const int other_cost = shuffle(cost, other);
      const unsigned other_count = shuffle(unit_count_, other);
      if (other_cost > cost || (other_cost == cost && other < lane_index())) {
        first_unit_ += other_count;
      }
      dealt_ += other_count;
    }
    ranked_ += kLanes;
  }

  const Schedule& schedule_;
  unsigned round_ = 0;
  int batch_ = 0;
  int head_ = 0;
  int tile_ = 0;
  int partner_ = -1;

  int ranked_ = 0;      // Packed sequences so far,
  unsigned dealt_ = 0;  // and their units.
  unsigned first_unit_ = 0;
  unsigned unit_count_ = 0;
};

// Tells the computing warps which tile a load belongs to. It has more slots than a ring has
// stages, so a tile can still be read after its stage is released, until the next one's is.
class TileMailbox {
 public:
  REGRAFT_DEVICE void post(unsigned load, const Tile& tile) { slots_[load % kSlots] = tile; }
  REGRAFT_DEVICE void post_end(unsigned load) { slots_[load % kSlots].head = -1; }

  [[nodiscard]] REGRAFT_DEVICE bool is_end(unsigned load) const {
    return uniform(slots_[load % kSlots].head) < 0;
  }
  [[nodiscard]] REGRAFT_DEVICE const Tile& tile(unsigned load) const {
    return slots_[load % kSlots];
  }

 private:
  static constexpr int kSlots = 4;
  Tile slots_[kSlots];
};

}  // namespace regraft::kernels::attention::fast
