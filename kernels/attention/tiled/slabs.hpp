// The first and last launches of a backward pass. In both, a warp takes one slab of one head.
#pragma once

#include "attention/tiled/passes.hpp"
#include "attention/tiled/score_gradient.hpp"
#include "attention/tiled/thread_copy.hpp"
#include "runtime/launch.hpp"

namespace regraft::kernels::attention::fast::inline REGRAFT_STEP {

inline constexpr int kSlabsInBlock = 4;

struct Slab {
  Sequence sequence;
  int head;
  std::int64_t index;  // In the scratch.
  int first_row;       // In the sequence.
};

REGRAFT_DEVICE int sequence_of_slab(const Problem& problem, std::int64_t slab) {
  if (!problem.packed) {
    return static_cast<unsigned>(slab) / tiles_in(problem.queries.rows, kSlabRows);
  }
  int low = 0;
  for (int high = problem.batch; high - low > 1;) {
    const int middle = low + (high - low) / 2;
    (GradientScratch::first_slab(problem, middle) <= slab ? low : high) = middle;
  }
  return low;
}

// False if this warp has none.
REGRAFT_DEVICE bool find_slab(const Problem& problem, const GradientScratch& scratch, Slab& slab) {
  const unsigned warp = blockIdx.x * kSlabsInBlock + warp_index();
  slab.index = warp / problem.queries.heads;
  slab.head = static_cast<int>(warp % problem.queries.heads);
  if (slab.index >= scratch.slabs) return false;
  slab.sequence = Sequence::of(problem, sequence_of_slab(problem, slab.index));
  const std::int64_t row =
      (slab.index - GradientScratch::first_slab(problem, slab.sequence.batch)) * kSlabRows;
  slab.first_row = static_cast<int>(row);
  return row >= 0 && row < slab.sequence.queries.length;
}

template <typename T>
REGRAFT_DEVICE float chunk_dot(Packet left, Packet right) {
  struct Chunk {
    T at[kChunkColumns];
  };
  const auto a = bits_as<Chunk>(left);
  const auto b = bits_as<Chunk>(right);
  float sum = 0;
#pragma unroll
  for (int i = 0; i < kChunkColumns; ++i) sum += widen(a.at[i]) * widen(b.at[i]);
  return sum;
}

// The dot product of a slab's rows `lane_index() % kSlabRows`.
template <int HeadSize, typename T>
REGRAFT_DEVICE float row_dot(GlobalRows<T> left, GlobalRows<T> right) {
  constexpr int kChunks = HeadSize / kChunkColumns;
  constexpr int kRowsAtOnce = kLanes / kChunks;
  constexpr int kLoads = kSlabRows / kRowsAtOnce;
  Packet a[kLoads];
  Packet b[kLoads];
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    a[i] = left.chunk(i * kRowsAtOnce + lane_index() / kChunks, lane_index() % kChunks);
    b[i] = right.chunk(i * kRowsAtOnce + lane_index() / kChunks, lane_index() % kChunks);
  }
  const int row = lane_index() % kSlabRows;
  float result = 0;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    const float dots = reduce_lanes(chunk_dot<T>(a[i], b[i]), kChunks, Sum{});
    const float dot = shuffle(dots, row % kRowsAtOnce * kChunks);
    if (row / kRowsAtOnce == i) result = dot;
  }
  return result;
}

// Whether a slab of fp16 is off by more than that type's precision without its subnormal numbers.
template <int HeadSize>
REGRAFT_DEVICE bool needs_subnormals(GlobalRows<Float16> rows) {
  constexpr int kChunks = HeadSize / kChunkColumns;
  float all = 0;  // Sums of squares.
  float lost = 0;
#pragma unroll 1
  for (int i = lane_index(); i < kSlabRows * kChunks; i += kLanes) {
    const Unpacked<Float16> chunk = unpack<Float16>(rows.chunk(i / kChunks, i % kChunks));
#pragma unroll
    for (const float x : chunk.at) {
      all += x * x;
      lost += fabsf(x) < 0x1p-14F ? x * x : 0;
    }
  }
  return reduce_lanes(lost, kLanes, Sum{}) > reduce_lanes(all, kLanes, Sum{}) * 0x1p-20F;
}

// Infinite only for a query that sees no key.
REGRAFT_DEVICE float to_base_2(float lse) {
  return fabsf(lse) > 1e38F && lse != INFINITY ? lse : lse * kLog2E;
}

template <typename T, int HeadSize>
REGRAFT_DEVICE void prepare_slab(const BackwardProblem& problem, const GradientScratch& scratch) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *scratch.spoiled = 0;
  Slab slab;
  if (!find_slab(problem, scratch, slab)) return;
  const int batch = slab.sequence.batch;
  const Span queries = slab.sequence.without_blind_queries().queries;
  const auto rows_of = [&](const Operand& operand) {
    return GlobalRows<T>::of(operand, problem.value_size, batch, slab.head, queries)
        .from_row(slab.first_row);
  };

  const int query = slab.first_row + lane_index();
  const bool has_row = lane_index() < kSlabRows && query < queries.length;
  const float lse = has_row ? *problem.lse.row<float>(batch, slab.head, queries.begin + query) : 0;
  float dot = row_dot<HeadSize>(rows_of(problem.out), rows_of(problem.dout));
  if constexpr (Step::kFlushesSubnormals && kIsHalf<T>) {
    // This launch is clearing the flag, so a NaN in dq has finish_slab() set it.
    if (needs_subnormals<HeadSize>(rows_of(problem.dout))) dot = NAN;
  }
  if (has_row) scratch.statistics_of(slab.head, slab.index)[lane_index()] = {to_base_2(lse), dot};

  auto* const sums = reinterpret_cast<Vector<float>*>(scratch.sums_of(slab.head, slab.index));
