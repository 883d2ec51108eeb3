#include "plan/grouping.h"

#include <algorithm>

#include "plan/lowering.h"

namespace sluice::plan {
namespace {

using sql::Aggregate;
using sql::AggregateKind;
using Kind = AggregateRecipe::Kind;

// A wider window costs more in limbs than a second key does.
constexpr int kWidestWindow = 191;

ExprPtr only_where(const ExprPtr& condition, const ExprPtr& value) {
  if (!condition) return value;
  return make_call(Op::Case, value->type,
                   {condition, value, make_constant(Vector::nulls(value->type, 1))});
}

ExprPtr is_null(const ExprPtr& expr) { return make_call(Op::IsNull, TypeId::Boolean, {expr}); }

// `to`'s codes by `from`'s, if they follow from them, as a bar's two ends do.
std::vector<u64> derive_codes(const Leaf& from, const Leaf& to) {
  if (!from.lookup || !to.lookup || from.column != to.column) return {};
  if (from.facts.can_fail || to.facts.can_fail || from.lookup->edges != to.lookup->edges) return {};
  constexpr u64 kUnset = ~u64{0};
  std::vector<u64> map(static_cast<size_t>(from.last_code()) + 1, kUnset);
  for (size_t piece = 0; piece < from.lookup->codes.size(); ++piece) {
    u64& code = map[static_cast<size_t>(from.lookup->codes[piece])];
    if (code != kUnset && code != to.lookup->codes[piece]) return {};
    code = to.lookup->codes[piece];
  }
  return map;
}

class PassBuilder {
 public:
  enum class Outcome : u8 { Added, NotCodable, NeedsValues, NeedsBands };

  PassBuilder(const Grouping& grouping, const Segment& segment, const Groundwork& groundwork)
      : lowering_(segment, groundwork) {
    lowering_.add_filters(conjuncts_of(grouping.filter));
    pass_.program.measures.emplace_back();
  }

  bool add_keys(std::span<const ExprPtr> keys) {
    return std::ranges::all_of(keys, [this](const ExprPtr& key) { return add_key(key); });
  }

  // An aggregate that reads the last key and the row count.
  void add_by_key(size_t index, Kind kind) { pass_.aggregates.push_back({index, kind}); }

  Outcome add_aggregate(size_t index, const Aggregate& aggregate, Kind kind) {
    AggregateRecipe recipe{index, kind};
    if (aggregate.kind == AggregateKind::Count) {
      recipe.count = add_measure({.condition = add_condition(counted_rows(aggregate))});
      pass_.aggregates.push_back(recipe);
      return Outcome::Added;
    }
    const std::optional<size_t> operand_index = add_operand(aggregate.argument);
    if (!operand_index) return Outcome::NotCodable;
    const Operand& operand = pass_.program.operands[*operand_index];
    Measure value{.operand = operand_index, .bits = bits_in(operand.encoding.max_code)};
    if (aggregate.kind == AggregateKind::Min || aggregate.kind == AggregateKind::Max) {
      value.kind = aggregate.kind == AggregateKind::Min ? MeasureKind::Min : MeasureKind::Max;
    } else if (operand.encoding.dictionary) {
      return Outcome::NeedsValues;
    } else if (operand.encoding.type.is_real()) {
      const FloatWindow& window = operand.facts.window;
      const int width = std::max(window.high - window.low, 0);
      if (width > kWidestWindow) return Outcome::NeedsBands;
      value.kind = MeasureKind::FloatSum;
      value.bits = 32 * ceil_div(width + 1, 32);
      value.low = width == 0 ? 0 : window.low;
    } else {
      value.kind = MeasureKind::Sum;
    }

    value.condition = add_condition(aggregate.filter);
    recipe.value = add_measure(value);
    recipe.count = add_measure({.condition = value.condition,
                                .operand = operand.facts.nullable ? operand_index : std::nullopt});
    if (value.kind == MeasureKind::FloatSum && operand.facts.window.non_finite) {
      recipe.non_finite = add_measure({MeasureKind::NonFinite, value.condition, operand_index, 3});
    }
    pass_.aggregates.push_back(recipe);
    return Outcome::Added;
  }

  Pass finish() && {
    pass_.program.scan = lowering_.scan();
    return std::move(pass_);
  }

 private:
  bool add_key(const ExprPtr& expr) {
    std::optional<Operand> key = lowering_.operand(expr, Use::Key);
    if (!key) return false;
    std::vector<Operand>& keys = pass_.program.keys;
    const std::vector<Leaf>& leaves = lowering_.scan().leaves;
    for (size_t other = 0; other < keys.size(); ++other) {
      const std::optional<size_t> from = keys[other].leaf;
      if (!from || !key->leaf) continue;
      std::vector<u64> map = derive_codes(leaves[*from], leaves[*key->leaf]);
      if (map.empty()) continue;
      pass_.keys.push_back({other, key->encoding, std::move(map)});
      return true;
    }
    KeyRecipe recipe{keys.size(), key->encoding};
    keys.push_back(*key);
    if (key->facts.nullable && !key->encoding.null_code) {
      recipe.null_flag = keys.size();
      keys.push_back({.expr = is_null(key->expr),
                      .encoding = {.type = TypeId::Boolean, .max_code = 1},
                      .facts = {.range = {0, 1}, .can_fail = key->facts.can_fail}});
    }
    pass_.keys.push_back(std::move(recipe));
    return true;
  }

