#include "function/nested/family.h"

#include "base/cancellation.h"

namespace sluice::nested {

Row::Row(const KernelArgs& args, Vector& result)
    : in(args), result_(result), states_(result.writable_states()) {
  for (const Vector* const arg : in.args) {
    args_.push_back({.mask = arg->size() == 1 ? 0 : SIZE_MAX,
                     .states = arg->states().empty() ? nullptr : arg->states().data(),
                     .texts = arg->type().is_bytes() ? arg->values<Text>().data() : nullptr});
  }
}

Buffer<Item>& Row::items(size_t arg) {
  Buffer<Item>& items = args_[arg].items;
  items.clear();
  packed::split(bytes(arg), items);
  return items;
}

void Row::give() { give_copy(out); }

void Row::give_copy(Text bytes) { give_part(result_.store(bytes)); }

void Row::give_integer(i128 value) {
  states_[at_] = State::Valid;
  result_.set_integer(at_, value);
}

void Row::give_real(double value) {
  states_[at_] = State::Valid;
  result_.values<double>()[at_] = value;
}

void Row::give_part(Text part) {
  states_[at_] = State::Valid;
  result_.values<Text>()[at_] = part;
}

void Row::give_item(Item item) {
  states_[at_] = State::Valid;
  const bool is_passing = item.data() == out.data() && result_.type().is_bytes();
  packed::unpack(is_passing ? result_.store(item) : item, result_, at_);
}

Vector for_rows(const KernelArgs& in, const std::function<void(Row&)>& compute) {
  Vector result = in.strict_result();
  const std::span<State> states = result.writable_states();
  with_storage(result.type().storage(),
               [&]<typename T>(T blank) { std::ranges::fill(result.values<T>(), blank); });
  const bool is_strict = function_of(in.expr).nulls == Nulls::Strict;
  const Cancellation cancellation;
  for (Row row(in, result); row.at_ < states.size(); ++row.at_) {
    State& state = states[row.at_];
    if (state == State::Error || (state == State::Null && is_strict)) continue;
    if (row.out.size() > 1024) cancellation.check();
    state = State::Null;
    row.out.clear();
    compute(row);
  }
  for (const Vector* const arg : in.args) {
    if (result.type().is_bytes()) result.keep_alive(*arg);
  }
  return result;
}

Vector pack_arguments(const KernelArgs& in) {
  return for_rows(in, [](Row& row) {
    for (size_t arg = 0; arg < row.arg_count(); ++arg)
      packed::put(row.out, row.in[arg], row.place_in(arg));
    row.give();
  });
}

ExprPtr as_list(Text function, const Operand& operand) {
  const Type type = operand.type();
  if (type.id == TypeId::Null) return null_of(Type::list(type));
  if (type.id != TypeId::List)
    fail(ErrorKind::Binding, "{} takes a list, not {}", function, type.name());
  return operand.expr;
}

ExprPtr list_of(std::vector<ExprPtr> items) {
  const Type type = Type::list(items.front()->type);
  return call_typed("list_value", type, std::move(items));
}

ExprPtr struct_of(std::vector<ExprPtr> fields, std::span<const std::string> names) {
  std::vector<TypeChild> children;
  for (const ExprPtr& field : fields)
    children.push_back({names.empty() ? "" : names[children.size()], field->type});
  return call_typed("struct_pack", Type::structure(children), std::move(fields));
}

ExprPtr field_of(const ExprPtr& value, size_t place) {
  const Type type = value->type.children()[place].type;
  if (type.id == TypeId::Null) return null_of(type);
  return call_typed("struct_extract", type, {value, integer_of(TypeId::BigInt, place)});
}

ExprPtr unless_null(const ExprPtr& tested, const ExprPtr& value) {
  return either_of(is_null(tested), null_of(value->type), value);
}

std::vector<ExprPtr> with_item(Text function, const Operand& list, const Operand& item) {
  const ExprPtr own = as_list(function, list);
  const Type type =
      common_type(std::array{Operand{null_of(own->type.element())}, item}, Meeting::Choice);
  return {cast_to(Type::list(type), own), list_of({cast_to(type, item.expr)})};
}

std::vector<ExprPtr> unify_lists(Text function, std::span<const Operand> lists) {
  std::vector<Operand> all;
  for (const Operand& list : lists) all.push_back({as_list(function, list)});
  return unify(all, Meeting::Choice);
}

std::optional<std::vector<ExprPtr>> constant_items(const ExprPtr& list) {
  if (list->op != Op::Constant || list->type.id != TypeId::List || is_null_constant(list))
    return std::nullopt;
  const Vector values = packed::Flat(*list->values).items;
  std::vector<ExprPtr> items;
  for (size_t at = 0; at < values.size(); ++at) items.push_back(make_constant(values.slice(at, 1)));
  return items;
}

ExprPtr transform_items(const ExprPtr& list, const std::function<ExprPtr(const ExprPtr&)>& make) {
  const Lambda lambda{1, [&](std::span<const ExprPtr> item) { return make(item[0]); }};
  return call_named("list_transform", {{list}, {.expr = null_of(TypeId::Null), .lambda = &lambda}});
}

}  // namespace sluice::nested
