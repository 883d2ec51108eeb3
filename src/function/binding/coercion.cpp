#include "function/binding/coercion.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "function/binding/build.h"

namespace sluice::binding {
namespace {

Type meet_integers(const Operand& a, const Operand& b) {
  // Two literals meet in their own types.
  const bool adapts = a.literal != b.literal;
  if (adapts && a.literal && a.widens_to(b.type())) return b.type();
  if (adapts && b.literal && b.widens_to(a.type())) return a.type();
  const auto holds_both = [&](Type type) {
    return type.range().contains(a.type().range()) && type.range().contains(b.type().range());
  };
  for (const Type type : std::initializer_list<Type>{a.type(), b.type(), TypeId::SmallInt,
                                                     TypeId::Integer, TypeId::BigInt}) {
    if (holds_both(type)) return type;
  }
  return TypeId::HugeInt;
}

Type meet_decimals(Type a, Type b, Meeting meeting) {
  const Type span = spanning_decimal(a, b);
  const int excess = std::max(span.precision - kMostDigits, 0);
  const bool drops_fraction = meeting == Meeting::Choice && a.id == b.id;
  return Type::decimal(span.precision - excess, span.scale - (drops_fraction ? excess : 0));
}

Type meet_numbers(const Operand& a, const Operand& b, Meeting meeting) {
  for (const TypeId real : {TypeId::Double, TypeId::Float}) {
    if (a.type().id == real || b.type().id == real) return real;
  }
  if (a.type().is_integer() && b.type().is_integer()) return meet_integers(a, b);
  return meet_decimals(a.type(), b.type(), meeting);
}

bool yields_to(const Operand& weak, Type strong, Meeting meeting) {
  switch (weak.type().id) {
    case TypeId::Null: return true;
    case TypeId::Interval: return strong.id == TypeId::Period;
    case TypeId::Json:
      return strong.id != TypeId::Null &&
             (strong.id == TypeId::Text || meeting == Meeting::Equality);
    case TypeId::Text:
      if (strong.id == TypeId::Json) return weak.literal && meeting == Meeting::Choice;
      return strong.id != TypeId::Null && (weak.literal || meeting == Meeting::Equality);
    case TypeId::Boolean:
      return meeting == Meeting::Equality ? strong.is_numeric() : strong.is_integer();
    case TypeId::TimestampNs: return false;
    default: return weak.type().is_temporal() && strong.is_temporal() && weak.type().id < strong.id;
  }
}

Type meet(const Operand& a, const Operand& b, Meeting meeting);

// Fields meet by name if both structs have names, and one that a struct lacks is NULL there.
std::optional<Type> meet_children(Type a, Type b, Meeting meeting) {
  std::vector<TypeChild> children(a.children().begin(), a.children().end());
  const bool by_place =
      a.id != TypeId::Struct || children[0].name.empty() || b.children()[0].name.empty();
  if (by_place && children.size() != b.children().size()) return std::nullopt;
  for (size_t next = 0; const TypeChild& other : b.children()) {
    const std::optional<size_t> place = by_place ? next++ : a.find_field(other.name);
    TypeChild& child = place ? children[*place] : children.emplace_back(other);
    child.type = meet({null_of(child.type)}, {null_of(other.type)}, meeting);
    if (child.name.empty()) child.name = other.name;
  }
  return Type::nested_like(a, children);
}

Type meet(const Operand& a, const Operand& b, Meeting meeting) {
  // Beside any other type, even a literal, an ENUM is text.
  if (a.type() != b.type() && a.type().id != TypeId::Null && b.type().id != TypeId::Null) {
    if (a.type().id == TypeId::Enum) return meet({null_of(TypeId::Text)}, b, meeting);
    if (b.type().id == TypeId::Enum) return meet(a, {null_of(TypeId::Text)}, meeting);
  }
  if (a.type().id == TypeId::Text && b.type().id == TypeId::Json) return meet(b, a, meeting);
  if (a.type() == b.type() || yields_to(b, a.type(), meeting)) return a.type();
  if (yields_to(a, b.type(), meeting)) return b.type();
  if (a.type().is_numeric() && b.type().is_numeric()) return meet_numbers(a, b, meeting);
  if (a.type().is_nested() && a.type().id == b.type().id) {
    if (const std::optional<Type> type = meet_children(a.type(), b.type(), meeting)) return *type;
  }
  fail(ErrorKind::Binding, "cannot {} {} and {} without a CAST",
       meeting == Meeting::Choice ? "mix" : "compare", a.type().name(), b.type().name());
}

}  // namespace

bool Operand::widens_to(Type integer) const {
  if (!type().is_integer()) return false;
  if (!literal) return integer.range().contains(type().range());
  const i128 value = expr->values->integer(0);
  return integer.range().contains({value, value});
}

Type common_type(std::span<const Operand> operands, Meeting meeting) {
  Operand so_far = operands[0];
  for (const Operand& next : operands.subspan(1)) {
    const Type type = meet(so_far, next, meeting);
    if (type != so_far.type()) so_far.expr = type == next.type() ? next.expr : null_of(type);
    so_far.literal = false;
  }
  return so_far.type();
}

std::vector<ExprPtr> unify(std::span<const Operand> operands, Meeting meeting) {
  const Type type = common_type(operands, meeting);
  std::vector<ExprPtr> unified;
  unified.reserve(operands.size());
  for (const Operand& operand : operands) unified.push_back(cast_to(type, operand.expr));
  return unified;
}

Type as_decimal(Type exact) {
  if (exact.id == TypeId::Decimal) return exact;
  int digits = 1;
  for (i128 rest = exact.range().high; rest >= 10 && digits < kMostDigits; rest /= 10) ++digits;
  return Type::decimal(digits, 0);
}

Type spanning_decimal(Type a, Type b) {
  const int whole = std::max(as_decimal(a).precision - a.scale, as_decimal(b).precision - b.scale);
  const int scale = std::max(a.scale, b.scale);
  return Type::decimal(whole + scale, scale);
}

}  // namespace sluice::binding
