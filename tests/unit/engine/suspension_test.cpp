// A browser hears of a cancellation only between two calls of `resume`.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/stopwatch.h"
#include "sluice/sluice.h"

namespace sluice {
namespace {

// As a share of the whole, so that the machine's speed does not matter.
double longest_stretch_of(const std::string& query) {
  Connection db({.backend = Backend::Cpu, .threads = 1});
  db.sql(
      "create table d as from (values (0), (1), (2), (3), (4), (5)) s(n);"
      "create table t as select a.n k, a.n + 6 * (b.n + 6 * (c.n + 6 * (e.n + 6 * (f.n + 6 * "
      "g.n)))) v "
      "from d a, d b, d c, d e, d f, d g");
  Execution execution = db.start(query);
  double longest = 0;
  double whole = 0;
  while (!execution.done()) {
    const Stopwatch watch;
    std::ignore = execution.resume();
    longest = std::max(longest, watch.ms());
    whole += watch.ms();
  }
  return longest / whole;
}

std::string long_case_of(std::string_view operand) {
  std::string text = "case";
  for (int branch = 0; branch < 500; ++branch)
    text += fmt::format(" when ({} + {}) % 997 = 0 then {}", operand, branch, branch);
  return text + " end";
}

TEST(Suspension, WhileALookupTableIsFilled) {
  EXPECT_LT(longest_stretch_of(fmt::format("select sum({}) from t", long_case_of("v"))), 0.7);
}

TEST(Suspension, WhileAResultIsEvaluated) {
  EXPECT_LT(longest_stretch_of(fmt::format("select {} from t limit 30000", long_case_of("v + k"))),
            0.7);
}

TEST(Suspension, WhileRowsArePaired) {
  EXPECT_LT(longest_stretch_of("with s as (from t limit 4000) "
                               "select count(*) from s a join s b on a.v + b.v < 0"),
            0.7);
}

}  // namespace
}  // namespace sluice
