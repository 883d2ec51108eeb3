#include "function/rewrite.h"

#include <algorithm>

#include "types/ordinal.h"

namespace sluice {
namespace {

// Comparing with this many is quicker than hashing.
constexpr size_t kFewExprs = 8;

u64 hash_of_constant(const Vector& value) {
  if (!value.valid(0)) return 0;
  if (value.type().is_real()) return static_cast<u64>(ordinal_of(value.values<double>()[0]));
  if (!value.type().is_bytes()) return static_cast<u64>(value.integer(0));
  return std::hash<std::string_view>()(value.values<std::string_view>()[0]);
}

}  // namespace

ExprPtr replace_inputs(const ExprPtr& expr, const InputReplacer& replace) {
  if (!expr) return expr;
  if (expr->op == Op::Input) {
    if (ExprPtr replacement = replace(*expr)) return replacement;
    return expr;
  }
  std::vector<ExprPtr> args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(replace_inputs(arg, replace));
  return args == expr->args ? expr : with_args(*expr, std::move(args));
}

std::vector<ExprPtr> conjuncts_of(const ExprPtr& predicate) {
  if (!predicate) return {};
  if (predicate->op != Op::And) return {predicate};
  std::vector<ExprPtr> all;
  for (const ExprPtr& arg : predicate->args) {
    for (ExprPtr& part : conjuncts_of(arg)) all.push_back(std::move(part));
  }
  return all;
}

ExprPtr conjunction_of(std::vector<ExprPtr> conjuncts) {
  if (conjuncts.size() > 1) return make_call(Op::And, TypeId::Boolean, std::move(conjuncts));
  return conjuncts.empty() ? nullptr : conjuncts.front();
}

u64 hash_node(const Expr& expr) {
  return mix_hash(static_cast<u64>(expr.op) << 32,
                  expr.op == Op::Constant ? hash_of_constant(*expr.values) : expr.index);
}

u64 hash_expr(const ExprPtr& expr) {
  if (!expr) return 0;
  u64 hash = hash_node(*expr);
  for (const ExprPtr& arg : expr->args) hash = mix_hash(hash, hash_expr(arg));
  return hash;
}

std::optional<size_t> ExprList::find(const ExprPtr& expr) const {
  for (size_t index = 0; index < std::min(kFewExprs, size()); ++index) {
    if (same_expr(exprs_[index], expr)) return index;
  }
  if (by_hash_.empty()) return std::nullopt;
  for (auto [entry, end] = by_hash_.equal_range(hash_expr(expr)); entry != end; ++entry) {
    if (same_expr(exprs_[entry->second], expr)) return entry->second;
  }
  return std::nullopt;
}

size_t ExprList::intern(const ExprPtr& expr) {
  if (const std::optional<size_t> known = find(expr)) return *known;
  if (size() >= kFewExprs) by_hash_.emplace(hash_expr(expr), size());
  exprs_.push_back(expr);
  return size() - 1;
}

}  // namespace sluice
