// The forward pass for a few queries against many keys, where reading the keys is all the cost.
//
// The queries of all the heads that share a key head make up the 16 rows of one tile, so its keys
// are read once. The keys are dealt out to the blocks of a cluster and to each block's warps, which
// then merge their results through shared memory: a forward call has no workspace.
#include "attention/tiled/finish_rows.hpp"
#include "attention/tiled/passes.hpp"
#include "attention/tiled/product.hpp"
#include "attention/tiled/thread_copy.hpp"
#include "portability/cluster.hpp"
#include "runtime/launch.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {
namespace {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kLanes;
constexpr int kWarpKeys = 16;
constexpr int kKeys = kWarps * kWarpKeys;

// The attention of 16 rows over some of their keys, not yet divided by the sum.
template <int HeadSize>
struct Partial {
  float out[kWarpRows][HeadSize + 8];  // Padded, to put rows in different banks.
  float peak[kWarpRows];
  float sum[kWarpRows];
};

// One row of `count` partials, up to a warp's lanes. All lanes call together.
template <typename T, int HeadSize>
struct MergedRow {
  SpreadRow<T, HeadSize> out;
  float peak;
  float sum;

  template <typename PartialAt>
  REGRAFT_DEVICE MergedRow(int row, int count, PartialAt partial_at) {
    const bool has_one = lane_index() < count;
    const float own_peak = has_one ? partial_at(lane_index())->peak[row] : -FLT_MAX;
    const float own_sum = has_one ? partial_at(lane_index())->sum[row] : 0;
    peak = reduce_lanes(own_peak, kLanes, Max{});
    const float own_weight = __expf(own_peak - peak);
    sum = reduce_lanes(own_sum * own_weight, kLanes, Sum{});
#pragma unroll 4
    for (int i = 0; i < count; ++i) {
      const float weight = shuffle(own_weight, i);
      const float* const from = partial_at(i)->out[row] + lane_index();
#pragma unroll
      for (int j = 0; j < out.kSize; ++j) out.at[j] += weight * from[j * kLanes];
    }
  }
};

REGRAFT_HOST_DEVICE int row_tiles(const Problem& problem) {
  return tiles_in(problem.queries.max_length * problem.group(), kWarpRows);
}

template <typename T, int HeadSize>
class Decoder {
  static constexpr int kStages = HeadSize == 64 ? 4 : HeadSize == 128 ? 3 : 2;
  using KeyTile = SharedTile<kKeys, HeadSize>;

 public:
  union Memory {
    struct {
      typename KeyTile::Storage k, v;
    } stages[kStages];
    struct {
      Partial<HeadSize> of_warps[kWarps];
      Partial<HeadSize> of_block;
    } partials;
  };

  // `tile` is of a key head, and counts rows: a query of each head of the group, then the next.
  REGRAFT_DEVICE Decoder(const Problem& problem, const Tile& tile, Memory& memory)
      : problem_(problem), tile_(tile), memory_(memory), warp_(warp_index()) {}

  REGRAFT_DEVICE void run() {
    const int blocks = tiles_in(tile_.sequence.seen_keys().length, kKeys);
    const int each = tiles_in(blocks, blocks_in_cluster());
    const int first = rank_in_cluster() * each;
    walk_keys(first, min(blocks, first + each));
    merge_warps();
    sync_cluster();
#pragma unroll 1
    for (int row = rank_in_cluster() * kWarps + warp_; row < rows();
         row += blocks_in_cluster() * kWarps) {
      finish_row(row);
    }
    sync_cluster();  // Others may still be reading this block's memory.
  }

 private:
  [[nodiscard]] REGRAFT_DEVICE int rows() const {
    return min(kWarpRows, tile_.sequence.queries.length * problem_.group() - tile_.first_row);
  }
  [[nodiscard]] REGRAFT_DEVICE int query_of(int row) const {
    return (tile_.first_row + row) / problem_.group();
  }
  [[nodiscard]] REGRAFT_DEVICE int head_of(int row) const {
    return tile_.head * problem_.group() + (tile_.first_row + row) % problem_.group();
  }

