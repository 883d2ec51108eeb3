#include "physical/search.h"

#include <algorithm>

#include "function/inspect.h"
#include "function/text_tests.h"
#include "text/characters.h"

namespace sluice::physical {
namespace {

bool is_known(const Expr& expr) { return expr.op == Op::Constant && expr.values->valid(0); }

std::string_view text_of(const Expr& constant) {
  return constant.values->values<std::string_view>()[0];
}

// Of a column as it is, or in one case.
std::optional<Search> search_of(const Expr& subject, text::Query query) {
  const bool recases = subject.op == Op::Lower || subject.op == Op::Upper;
  const Expr& column = recases ? *subject.args[0] : subject;
  if (column.op != Op::Input) return std::nullopt;
  if (recases) {
    const text::Case wanted = subject.op == Op::Lower ? text::Case::Lower : text::Case::Upper;
    if (query.document_case != text::Case::Kept && query.document_case != wanted)
      return std::nullopt;
    query.document_case = wanted;
  }
  return Search{column.index, std::move(query)};
}

std::optional<Search> negated(std::optional<Search> search, bool if_so = true) {
  if (search) search->negated = search->negated != if_so;
  return search;
}

// `levenshtein(...) op bound`, for an operator of order.
std::optional<Search> nearness_of(const Expr& distance, Op op, i128 bound) {
  const size_t subject = is_known(*distance.args[0]) ? 1 : 0;
  const i128 most = bound - (op == Op::Less || op == Op::GreaterEqual ? 1 : 0);
  if (!is_known(*distance.args[1 - subject]) || most < 0) return std::nullopt;
  const text::Nearby nearby{std::string(text_of(*distance.args[1 - subject])),
                            static_cast<u64>(most)};
  return negated(search_of(*distance.args[subject], {nearby}),
                 op == Op::Greater || op == Op::GreaterEqual);
}

std::optional<Search> search_of(const Expr& test) {
  if (test.op == Op::Not) return negated(search_of(*test.args[0]));
  if (is_text_test(test.op)) {
    if (!is_known(*test.args[1])) return std::nullopt;
    return search_of(*test.args[0], query_of(test, text_of(*test.args[1])).value());
  }
  if (test.op < Op::Equal || test.op > Op::GreaterEqual) return std::nullopt;
  const bool is_flipped = is_known(*test.args[0]);
  const Expr& moving = *test.args[is_flipped ? 1 : 0];
  const Expr& fixed = *test.args[is_flipped ? 0 : 1];
  if (!is_known(fixed)) return std::nullopt;
  if (test.op >= Op::Less) {
    if (moving.op != Op::Levenshtein) return std::nullopt;
    return nearness_of(moving, is_flipped ? mirrored(test.op) : test.op, fixed.values->integer(0));
  }
  if (moving.op != Op::Lower && moving.op != Op::Upper) return std::nullopt;
  return negated(search_of(moving, {text::Pattern{{text::decode(text_of(fixed))}}}),
                 test.op == Op::NotEqual);
}

// Any other expression of one column is better left whole, to become a lookup table: taking a
// search out of it could leave text for a kernel to build.
bool may_look_inside(const ExprPtr& expr) {
  if (expr->op >= Op::Equal && expr->op <= Op::Greatest) return true;
  if (expr->op == Op::Cast && expr->type.is_integer() && expr->args[0]->type.id == TypeId::Boolean)
    return true;
  std::vector<size_t> columns;
  collect_inputs(expr, columns);
  return columns.size() > 1;
}

}  // namespace

ExprPtr SearchExtractor::extract(const ExprPtr& expr) {
  if (!expr || expr->args.empty()) return expr;
  if (std::optional<Search> search = search_of(*expr)) {
    const auto same = [&](const Search& other) { return same_expr(other.source, expr); };
    const auto index =
        static_cast<size_t>(std::ranges::find_if(searches_, same) - searches_.begin());
    search->source = expr;
    if (index == searches_.size()) searches_.push_back(std::move(*search));
    return make_input(columns_ + index, TypeId::Boolean);
  }
  if (!may_look_inside(expr)) return expr;
  std::vector<ExprPtr> args;
  for (const ExprPtr& arg : expr->args) args.push_back(extract(arg));
  return args == expr->args ? expr : with_args(*expr, std::move(args));
}

Grouping SearchExtractor::extract(Grouping grouping) {
  grouping.filter = extract(grouping.filter);
  for (ExprPtr& key : grouping.keys) key = extract(key);
  for (AggregateCall& aggregate : grouping.aggregates) {
    aggregate.argument = extract(aggregate.argument);
    aggregate.second = extract(aggregate.second);
    aggregate.filter = extract(aggregate.filter);
  }
  return grouping;
}

Leaf found_leaf(const Search& search, const Segment& segment, text::DocumentSetPtr matches) {
  const ColumnPtr& column = segment.columns[search.column];
  return {.column = column,
          .set = CodeSet{std::move(matches), search.negated},
          .bounds = {.range = {0, 1}, .nullable = column->encoding().null_code.has_value()},
          .source = search.source};
}

}  // namespace sluice::physical
