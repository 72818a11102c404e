// Many results in little memory: each id is held once, and a result takes 16 bytes.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "model/test_result.hpp"

namespace regraft::results {

class Table {
 public:
  struct Row {
    std::uint32_t test;  // Tests are numbered from 0, as they are first met.
    std::uint32_t place;
    std::uint32_t milliseconds;
    std::uint32_t message : 26;  // 0: none.
    std::uint32_t never_ran : 1;
    Outcome outcome : 5;
  };

  std::deque<Row> rows;  // Those that repeat a test are its attempts, in order.

  void add(TestResult result);
  void append(Table other);

  [[nodiscard]] std::size_t tests() const { return ids_.size(); }
  // A new id gets the next number.
  [[nodiscard]] std::uint32_t number_of(std::string_view id);
  // Valid until the next id is added.
  [[nodiscard]] std::string_view id(std::uint32_t test) const;
  [[nodiscard]] std::string_view message(const Row& row) const;
  void set_message(Row& row, std::string text);
  [[nodiscard]] TestResult result(const Row& row) const;

  // Whether a test failed, with no pass after it in the same place.
  [[nodiscard]] bool has_final_failure() const;
  // Of the results in their order, less their places.
  [[nodiscard]] std::string digest() const;
  // Frees what finds an id's number, until that is next needed.
  void shrink() { slots_ = std::vector<std::uint32_t>(); }

 private:
  struct Span {
    std::uint64_t block : 20;
    std::uint64_t start : 20;
    std::uint64_t size : 24;
  };

  void grow_slots();

  std::vector<std::string> blocks_;  // The ids' bytes.
  std::deque<Span> ids_;
  // Open addressing: 0, or a test's number plus 1. The bits that no index needs are those of its
  // id's hash, so that a search seldom reads another id.
  std::vector<std::uint32_t> slots_;
  std::vector<std::string> messages_;
};

}  // namespace regraft::results