  [[nodiscard]] ExprPtr counted_rows(const Aggregate& count) const {
    if (!count.argument) return count.filter;
    const Facts facts = lowering_.facts_of(*count.argument);
    if (!facts.nullable && !facts.can_fail) return count.filter;
    return only_where(count.filter, make_call(Op::Not, TypeId::Boolean, {is_null(count.argument)}));
  }

  static std::optional<size_t> find(std::span<const ExprPtr> known, const ExprPtr& expr) {
    const auto found =
        std::ranges::find_if(known, [&](const ExprPtr& e) { return same_expr(e, expr); });
    return found == known.end() ? std::nullopt : std::optional<size_t>(found - known.begin());
  }

  std::optional<size_t> add_condition(const ExprPtr& condition) {
    if (!condition) return std::nullopt;
    if (const auto known = find(conditions_, condition)) return known;
    pass_.program.conditions.push_back(lowering_.lower(condition));
    conditions_.push_back(condition);
    return conditions_.size() - 1;
  }

  std::optional<size_t> add_operand(const ExprPtr& expr) {
    if (const auto known = find(operands_, expr)) return known;
    std::optional<Operand> operand = lowering_.operand(expr, Use::Arithmetic);
    if (!operand) return std::nullopt;
    pass_.program.operands.push_back(std::move(*operand));
    operands_.push_back(expr);
    return operands_.size() - 1;
  }

  size_t add_measure(const Measure& measure) {
    std::vector<Measure>& measures = pass_.program.measures;
    const auto index = static_cast<size_t>(std::ranges::find(measures, measure) - measures.begin());
    if (index == measures.size()) measures.push_back(measure);
    return index;
  }

  Lowering lowering_;
  Pass pass_;
  std::vector<ExprPtr> conditions_;  // As they were before lowering.
  std::vector<ExprPtr> operands_;
};

// The pass of an aggregate that needs a key of its own.
std::optional<Pass> plan_extra_pass(const Grouping& grouping, size_t index, Kind kind,
                                    const Segment& segment, const Groundwork& groundwork) {
  Aggregate aggregate = grouping.aggregates[index];
  std::vector<ExprPtr> keys = grouping.keys;
  if (kind == Kind::ByBand) {
    ExprPtr value = aggregate.argument;
    if (value->type.id == TypeId::Float) value = make_call(Op::Cast, TypeId::Double, {value});
    keys.push_back(only_where(aggregate.filter, make_call(Op::Band, TypeId::Integer, {value})));
    aggregate.argument = make_call(Op::InBand, TypeId::Double, {value});
  } else {
    keys.push_back(filtered_argument(aggregate));
  }
  PassBuilder builder(grouping, segment, groundwork);
  if (!builder.add_keys(keys)) return std::nullopt;
  if (kind == Kind::ByBand) {
    builder.add_aggregate(index, aggregate, kind);
  } else {
    builder.add_by_key(index, kind);
  }
  return std::move(builder).finish();
}

}  // namespace

std::optional<std::vector<Pass>> plan_grouping(const Grouping& grouping, const Segment& segment,
                                               const Groundwork& groundwork) {
  using Outcome = PassBuilder::Outcome;
  PassBuilder main(grouping, segment, groundwork);
  if (!main.add_keys(grouping.keys)) return std::nullopt;
  std::vector<Pass> passes;
  for (size_t index = 0; index < grouping.aggregates.size(); ++index) {
    Kind kind = Kind::Distinct;
    if (!grouping.aggregates[index].distinct) {
      const Outcome outcome = main.add_aggregate(index, grouping.aggregates[index], Kind::Plain);
      if (outcome == Outcome::Added) continue;
      if (outcome == Outcome::NotCodable) return std::nullopt;
      kind = outcome == Outcome::NeedsBands ? Kind::ByBand : Kind::ByValue;
    }
    std::optional<Pass> pass = plan_extra_pass(grouping, index, kind, segment, groundwork);
    if (!pass) return std::nullopt;
    passes.push_back(std::move(*pass));
  }
  // Every pass finds every group, so a main pass without aggregates is needed only alone.
  if (passes.empty() || passes.size() < grouping.aggregates.size()) {
    passes.insert(passes.begin(), std::move(main).finish());
  }
  return passes;
}

SplitGrouping split_grouping(const Grouping& grouping) {
  SplitGrouping split;
  const auto column = [&split](const ExprPtr& expr) {
    split.columns.push_back(expr);
    return make_input(split.columns.size() - 1, expr->type);
  };
  for (const ExprPtr& key : grouping.keys) split.grouping.keys.push_back(column(key));
  for (Aggregate aggregate : grouping.aggregates) {
    if (aggregate.argument) {
      aggregate.argument = column(filtered_argument(aggregate));
      aggregate.filter = nullptr;
    } else if (aggregate.filter) {
      aggregate.filter = column(aggregate.filter);
    }
    split.grouping.aggregates.push_back(std::move(aggregate));
  }
  return split;
}

Refusal why_not_codable(const Grouping& grouping, const Segment& segment) {
  const Groundwork none;
  Lowering lowering(segment, none);
  for (const ExprPtr& column : split_grouping(grouping).columns) {
    if (lowering.operand(column, Use::Key)) continue;
    Refusal refusal = without_codes(column->type);
    refusal.culprit = column;
    return refusal;
  }
  return {Guard::Precision, "an aggregate's argument may need more than 64 bits"};
}

ExprPtr filtered_argument(const sql::Aggregate& aggregate) {
  return only_where(aggregate.filter, aggregate.argument);
}

}  // namespace sluice::plan
