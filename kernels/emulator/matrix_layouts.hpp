// Where the matrix instructions keep their elements, as the vendors define them. The emulator
// executes by these tables, and the kernels' own description of a step is written apart from them.
// tools/check_matrix_layouts.py holds AMD's against AMD's calculator.
#pragma once

#include <array>
#include <cstdint>

namespace regraft::kernels::emulator {

enum class Instruction : std::uint8_t { kMma, kMfma, kWmma };

struct Cell {
  int row;
  int column;
};

// A lane holds `items` elements, counted from the low end of its first register.
struct MatrixLayout {
  int items;
  Cell (*cell)(int lane, int item);
};

// d += a b, where a is 16 x 16 and b has `columns` columns.
struct InstructionLayout {
  const char* name;
  int lanes;
  int columns;
  MatrixLayout a, b, d;
};

// In the order of Instruction.
inline constexpr std::array<InstructionLayout, 3> kInstructionLayouts{{
    {.name = "mma",
     .lanes = 32,
     .columns = 8,
     .a = {8,
           [](int l, int i) { return Cell{l / 4 + i / 2 % 2 * 8, l % 4 * 2 + i % 2 + i / 4 * 8}; }},
     .b = {4, [](int l, int i) { return Cell{l % 4 * 2 + i % 2 + i / 2 * 8, l / 4}; }},
     .d = {4, [](int l, int i) { return Cell{l / 4 + i / 2 * 8, l % 4 * 2 + i % 2}; }}},
    {.name = "mfma",
     .lanes = 64,
     .columns = 16,
     .a = {4, [](int l, int i) { return Cell{l % 16, l / 16 * 4 + i}; }},
     .b = {4, [](int l, int i) { return Cell{l / 16 * 4 + i, l % 16}; }},
     .d = {4, [](int l, int i) { return Cell{l / 16 * 4 + i, l % 16}; }}},
    {.name = "wmma",
     .lanes = 32,
     .columns = 16,
     .a = {16, [](int l, int i) { return Cell{l % 16, i}; }},
     .b = {16, [](int l, int i) { return Cell{i, l % 16}; }},
     .d = {8, [](int l, int i) { return Cell{2 * i + l / 16, l % 16}; }}},
}};

}  // namespace regraft::kernels::emulator
