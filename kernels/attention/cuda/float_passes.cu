// Attention in fp32, for sm_80 and later. Going backward, one kernel owns queries and the next owns
// keys, so nothing is added atomically. All three get the same bits for a score.
//
// Splitting turns an infinity into NaN, so whatever is not finite is worked out again the slow way.
#include "attention/cuda/float_block.hpp"
#include "attention/row_summary.hpp"
#include "attention/tiled/finish_rows.hpp"
#include "attention/tiled/passes.hpp"
#include "attention/tiled/score_gradient.hpp"
#include "runtime/launch.hpp"
#include "runtime/memory.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::fast {
namespace {

using ForwardBlock = FloatBlock<1>;
using BackwardBlock = FloatBlock<2>;
static_assert(sizeof(BackwardBlock::Tiles) <= kSmallSharedBytes);
static_assert(sizeof(ForwardBlock::Memory) <= kLargeSharedBytes);
static_assert(sizeof(BackwardBlock::Memory) <= kHopperSharedBytes);

// A warp's way along the keys, in a block that owns queries.
template <typename Block>
struct KeyWalk {
  const Problem& problem;
  const Tile& tile;
  const Block& block;
  int first_query = tile.first_row + block.warp_row();
  int end = uniform(tile.sequence.keys_seen_by(tile.first_row + Block::kRows - 1));
  int unmasked = uniform(tile.sequence.keys_seen_by(first_query));
  int warp_end = uniform(first_query < tile.sequence.queries.length
                             ? tile.sequence.keys_seen_by(first_query + kWarpRows - 1)
                             : 0);

  // `size`, or 0 if the warp sees nothing from `key` on.
  [[nodiscard]] REGRAFT_DEVICE int needed(int key, int size) const {
    return key < warp_end ? size : 0;
  }

  [[nodiscard]] REGRAFT_DEVICE GlobalRows<float> queries(const Operand& operand, int size) const {
    return block.rows(operand, size, tile.head, tile.sequence.queries, tile.first_row);
  }

  REGRAFT_DEVICE void start_keys(FloatTile<kFloatDepth>& to, const Operand& operand, int size,
                                 int key) const {
    if (key >= end) return;
    to.start_fill(
        block.rows(operand, size, tile.head / problem.group(), tile.sequence.seen_keys(), key));
  }

  REGRAFT_DEVICE void finish_scores(FloatScores& scores, int key) const {
    scale_and_mask<false>(scores, problem, tile.sequence, tile.head, first_query, key);
    if (key + kFloatDepth > unmasked) hide_keys(scores, tile.sequence, first_query, key);
  }
};

__global__ void __launch_bounds__(ForwardBlock::kMaxThreads, 1)
    float_forward_kernel(const __grid_constant__ Problem problem) {
  using Grid = ForwardBlock::Grid;
  const Tile tile = Grid::tile(problem, problem.queries, Grid::Longest::kLastTile);
  if (tile.first_row >= tile.sequence.queries.length) return;
  const ForwardBlock block(tile);
  const KeyWalk<ForwardBlock> walk{problem, tile, block};
  auto& [owned, k, v] = block.tiles();
  owned[0].start_fill(walk.queries(problem.q, problem.head_size));
  walk.start_keys(k, problem.k, problem.head_size, 0);

  OnlineSoftmax<true, double> softmax;
  RowSums out{};
#pragma unroll 1
  for (int key = 0; key < walk.end; key += kFloatDepth) {
    finish_fills();
    walk.start_keys(v, problem.v, problem.value_size, key);
    FloatScores scores = block.dots(0, k, walk.needed(key, problem.head_size));
    finish_fills();
    walk.start_keys(k, problem.k, problem.head_size, key + kFloatDepth);
    walk.finish_scores(scores, key);
    softmax.absorb(scores, kLog2E);
    softmax.correct(out);
    out.add(scores, v, block.columns(walk.needed(key, problem.value_size)));
  }
  finish_fills();

  softmax.normalize(out);
  const Tile rows{tile.sequence, tile.head, walk.first_query};
  if (__syncthreads_or(!out.is_finite())) {
    if (block.is_first_half()) recompute_rows<float, kMaxAttentionHeadSize, true>(problem, rows);
    return;
  }
  out.store(walk.queries(problem.out, problem.value_size).from_row(block.warp_row()));
  if (block.is_first_half()) store_log_sum_exp(problem, rows, softmax);
}

// The workspace is a flag, as in GradientScratch, and then the summaries.
REGRAFT_DEVICE void report_spoiled(const BackwardProblem& problem) {
  *static_cast<int*>(problem.workspace) = 1;
}

REGRAFT_DEVICE RowSummary& summary_of(const BackwardProblem& problem, const Sequence& sequence,
                                      int head, int query) {
  const std::int64_t batch = problem.packed ? 0 : sequence.batch;
  auto* const all =
      reinterpret_cast<RowSummary*>(static_cast<char*>(problem.workspace) + kFlagBytes);
  return all[(batch * problem.queries.heads + head) * problem.queries.rows +
             sequence.queries.begin + query];
}

// Rows past the sequence get weights of zero.
REGRAFT_DEVICE float lse_of(const Problem& problem, const Sequence& sequence, int head, int query) {
  if (query >= sequence.queries.length) return INFINITY;
  return *problem.lse.row<float>(sequence.batch, head, sequence.queries.begin + query);
}

// The dot products of a lane's two rows of out and dout, by the same arithmetic as those of v and
// dout. For a query that attends to one key the two then cancel exactly. dout is already on its
// way.
REGRAFT_DEVICE void dot_out_with_dout(float (&dot)[2], const BackwardProblem& problem,
                                      const KeyWalk<BackwardBlock>& walk) {
  const BackwardBlock& block = walk.block;
  auto& [owned, upper, lower] = block.tiles();
  const GlobalRows<float> out = walk.queries(problem.out, problem.value_size);
  upper.start_fill(out);
  lower.start_fill(out.from_row(kFloatDepth));
  finish_fills();
  const FloatScores dots =
      block.dots(1, block.warp_row() < kFloatDepth ? upper : lower, problem.value_size);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < dots.kSize; ++i) {
    const int row = block.warp_row() % kFloatDepth + lane_row(half_of(i));
    if (column_step(i) + lane_column() == row) dot[half_of(i)] = dots.at[i];
  }
#pragma unroll
  for (float& own : dot) own = reduce_row(own, Sum{});
}

