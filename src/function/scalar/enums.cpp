// Functions of an ENUM. All but one read only their argument's type.
#include "base/error.h"
#include "function/nested/family.h"
#include "function/scalar/family.h"

namespace sluice::scalar {
namespace {

std::span<const TypeChild> labels_of(const FunctionCall& call, const Operand& value) {
  if (value.type().id != TypeId::Enum)
    fail(ErrorKind::Binding, "{} takes an ENUM, not {}", call.name, value.type().name());
  return value.type().children();
}

ExprPtr list_of_labels(std::span<const TypeChild> labels) {
  std::vector<ExprPtr> texts;
  for (const TypeChild& label : labels) texts.push_back(text_of(label.name));
  return nested::list_of(std::move(texts));
}

Operand bind_enum_labels(const FunctionCall& call) {
  const std::span<const TypeChild> labels = labels_of(call, call.args[0]);
  if (call.name == "enum_range") return {list_of_labels(labels)};
  return {text_of((call.name == "enum_first" ? labels.front() : labels.back()).name)};
}

Operand bind_enum_code(const FunctionCall& call) {
  const size_t count = labels_of(call, call.args[0]).size();
  const TypeId type = count <= UINT8_MAX    ? TypeId::UTinyInt
                      : count <= UINT16_MAX ? TypeId::USmallInt
                                            : TypeId::UInteger;
  return {cast_to(type, relabel(TypeId::BigInt, call.args[0].expr))};
}

constexpr auto kEnumList = std::to_array<ScalarFunction>({
    {.names = {"enum_first enum_last enum_range"}, .bind = bind_enum_labels},
    {.names = {"enum_code"}, .bind = bind_enum_code},
});

}  // namespace

constinit const Family kEnums = kEnumList;

}  // namespace sluice::scalar
