#include "emulator/matrix.hpp"

#include <array>
#include <cstring>
#include <span>

#include "emulator/thread.hpp"
#include "portability/element.hpp"

namespace regraft::kernels::emulator {
namespace {

constexpr int kSide = 16;
using Matrix = std::array<std::array<float, kSide>, kSide>;
using Lanes = std::span<void* const>;

struct Product {
  float* d;
  const std::uint32_t* a;
  const std::uint32_t* b;
};

struct Load {
  std::uint32_t* registers;
  const void* row;
};

void require_lanes(Lanes lanes, std::size_t count) {
  if (lanes.size() == count) return;
  abort_launch(StatusCode::kDeviceFault, "a matrix instruction on a warp of another size");
}

std::uint16_t item_of(const void* words, int item) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(words) + sizeof bits * item, sizeof bits);
  return bits;
}

template <Instruction Which, class T>
float value_of(std::uint16_t bits) {
  constexpr std::uint16_t kExponent = std::is_same_v<T, Float16> ? 0x7c00 : 0x7f80;
  return Which == Instruction::kMfma && (bits & kExponent) == 0 ? 0 : widen(T{bits});
}

// Lanes past those that cover the matrix must repeat them.
template <Instruction Which, class T, MatrixLayout InstructionLayout::* Operand>
Matrix gather(Lanes lanes, const std::uint32_t* Product::* registers, int elements) {
  constexpr MatrixLayout kLayout = kInstructionLayouts[static_cast<int>(Which)].*Operand;
  const auto of = [&](int lane) { return static_cast<const Product*>(lanes[lane])->*registers; };
  const int distinct = elements / kLayout.items;
  Matrix matrix{};
  for (int lane = 0; lane < distinct; ++lane) {
    for (int item = 0; item < kLayout.items; ++item) {
      const Cell cell = kLayout.cell(lane, item);
      matrix[cell.row][cell.column] = value_of<Which, T>(item_of(of(lane), item));
    }
  }
  for (int lane = distinct; lane < std::ssize(lanes); ++lane) {
    if (std::memcmp(of(lane), of(lane - distinct), sizeof(T) * kLayout.items) == 0) continue;
    abort_launch(StatusCode::kDeviceFault, "lanes disagree on an operand that they must repeat");
  }
  return matrix;
}

template <Instruction Which, class T>
void execute_product(Lanes lanes) {
  constexpr InstructionLayout kLayout = kInstructionLayouts[static_cast<int>(Which)];
  require_lanes(lanes, kLayout.lanes);
  const Matrix a = gather<Which, T, &InstructionLayout::a>(lanes, &Product::a, kSide * kSide);
  const Matrix b =
      gather<Which, T, &InstructionLayout::b>(lanes, &Product::b, kSide * kLayout.columns);
  Matrix product{};
  for (int row = 0; row < kSide; ++row) {
    for (int k = 0; k < kSide; ++k) {
      for (int column = 0; column < kLayout.columns; ++column) {
        product[row][column] += a[row][k] * b[k][column];
      }
    }
  }
  for (int lane = 0; lane < kLayout.lanes; ++lane) {
    for (int item = 0; item < kLayout.d.items; ++item) {
      const Cell cell = kLayout.d.cell(lane, item);
      static_cast<Product*>(lanes[lane])->d[item] += product[cell.row][cell.column];
    }
  }
}

// Lane 8 m + r gives row r of matrix m. A lane gets two neighbours of row lane / 4 of each matrix,
// or of its transpose.
template <bool Transposed>
void execute_load(Lanes lanes) {
  require_lanes(lanes, 32);
  const auto element = [&](int matrix, int row, int column) -> std::uint32_t {
    const auto* from = static_cast<const Load*>(lanes[8 * matrix + (Transposed ? column : row)]);
    return item_of(from->row, Transposed ? row : column);
  };
  for (int lane = 0; lane < 32; ++lane) {
    for (int matrix = 0; matrix < 4; ++matrix) {
      static_cast<Load*>(lanes[lane])->registers[matrix] =
          element(matrix, lane / 4, lane % 4 * 2) | element(matrix, lane / 4, lane % 4 * 2 + 1)
                                                        << 16;
    }
  }
}

template <class T>
constexpr std::array<WarpInstruction, 3> kProducts{execute_product<Instruction::kMma, T>,
                                                   execute_product<Instruction::kMfma, T>,
                                                   execute_product<Instruction::kWmma, T>};

}  // namespace

void multiply(Instruction instruction, bool half, float* d, const std::uint32_t* a,
              const std::uint32_t* b) {
  Product product{d, a, b};
  execute_in_warp((half ? kProducts<Float16> : kProducts<BFloat16>)[static_cast<int>(instruction)],
                  &product);
}

void load_matrices(std::uint32_t* registers, const void* row, bool transposed) {
  Load load{registers, row};
  execute_in_warp(transposed ? execute_load<true> : execute_load<false>, &load);
}

}  // namespace regraft::kernels::emulator
