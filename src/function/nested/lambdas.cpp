// Functions that take a lambda. Its body is evaluated once for all the items of a batch's lists.
//
// The body's first Inputs are the parameters. The rest stand for the columns that it reads, which
// follow the list among the call's arguments.
#include <map>
#include <numeric>

#include "function/evaluate.h"
#include "function/nested/family.h"
#include "function/rewrite.h"

namespace sluice::nested {
namespace {

constexpr size_t kParameters = 3;

// While a body is bound, its parameters need ids that no column and no enclosing lambda has.
class ParameterIds {
 public:
  ParameterIds() : first(std::exchange(next, next + kParameters)) {}
  ParameterIds(const ParameterIds&) = delete;
  ParameterIds& operator=(const ParameterIds&) = delete;
  ~ParameterIds() { next = first; }

  const size_t first;

 private:
  static inline thread_local size_t next = size_t{1} << 31;
};

// The node lacks its type.
Expr call_with_body(const FunctionCall& call, ExprPtr list, std::span<const Type> types,
                    const std::function<ExprPtr(std::span<ExprPtr>)>& bind_body) {
  const ParameterIds ids;
  std::vector<ExprPtr> parameters;
  for (const Type type : types) {
    parameters.push_back(type.id == TypeId::Null ? null_of(type)
                                                 : make_input(ids.first + parameters.size(), type));
  }
  ExprList read;
  Expr node{.op = call.op, .args = {std::move(list)}, .index = call.index};
  node.body = replace_inputs(bind_body(parameters), [&](const Expr& input) {
    const size_t own = input.index - ids.first;
    return make_input(
        own < kParameters ? own : kParameters + read.intern(make_input(input.index, input.type)),
        input.type);
  });
  node.args.insert(node.args.end(), read.all().begin(), read.all().end());
  return node;
}

const Lambda& lambda_of(const FunctionCall& call, size_t least) {
  const Lambda* const lambda = call.args[1].lambda;
  if (lambda == nullptr || lambda->parameters < least || lambda->parameters > least + 1) {
    fail(ErrorKind::Binding,
         "{} takes a lambda such as {}, perhaps with the position as one more parameter", call.name,
         least == 1 ? "x -> x" : "(a, b) -> a + b");
  }
  return *lambda;
}

template <bool kFilters>
Operand bind_each_item(const FunctionCall& call) {
  const ExprPtr list = as_list(call.name, call.args[0]);
  const Lambda& lambda = lambda_of(call, 1);
  Expr node = call_with_body(call, list, std::array{list->type.element(), Type(TypeId::BigInt)},
                             [&](std::span<ExprPtr> parameters) {
                               const ExprPtr body = lambda.bind(parameters);
                               return kFilters ? cast_to(TypeId::Boolean, body) : body;
                             });
  node.type = kFilters ? list->type : Type::list(node.body->type);
  return {fold(std::move(node))};
}

// A first value becomes the list's first item.
Operand bind_reduce(const FunctionCall& call) {
  const ExprPtr given = as_list(call.name, call.args[0]);
  const bool has_first = call.args.size() > 2;
  ExprPtr list = given;
  if (has_first) list = unless_null(given, call_named("list_prepend", {call.args[2], {given}}));
  const Type type = typed(null_of(list->type.element()))->type;
  const Lambda& lambda = lambda_of(call, 2);
  Expr node = call_with_body(
      call, cast_to(Type::list(type), list), std::array{type, type, Type(TypeId::BigInt)},
      [&](std::span<ExprPtr> parameters) {
        parameters[2] = with_big_integer(Op::Subtract, parameters[2], has_first);
        return cast_to(type, lambda.bind(parameters));
      });
  node.type = type;
  return {fold(std::move(node))};
}

// For each of those rows of the call, with its parameters.
Vector evaluate_body(const KernelArgs& in, std::vector<Vector> parameters,
                     std::span<const u32> rows) {
  Batch batch{rows.size(), std::move(parameters)};
  batch.columns.resize(kParameters);
  for (const Vector* const read : in.args.subspan(1))
    batch.columns.push_back(read->size() == 1 ? read->repeat(0, rows.size()) : read->take(rows));
  return in.raises ? evaluate_or_throw(*in.expr.body, batch) : evaluate(*in.expr.body, batch);
}

// A list for each row, even if it is a constant.
Vector lists_by_row(const KernelArgs& in) {
  size_t rows = 1;
  for (const Vector* const arg : in.args) rows = std::max(rows, arg->size());
  return in[0].size() == rows ? in[0] : in[0].repeat(0, rows);
}

Vector apply_to_items(const KernelArgs& in, bool filters) {
  const Vector lists = lists_by_row(in);
  const packed::Flat flat(lists);
  Buffer<u32> rows(flat.items.size());
  Vector positions(TypeId::BigInt, rows.size());
  for (u32 row = 0; row < lists.size(); ++row) {
    for (size_t at = flat.starts[row]; at < flat.starts[row + 1]; ++at) {
      rows[at] = row;
      positions.values<i64>()[at] = static_cast<i64>(at - flat.starts[row] + 1);
    }
  }
  const Vector values = evaluate_body(in, {flat.items, std::move(positions)}, rows);
  Vector result = Vector::nulls(in.expr.type, lists.size());
  packed::Bytes out;
  for (size_t row = 0; row < lists.size(); ++row) {
    State state = lists.state(row);
    out.clear();
    for (size_t at = flat.starts[row]; at < flat.starts[row + 1]; ++at) {
      if (values.state(at) == State::Error) state = State::Error;
      if (!filters || (values.valid(at) && values.integer(at) != 0))
        packed::put(out, filters ? flat.items : values, at);
    }
    result.values<Text>()[row] = result.store(out);
    result.set_state(row, state);
  }
  return result;
}

// Or each step of a reduction would keep all those before it in memory.
Vector with_own_bytes(const Vector& values) {
  Vector own(values.type(), values.size());
  for (size_t row = 0; row < own.size(); ++row) {
    own.values<Text>()[row] = own.store(values.valid(row) ? values.values<Text>()[row] : Text());
    own.set_state(row, values.state(row));
  }
  return own;
}

// Each step takes one more item of every list that has one. The longest lists come first, so those
// that have ended are always the last.
Vector reduce_items(const KernelArgs& in) {
  const Vector lists = lists_by_row(in);
  const packed::Flat flat(lists);
  const auto length = [&](u32 row) { return flat.starts[row + 1] - flat.starts[row]; };
  Buffer<u32> rows(lists.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, std::greater(), length);
  Vector ended = Vector::nulls(in.expr.type, 1);
  Buffer<u32> places(lists.size(), 0);
  Vector so_far(in.expr.type, 0);
  for (size_t step = 0; !rows.empty(); ++step) {
    const auto first_ended = static_cast<u32>(ended.size());
    const size_t before = rows.size();
    size_t going = before;
    while (going != 0 && length(rows[going - 1]) == step) --going;
    if (step != 0 && going != before) {
      ended.append(so_far.slice(going, before - going));
      for (size_t at = going; at < before; ++at)
        places[rows[at]] = first_ended + static_cast<u32>(at - going);
      so_far = so_far.slice(0, going);
    }
    rows.resize(going);
    Buffer<u32> next(going);
    for (size_t at = 0; at < going; ++at) next[at] = static_cast<u32>(flat.starts[rows[at]] + step);
    const Vector position = Vector::of_integer(TypeId::BigInt, step + 1).repeat(0, going);
    Vector now = step == 0 ? flat.items.take(next)
                           : evaluate_body(in, {so_far, flat.items.take(next), position}, rows);
    // The body need not read the value so far, but its failure must stay.
    for (size_t at = 0; step != 0 && at < going; ++at) {
      if (so_far.state(at) == State::Error) now.set_state(at, State::Error);
    }
    so_far = now.type().is_bytes() ? with_own_bytes(now) : std::move(now);
  }
  Vector result = ended.take(places);
  for (u32 row = 0; row < lists.size(); ++row) {
    if (length(row) != 0 || lists.state(row) == State::Null) continue;
    if (in.raises)
      fail(ErrorKind::Data,
           "list_reduce of an empty list needs a first value as its third argument");
    result.set_state(row, State::Error);
  }
  return result;
}

bool body_can_fail(const BoundsArgs& in) {
  const Expr& body = *in.expr.body;
  std::map<size_t, Type> types;
  std::ignore = replace_inputs(in.expr.body, [&](const Expr& input) {
    types[input.index] = input.type;
    return nullptr;
  });
  return analyse(body, [&](size_t input) { return bounds_of_type(types[input]); }).can_fail;
}

constexpr ScalarFunction with_lambda(ScalarFunction function) {
  function.on_infinity = OnInfinity::Ordinary;
  function.explains_itself = true;
  return function;
}

constexpr auto kLambdaList = std::to_array<ScalarFunction>({
    with_lambda({.names = {"list_transform list_apply array_transform array_apply apply"},
                 .arity = {2},
                 .bind = bind_each_item<false>,
                 .kernel = [](const KernelArgs& in) { return apply_to_items(in, false); },
                 .fails = body_can_fail}),
    with_lambda({.names = {"list_filter array_filter filter"},
                 .arity = {2},
                 .bind = bind_each_item<true>,
                 .kernel = [](const KernelArgs& in) { return apply_to_items(in, true); },
                 .fails = body_can_fail}),
    with_lambda({.names = {"list_reduce array_reduce reduce"},
                 .arity = {2, 3},
                 .bind = bind_reduce,
                 .kernel = reduce_items}),
});

}  // namespace

constinit const Family kLambdas = kLambdaList;

}  // namespace sluice::nested
