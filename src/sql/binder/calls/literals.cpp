#include "sql/binder/calls/literals.h"

#include <algorithm>
#include <set>

#include "function/evaluate.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"
#include "storage/catalog.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice::sql {
namespace {

std::optional<Vector> read_whole(std::string_view text) {
  const std::optional<i128> value = parse_integral(text, TypeId::HugeInt);
  if (!value) return std::nullopt;
  // DuckDB types the digits before it applies the sign, so the least INTEGER is a BIGINT.
  if (magnitude(*value) <= INT32_MAX) return Vector::of_integer(TypeId::Integer, *value);
  const bool fits = Type(TypeId::BigInt).range().contains({*value, *value});
  return Vector::of_integer(fits ? TypeId::BigInt : TypeId::HugeInt, *value);
}

std::optional<Vector> read_decimal(std::string_view text, size_t point) {
  const auto digits = std::ranges::count_if(text, is_digit);
  if (digits > kMostDigits) return std::nullopt;
  const Type type =
      Type::decimal(static_cast<int>(digits), static_cast<int>(text.size() - point - 1));
  return Vector::of_integer(type, parse_integral(text, type).value_or(0));
}

Vector read_parameter(const Parameter& parameter) {
  if (parameter.type.empty() || equal_ignoring_case(parameter.type, "null")) {
    return Vector::nulls(TypeId::Null, 1);
  }
  TokenStream tokens(parameter.type);
  const Type type = resolve_type(parse_type(tokens).type, nullptr);
  if (tokens.peek().kind != TokenKind::End) tokens.fail("the end of the type");
  if (!parameter.text) return Vector::nulls(type, 1);
  const ExprPtr text = make_constant(Vector::of_text(*parameter.text));
  return evaluate_or_throw(*make_call(Op::Cast, type, {text}), {.rows = 1});
}

}  // namespace

Vector read_number(std::string_view text) {
  const size_t point = text.find('.');
  const bool is_exact = text.find('e') == std::string_view::npos;
  const bool is_whole = is_exact && point == std::string_view::npos;
  if (is_exact) {
    if (auto value = is_whole ? read_whole(text) : read_decimal(text, point)) {
      return std::move(*value);
    }
  }
  const double value = parse_real(text, TypeId::Double).value_or(0);
  if (is_whole && value > 0 && value <= 0x1p128) {
    fail(ErrorKind::Unsupported, "the type UHUGEINT is not supported");
  }
  return Vector::of_real(TypeId::Double, value);
}

ParameterValues read_parameters(std::span<const syntax::Name> used,
                                std::span<const Parameter> given) {
  ParameterValues values;
  size_t position = 0;
  for (const Parameter& parameter : given) {
    const std::string name =
        parameter.name.empty() ? std::to_string(++position) : fold_name(parameter.name);
    try {
      values.insert_or_assign(name, read_parameter(parameter));
    } catch (const Error& error) {
      fail(error.kind(), "parameter ${}: {}", name, error.what());
    }
  }
  std::set<std::string> wanted;
  for (const auto& [name, offset] : used) {
    if (!values.contains(*wanted.insert(fold_name(name)).first)) {
      fail_at(ErrorKind::Binding, offset, "no value was given for parameter ${}", name);
    }
  }
  for (const auto& [name, value] : values) {
    if (!wanted.contains(name)) {
      fail(ErrorKind::Binding, "the SQL has no parameter ${}, but a value was given for it", name);
    }
  }
  return values;
}

}  // namespace sluice::sql
