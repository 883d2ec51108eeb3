#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "function/expr.h"
#include "text/query.h"

namespace sluice {

[[nodiscard]] inline bool is_text_test(Op op) { return op >= Op::Like && op <= Op::RegexpMatches; }

// What a test from Like to RegexpMatches asks of its first argument, given its second. Nothing for
// a LIKE pattern that ends with its escape character.
[[nodiscard]] std::optional<text::Query> query_of(const Expr& test, std::string_view pattern);
// Why the test fails for that pattern. Empty if it does not.
[[nodiscard]] std::string fault_in(const Expr& test, std::string_view pattern);
[[nodiscard]] std::string fault_in(const text::Regex& regex);
// Throws unless they are a constant of known letters. Only a function that `replaces` takes g.
void check_regex_options(std::string_view function, const ExprPtr& options, bool replaces);
// Whether a test can fail on Valid arguments. The binder has checked a constant pattern.
[[nodiscard]] bool pattern_can_fail(const Expr& test);

}  // namespace sluice
