#include "function/binding/arguments.h"

#include "base/error.h"
#include "function/binding/build.h"

namespace sluice::binding {

ExprPtr as_number(std::string_view function, const Operand& operand) {
  if (operand.type().id == TypeId::Null) return cast_to(TypeId::BigInt, operand.expr);
  if (!operand.type().is_numeric()) {
    fail(ErrorKind::Binding, "{} takes a number, not {}", function, operand.type().name());
  }
  return operand.expr;
}

ExprPtr as_double(std::string_view function, const Operand& operand) {
  return cast_to(TypeId::Double,
                 operand.is_string_literal() ? operand.expr : as_number(function, operand));
}

ExprPtr as_amount(std::string_view function, const Operand& operand) {
  return cast_to(TypeId::BigInt,
                 operand.is_string_literal() ? operand.expr : as_number(function, operand));
}

ExprPtr as_text(std::string_view function, const Operand& operand) {
  const Type type = operand.type();
  if (type.id != TypeId::Text && type.id != TypeId::Json && type.id != TypeId::Null &&
      type.id != TypeId::Enum)
    fail(ErrorKind::Binding, "{} takes text, not {}; cast it to VARCHAR", function, type.name());
  return cast_to(TypeId::Text, operand.expr);
}

ExprPtr as_parameter(std::string_view function, TypeId type, const Operand& operand) {
  if (type == TypeId::Text) return as_text(function, operand);
  if (type == TypeId::Double) return as_double(function, operand);
  const bool adapts = operand.is_string_literal() || operand.type().id == TypeId::Null;
  if (!adapts && !operand.widens_to(type)) {
    fail(ErrorKind::Binding, "{} counts with a {}, not {}", function, Type(type).name(),
         operand.type().name());
  }
  return cast_to(type, operand.expr);
}

}  // namespace sluice::binding
