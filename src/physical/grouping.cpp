#include "physical/grouping.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "physical/lowering.h"
#include "physical/merge/statistics.h"
#include "physical/pair_set.h"

namespace sluice::physical {
namespace {

using Kind = AggregateRecipe::Kind;

// A wider range of exponents costs more in limbs than a second key does.
constexpr int kWidestExponents = 191;
constexpr int kWidestProduct = ShortSum::kMostProductBits - 1;
// Each place that a group keeps costs every merge a step.
constexpr u32 kMostPlaces = 8;
// With no more pairs of a group and a value than this, counting each beats a set of them.
constexpr u64 kFewPairs = u64{1} << 17;

// The value where the condition holds, else NULL. The condition may be null.
ExprPtr only_where(const ExprPtr& condition, const ExprPtr& value) {
  if (!condition) return value;
  return make_call(Op::Case, value->type,
                   {condition, value, make_constant(Vector::nulls(value->type, 1))});
}

ExprPtr is_null(const ExprPtr& expr) { return make_call(Op::IsNull, TypeId::Boolean, {expr}); }

ExprPtr is_present(const ExprPtr& expr) {
  return make_call(Op::Not, TypeId::Boolean, {is_null(expr)});
}

// What a sum's argument is multiplied by, if anything.
ExprPtr factor_of(const AggregateCall& sum) {
  if (sum.kind == AggregateKind::Squares) return sum.argument;
  return sum.kind == AggregateKind::Products ? sum.second : nullptr;
}

ExprPtr as_type(Type type, const ExprPtr& expr) {
  return expr->type == type ? expr : make_call(Op::Cast, type, {expr});
}

// `to`'s codes by `from`'s, if they follow from them, as a bar's two ends do.
std::vector<u64> derive_codes(const Leaf& from, const Leaf& to) {
  if (!from.lookup || !to.lookup || from.column != to.column) return {};
  if (from.bounds.can_fail || to.bounds.can_fail || from.lookup->edges != to.lookup->edges)
    return {};
  constexpr u64 kUnset = ~u64{0};
  // A joined column's codes may be far apart.
  if (from.last_code() > from.lookup->codes.size() + 1 || to.last_code() == kUnset) return {};
  std::vector<u64> map(static_cast<size_t>(from.last_code()) + 1, kUnset);
  for (size_t piece = 0; piece < from.lookup->codes.size(); ++piece) {
    u64& code = map[static_cast<size_t>(from.lookup->at(piece))];
    if (code != kUnset && code != to.lookup->at(piece)) return {};
    code = to.lookup->at(piece);
  }
  return map;
}

// A bin such as floor(ln(x) * 8) is a small whole number. As an integer it can index an array,
// where a float's code would be hashed.
void count_whole_floats(Operand& key, KeyRecipe& recipe, u32 rows) {
  constexpr int kMostBits = 16;
  constexpr u32 kRowsForEachValue = 16;
  const ExponentRange& exponents = key.bounds.exponents;
  const Type type = key.encoding.type;
  if (key.leaf || !type.is_real() || exponents.non_finite || exponents.low < 0 ||
      exponents.high > kMostBits)
    return;
  const i64 most = i64{1} << std::max(exponents.high, 0);
  if (2 * most > rows / kRowsForEachValue) return;
  Vector values(type, static_cast<size_t>(2 * most) + 1);
  std::iota(values.values<double>().begin(), values.values<double>().end(), -most);
  Encoding encoding{.type = TypeId::BigInt, .base = -most, .max_code = values.size() - 1};
  if (key.bounds.nullable) encoding.null_code = values.size();
  recipe.encoding = {.type = type,
                     .dictionary = std::make_shared<Vector>(std::move(values)),
                     .max_code = encoding.max_code,
                     .null_code = encoding.null_code};
  key = {.expr = as_type(TypeId::BigInt, key.expr),
         .encoding = std::move(encoding),
         .bounds = {.range = {-most, most},
                    .nullable = key.bounds.nullable,
                    .can_fail = key.bounds.can_fail}};
}

class PassBuilder {
 public:
  enum class Outcome : u8 { Added, NotCodable, NeedsValues, NeedsBands };

  PassBuilder(const Grouping& grouping, const Segment& segment, const PlanningContext& context)
      : context_(context), lowering_(segment, context), own_keys_(grouping.keys.size()) {
    lowering_.add_filters(conjuncts_of(grouping.filter));
    pass_.program.measures.emplace_back();
  }

  bool add_keys(std::span<const ExprPtr> keys) {
    return std::ranges::all_of(keys, [this](const ExprPtr& key) { return add_key(key); });
  }

  // An aggregate that reads the last key and the row count.
  void add_by_key(size_t index, Kind kind) { pass_.aggregates.push_back({index, kind}); }

