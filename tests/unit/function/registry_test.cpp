#include "function/registry.h"

#include <gtest/gtest.h>

#include <set>

#include "function/signatures.h"

namespace sluice {
namespace {

TEST(Registry, DeclaresEachOperatorOnce) {
  for (auto op = static_cast<int>(Op::Cast); op < static_cast<int>(Op::Call); ++op) {
    const auto is_its_own = [op](const auto* each) { return each->op == static_cast<Op>(op); };
    EXPECT_EQ(std::ranges::count_if(scalar_functions(), is_its_own), 1) << op;
    EXPECT_NE(function_of({.op = static_cast<Op>(op)}).kernel, nullptr) << op;
  }
}

TEST(Registry, HasOneFunctionForEachName) {
  std::set<std::string_view> seen;
  for (const std::string_view name : function_names())
    EXPECT_TRUE(seen.insert(name).second) << name;
}

TEST(Registry, CanBindEveryName) {
  for (const ScalarFunction* function : scalar_functions()) {
    if (function->names.text.empty() || function->bind != nullptr) continue;
    // No query can spell a name with a capital. The binder gives such a call its type.
    if (std::isupper(function->names.text.front()) != 0) continue;
    SCOPED_TRACE(function->names.text);
    EXPECT_NE(function->kernel, nullptr);
    EXPECT_NE(function->returns, TypeId::Null);
    EXPECT_TRUE(function->arity.most == 0 || function->takes[0] != TypeId::Null);
  }
}

TEST(Registry, TellsApartFunctionsThatShareTheirOp) {
  const binding::Operand x{make_input(0, TypeId::Double)};
  const auto of_x = [&](std::string_view name) { return bind_scalar_call(name, {&x, 1}).expr; };
  EXPECT_TRUE(same_expr(of_x("sqrt"), of_x("sqrt")));
  EXPECT_FALSE(same_expr(of_x("sqrt"), of_x("ln")));
  EXPECT_EQ(function_of(*with_args(*of_x("ln"), {x.expr})).names.text, "ln");
}

// An Input stands for a function that declares nothing.
TEST(Registry, AssumesTheWorstOfWhatIsLeftOut) {
  const ExprPtr day = make_input(0, TypeId::Date);
  const ValueBounds one{.range = {1, 1}};
  const ValueBounds exact = derive({Op::Input, TypeId::Integer, {day}}, {&one, 1});
  EXPECT_TRUE(exact.nullable && exact.can_fail);
  EXPECT_TRUE(exact.range.contains(Type(TypeId::Integer).range()));
  EXPECT_TRUE(derive({Op::Input, TypeId::Double, {day}}, {&one, 1}).exponents.non_finite);
}

TEST(Registry, HasASignatureForEachNameAndNoOther) {
  std::vector<std::string_view> signed_names;
  for (const FunctionFamily& family : function_families()) {
    for (const Signature& signature : family.signatures) signature.names.append_to(signed_names);
  }
  const std::vector<std::string_view> names = function_names();
  EXPECT_EQ(std::set(signed_names.begin(), signed_names.end()),
            std::set(names.begin(), names.end()));
}

}  // namespace
}  // namespace sluice
