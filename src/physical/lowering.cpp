#include "physical/lowering.h"

#include <algorithm>
#include <limits>
#include <map>

#include "physical/keyed_leaves.h"
#include "physical/row_groups.h"
#include "types/ordinal.h"

namespace sluice::physical {
namespace {

std::optional<size_t> only_column(const ExprPtr& expr) {
  std::vector<size_t> columns;
  collect_inputs(expr, columns);
  return columns.size() == 1 ? std::optional(columns.front()) : std::nullopt;
}

// Arithmetic that costs a scan less than a lookup would.
bool is_cheap(const ExprPtr& expr) {
  const Type type = expr->type;
  if (!type.is_numeric() && !type.is_temporal() && type.id != TypeId::Interval) return false;
  const bool cheap_op = expr->op <= Op::Multiply || expr->op == Op::Negate;
  return cheap_op && std::ranges::all_of(expr->args, is_cheap);
}

std::optional<Encoding> encoding_for(Type type, const ValueBounds& bounds) {
  if (type.is_bytes()) return std::nullopt;
  Interval ordinals = bounds.range;
  if (type.id == TypeId::Double) {
    using Limits = std::numeric_limits<double>;
    ordinals = {ordinal_of(-Limits::infinity()), ordinal_of(Limits::quiet_NaN())};
  } else if (type.id == TypeId::Float) {
    using Limits = std::numeric_limits<float>;
    ordinals = {ordinal_of(-Limits::infinity()), ordinal_of(Limits::quiet_NaN())};
  }
  const u128 span = static_cast<u128>(ordinals.high) - static_cast<u128>(ordinals.low);
  if (bits_in(span) > 64) return std::nullopt;
  Encoding encoding{.type = type, .base = ordinals.low, .max_code = static_cast<u64>(span)};
  if (bounds.nullable && encoding.max_code != ~u64{0}) encoding.null_code = encoding.max_code + 1;
  return encoding;
}

}  // namespace

Lowering::Lowering(const Segment& segment, const PlanningContext& context)
    : segment_(segment),
      context_(context),
      scan_{.rows = segment.rows},
      column_leaves_(segment.columns.size() + context.found.size()) {}

const Leaf* Lowering::found_at(size_t input) const {
  const size_t columns = segment_.columns.size();
  return input < columns ? nullptr : &context_.found[input - columns];
}

ExprPtr Lowering::as_written(const ExprPtr& expr) const {
  if (context_.found.empty()) return expr;
  if (expr->op == Op::Input && found_at(expr->index) != nullptr)
    return found_at(expr->index)->source;
  std::vector<ExprPtr> args;
  for (const ExprPtr& arg : expr->args) args.push_back(as_written(arg));
  return with_args(*expr, std::move(args));
}

ValueBounds Lowering::bounds_of(const Expr& expr) const {
  return analyse(expr, [this](size_t input) {
    const Leaf* const found = found_at(input);
    return found != nullptr ? found->bounds : sluice::bounds_of(*segment_.columns[input]);
  });
}

ExprPtr Lowering::without_negative_zero(const ExprPtr& expr) const {
  if (!expr->type.is_real() || !bounds_of(*expr).exponents.negative_zero) return expr;
  return make_call(Op::Add, expr->type, {expr, make_constant(Vector::of_real(expr->type, 0))});
}

void Lowering::add_filters(std::span<const ExprPtr> conjuncts) {
  // The two ends of a BETWEEN become one range.
  std::map<size_t, std::vector<ExprPtr>> by_column;
  std::vector<ExprPtr> others;
  for (const ExprPtr& conjunct : conjuncts) {
    collect_inputs(conjunct, filtered_);
    const auto column = only_column(conjunct);
    const bool mergeable = column && !bounds_of(*conjunct).can_fail;
    (mergeable ? by_column[*column] : others).push_back(conjunct);
  }
  std::vector<std::pair<KeyFilter, std::vector<ExprPtr>>> by_key;
  for (auto& [column, parts] : by_column) {
    const ExprPtr whole = conjunction_of(parts);
    std::optional<Tabulation> table = tabulated(whole);
    const Leaf* const found = whole->op == Op::Input ? found_at(column) : nullptr;
    if (!table && found == nullptr) {
      others.insert(others.begin(), parts.begin(), parts.end());
      continue;
    }
    Leaf leaf = table ? tabulated_leaf(std::move(*table), Use::Arithmetic) : *found;
    const ColumnPtr key = leaf.bounds.can_fail ? nullptr : segment_.key_of(leaf.column);
    if (!key) {
      scan_.filters.push_back(add_leaf(std::move(leaf), as_written(whole)));
      continue;
    }
    auto same = std::ranges::find(by_key, key, [](const auto& each) { return each.first.key(); });
    if (same == by_key.end()) same = by_key.insert(same, {{key, context_.workers}, {}});
    same->first.require(leaf);
    same->second.push_back(as_written(whole));
  }
  for (auto& [filter, parts] : by_key) {
    if (std::optional<Leaf> leaf = std::move(filter).finish())
      scan_.filters.push_back(add_leaf(std::move(*leaf), conjunction_of(parts)));
  }
  for (const ExprPtr& conjunct : others) scan_.filters.push_back(lower(conjunct));
  skip_row_groups(scan_);
}

ExprPtr Lowering::lower(const ExprPtr& expr) {
  // Text that is only passed on to a function is not worth a sorted dictionary.
  const auto column = expr->type.is_bytes() ? only_column(expr) : std::nullopt;
  const bool is_long_text = column && found_at(*column) == nullptr &&
                            segment_.columns[*column]->encoding().max_code >= kFewCodes;
  if (!is_cheap(expr) && !is_long_text) {
    if (auto table = tabulated(expr)) {
      return add_leaf(tabulated_leaf(std::move(*table), Use::Arithmetic), expr);
    }
  }
  return lower_node(expr);
}

std::optional<Operand> Lowering::operand(const ExprPtr& expr, Use use) {
  Operand result;
  if (auto table = expr->op == Op::Input ? std::nullopt : tabulated(expr)) {
    result.expr = add_leaf(tabulated_leaf(std::move(*table), use), expr);
  } else if (!expr->type.is_bytes() || expr->op == Op::Input) {
    result.expr = lower_node(expr);
  } else {
    std::optional<Ranked> ranked = rank_text({&expr, 1});
    if (!ranked) return std::nullopt;
    result.expr = ranked->exprs.front();
    result.bounds = scan_.bounds_of(*result.expr);
    result.encoding = std::move(ranked->encoding);
    result.encoding.null_code.reset();
    if (result.bounds.nullable) result.encoding.null_code = result.encoding.max_code + 1;
    return result;
  }

  result.bounds = scan_.bounds_of(*result.expr);
  if (result.expr->op == Op::Input && !scan_.leaves[result.expr->index].is_test()) {
    result.leaf = result.expr->index;
    result.encoding = scan_.leaves[result.expr->index].encoding;
    return result;
  }
  std::optional<Encoding> encoding = encoding_for(expr->type, result.bounds);
  if (!encoding) return std::nullopt;
  result.encoding = std::move(*encoding);
  return result;
}

ExprPtr Lowering::add_leaf(Leaf leaf, const ExprPtr& source) {
  if (const ColumnPtr key = segment_.key_of(leaf.column))
    leaf = through_key(leaf, key, context_.workers);
  leaf.source = source;
  scan_.leaves.push_back(std::move(leaf));
  return make_input(scan_.leaves.size() - 1, source->type);
}

std::optional<Tabulation> Lowering::tabulated(const ExprPtr& expr) const {
  const auto column = only_column(expr);
  if (!column || found_at(*column) != nullptr) return std::nullopt;
  return tabulate(expr, segment_.columns[*column], context_, is_better_by_row(*expr, *column));
}

// Where most rows have a text of their own, a table saves little. It would evaluate the rows that
// other filters drop, and sort any texts that it makes.
bool Lowering::is_better_by_row(const Expr& expr, size_t column) const {
  if (context_.must_use_gpu || segment_.columns[column]->encoding().max_code < segment_.rows / 4)
    return false;
  const auto is_other = [column](size_t filtered) { return filtered != column; };
  return expr.type.is_bytes() || std::ranges::any_of(filtered_, is_other);
}

ExprPtr Lowering::lower_node(const ExprPtr& expr) {
  ++scan_.terms;
  if (expr->op == Op::Constant) return expr;
  if (expr->op == Op::Input) {
    ExprPtr& leaf = column_leaves_[expr->index];
    if (leaf) return leaf;
    const Leaf* const found = found_at(expr->index);
    return leaf = found != nullptr ? add_leaf(*found, found->source)
                                   : add_leaf(column_leaf(segment_.columns[expr->index]), expr);
  }
  if (expr->op >= Op::Equal && expr->op <= Op::IsNull && expr->args[0]->type.is_bytes()) {
    if (const ExprPtr test = lower_text_test(*expr))
      return scan_.text_tests.emplace_back(test, as_written(expr)).first;
  }
  std::vector<ExprPtr> args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(lower(arg));
  return with_args(*expr, std::move(args));
}

}  // namespace sluice::physical