#pragma unroll
  for (int i = 0; i < kSlabRows * HeadSize / 4; i += kLanes) sums[i + lane_index()] = {};
}

template <int HeadSize>
REGRAFT_DEVICE Accumulator<HeadSize> load_sums(const float* sums, SumRun run) {
  Accumulator<HeadSize> dq;
  if (!Step::kNvidia || run == SumRun::kTiled) {
#pragma unroll
    for (int i = 0; i < dq.kSize; ++i) dq.at[i] = sums[i * kLanes + lane_index()];
    return dq;
  }
#pragma unroll
  for (int i = 0; i < dq.kSize; i += 4) {
    const Vector<float> four = load_vector<4>(sums + i * kLanes + 4 * lane_index());
#pragma unroll
    for (int j = 0; j < 4; ++j) dq.at[i + j] = four.at[j];
  }
  return dq;
}

REGRAFT_DEVICE void report_huge_scores(const Problem& problem, const Slab& slab,
                                       const GradientScratch& scratch) {
  const int rows = slab.sequence.without_blind_queries().queries.length - slab.first_row;
  if (lane_index() >= min(rows, kSlabRows)) return;
  const float log2_sum = scratch.statistics_of(slab.head, slab.index)[lane_index()].log2_sum;
  const bool all_hidden = problem.mask.kind != MaskKind::kNone && log2_sum == INFINITY;
  if (fabsf(log2_sum) > kHugeLog2Sum && !all_hidden) *scratch.spoiled = 1;
}

template <int HeadSize>
struct StagingMemory {
  typename SharedTile<kSlabRows, HeadSize>::Storage of_warp[kSlabsInBlock];
};

template <typename T, int HeadSize>
REGRAFT_DEVICE void finish_slab(const BackwardProblem& problem, const GradientScratch& scratch,
                                SumRun run) {
  Slab slab;
  if (!find_slab(problem, scratch, slab)) return;
  const SharedTile<kSlabRows, HeadSize> staging(
      shared_layout<StagingMemory<HeadSize>>().of_warp[warp_index()]);
  const auto rows_in = [&](Span span) {
    return GlobalRows<T>::of(problem.dq, problem.head_size, slab.sequence.batch, slab.head, span)
        .from_row(slab.first_row);
  };

  Accumulator<HeadSize> dq = load_sums<HeadSize>(scratch.sums_of(slab.head, slab.index), run);
  report_non_finite(dq, problem, scratch);
  report_huge_scores(problem, slab, scratch);
  dq.scale(problem.scale / kGradientGain<T>);
  write_rows(rows_in(slab.sequence.without_blind_queries().queries), dq, staging);

  const Span blind{slab.sequence.queries.begin, slab.sequence.blind_queries()};
  if (slab.first_row < blind.length) write_rows(rows_in(blind), Accumulator<HeadSize>{}, staging);
}

template <typename T, int HeadSize>
__global__ void __launch_bounds__(kSlabsInBlock* kLanes)
    prepare_backward_kernel(const __grid_constant__ BackwardProblem problem,
                            const GradientScratch scratch) {
  if constexpr (Step::kCompiled) {
    prepare_slab<T, HeadSize>(problem, scratch);
  } else {
    trap();
  }
}

template <typename T, int HeadSize>
__global__ void __launch_bounds__(kSlabsInBlock* kLanes)
    finish_backward_kernel(const __grid_constant__ BackwardProblem problem,
                           const GradientScratch scratch, SumRun run) {
  if constexpr (Step::kCompiled) {
    finish_slab<T, HeadSize>(problem, scratch, run);
  } else {
    trap();
  }
}

inline LaunchShape warp_for_each_slab(const Problem& problem, const GradientScratch& scratch,
                                      std::size_t shared_bytes = 0) {
  const std::int64_t warps = scratch.slabs * problem.queries.heads;
  return {{(warps + kSlabsInBlock - 1) / kSlabsInBlock}, {kSlabsInBlock * kLanes}, shared_bytes};
}

template <int MaxHeadSize>
Status launch_prepare(const Call& call, const BackwardProblem& problem) {
  const auto scratch = GradientScratch::of(problem);
  return with_kernel_types<MaxHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return launch(call.operation, prepare_backward_kernel<T, HeadSize>,
                  warp_for_each_slab(problem, scratch), call.stream, problem, scratch);
  });
}

template <int MaxHeadSize>
Status launch_finish(const Call& call, const BackwardProblem& problem, SumRun run) {
  const auto scratch = GradientScratch::of(problem);
  return with_kernel_types<MaxHeadSize>(problem, [&]<typename T, int HeadSize>() {
    return launch(call.operation, finish_backward_kernel<T, HeadSize>,
                  warp_for_each_slab(problem, scratch, kLaunchedBytes<StagingMemory<HeadSize>>),
                  call.stream, problem, scratch, run);
  });
}

}  // namespace regraft::kernels::attention::fast::inline REGRAFT_STEP