  Outcome add_aggregate(size_t index, const AggregateCall& aggregate) {
    if (aggregate.kind == AggregateKind::Count) {
      const ExprPtr counted = where_present(aggregate.filter, aggregate.argument);
      pass_.aggregates.push_back(
          {index, Kind::Plain, add_measure({.condition = add_condition(counted)})});
      return Outcome::Added;
    }
    if (aggregate.kind == AggregateKind::Quantile || aggregate.places > kMostPlaces)
      return Outcome::NeedsValues;
    const bool is_extreme =
        aggregate.kind >= AggregateKind::Min && aggregate.kind <= AggregateKind::Greatest;
    if (is_extreme) return add_extreme(index, aggregate);
    return add_sum({index}, aggregate, aggregate.argument, factor_of(aggregate));
  }

  bool add_arg_extreme(size_t index, const AggregateCall& aggregate) {
    // -0.0 ties with 0.0.
    const ExprPtr by = lowering_.without_negative_zero(aggregate.second);
    Measure value{
        .kind = aggregate.kind == AggregateKind::ArgMin ? MeasureKind::Min : MeasureKind::Max,
        .operand = add_operand(by),
        .second = add_operand(aggregate.argument)};
    if (!value.operand || !value.second) return false;
    value.bits = bits_in(pass_.program.operands[*value.operand].encoding.max_code);
    value.condition = add_condition(where_present(aggregate.filter, aggregate.argument));
    add_with_count({index}, value);
    return true;
  }

  // Of `argument`, times `factor` if there is one.
  Outcome add_sum(AggregateRecipe recipe, const AggregateCall& sum, ExprPtr argument,
                  ExprPtr factor) {
    const ExprPtr integer = small_integer_in(argument);
    if (integer && !factor) {
      argument = integer;
    } else if (const ExprPtr other = integer ? small_integer_in(factor) : nullptr) {
      argument = make_call(Op::Multiply, TypeId::BigInt,
                           {as_type(TypeId::BigInt, integer), as_type(TypeId::BigInt, other)});
      factor = nullptr;
    }
    Measure value{.kind = MeasureKind::Sum, .operand = add_operand(argument)};
    if (factor) value.second = add_operand(factor);
    if (!value.operand || (factor && !value.second)) return Outcome::NotCodable;
    const Operand& operand = pass_.program.operands[*value.operand];
    if (operand.encoding.dictionary) return Outcome::NeedsValues;
    value.bits = bits_in(operand.encoding.max_code);
    const bool is_real = operand.encoding.type.is_real();
    if (is_real && !fit_exponents(value)) return Outcome::NeedsBands;
    value.condition = add_condition(where_present(sum.filter, sum.second));
    if (is_real && !factor && operand.bounds.exponents.non_finite)
      recipe.non_finite = add_measure({MeasureKind::NonFinite, value.condition, value.operand, 3});
    return add_with_count(recipe, value);
  }

  // Counts a DISTINCT in this pass, if that is possible and pays.
  bool add_distinct_count(size_t index, const AggregateCall& count) {
    if (!context_.is_only_segment || count.kind != AggregateKind::Count) return false;
    Lowering trial = lowering_;
    const std::optional<Operand> counted = trial.operand(count.argument, Use::Key);
    if (!counted) return false;
    std::vector<Operand> parts = pass_.program.keys;
    parts.push_back(*counted);
    if (!codes_tell_apart(parts) || slots_of(parts, kFewPairs)) return false;
    const u32 pairs = expected_pairs(parts, trial.scan());
    const u64 words = pair_set_words(parts, pairs);
    if (set_words_ + words > context_.buffer_words) return false;
    set_words_ += words;

    pass_.program.operands.push_back(lowering_.operand(count.argument, Use::Key).value());
    const Measure measure{.kind = MeasureKind::Distinct,
                          .condition = add_condition(count.filter),
                          .operand = pass_.program.operands.size() - 1,
                          .pairs = pairs};
    pass_.aggregates.push_back({index, Kind::Plain, add_measure(measure)});
    return true;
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
    if (pass_.keys.size() < own_keys_) count_whole_floats(*key, recipe, lowering_.scan().rows);
    keys.push_back(*key);
    if (key->bounds.nullable && !key->encoding.null_code) {
      recipe.null_flag = keys.size();
      keys.push_back({.expr = is_null(key->expr),
                      .encoding = {.type = TypeId::Boolean, .max_code = 1},
                      .bounds = {.range = {0, 1}, .can_fail = key->bounds.can_fail}});
    }
    pass_.keys.push_back(std::move(recipe));
    return true;
  }