__global__ void __launch_bounds__(BackwardBlock::kMaxThreads, 1)
    float_query_gradient_kernel(const __grid_constant__ BackwardProblem problem) {
  using Grid = BackwardBlock::Grid;
  const Tile tile = Grid::tile(problem, problem.queries, Grid::Longest::kLastTile);
  if (tile.first_row >= tile.sequence.queries.length) return;
  const BackwardBlock block(tile);
  const KeyWalk<BackwardBlock> walk{problem, tile, block};
  auto& [owned, v, k] = block.tiles();
  owned[0].start_fill(walk.queries(problem.q, problem.head_size));
  owned[1].start_fill(walk.queries(problem.dout, problem.value_size));
  const float lse[2] = {lse_of(problem, tile.sequence, tile.head, walk.first_query + lane_row(0)),
                        lse_of(problem, tile.sequence, tile.head, walk.first_query + lane_row(1))};
  float dot[2] = {0, 0};
  dot_out_with_dout(dot, problem, walk);
  walk.start_keys(v, problem.v, problem.value_size, 0);

  double weights[2] = {0, 0};  // As in the forward pass.
  float gradients[2] = {0, 0};
  RowSums dq{};
#pragma unroll 1
  for (int key = 0; key < walk.end; key += kFloatDepth) {
    finish_fills();
    walk.start_keys(k, problem.k, problem.head_size, key);
    FloatScores gradient = block.dots(1, v, walk.needed(key, problem.value_size));
    finish_fills();
    walk.start_keys(v, problem.v, problem.value_size, key + kFloatDepth);
    FloatScores scores = block.dots(0, k, walk.needed(key, problem.head_size));
    walk.finish_scores(scores, key);
    float parts[2] = {0, 0};
#pragma unroll
    for (int i = 0; i < scores.kSize; ++i) {
      const float weight = fast_exp2((scores.at[i] - lse[half_of(i)]) * kLog2E);
      gradient.at[i] = weight * (gradient.at[i] - dot[half_of(i)]);
      parts[half_of(i)] += weight;
      gradients[half_of(i)] += gradient.at[i];
    }
    weights[0] += parts[0];
    weights[1] += parts[1];
    dq.add(gradient, k, block.columns(walk.needed(key, problem.head_size)));
  }
  finish_fills();

  float correction[2];
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const auto summary =
        RowSummary::of(dot[half], reduce_row(static_cast<float>(weights[half]), Sum{}),
                       reduce_row(gradients[half], Sum{}));
    correction[half] = summary.correction;
    const int query = walk.first_query + lane_row(half);
    if (query >= tile.sequence.queries.length) continue;
    // Other kernels may have made `lse`, and at this size their scores differ too much.
    if (fabsf(lse[half]) > kHugeLog2Sum * kLn2 && lse[half] != INFINITY) report_spoiled(problem);
    if (block.is_first_half() && lane_column() == 0) {
      summary_of(problem, tile.sequence, tile.head, query) = summary;
    }
  }
  if (!dq.is_finite()) report_spoiled(problem);
  dq.scale_rows(problem.scale * correction[0], problem.scale * correction[1]);
  dq.store(walk.queries(problem.dq, problem.head_size).from_row(block.warp_row()));
}

