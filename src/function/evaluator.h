// Expressions as a list of steps, each a kernel's call over a batch of rows:
//
//   price * (1 - rate), price * (1 - rate) * qty      3: 1 - rate   4: price * [3]   6: [4] * qty
//
// Equal subexpressions are one step. A step's vector is reused once its last reader has run, so
// after the first batch nothing is allocated, and the few vectors stay in the cache.
#pragma once

#include "function/declaration.h"
#include "function/evaluate.h"

namespace sluice {

// Whether some call in it takes longer for a row than picking the row out does.
[[nodiscard]] bool has_costly_part(const ExprPtr& expr);

class Evaluator {
 public:
  // The expressions must outlive it.
  explicit Evaluator(std::span<const Expr* const> exprs, const InputBounds& bounds = {});

  // Forgets the last batch.
  void restart() { next_ = 0; }
  // The values of that expression, until the next batch. One row may stand for all.
  [[nodiscard]] const Vector& values_of(size_t expr, const InputReader& input);
  // The same, for keeping. The batch is then over.
  [[nodiscard]] Vector release(size_t expr, const InputReader& input);

 private:
  static constexpr u32 kNone = ~u32{0};

  struct Step {
    const Expr* expr;
    u32 first_arg;  // In `args_`.
    u32 arg_count;
    // A BOOLEAN step. Only rows where it is TRUE are computed, and the others are NULL.
    u32 selection;
    u32 last_reader = 0;
    u32 vector = kNone;  // In `vectors_`. Inputs and constants have none.
    bool may_fail = true;
    bool meets_infinities = false;
    const Vector* values = nullptr;
    mutable std::any kept;
  };

  class Compiler;

  [[nodiscard]] std::span<const u32> args_of(const Step& step) const {
    return std::span(args_).subspan(step.first_arg, step.arg_count);
  }
  void assign_vectors();
  void run(Step& step);
  [[nodiscard]] Vector call(const Step& step);
  [[nodiscard]] Vector call_on_selection(const Step& step);

  std::vector<Step> steps_;
  std::vector<u32> args_;
  std::vector<u32> results_;
  std::vector<Vector> vectors_;
  std::vector<const Vector*> passed_;
  size_t next_ = 0;
};

}  // namespace sluice
