// Functions of lists, structs, maps and JSON. Their kernels work on packed bytes, so one loop
// serves every type of item. The binder packs any other value that is to meet an item.
#pragma once

#include <functional>

#include "base/error.h"
#include "function/binding/arguments.h"
#include "function/binding/build.h"
#include "function/binding/conditions.h"
#include "function/registry.h"
#include "types/packed.h"

namespace sluice::nested {

using namespace binding;
using packed::is_null_item;
using packed::Item;
using packed::kNull;
using Text = std::string_view;
using Family = std::span<const ScalarFunction>;

// registry.cpp lists them too.
extern const Family kLists, kListSearches, kListTotals, kListSeries, kLambdas, kStructs, kMaps,
    kSplitting, kConversions, kJsonReading, kJsonTrees, kJsonWriting;

// The most items that a number among a function's arguments may ask for.
inline constexpr i64 kLongestMadeList = i64{1} << 27;

// One row of a kernel's call. Its result is NULL unless it gives one.
class Row {
 public:
  Row(const KernelArgs& args, Vector& result);

  [[nodiscard]] size_t arg_count() const { return in.args.size(); }
  [[nodiscard]] size_t place_in(size_t arg) const { return at_ & args_[arg].mask; }
  [[nodiscard]] bool has(size_t arg) const {
    return args_[arg].states == nullptr || args_[arg].states[place_in(arg)] == State::Valid;
  }
  // Empty for NULL.
  [[nodiscard]] Text bytes(size_t arg) const {
    return has(arg) ? args_[arg].texts[place_in(arg)] : Text();
  }
  [[nodiscard]] i64 integer(size_t arg) const { return in[arg].values<i64>()[place_in(arg)]; }
  // They last until the next call for the same argument.
  [[nodiscard]] Buffer<Item>& items(size_t arg);

  void give();  // What `out` holds.
  void give_copy(Text bytes);
  void give_integer(i128 value);
  void give_real(double value);
  void give_part(Text part);  // Of an argument.
  void give_item(Item item);  // Of an argument, or of `out`.
  template <typename... Args>
  void fail(fmt::format_string<const Args&...> message, const Args&... args) {
    if (in.raises) sluice::fail(ErrorKind::Data, message, args...);
    result_.set_state(at_, State::Error);
  }

  const KernelArgs& in;
  packed::Bytes out;  // Empty at the start of each row.

 private:
  friend Vector for_rows(const KernelArgs& in, const std::function<void(Row&)>& compute);

  struct Argument {
    size_t mask;          // 0 for a constant.
    const State* states;  // Null if all are Valid.
    const Text* texts;
    Buffer<Item> items;
  };

  Vector& result_;
  std::span<State> states_;
  size_t at_ = 0;
  std::vector<Argument> args_;
};

// Passes over the rows with an Error, and for a Strict function those with a NULL.
[[nodiscard]] Vector for_rows(const KernelArgs& in, const std::function<void(Row&)>& compute);

template <void (*kCompute)(Row&)>
Vector each(const KernelArgs& in) {
  return for_rows(in, [](Row& row) { kCompute(row); });
}

// The kernel that makes a list or a struct of its arguments.
[[nodiscard]] Vector pack_arguments(const KernelArgs& in);

// These complete a declaration. The kernel of the last two may give NULL for any row.
constexpr ScalarFunction rewritten(Text names, Arity arity, Operand (*bind)(const FunctionCall&)) {
  return {.names = {names}, .arity = arity, .bind = bind};
}
constexpr ScalarFunction lenient(ScalarFunction function) {
  if (!function.explains_itself) function.fails = never;
  function.on_infinity = OnInfinity::Ordinary;
  return function;
}
constexpr ScalarFunction strict(ScalarFunction function) {
  function.nulls = Nulls::Strict;
  function.adds_nulls = [](const BoundsArgs&) { return true; };
  return lenient(function);
}

// Throws unless it is a list. An untyped NULL is a list of those.
[[nodiscard]] ExprPtr as_list(Text function, const Operand& operand);
[[nodiscard]] ExprPtr list_of(std::vector<ExprPtr> items);
// Without names if there are none.
[[nodiscard]] ExprPtr struct_of(std::vector<ExprPtr> fields,
                                std::span<const std::string> names = {});
[[nodiscard]] ExprPtr field_of(const ExprPtr& value, size_t place);
[[nodiscard]] ExprPtr unless_null(const ExprPtr& tested, const ExprPtr& value);
// The list, and a list of just the item, in the type in which they meet.
[[nodiscard]] std::vector<ExprPtr> with_item(Text function, const Operand& list,
                                             const Operand& item);
// The lists, in the type in which they meet.
[[nodiscard]] std::vector<ExprPtr> unify_lists(Text function, std::span<const Operand> lists);
// The items of a list that is a constant, and not NULL.
[[nodiscard]] std::optional<std::vector<ExprPtr>> constant_items(const ExprPtr& list);

// A list of `make(item)` for each item.
[[nodiscard]] ExprPtr transform_items(const ExprPtr& list,
                                      const std::function<ExprPtr(const ExprPtr&)>& make);

}  // namespace sluice::nested
