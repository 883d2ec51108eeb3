// Functions that make one value of a list's items, or of two lists' as vectors.
#include "function/nested/list_totals.h"

#include <cmath>

#include "function/binding/arithmetic.h"
#include "function/nested/family.h"
#include "types/hashing.h"
#include "types/text_cursor.h"

namespace sluice::nested {
namespace {

// In their order, so floats have the same sum everywhere.
void add_items(Row& row) {
  const Type type = row.in.expr.type;
  const Interval range = type.range();
  i128 exact = 0;
  double real = 0;
  for (Text rest = row.bytes(0); !rest.empty();) {
    const Item item = packed::take(rest);
    if (is_null_item(item)) continue;
    if (type.is_real()) {
      row.give_real(real += packed::real_in(item));
    } else if (__builtin_add_overflow(exact, packed::integer_in(item), &exact) ||
               !range.contains({exact, exact})) {
      return row.fail("overflow: the sum of a list does not fit {}", type.name());
    } else {
      row.give_integer(exact);
    }
  }
}

// Calls `visit` for each item that is not NULL.
template <typename Visit>
void for_values(const Row& row, Visit visit) {
  for (Text rest = row.bytes(0); !rest.empty();) {
    if (const Item item = packed::take(rest); !is_null_item(item)) visit(item);
  }
}

void count_values(Row& row) {
  i64 count = 0;
  for_values(row, [&](Item) { ++count; });
  row.give_integer(count);
}

// Most items differ in their mark or soon after, where a call of memcmp would cost more.
template <bool kWantsLeast>
void find_extreme(Row& row) {
  Item best = kNull;
  for_values(row, [&](Item item) {
    const auto [own, known] = std::ranges::mismatch(item, best);
    if (own == item.end() || known == best.end()) return;
    if (is_null_item(best) || (static_cast<u8>(*own) < static_cast<u8>(*known)) == kWantsLeast)
      best = item;
  });
  row.give_item(best);
}

// The items are floats or narrow integers.
template <typename Visit>
void for_doubles(const Row& row, Visit visit) {
  const bool is_real = row.in.expr.args[0]->type.element().is_real();
  for_values(row, [&](Item item) {
    visit(is_real ? packed::real_in(item)
                  : static_cast<double>(static_cast<i64>(packed::integer_in(item))));
  });
}

void multiply_items(Row& row) {
  double product = 1;
  for_doubles(row, [&](double value) { row.give_real(product *= value); });
}

// By Welford's method, in the items' order. The second argument is 1 for a sample.
void find_variance(Row& row) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for_doubles(row, [&](double value) {
    const double distance = value - mean;
    mean += distance / ++count;
    squares += distance * (value - mean);
  });
  const double freedom = count - static_cast<double>(row.integer(1));
  if (freedom <= 0) return;
  if (count > 1 && !std::isfinite(squares))
    return row.fail("the variance of a list is out of range");
  row.give_real(count > 1 ? squares / freedom : 0);
}

void combine_item_bits(Row& row) {
  const auto kind = static_cast<AggregateKind>(row.integer(1));
  std::optional<i128> bits;
  for_values(row, [&](Item item) {
    const i128 own = packed::integer_in(item);
    bits = bits ? combine_bits(kind, *bits, own) : own;
  });
  if (bits) row.give_integer(*bits);
}

void join_texts(Row& row) {
  std::string scratch;
  bool is_first = true;
  for_values(row, [&](Item item) {
    if (!std::exchange(is_first, false)) row.out += row.bytes(1);
    row.out += packed::text_in(item, scratch);
  });
  if (!is_first) row.give();
}

void count_each_item(Row& row) {
  HashMap<Item, u64> counts;
  for_values(row, [&](Item item) { ++counts[item]; });
  CountedVector<std::pair<Item, u64>> entries(counts.begin(), counts.end());
  std::ranges::sort(entries);
  for (const auto& [item, count] : entries) {
    (row.out += packed::kOpen) += item;
    packed::put_integer(row.out, count);
    row.out += packed::kClose;
  }
  if (!entries.empty()) row.give();
}

ExprPtr joined(const ExprPtr& list, ExprPtr separator) {
  return call_typed("LIST_JOIN", TypeId::Text,
                    {cast_to(Type::list(TypeId::Text), list), std::move(separator)});
}

ExprPtr total_of(Text name, const ExprPtr& list, std::span<const Operand> others) {
  const Operand item{null_of(list->type.element())};
  const auto at = [](const ExprPtr& items, i64 position) {
    return call_named("list_extract", {{items}, {integer_of(TypeId::BigInt, position)}});
  };
  if (WordList{"string_agg group_concat listagg"}.contains(name) && others.size() < 2)
    return joined(list, others.empty() ? text_of(",") : as_text(name, others[0]));
  if (!others.empty()) fail(ErrorKind::Binding, "{} of a list takes no more arguments", name);
  if (name == "list" || name == "array_agg")
    return call_named("nullif", {{list}, {call_named("list_value", {})}});
  if (name == "first" || name == "arbitrary" || name == "last")
    return at(list, name == "last" ? -1 : 1);
  if (name == "any_value") return at(call_named("LIST_VALUES", {{list}}), 1);
  if (name == "count") return call_typed("LIST_COUNT", TypeId::BigInt, {list});
  if (name == "min" || name == "max") {
    if (item.type().id == TypeId::Null) return item.expr;
    return call_typed(name == "min" ? "LIST_MIN" : "LIST_MAX", item.type(), {list});
  }
  if (name.starts_with("bool_")) {
    if (item.type().id > TypeId::Boolean)
      fail(ErrorKind::Binding, "{} takes a BOOLEAN, not {}", name, item.type().name());
    return total_of(name == "bool_or" ? "max" : "min", cast_to(Type::list(TypeId::Boolean), list),
                    {});
  }
  if (name == "histogram")
    return call_typed("LIST_HISTOGRAM", Type::map(item.type(), TypeId::UBigInt), {list});
  if (name == "sem")
    return arithmetic("/", {total_of("stddev_pop", list, {})},
                      {call_named("sqrt", {{total_of("count", list, {})}})});
  const AggregateCall call = bind_aggregate_call(name, {&item, 1}, false);
  if (call.kind == AggregateKind::Sum) return call_typed("LIST_SUM", call.type, {list});
  if (call.type.id == TypeId::Double && call.kind != AggregateKind::Avg) {
    const bool is_plain = item.type().is_integer() && item.type().storage() == Storage::Narrow;
    const ExprPtr numbers = is_plain ? list : cast_to(Type::list(call.type), list);
    if (call.kind == AggregateKind::Product)
      return call_typed("LIST_PRODUCT", call.type, {numbers});
    const ExprPtr variance = call_typed("LIST_VARIANCE", call.type,
                                        {numbers, integer_of(TypeId::BigInt, call.of_sample)});
    return call.kind == AggregateKind::Variance ? variance : call_named("sqrt", {{variance}});
  }
  if (call.kind != AggregateKind::Avg)
    return call_typed("LIST_BITS", call.type,
                      {list, integer_of(TypeId::BigInt, static_cast<i64>(call.kind))});
  return arithmetic("/", {cast_to(TypeId::Double, total_of("sum", list, {}))},
                    {total_of("count", list, {})});
}

Operand bind_total(const FunctionCall& call) {
  const bool is_named = kListAggregators.contains(call.name);
  std::string name(is_named ? constant_text(as_text(call.name, call.args[1])).value_or("")
                            : call.name.substr(5));
  std::ranges::transform(name, name.begin(), to_lower);
  if (!kListTotalNames.contains(name))
    fail(ErrorKind::Binding, "{} takes the name of an aggregate, as a string literal", call.name);
  return {total_of(name, as_list(call.name, call.args[0]), call.args.subspan(is_named ? 2 : 1))};
}

Operand bind_to_string(const FunctionCall& call) {
  const ExprPtr list = as_list(call.name, call.args[0]);
  const ExprPtr is_empty =
      comparison("=", {call_named("array_length", {{list}})}, {integer_of(TypeId::BigInt, 0)});
  const ExprPtr separator = call.args.size() > 1 ? as_text(call.name, call.args[1]) : text_of(",");
  return {either_of(is_empty, text_of(""), joined(list, separator))};
}

enum class Measure : u8 { Distance, Product, Cosine };

// In the lists' own precision, and in their order.
template <typename Real>
double measure(Measure kind, std::span<const Item> a, std::span<const Item> b) {
  Real sum = 0;
  Real a_squares = 0;
  Real b_squares = 0;
  for (size_t at = 0; at < a.size(); ++at) {
    const auto x = static_cast<Real>(packed::real_in(a[at]));
    const auto y = static_cast<Real>(packed::real_in(b[at]));
    sum += kind == Measure::Distance ? (x - y) * (x - y) : x * y;
    a_squares += x * x;
    b_squares += y * y;
  }
  if (kind != Measure::Cosine) return kind == Measure::Distance ? std::sqrt(sum) : sum;
  return std::max<Real>(-1, std::min<Real>(sum / std::sqrt(a_squares * b_squares), 1));
}

template <Measure kKind>
void measure_vectors(Row& row) {
  const Buffer<Item>& a = row.items(0);
  const Buffer<Item>& b = row.items(1);
  if (a.size() != b.size())
    return row.fail("these vectors have {} and {} items, but must have as many", a.size(),
                    b.size());
  if (std::ranges::any_of(a, is_null_item) || std::ranges::any_of(b, is_null_item))
    return row.fail("a vector cannot have a NULL");
  if (kKind == Measure::Cosine && a.empty()) return;
  row.give_real(
      (row.in.expr.type.id == TypeId::Float ? measure<float> : measure<double>)(kKind, a, b));
}

Operand bind_vectors(const FunctionCall& call) {
  std::vector<ExprPtr> lists = unify_lists(call.name, call.args);
  const Type given = as_number(call.name, {null_of(lists[0]->type.element())})->type;
  const Type type = given.id == TypeId::Float ? given : TypeId::Double;
  for (ExprPtr& list : lists) list = cast_to(Type::list(type), list);
  const ExprPtr value = call.node(type, std::move(lists));
  if (call.name.find("negative") != Text::npos) return {change_sign(Op::Negate, value)};
  if (call.name != "<=>" && !call.name.ends_with("cosine_distance")) return {value};
  return {arithmetic("-", {make_constant(Vector::of_real(type, 1))}, {value})};
}

template <Measure kKind>
constexpr ScalarFunction of_vectors(Text names) {
  return strict({.names = {names},
                 .arity = {2},
                 .bind = bind_vectors,
                 .kernel = each<measure_vectors<kKind>>,
                 .explains_itself = true});
}

constexpr auto kListTotalList = std::to_array<ScalarFunction>({
    rewritten(kListAggregators.text, {2, Arity::kAny}, bind_total),
    rewritten(kListAggregates.text, {1}, bind_total),
    rewritten(kListStatistics.text, {1}, bind_total),
    rewritten("array_to_string", {2}, bind_to_string),
    rewritten("array_to_string_comma_default", {1}, bind_to_string),
    strict({.names = {"LIST_SUM"},
            .label = "list_sum",
            .kernel = each<add_items>,
            .fails =
                [](const BoundsArgs& in) {
                  return in.expr.args[0]->type.element().storage() == Storage::Wide;
                },
            .explains_itself = true}),
    strict({.names = {"LIST_COUNT"}, .label = "list_count", .kernel = each<count_values>}),
    strict({.names = {"LIST_MIN"}, .label = "list_min", .kernel = each<find_extreme<true>>}),
    strict({.names = {"LIST_MAX"}, .label = "list_max", .kernel = each<find_extreme<false>>}),
    strict({.names = {"LIST_PRODUCT"}, .label = "list_product", .kernel = each<multiply_items>}),
    strict({.names = {"LIST_VARIANCE"},
            .label = "list_variance",
            .kernel = each<find_variance>,
            .explains_itself = true}),
    strict({.names = {"LIST_BITS"}, .label = "list_bits", .kernel = each<combine_item_bits>}),
    strict({.names = {"LIST_JOIN"}, .label = "array_to_string", .kernel = each<join_texts>}),
    strict(
        {.names = {"LIST_HISTOGRAM"}, .label = "list_histogram", .kernel = each<count_each_item>}),
    of_vectors<Measure::Distance>("list_distance array_distance <->"),
    of_vectors<Measure::Product>(
        "list_inner_product list_dot_product array_inner_product array_dot_product "
        "list_negative_inner_product list_negative_dot_product array_negative_inner_product "
        "array_negative_dot_product"),
    of_vectors<Measure::Cosine>("list_cosine_similarity array_cosine_similarity "
                                "list_cosine_distance array_cosine_distance <=>"),
});

}  // namespace

constinit const Family kListTotals = kListTotalList;

}  // namespace sluice::nested
