// Comparisons. binding/conditions.h settles their types.
#include <algorithm>

#include "function/scalar/family.h"
#include "function/spelling.h"

namespace sluice::scalar {
namespace {

template <typename T>
bool sql_equal(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return a == b || (std::isnan(a) && std::isnan(b));
  } else {
    return a == b;
  }
}

// The order is total, so these two and their negations make all six comparisons.
Vector equal(const KernelArgs& in, size_t /*left*/, bool negated) {
  return with_storage(in[0].type().storage(), [&]<typename T>(T) {
    return zip<T>(in, [flip = i64{negated}](T x, T y) { return i64{sql_equal(x, y)} ^ flip; });
  });
}

Vector less(const KernelArgs& in, size_t left, bool negated) {
  return with_storage(in[0].type().storage(), [&]<typename T>(T) {
    return fill_from(
        in.strict_result(), [flip = i64{negated}](T x, T y) { return i64{sql_less(x, y)} ^ flip; },
        Reader<T>(in[left]), Reader<T>(in[1 - left]));
  });
}

// `kSwapped` exchanges the arguments, and `kNegated` the answers.
template <auto kCompare, auto kWrite, bool kSwapped, bool kNegated>
constexpr ScalarFunction comparing(Op op, std::string_view sign) {
  constexpr size_t kLeft = kSwapped ? 1 : 0;
  constexpr auto kSource = [](Writer&, const Expr&, Values args) {
    const std::string holds = kWrite(args[kLeft], args[1 - kLeft]);
    return Formula{kNegated ? negated(holds) : holds};
  };
  return {.op = op,
          .sign = sign,
          .kernel = [](const KernelArgs& in) { return kCompare(in, kLeft, kNegated); },
          .nulls = Nulls::Strict,
          .on_infinity = OnInfinity::Ordinary,
          .fails = never,
          .gpu = {.write = kSource}};
}

Vector not_distinct(const KernelArgs& in) {
  Vector result = equal(in, 0, false);
  const std::span<i64> same = result.values<i64>();
  for (size_t row = 0; row < result.states().size(); ++row) {
    if (result.state(row) != State::Null) continue;
    same[row] = i64{state_at(in[0], row) == state_at(in[1], row)};
    result.set_state(row, State::Valid);
  }
  return result;
}

[[gnu::cold]] Formula write_not_distinct(Writer& /*out*/, const Expr& /*expr*/, Values args) {
  const Value& a = args[0];
  const Value& b = args[1];
  return {choose(either(a.null, b.null), both(a.null, b.null), is_equal(a, b)),
          either(a.error, b.error)};
}

Vector is_listed(const KernelArgs& in) {
  return with_storage(in[0].type().storage(), [&]<typename T>(T) {
    // This search does not branch on what it finds.
    return map_rows<T>(in, [sorted = in.expr.values->values<T>()](T x) {
      const T* first = sorted.data();
      for (size_t left = sorted.size(); left > 1; left -= left / 2)
        first += sql_less(x, first[left / 2]) ? 0 : left / 2;
      return i64{!sorted.empty() && sql_equal(*first, x)};
    });
  });
}

[[gnu::cold]] std::string spell_in(const Expr& expr, SpeltArgs args) {
  return fmt::format("{} IN ({}{})", args[0], spell_literal(*expr.values, 0),
                     expr.values->size() > 1 ? ", ..." : "");
}

[[gnu::cold]] Formula write_in(Writer& out, const Expr& expr, Values args) {
  const Vector& list = *expr.values;
  std::vector<i64> entries;
  for (size_t i = 0; i < list.size(); ++i) {
    const i128 ordinal =
        list.type().is_real() ? ordinal_of(list.values<double>()[i] + 0.0) : list.integer(i);
    if (ordinal == static_cast<i64>(ordinal)) entries.push_back(static_cast<i64>(ordinal));
  }
  if (entries.empty()) return {"false"};
  Value needle = args[0];
  if (needle.type.is_real())
    needle = {TypeId::Double, fmt::format("without_negative_zero({})", needle.value)};
  const std::string key = out.let("w64", needle.ordinal());
  return {fmt::format("equal64({}, {})", out.look_up(entries, entries, key), key)};
}

constexpr auto kComparisonList = std::to_array<ScalarFunction>({
    comparing<equal, is_equal, false, false>(Op::Equal, " = "),
    comparing<equal, is_equal, false, true>(Op::NotEqual, " <> "),
    comparing<less, is_less, false, false>(Op::Less, " < "),
    comparing<less, is_less, true, true>(Op::LessEqual, " <= "),
    comparing<less, is_less, true, false>(Op::Greater, " > "),
    comparing<less, is_less, false, true>(Op::GreaterEqual, " >= "),
    {.op = Op::NotDistinct,
     .sign = " IS NOT DISTINCT FROM ",
     .kernel = not_distinct,
     .nulls = Nulls::Never,
     .on_infinity = OnInfinity::Ordinary,
     .fails = never,
     .gpu = {.write = write_not_distinct}},
    {.op = Op::In,
     .sign = " IN ",
     .spell = spell_in,
     .kernel = is_listed,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Ordinary,
     .fails = never,
     .gpu = {.write = write_in}},
});

}  // namespace

constinit const Family kComparisons = kComparisonList;

}  // namespace sluice::scalar
