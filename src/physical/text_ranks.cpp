// Text that an expression only chooses among and compares can be replaced by its rank in the
// union of all the strings involved. The scan then works on integers.
#include <algorithm>
#include <map>

#include "physical/lowering.h"
#include "storage/encode/encode.h"

namespace sluice::physical {
namespace {

std::optional<i64> rank_in(const Encoding& encoding, std::string_view text) {
  const auto entries = encoding.dictionary->values<std::string_view>();
  const auto place = std::ranges::lower_bound(entries, text);
  if (place == entries.end() || *place != text) return std::nullopt;
  return place - entries.begin();
}

Vector ranks_of(const Vector& texts, const Encoding& encoding) {
  Vector ranks(TypeId::BigInt, texts.size());
  std::ranges::transform(
      texts.values<std::string_view>(), ranks.values<i64>().begin(),
      [&](std::string_view text) { return rank_in(encoding, text).value_or(0); });
  if (!texts.states().empty()) std::ranges::copy(texts.states(), ranks.writable_states().begin());
  return ranks;
}

}  // namespace

std::optional<Lowering::Ranked> Lowering::rank_text(std::span<const ExprPtr> exprs) {
  std::map<const Expr*, Tabulation> tables;
  Vector strings(exprs.front()->type, 0);
  const auto collect = [&](const auto& self, const ExprPtr& expr) -> bool {
    if (expr->op == Op::Constant) {
      strings.append(*expr->values);
      return true;
    }
    if (auto table = tabulated(expr)) {
      strings.append(table->values());
      tables.emplace(expr.get(), std::move(*table));
      return true;
    }
    if (!is_choice(*expr)) return false;
    for (size_t i = 0; i < expr->args.size(); ++i) {
      if (!is_condition(*expr, i) && !self(self, expr->args[i])) return false;
    }
    return true;
  };
  for (const ExprPtr& expr : exprs) {
    if (!collect(collect, expr)) return std::nullopt;
  }

  Ranked ranked{.encoding = encode_dictionary(strings).encoding};
  const auto rewrite = [&](const auto& self, const ExprPtr& expr) -> ExprPtr {
    if (expr->op == Op::Constant) return make_constant(ranks_of(*expr->values, ranked.encoding));
    if (const auto found = tables.find(expr.get()); found != tables.end()) {
      Tabulation table = found->second;
      table.parts = {ranks_of(table.values(), ranked.encoding)};
      const ExprPtr leaf = add_leaf(tabulated_leaf(std::move(table), Use::Arithmetic), expr);
      return make_input(leaf->index, TypeId::BigInt);
    }
    std::vector<ExprPtr> args;
    for (size_t i = 0; i < expr->args.size(); ++i) {
      args.push_back(is_condition(*expr, i) ? lower(expr->args[i]) : self(self, expr->args[i]));
    }
    return make_call(expr->op, TypeId::BigInt, std::move(args));
  };
  for (const ExprPtr& expr : exprs) ranked.exprs.push_back(rewrite(rewrite, expr));
  return ranked;
}

ExprPtr Lowering::lower_text_test(const Expr& test) {
  std::optional<Ranked> ranked = rank_text(test.args);
  if (!ranked) return nullptr;
  Expr result{.op = test.op, .type = test.type};
  if (test.op == Op::In) {
    // No rank is -1, so it keeps the list from being empty.
    Vector list = Vector::of_integer(TypeId::BigInt, -1);
    for (const std::string_view text : test.values->values<std::string_view>()) {
      if (const auto rank = rank_in(ranked->encoding, text)) {
        list.append(Vector::of_integer(TypeId::BigInt, *rank));
      }
    }
    result.values = std::make_shared<Vector>(std::move(list));
  }
  return with_args(result, std::move(ranked->exprs));
}

}  // namespace sluice::physical