  REGRAFT_DEVICE void load_queries() {
    const Sequence& sequence = tile_.sequence;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int row = lane_row(half);
      const T* const q =
          problem_.q.row<T>(sequence.batch, head_of(row), sequence.queries.begin + query_of(row));
#pragma unroll
      for (int i = 0; i < HeadSize / 8; ++i) {
        const bool exists = row < rows() && 8 * i < problem_.head_size;
        queries_.at[i / 2].pair[i % 2 * 2 + half] =
            exists ? *reinterpret_cast<const std::uint32_t*>(q + 8 * i + lane_column()) : 0;
      }
      seen_[half] = row < rows() ? sequence.keys_seen_by(query_of(row)) : 0;
      masks_[half] = MaskWindow::of(problem_, sequence, head_of(row), query_of(row), 0);
    }
  }

  // A panel at a time, since the block's threads must cover eight rows at once.
  REGRAFT_DEVICE void start_keys(KeyTile tile, GlobalRows<T> rows) const {
#pragma unroll
    for (int panel = 0; panel < tile.kPanels; ++panel) {
      start_fill<kThreads>(SharedTile<kKeys, kPanelColumns>(tile.from_panel(panel).address),
                           rows.from_column(panel * kPanelColumns));
    }
  }

  REGRAFT_DEVICE void walk_keys(int first, int end) {
    const auto key_rows = [&](const Operand& operand, int columns) {
      return GlobalRows<T>::of(operand, columns, tile_.sequence.batch, tile_.head,
                               tile_.sequence.seen_keys());
    };
    const GlobalRows<T> k = key_rows(problem_.k, problem_.head_size);
    const GlobalRows<T> v = key_rows(problem_.v, problem_.value_size);
    const auto start_block = [&](int block) {
      if (block < end) {
        start_keys(KeyTile(memory_.stages[block % kStages].k), k.from_row(block * kKeys));
        start_keys(KeyTile(memory_.stages[block % kStages].v), v.from_row(block * kKeys));
      }
      end_fill_group();
    };
#pragma unroll 1
    for (int ahead = 0; ahead < kStages - 1; ++ahead) start_block(first + ahead);
    load_queries();
    out_.clear();
#pragma unroll 1
    for (int block = first; block < end; ++block) {
      const int key = block * kKeys + warp_ * kWarpKeys + lane_column();
      load_mask(key);
      finish_fill_groups<kStages - 2>();
      start_block(block + kStages - 1);
      step(block % kStages, key);
    }
    finish_fills();
  }

  // `key` is this lane's first, here and in step().
  REGRAFT_DEVICE void load_mask(int key) {
    const Mask& mask = problem_.mask;
    if (mask.kind == MaskKind::kNone) return;
    load_mask_bits(
        mask.kind, mask_bits_,
        [&](int i) { return masks_[half_of(i)].element(mask, 0, key + column_step(i)); },
        [&](int i) { return masks_[half_of(i)].has(0, key + column_step(i)); });
  }

  REGRAFT_DEVICE void step(int stage, int key) {
    const KeyTile k = KeyTile(memory_.stages[stage].k).from_row(warp_ * kWarpKeys);
    const KeyTile v = KeyTile(memory_.stages[stage].v).from_row(warp_ * kWarpKeys);
    Accumulator<kWarpKeys> scores{};
    add_product<T, HeadSize>(&scores, &queries_, over_columns(k));
#pragma unroll
    for (int i = 0; i < scores.kSize; ++i) {
      const float bias = bias_of<T>(problem_.mask.kind, mask_bits_[i]);
      const bool seen = key + column_step(i) < seen_[half_of(i)] && bias != -INFINITY;
      scores.at[i] = seen ? fmaf(scores.at[i], problem_.scale, bias) : -INFINITY;
    }
    softmax_.absorb(scores, kLog2E);
    softmax_.correct(out_);
    const Fragments<kWarpKeys> weights = scores.template rounded<T>();
    add_product<T, kWarpKeys>(&out_, &weights, over_rows(v));
  }