  Outcome add_extreme(size_t index, const AggregateCall& aggregate) {
    const bool is_min =
        aggregate.kind == AggregateKind::Min || aggregate.kind == AggregateKind::Least;
    Measure value{.kind = is_min ? MeasureKind::Min : MeasureKind::Max,
                  .operand = add_operand(aggregate.argument),
                  .places = aggregate.places};
    if (!value.operand) return Outcome::NotCodable;
    value.bits = bits_in(pass_.program.operands[*value.operand].encoding.max_code);
    if (value.places > 1 && value.bits > 32 && !context_.has_wide_atomics)
      return Outcome::NeedsValues;
    value.condition = add_condition(aggregate.filter);
    return add_with_count({index}, value);
  }

  Outcome add_with_count(AggregateRecipe recipe, const Measure& value) {
    const bool nullable = pass_.program.operands[value.operand.value_or(0)].bounds.nullable;
    recipe.value = add_measure(value);
    recipe.count = add_measure(
        {.condition = value.condition, .operand = nullable ? value.operand : std::nullopt});
    pass_.aggregates.push_back(recipe);
    return Outcome::Added;
  }

  // Makes it a sum of floats, unless their exponents range too widely.
  [[nodiscard]] bool fit_exponents(Measure& sum) const {
    int width = 0;
    for (const std::optional<size_t> operand : {sum.operand, sum.second}) {
      if (!operand) continue;
      const ExponentRange& exponents = pass_.program.operands[*operand].bounds.exponents;
      if (exponents.high <= exponents.low) continue;
      width += exponents.high - exponents.low;
      sum.low += exponents.low;
    }
    sum.kind = sum.second ? MeasureKind::FloatProduct : MeasureKind::FloatSum;
    sum.bits = 32 * ceil_div(width + 1, 32);
    return width <= (sum.second ? kWidestProduct : kWidestExponents);
  }

  // The integer that a DOUBLE was cast from, if 64 bits hold the product of two such.
  [[nodiscard]] ExprPtr small_integer_in(const ExprPtr& real) const {
    constexpr Interval kSmall{-(i128{1} << 31), i128{1} << 31};
    if (real->op != Op::Cast || real->type.id != TypeId::Double) return nullptr;
    const ExprPtr& integer = real->args[0];
    const bool fits =
        integer->type.is_integer() && kSmall.contains(lowering_.bounds_of(*integer).range);
    return fits ? integer : nullptr;
  }

  [[nodiscard]] u32 expected_pairs(std::span<const Operand> parts, const Scan& scan) const {
    // Up to these, the most that there can be makes a set small enough.
    if (const auto slots = slots_of(parts, u64{4} * scan.rows))
      return static_cast<u32>(std::min<u64>(*slots, scan.rows));
    const std::vector<ColumnPtr> columns = scan.columns_of(parts);
    if (scan.rows <= kFewPairs || columns.empty()) return scan.rows;
    return static_cast<u32>(columns[0]
                                ->cardinality_with(std::span(columns).subspan(1), context_.workers)
                                .value_or(scan.rows));
  }

  // The filter, and that `value` is not NULL. Either may be null.
  [[nodiscard]] ExprPtr where_present(const ExprPtr& filter, const ExprPtr& value) const {
    if (!value) return filter;
    const ValueBounds bounds = lowering_.bounds_of(*value);
    return bounds.nullable || bounds.can_fail ? only_where(filter, is_present(value)) : filter;
  }

  std::optional<size_t> add_condition(const ExprPtr& condition) {
    if (!condition) return std::nullopt;
    const size_t index = conditions_.intern(condition);
    if (index == pass_.program.conditions.size())
      pass_.program.conditions.push_back(lowering_.lower(condition));
    return index;
  }

  std::optional<size_t> add_operand(const ExprPtr& expr) {
    if (const auto known = operands_.find(expr)) return operand_places_[*known];
    std::optional<Operand> operand = lowering_.operand(expr, Use::Arithmetic);
    if (!operand) return std::nullopt;
    operands_.intern(expr);
    operand_places_.push_back(pass_.program.operands.size());
    pass_.program.operands.push_back(std::move(*operand));
    return operand_places_.back();
  }

  size_t add_measure(const Measure& measure) {
    std::vector<Measure>& measures = pass_.program.measures;
    if (measure == measures.front()) return 0;
    std::vector<size_t>& alike = measures_by_input_[{measure.condition, measure.operand}];
    for (const size_t index : alike) {
      if (measures[index] == measure) return index;
    }
    alike.push_back(measures.size());
    measures.push_back(measure);
    return alike.back();
  }

