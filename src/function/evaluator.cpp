#include "function/evaluator.h"

#include "base/cancellation.h"
#include "function/infinities.h"
#include "function/inspect.h"
#include "function/registry.h"
#include "function/rewrite.h"

namespace sluice {
namespace {

bool is_costly(const Expr& expr) {
  if (expr.args.empty() || is_choice(expr)) return false;
  const auto is_text = [](const ExprPtr& arg) { return arg->type.is_bytes(); };
  return expr.type.is_bytes() || std::ranges::any_of(expr.args, is_text) ||
         function_of(expr).is_costly;
}

// What a CASE needs to follow which rows are still undecided.
struct Deciders {
  Expr choice{Op::Case, TypeId::Boolean};
  Expr no = truth(0);
  Expr yes = truth(1);

  static Expr truth(int value) {
    return {.type = TypeId::Boolean,
            .values = std::make_shared<Vector>(Vector::of_integer(TypeId::Boolean, value))};
  }
};

// Never destroyed, as a thread may still evaluate while the process exits.
const Deciders& deciders() {
  static const Deciders* const instance = new Deciders;
  return *instance;
}

}  // namespace

bool has_costly_part(const ExprPtr& expr) {
  return is_costly(*expr) || std::ranges::any_of(expr->args, has_costly_part);
}

class Evaluator::Compiler {
 public:
  Compiler(Evaluator& out, size_t terms, const InputBounds& bounds)
      : out_(out), input_bounds_(bounds), slots_(std::bit_ceil(4 * terms), kNone) {
    out.steps_.reserve(terms);
    out.args_.reserve(terms);
  }

  // `wanted` is the selection of the CASE branch that it is in.
  u32 add(const Expr& expr, u32 wanted) {
    if (expr.op == Op::Case) return add_case(expr, wanted);
    const u32 selection = wanted != kNone && is_costly(expr) ? wanted : kNone;
    if (expr.args.size() > 2 && function_of(expr).folds) {
      u32 result = add(*expr.args[0], wanted);
      for (const ExprPtr& next : std::span(expr.args).subspan(1))
        result = intern(expr, std::array{result, add(*next, wanted)}, selection);
      return result;
    }
    const size_t first = stack_.size();
    for (const ExprPtr& arg : expr.args) {
      const u32 step = add(*arg, wanted);
      stack_.push_back(step);
    }
    const u32 result = intern(expr, std::span(stack_).subspan(first), selection);
    stack_.resize(first);
    return result;
  }

 private:
  u32 choose(const Expr& choice, u32 when, u32 then, u32 otherwise) {
    return intern(choice, std::array{when, then, otherwise}, kNone);
  }

  // Cheap branches are computed for every row and blended, which is quicker than selecting rows.
  u32 add_case(const Expr& expr, u32 wanted) {
    const std::span<const ExprPtr> args = expr.args;
    if (std::ranges::none_of(args.subspan(1), has_costly_part)) {
      u32 result = add(*args.back(), wanted);
      for (size_t then = args.size() - 2; then < args.size(); then -= 2) {
        const u32 when = add(*args[then - 1], wanted);
        result = choose(expr, when, add(*args[then], wanted), result);
      }
      return result;
    }
    const Expr& decide = deciders().choice;
    const u32 no = add(deciders().no, kNone);
    u32 undecided = wanted != kNone ? wanted : add(deciders().yes, kNone);
    u32 result = kNone;
    for (size_t when = 0; when + 1 < args.size(); when += 2) {
      const u32 taken = choose(decide, undecided, add(*args[when], undecided), no);
      const u32 value = add(*args[when + 1], taken);
      result = result == kNone ? value : choose(expr, taken, value, result);
      undecided = choose(decide, taken, no, undecided);
    }
    return choose(expr, undecided, add(*args.back(), undecided), result);
  }

  u32 intern(const Expr& expr, std::span<const u32> args, u32 selection) {
    u64 hash = mix_hash(hash_node(expr), selection);
    for (const u32 arg : args) hash = mix_hash(hash, arg);
    const size_t mask = slots_.size() - 1;
    size_t slot = hash & mask;
    for (; slots_[slot] != kNone; slot = (slot + 1) & mask) {
      const Step& known = out_.steps_[slots_[slot]];
      if (known.selection == selection && std::ranges::equal(out_.args_of(known), args) &&
          same_node(*known.expr, expr))
        return slots_[slot];
    }
    const auto number = static_cast<u32>(out_.steps_.size());
    out_.steps_.push_back({.expr = &expr,
                           .first_arg = static_cast<u32>(out_.args_.size()),
                           .arg_count = static_cast<u32>(args.size()),
                           .selection = selection,
                           .meets_infinities = on_infinity(expr) != OnInfinity::Ordinary});
    out_.args_.insert(out_.args_.end(), args.begin(), args.end());
    for (const u32 arg : args) out_.steps_[arg].last_reader = number;
    if (selection != kNone) out_.steps_[selection].last_reader = number;
    if (input_bounds_) spare_checks(out_.steps_.back());
    return slots_[slot] = number;
  }