// dv is no average: it grows with the queries, and so would the rounding of one long sum. So it is
// added up this many steps at a time. For want of registers, the total waits in the result. dk
// gains less by that, since its terms come with larger errors of their own.
constexpr unsigned kStepsInPart = 8;

__global__ void __launch_bounds__(BackwardBlock::kMaxThreads, 1)
    float_key_gradient_kernel(const __grid_constant__ BackwardProblem problem) {
  using Grid = BackwardBlock::Grid;
  const Tile tile = Grid::tile(problem, problem.keys, Grid::Longest::kFirstTile);
  const Sequence& sequence = tile.sequence;
  if (tile.first_row >= sequence.keys.length) return;
  const BackwardBlock block(tile);
  auto& [owned, dout, q] = block.tiles();
  const int first_key = tile.first_row + block.warp_row();
  const int begin = uniform(sequence.first_query_seeing(tile.first_row));
  const int end = uniform(sequence.queries.length);
  const int last_head = (tile.head + 1) * problem.group() - 1;
  const KeyVisibility visibility(sequence, first_key);
  const auto keys = [&](const Operand& operand, int size, Span span) {
    return block.rows(operand, size, tile.head, span, tile.first_row);
  };
  owned[0].start_fill(keys(problem.k, problem.head_size, sequence.seen_keys()));
  owned[1].start_fill(keys(problem.v, problem.value_size, sequence.seen_keys()));
  int head = tile.head * problem.group();
  int query = begin;
  dout.start_fill(block.rows(problem.dout, problem.value_size, head, sequence.queries, query));

  RowSums dk{};
  RowSums dv{};
  const auto own_keys = [&](const Operand& operand, int size) {
    return keys(operand, size, sequence.keys).from_row(block.warp_row());
  };
  unsigned steps = 0;
#pragma unroll 1
  while (query < end) {
    finish_fills();
    q.start_fill(block.rows(problem.q, problem.head_size, head, sequence.queries, query));
    const int own = query + lane_index();
    const float lse = lse_of(problem, sequence, head, own);
    const RowSummary summary = own < end ? summary_of(problem, sequence, head, own) : RowSummary{};
    FloatScores gradient = block.dots<true>(1, dout, problem.value_size);
    finish_fills();
    FloatScores weights = block.dots<true>(0, q, problem.head_size);
    scale_and_mask<true>(weights, problem, sequence, head, query, first_key);
    visibility.hide(weights, query);
#pragma unroll
    for (int i = 0; i < weights.kSize; ++i) {
      if (half_of(i) != 0) continue;
      const int lane = column_step(i) + lane_column();
      const float its_lse = shuffle(lse, lane);
      const RowSummary its{shuffle(summary.delta, lane), shuffle(summary.correction, lane)};
#pragma unroll
      for (int j = i; j < i + 4; j += 2) {
        weights.at[j] = fast_exp2((weights.at[j] - its_lse) * kLog2E) * its.correction;
        gradient.at[j] = weights.at[j] * (gradient.at[j] - its.delta);
      }
    }
    dv.add(weights, dout, block.columns(problem.value_size));
    __syncthreads();
    query += kFloatDepth;
    if (query >= end && head < last_head) {
      query = begin;
      ++head;
    }
    dout.start_fill(block.rows(problem.dout, problem.value_size, head, sequence.queries, query));
    dk.add(gradient, q, block.columns(problem.head_size));
    if (++steps % kStepsInPart != 0 && query < end) continue;
    if (steps > kStepsInPart) dv.add_stored(own_keys(problem.dv, problem.value_size));
    if (query >= end) break;
    dv.store(own_keys(problem.dv, problem.value_size));
    dv.clear();
  }
  finish_fills();

  if (!dk.is_finite() || !dv.is_finite()) report_spoiled(problem);
  dk.scale(problem.scale);
  dk.store(own_keys(problem.dk, problem.head_size));
  dv.store(own_keys(problem.dv, problem.value_size));
}

}  // namespace

Status float_forward(const Call& call, const Problem& problem) {
  return launch(call.operation, float_forward_kernel, ForwardBlock::shape(problem, problem.queries),
                call.stream, problem);
}

Status float_backward(const Call& call, const BackwardProblem& problem) {
  REGRAFT_RETURN_IF_FAILED(
      fill_bytes(call.operation, problem.workspace, 0, sizeof(int), call.stream));
  REGRAFT_RETURN_IF_FAILED(launch(call.operation, float_query_gradient_kernel,
                                  BackwardBlock::shape(problem, problem.queries), call.stream,
                                  problem));
  return launch(call.operation, float_key_gradient_kernel,
                BackwardBlock::shape(problem, problem.keys), call.stream, problem);
}

}  // namespace regraft::kernels::attention::fast
