#include "sql/binder/calls/rows.h"

#include "base/error.h"

namespace sluice::sql {
namespace {

using RowValues = std::span<const Operand>;

ExprPtr same_value(const Operand& a, const Operand& b) {
  return comparison("IS NOT DISTINCT FROM", a, b);
}

ExprPtr rows_are_equal(RowValues a, RowValues b) {
  std::vector<ExprPtr> tests;
  for (size_t at = 0; at < a.size(); ++at) tests.push_back(same_value(a[at], b[at]));
  return connect(Op::And, tests);
}

// The first values that differ decide.
ExprPtr row_is_less(RowValues a, RowValues b) {
  std::vector<Operand> branches;
  for (size_t at = 0; at < a.size(); ++at) {
    const Operand other_is_null{call(Op::IsNull, TypeId::Boolean, {typed(b[at].expr)})};
    branches.push_back({negation(same_value(a[at], b[at]))});
    branches.push_back(
        {choice(Op::Coalesce, std::array{Operand{comparison("<", a[at], b[at])}, other_is_null})});
  }
  branches.push_back({truth_of(false)});
  return searched_case(branches);
}

ExprPtr compare_rows(std::string_view sign, RowValues a, RowValues b) {
  if (sign == "<" || sign == ">") return sign == "<" ? row_is_less(a, b) : row_is_less(b, a);
  if (sign == "<=" || sign == ">=") return negation(compare_rows(sign == "<=" ? ">" : "<", a, b));
  const ExprPtr are_equal = rows_are_equal(a, b);
  return sign == "=" || sign == "IS NOT DISTINCT FROM" ? are_equal : negation(are_equal);
}

}  // namespace

ExprPtr test_rows(const syntax::Node& test, std::span<const std::vector<Operand>> rows) {
  for (const RowValues row : rows) {
    if (row.size() != rows[0].size())
      fail(ErrorKind::Binding, "cannot compare rows of {} and {} values", rows[0].size(),
           row.size());
  }
  if (test.kind == syntax::Kind::Comparison) return compare_rows(test.text, rows[0], rows[1]);
  if (test.kind == syntax::Kind::Between)
    return connect(Op::And,
                   {compare_rows(">=", rows[0], rows[1]), compare_rows("<=", rows[0], rows[2])});
  std::vector<ExprPtr> matches;
  for (const RowValues row : rows.subspan(1)) matches.push_back(rows_are_equal(rows[0], row));
  const ExprPtr is_listed = connect(Op::Or, matches);
  return test.negated ? negation(is_listed) : is_listed;
}

}  // namespace sluice::sql