  REGRAFT_DEVICE void merge_warps() {
    Partial<HeadSize>& own = memory_.partials.of_warps[warp_];
#pragma unroll
    for (int i = 0; i < out_.kSize; ++i) {
      own.out[lane_row(half_of(i))][column_step(i) + lane_column()] = out_.at[i];
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float sum = softmax_.sum(half);
      if (lane_column() != 0) continue;
      own.peak[lane_row(half)] = softmax_.peak(half);
      own.sum[lane_row(half)] = sum;
    }
    __syncthreads();
    Partial<HeadSize>& all = memory_.partials.of_block;
#pragma unroll 1
    for (int row = warp_; row < rows(); row += kWarps) {
      const MergedRow<T, HeadSize> merged(row, kWarps,
                                          [&](int i) { return &memory_.partials.of_warps[i]; });
#pragma unroll
      for (int j = 0; j < merged.out.kSize; ++j) {
        all.out[row][j * kLanes + lane_index()] = merged.out.at[j];
      }
      if (lane_index() != 0) continue;
      all.peak[row] = merged.peak;
      all.sum[row] = merged.sum;
    }
  }

  REGRAFT_DEVICE void finish_row(int row) {
    const Sequence& sequence = tile_.sequence;
    const MergedRow<T, HeadSize> merged(row, blocks_in_cluster(), [&](int rank) {
      return in_block(&memory_.partials.of_block, rank);
    });
    const bool hides = problem_.mask.kind != MaskKind::kNone ||
                       sequence.keys_seen_by(query_of(row)) < sequence.seen_keys().length;
    if (hides && isnan(merged.out.dot({}))) {
      recompute_row<T, HeadSize, true>(problem_, sequence, head_of(row), query_of(row));
      return;
    }
    store_row(problem_, sequence, head_of(row), query_of(row), merged.out, merged.peak, merged.sum);
  }

  const Problem& problem_;
  const Tile tile_;
  Memory& memory_;
  const int warp_;
  int seen_[2];  // Keys, by each of this lane's rows.
  MaskWindow masks_[2];
  std::uint32_t mask_bits_[kWarpKeys / 2] = {};  // Without a mask, these are biases of zero.
  OnlineSoftmax<true> softmax_;
  Fragments<HeadSize> queries_;
  Accumulator<HeadSize> out_;
};

template <typename Block>
__global__ void __launch_bounds__(kThreads) decode_kernel(const __grid_constant__ Problem problem) {
  const unsigned tiles = row_tiles(problem);
  const unsigned head = cluster_index() / tiles;
  const Tile tile{Sequence::of(problem, static_cast<int>(head / problem.keys.heads)),
                  static_cast<int>(head % problem.keys.heads),
                  static_cast<int>(cluster_index() % tiles * kWarpRows)};
  if (tile.first_row >= tile.sequence.queries.length * problem.group()) return;
  Block(problem, tile, shared_layout<typename Block::Memory>()).run();
}

}  // namespace

Status decode(const Call& call, const Problem& problem, int splits) {
  return with_kernel_types<kMaxAttentionHeadSize>(problem, [&]<typename T, int HeadSize>() {
    using Block = Decoder<T, HeadSize>;
    static_assert(sizeof(typename Block::Memory) <=
                  (HeadSize > kMaxNarrowHeadSize ? kLargeSharedBytes : kSmallSharedBytes));
    const std::int64_t tiles =
        std::int64_t{problem.batch} * problem.keys.heads * row_tiles(problem);
    LaunchShape shape{{tiles * splits}, {kThreads}, sizeof(typename Block::Memory), splits};
    if (splits > call.device.max_blocks_per_cluster) {
      const Result<bool> fits =
          can_schedule(reinterpret_cast<void (*)()>(decode_kernel<Block>), shape);
      if (!fits.ok()) return in_operation(call.operation, fits.status());
      if (!*fits) return decode(call, problem, call.device.max_blocks_per_cluster);
    }
    return launch(call.operation, decode_kernel<Block>, shape, call.stream, problem);
  });
}

}  // namespace regraft::kernels::attention::fast
