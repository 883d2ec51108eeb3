#include "physical/steps.h"

#include <algorithm>
#include <limits>

#include "function/bounds.h"
#include "function/evaluate.h"
#include "function/registry.h"
#include "types/ordinal.h"

namespace sluice::physical {
namespace {

using Edges = std::optional<std::vector<u64>>;

constexpr size_t kMostPieces = 4096;
// An evaluation costs about as much to start as this many rows cost to run.
constexpr size_t kProbesPerRound = 32;

// Every level of a deeper expression would be bisected in turn, each time through all below it.
constexpr int kMostLevels = 16;

struct Stretch {
  u64 first;
  u64 last;
};

bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::NotDistinct; }

bool is_deeper_than(const Expr& expr, int levels) {
  return levels == 0 || std::ranges::any_of(expr.args, [levels](const ExprPtr& arg) {
           return is_deeper_than(*arg, levels - 1);
         });
}

class StepFinder {
 public:
  explicit StepFinder(const Column& column) : column_(column), values_(column.encoding()) {
    values_.null_code.reset();
  }

  [[nodiscard]] Edges edges(const ExprPtr& expr) const {
    if (expr->op == Op::Constant) return std::vector<u64>{0};
    if (expr->op == Op::Input) return std::nullopt;
    if (expr->op == Op::IsNull && expr->args[0]->op == Op::Input) return std::vector<u64>{0};
    if (Edges found = literal_edges(*expr)) return found;
    if (Edges found = united(expr->args, &StepFinder::edges)) return found;
    const std::vector<ExprPtr> steps = monotone_steps(expr);
    return steps.empty() ? std::nullopt : united(steps, &StepFinder::changes_of);
  }

 private:
  [[nodiscard]] Edges united(std::span<const ExprPtr> parts,
                             Edges (StepFinder::*find)(const ExprPtr&) const) const {
    std::vector<u64> all;
    for (const ExprPtr& part : parts) {
      const Edges found = (this->*find)(part);
      if (!found) return std::nullopt;
      all.insert(all.end(), found->begin(), found->end());
    }
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all.size() <= kMostPieces ? Edges(std::move(all)) : std::nullopt;
  }

  // The first code whose ordinal is at least this, or one past the last code.
  [[nodiscard]] i128 first_code_from(i128 ordinal) const {
    const i128 code = ceil_div<i128>(std::max<i128>(ordinal - values_.base, 0), values_.stride);
    return std::min<i128>(code, i128{values_.max_code} + 1);
  }

  void add_edge_at(i128 ordinal, std::vector<u64>& edges) const {
    const i128 code = first_code_from(ordinal);
    if (code <= values_.max_code) edges.push_back(static_cast<u64>(code));
  }

