#pragma once

#include <functional>
#include <string>
#include <variant>

#include "physical/program.h"
#include "storage/table.h"

namespace sluice::lab {

// Scrambles a row's number, so that any thread can draw any row's value.
[[nodiscard]] constexpr u64 scramble(u64 value) {
  for (int round = 0; round < 2; ++round)
    value = ((value ^ (value >> 32)) + 1) * 0x9e3779b97f4a7c15;
  return value ^ (value >> 29);
}

// A table named `t` of BIGINT columns, made straight from codes, for timing programs on.
class SyntheticTable {
 public:
  using Program = std::variant<physical::GroupProgram, physical::SelectProgram>;

  explicit SyntheticTable(u32 rows) : segment_{.rows = rows} {}

  // Values run from 0 to `largest`.
  void add(std::string name, u64 largest, const std::function<u64(u64 row)>& value_of,
           Workers& workers);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const Segment& segment() const { return segment_; }
  // The first that the query runs.
  [[nodiscard]] Program program_of(const std::string& sql) const;

 private:
  Schema schema_;
  Segment segment_;
};

}  // namespace sluice::lab