  void spare_checks(Step& step) {
    const Expr& expr = *step.expr;
    std::vector<ValueBounds> args;
    for (const u32 arg : out_.args_of(step)) args.push_back(bounds_[arg]);
    // A step of a CASE has three arguments, however many its node has.
    if (expr.op == Op::Case) {
      bounds_.push_back(derive({Op::Coalesce, expr.type}, std::span(args).subspan(1)));
      bounds_.back().nullable = true;
      return;
    }
    bounds_.push_back(expr.op == Op::Input ? input_bounds_(expr.index) : derive(expr, args));
    step.may_fail = bounds_.back().fails_itself;
    bool has_infinities = false;
    for (size_t arg = 0; step.meets_infinities && arg < args.size(); ++arg) {
      const Type type = expr.args[arg]->type;
      has_infinities |= may_be_infinite(type, args[arg], 1) || may_be_infinite(type, args[arg], -1);
    }
    step.meets_infinities = has_infinities;
  }

  Evaluator& out_;
  const InputBounds& input_bounds_;
  std::vector<u32> slots_;  // A hash table of steps.
  std::vector<u32> stack_;
  std::vector<ValueBounds> bounds_;  // Of each step.
};

Evaluator::Evaluator(std::span<const Expr* const> exprs, const InputBounds& bounds) {
  size_t terms = 1;
  for (const Expr* const expr : exprs) terms += 1 + count_terms(expr->args);
  Compiler compiler(*this, terms, bounds);
  for (const Expr* const expr : exprs) results_.push_back(compiler.add(*expr, kNone));
  for (const u32 result : results_) steps_[result].last_reader = kNone;
  assign_vectors();
}

// A vector passes only to a step of the same storage, so that its memory is kept.
void Evaluator::assign_vectors() {
  std::array<std::vector<u32>, 4> free;
  const auto free_like = [&](const Step& step) -> std::vector<u32>& {
    return free[static_cast<size_t>(step.expr->type.storage())];
  };
  u32 count = 0;
  for (u32 number = 0; number < steps_.size(); ++number) {
    Step& step = steps_[number];
    if (step.arg_count == 0) continue;
    std::vector<u32>& spare = free_like(step);
    step.vector = spare.empty() ? count++ : spare.back();
    if (!spare.empty()) spare.pop_back();
    const auto finish_with = [&](u32 arg) {
      Step& read = steps_[arg];
      if (read.vector == kNone || read.last_reader != number) return;
      free_like(read).push_back(read.vector);
      read.last_reader = 0;  // It may be two of the arguments.
    };
    std::ranges::for_each(args_of(step), finish_with);
    if (step.selection != kNone) finish_with(step.selection);
  }
  vectors_.resize(count);
}

const Vector& Evaluator::values_of(size_t expr, const InputReader& input) {
  const Cancellation cancellation;
  for (; next_ <= results_[expr]; ++next_) {
    cancellation.check();
    Step& step = steps_[next_];
    if (step.arg_count != 0) {
      run(step);
    } else {
      step.values = step.expr->op == Op::Input ? &input(step.expr->index) : step.expr->values.get();
    }
  }
  return *steps_[results_[expr]].values;
}

Vector Evaluator::release(size_t expr, const InputReader& input) {
  const Vector& values = values_of(expr, input);
  const u32 vector = steps_[results_[expr]].vector;
  restart();
  return vector == kNone ? Vector(values) : std::move(vectors_[vector]);
}

void Evaluator::run(Step& step) {
  passed_.clear();
  for (const u32 arg : args_of(step)) passed_.push_back(steps_[arg].values);
  vectors_[step.vector] = step.selection == kNone ? call(step) : call_on_selection(step);
  step.values = &vectors_[step.vector];
}

Vector Evaluator::call(const Step& step) {
  const KernelArgs in{*step.expr, passed_, &vectors_[step.vector], step.may_fail, &step.kept};
  Vector values = function_of(*step.expr).kernel(in);
  if (step.meets_infinities) apply_infinities(in, values);
  return values;
}

Vector Evaluator::call_on_selection(const Step& step) {
  const Vector& truths = *steps_[step.selection].values;
  const size_t count = truths.size();
  Buffer<u32> rows(count);
  size_t kept = 0;
  for (u32 row = 0; const i64 truth : truths.values<i64>()) {
    rows[kept] = row;
    kept += truths.valid(row++) && truth != 0 ? 1 : 0;
  }
  if (kept == count) return call(step);
  if (kept == 0) return Vector::nulls(step.expr->type, 1);
  rows.resize(kept);
  std::vector<Vector> taken;
  taken.reserve(passed_.size());
  for (const Vector*& arg : passed_) {
    if (arg->size() != 1) arg = &taken.emplace_back(arg->take(rows));
  }
  Vector found = call(step);
  if (taken.empty()) return found;
  found.append(Vector::nulls(found.type(), 1));
  Buffer<u32> places(count, static_cast<u32>(kept));
  for (u32 place = 0; place < kept; ++place) places[rows[place]] = place;
  return found.take(places);
}

}  // namespace sluice