  const PlanningContext& context_;
  Lowering lowering_;
  size_t own_keys_;  // Those of the query, which come first.
  Pass pass_;
  u64 set_words_ = 0;
  ExprList conditions_;  // As they were before lowering.
  ExprList operands_;
  std::vector<size_t> operand_places_;
  std::map<std::array<std::optional<size_t>, 2>, std::vector<size_t>> measures_by_input_;
};

// The pass of an aggregate that needs a key of its own.
std::optional<Pass> plan_extra_pass(const Grouping& grouping, size_t index, Kind kind,
                                    const Segment& segment, const PlanningContext& context) {
  const AggregateCall& aggregate = grouping.aggregates[index];
  std::vector<ExprPtr> keys = grouping.keys;
  PassBuilder builder(grouping, segment, context);
  if (kind == Kind::BySecond) {
    keys.push_back(only_where(aggregate.filter, aggregate.second));
    const AggregateCall least{AggregateKind::Min, aggregate.type, aggregate.argument,
                              aggregate.filter};
    if (!builder.add_keys(keys) ||
        builder.add_aggregate(index, least) != PassBuilder::Outcome::Added)
      return std::nullopt;
    return std::move(builder).finish();
  }
  if (kind != Kind::ByBand) {
    keys.push_back(only_where(aggregate.filter, aggregate.argument));
    if (!builder.add_keys(keys)) return std::nullopt;
    builder.add_by_key(index, kind);
    return std::move(builder).finish();
  }
  const auto of_double = [](Op op, Type type, const ExprPtr& value) {
    return value ? make_call(op, type, {as_type(TypeId::Double, value)}) : nullptr;
  };
  const ExprPtr factor = factor_of(aggregate);
  ExprPtr band = of_double(Op::Band, TypeId::Integer, aggregate.argument);
  if (factor)
    band = make_call(Op::Add, band->type, {band, of_double(Op::Band, band->type, factor)});
  keys.push_back(only_where(aggregate.filter, band));
  if (!builder.add_keys(keys)) return std::nullopt;
  builder.add_sum({index, kind}, aggregate,
                  of_double(Op::InBand, TypeId::Double, aggregate.argument),
                  of_double(Op::InBand, TypeId::Double, factor));
  return std::move(builder).finish();
}

}  // namespace

Grouping grouping_of(const logical::Aggregate& node) {
  Grouping grouping;
  for (const logical::Computed& key : node.keys) grouping.keys.push_back(key.expr);
  for (const auto& [id, aggregate] : node.aggregates) {
    grouping.results.push_back(aggregate);
    if (is_statistic(aggregate)) {
      std::ranges::move(sums_for(aggregate), std::back_inserter(grouping.aggregates));
    } else {
      grouping.aggregates.push_back(aggregate);
    }
  }
  return grouping;
}

bool codes_tell_apart(std::span<const Operand> operands) {
  return std::ranges::none_of(operands, [](const Operand& operand) {
    return operand.encoding.type.is_real() && operand.bounds.exponents.negative_zero;
  });
}

std::optional<std::vector<Pass>> plan_grouping(const Grouping& grouping, const Segment& segment,
                                               const PlanningContext& context) {
  using Outcome = PassBuilder::Outcome;
  PassBuilder main(grouping, segment, context);
  if (!main.add_keys(grouping.keys)) return std::nullopt;
  std::vector<Pass> passes;
  for (size_t index = 0; index < grouping.aggregates.size(); ++index) {
    const AggregateCall& aggregate = grouping.aggregates[index];
    Kind kind = aggregate.is_arg_extreme() ? Kind::BySecond : Kind::Distinct;
    if (aggregate.distinct) {
      if (main.add_distinct_count(index, aggregate)) continue;
    } else if (aggregate.is_arg_extreme() && !context.may_use_gpu) {
      if (main.add_arg_extreme(index, aggregate)) continue;
      return std::nullopt;
    } else if (!aggregate.is_arg_extreme()) {
      const Outcome outcome = main.add_aggregate(index, aggregate);
      if (outcome == Outcome::Added) continue;
      if (outcome == Outcome::NotCodable) return std::nullopt;
      kind = outcome == Outcome::NeedsBands ? Kind::ByBand : Kind::ByValue;
    }
    std::optional<Pass> pass = plan_extra_pass(grouping, index, kind, segment, context);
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
  for (AggregateCall aggregate : grouping.aggregates) {
    if (aggregate.argument) {
      aggregate.argument = column(only_where(aggregate.filter, aggregate.argument));
      if (aggregate.second)
        aggregate.second = column(only_where(aggregate.filter, aggregate.second));
      aggregate.filter = nullptr;
    } else if (aggregate.filter) {
      aggregate.filter = column(aggregate.filter);
    }
    split.grouping.aggregates.push_back(std::move(aggregate));
  }
  return split;
}

Refusal why_not_codable(const Grouping& grouping, const Segment& segment) {
  const PlanningContext none;
  Lowering lowering(segment, none);
  for (const ExprPtr& column : split_grouping(grouping).columns) {
    if (lowering.operand(column, Use::Key)) continue;
    Refusal refusal = without_codes(column->type);
    refusal.culprit = column;
    return refusal;
  }
  return {Guard::Precision, "an aggregate's argument may need more than 64 bits"};
}

}  // namespace sluice::physical
