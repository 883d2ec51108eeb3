#include "function/shader.h"

#include <bit>

namespace sluice::shader {

std::string wide_literal(i64 value) {
  return fmt::format("wide({}u, {}u)", static_cast<u32>(value), static_cast<u32>(value >> 32));
}

std::string either(const std::string& a, const std::string& b) {
  if (a == "false" || b == "true") return b;
  if (b == "false" || a == "true") return a;
  return "(" + a + " || " + b + ")";
}

std::string both(const std::string& a, const std::string& b) {
  if (a == "true" || b == "false") return b;
  if (b == "true" || a == "false") return a;
  return "(" + a + " && " + b + ")";
}

std::string negated(const std::string& a) {
  if (a == "true" || a == "false") return a == "true" ? "false" : "true";
  return "!(" + a + ")";
}

std::string choose(const std::string& condition, const std::string& then,
                   const std::string& otherwise) {
  if (condition == "true" || then == otherwise) return then;
  if (condition == "false") return otherwise;
  return fmt::format("select({}, {}, {})", otherwise, then, condition);
}

std::string_view kernel_type(Type type) {
  if (type.id == TypeId::Boolean) return "bool";
  return type.is_real() ? "f64" : "w64";
}

std::string rounded_to(Type type, const std::string& value) {
  return type.id == TypeId::Float ? fmt::format("to_float({})", value) : value;
}

std::string Value::ordinal() const {
  if (type.id == TypeId::Boolean) return fmt::format("widen(u32({}))", value);
  if (type.id == TypeId::Float) return fmt::format("float_ordinal({})", value);
  return type.id == TypeId::Double ? fmt::format("double_ordinal({})", value) : value;
}

std::string is_less(const Value& a, const Value& b) {
  if (a.type.is_real()) return fmt::format("real_less({}, {})", a.value, b.value);
  return fmt::format("less64({}, {})", a.ordinal(), b.ordinal());
}

std::string is_equal(const Value& a, const Value& b) {
  if (a.type.is_real()) return fmt::format("real_equal({}, {})", a.value, b.value);
  return fmt::format("equal64({}, {})", a.ordinal(), b.ordinal());
}

std::string Writer::let(std::string_view type, const std::string& value) {
  if (value.find_first_of(" ([") == std::string::npos) return value;
  std::string name = "t" + std::to_string(names_++);
  line("let {}: {} = {};", name, type, value);
  return name;
}

std::string Writer::var(std::string_view type, std::string_view value) {
  std::string name = "t" + std::to_string(names_++);
  line("var {}: {} = {};", name, type, value);
  return name;
}

std::string Writer::wide_parameter(u64 value) {
  const std::string low = parameter(static_cast<u32>(value));
  return fmt::format("wide({}, {})", low, parameter(static_cast<u32>(value >> 32)));
}

std::string Writer::real_parameter(double value) {
  return fmt::format("real_from_bits({})", wide_parameter(std::bit_cast<u64>(value)));
}

std::string Writer::unit_parameter(int digits) {
  if (digits > 18)
    throw HostOnly{Guard::Precision, "scales a decimal by more than 64 bits can hold"};
  return wide_parameter(static_cast<u64>(power_of_ten(digits)));
}

}  // namespace sluice::shader