  // The commonest predicate, a column of integers against a literal, needs no search.
  [[nodiscard]] Edges literal_edges(const Expr& test) const {
    if (!is_comparison(test.op) || values_.type.storage() != Storage::Narrow) return std::nullopt;
    const Expr& literal = *test.args[1];
    if (test.args[0]->op != Op::Input || literal.op != Op::Constant || values_.dictionary)
      return std::nullopt;
    std::vector<u64> edges{0};
    add_edge_at(literal.values->integer(0), edges);
    add_edge_at(literal.values->integer(0) + 1, edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    return edges;
  }

  // Monotone expressions, with few values, that change wherever `expr` does.
  [[nodiscard]] std::vector<ExprPtr> monotone_steps(const ExprPtr& expr) const {
    if (is_deeper_than(*expr, kMostLevels)) return {};
    const auto& args = expr->args;
    if (is_comparison(expr->op)) {
      const size_t moving = args[0]->op == Op::Constant ? 1 : 0;
      if (args[1 - moving]->op != Op::Constant || !is_monotone(*args[moving])) return {};
      if (expr->op >= Op::Less && expr->op <= Op::GreaterEqual) return {expr};
      return {make_call(Op::Less, expr->type, args), make_call(Op::Greater, expr->type, args)};
    }
    const auto steps_of = function_of(*expr).steps;
    const ExprPtr steps = steps_of != nullptr ? steps_of(expr) : nullptr;
    if (steps && is_monotone(*steps)) return {steps};
    return {};
  }

  // Over the column's finite values, rising or falling. It can then fail only towards the ends.
  [[nodiscard]] bool is_monotone(const Expr& expr) const {
    if (expr.op == Op::Input) return values_.is_sorted;
    const auto monotone_in = function_of(expr).monotone_in;
    if (monotone_in == nullptr) return false;
    const Expr* const moving = monotone_in(expr, [this](const Expr& part) {
      return analyse(part, [this](size_t) { return bounds_of(column_); });
    });
    return moving != nullptr && is_monotone(*moving);
  }

  // The codes of finite values, and the edges that set NaN and the infinities apart from them.
  [[nodiscard]] std::optional<Stretch> finite_codes(std::vector<u64>& edges) const {
    if (!column_.exponents().non_finite) return Stretch{0, values_.max_code};
    const i64 infinity = values_.type.id == TypeId::Float
                             ? ordinal_of(std::numeric_limits<float>::infinity())
                             : ordinal_of(std::numeric_limits<double>::infinity());
    for (const i128 ordinal : {-i128{infinity}, i128{infinity}, i128{infinity} + 1}) {
      add_edge_at(ordinal, edges);
    }
    const auto first = static_cast<u64>(first_code_from(-infinity));
    const auto end = static_cast<u64>(first_code_from(infinity));
    return first < end ? std::optional(Stretch{first, end - 1}) : std::nullopt;
  }

  [[nodiscard]] Edges changes_of(const ExprPtr& monotone) const {
    const Expr& expr = *monotone;
    const bool cuts_times =
        !expr.args.empty() && expr.args[0]->op == Op::Input && values_.type.id == TypeId::Timestamp;
    const bool to_days = expr.op == Op::Cast
                             ? expr.type.id == TypeId::Date
                             : expr.op == Op::DateTrunc && expr.part == DatePart::Day;
    Edges found;
    if (cuts_times && to_days) found = multiples_of(kMicrosPerDay);
    if (cuts_times && expr.op == Op::DateTrunc && is_clock_part(expr.part))
      found = multiples_of(micros_in(expr.part));
    return found ? found : bisect(monotone);
  }

  // Days and hours have fixed lengths, so their edges need no search.
  [[nodiscard]] Edges multiples_of(i64 unit) const {
    const i128 first = floor_div<i128>(values_.base, unit);
    const i128 last = floor_div<i128>(values_.ordinal(values_.max_code), unit);
    const bool is_finite = magnitude(first) * unit < u128{1} << 62;
    if (last - first >= i128{kMostPieces} || !is_finite) return std::nullopt;
    std::vector<u64> edges{0};
    for (i128 next = first + 1; next <= last; ++next) add_edge_at(next * unit, edges);
    return edges;
  }

  // A monotone function that is the same at both ends of a stretch is constant over it.
  [[nodiscard]] Edges bisect(const ExprPtr& expr) const {
    std::vector<u64> edges{0};
    std::vector<Stretch> open;
    if (const auto finite = finite_codes(edges)) open.push_back(*finite);
    std::vector<u64> probes;
    // All threads could evaluate a whole dictionary in the time that more would take to find.
    const u64 most_pieces = values_.dictionary
                                ? std::clamp<u64>(values_.max_code / 1024, 64, kMostPieces)
                                : kMostPieces;
    while (!open.empty()) {
      if (open.size() + edges.size() > most_pieces) return std::nullopt;
      const size_t cuts = std::max<size_t>(kProbesPerRound / open.size(), 4);
      probes.clear();
      for (const auto [first, last] : open) {
        const u64 step = ((last - first) / cuts) + 1;
        u64 probe = first;
        for (size_t cut = 0; cut <= cuts; ++cut, probe += std::min(step, last - probe)) {
          probes.push_back(probe);
        }
      }
      const Vector values = evaluate_at(*expr, values_, probes);
      if (std::ranges::count(values.states(), State::Error) != 0) return std::nullopt;
      open.clear();
      for (size_t i = 1; i < probes.size(); ++i) {
        if (i % (cuts + 1) == 0 || identical(values, i - 1, values, i)) continue;
        if (probes[i] - probes[i - 1] == 1) {
          edges.push_back(probes[i]);
        } else {
          open.push_back({probes[i - 1], probes[i]});
        }
      }
    }
    return edges;
  }

  const Column& column_;
  Encoding values_;  // Without the null code, which may lie among the values.
};

}  // namespace

Vector evaluate_at(const Expr& expr, const Encoding& encoding, std::span<const u64> codes) {
  const Vector input = encoding.decode(codes);
  return evaluate(expr, codes.size(), [&](size_t) -> const Vector& { return input; });
}

std::optional<std::vector<u64>> find_edges(const ExprPtr& expr, const Column& column) {
  return StepFinder(column).edges(expr);
}

}  // namespace sluice::physical
