#include "plan/tabulate.h"

#include <algorithm>
#include <numeric>

#include "plan/steps.h"
#include "table/encode.h"

namespace sluice::plan {
namespace {

// A table of this many entries takes a fraction of a millisecond to fill.
constexpr u64 kFewCodes = u64{1} << 16;

void give_null_a_piece(std::vector<u64>& edges, const Encoding& encoding) {
  if (!encoding.null_code) return;
  const u64 null = *encoding.null_code;
  for (const u64 code : {null, null < encoding.max_code ? null + 1 : null}) {
    const auto place = std::ranges::lower_bound(edges, code);
    if (place == edges.end() || *place != code) edges.insert(place, code);
  }
}

std::optional<CodeRange> as_range(const Tabulation& table) {
  const Vector& values = table.values;
  if (values.type().id != TypeId::Boolean) return std::nullopt;
  const Encoding& encoding = table.column->encoding();
  const auto truths = values.values<i64>();
  std::optional<bool> on_null;
  std::optional<bool> starts_true;
  std::vector<u64> flips;
  for (size_t piece = 0; piece < values.size(); ++piece) {
    const u64 code = table.edges.empty() ? piece : table.edges[piece];
    const bool truth = truths[piece] != 0;
    if (code == encoding.null_code && values.state(piece) != State::Error) {
      if (values.valid(piece)) on_null = truth;
      continue;
    }
    if (!values.valid(piece)) return std::nullopt;
    if (!starts_true) starts_true = truth;
    if (truth != (*starts_true != (flips.size() % 2 == 1))) flips.push_back(code);
    if (flips.size() > 2) return std::nullopt;
  }
  const bool starts = starts_true.value_or(false);
  if (flips.empty()) return CodeRange{0, encoding.max_code, !starts, on_null};
  const u64 last = flips.size() == 2 ? flips[1] - 1 : encoding.max_code;
  return CodeRange{flips[0], last - flips[0], starts, on_null};
}

Encoded encode_results(const Vector& values, Use use, bool can_fail) {
  std::optional<Encoded> affine;
  if (use == Use::Arithmetic || !values.type().is_real()) affine = encode_affine(values);
  if (!affine) return encode_dictionary(values);
  const u64 last = affine->encoding.last_code();
  const bool sparse = use == Use::Key && last > values.size();
  const bool no_spare_code = can_fail && last == ~u64{0};
  return sparse || no_spare_code ? encode_dictionary(values) : std::move(*affine);
}

// A large dictionary is taken in parts, so that text built on the way is soon freed.
Vector evaluate_everywhere(const Expr& expr, const Encoding& encoding, Workers* workers) {
  const auto count = static_cast<size_t>(encoding.last_code()) + 1;
  const size_t each = workers != nullptr && encoding.dictionary ? 4096 : count;
  std::vector<Vector> parts(ceil_div(count, each));
  const auto evaluate_part = [&](size_t part, unsigned) {
    Buffer<u64> codes(std::min(each, count - (part * each)));
    std::iota(codes.begin(), codes.end(), u64{part * each});
    parts[part] = evaluate_at(expr, encoding, codes);
  };
  parts.size() == 1 ? evaluate_part(0, 0) : workers->for_each(parts.size(), evaluate_part);
  for (const Vector& part : std::span(parts).subspan(1)) parts.front().append(part);
  return std::move(parts.front());
}

}  // namespace

std::optional<Tabulation> tabulate(const ExprPtr& expr, const ColumnPtr& column, Workers* workers) {
  const Encoding& encoding = column->encoding();
  const bool few = encoding.max_code < kFewCodes || encoding.dictionary;
  // A comparison's edge is found in a few dozen evaluations, however many codes there are.
  if (!few || expr->type.id == TypeId::Boolean) {
    if (auto edges = find_edges(expr, *column)) {
      give_null_a_piece(*edges, encoding);
      Tabulation table{column, std::move(*edges)};
      table.values = evaluate_at(*expr, encoding, table.edges);
      if (!few || as_range(table)) return table;
    }
  }
  if (!few) return std::nullopt;
  return Tabulation{.column = column, .values = evaluate_everywhere(*expr, encoding, workers)};
}

Leaf column_leaf(const ColumnPtr& column) {
  return {.column = column, .encoding = column->encoding(), .facts = facts_of(*column)};
}

Leaf tabulated_leaf(Tabulation table, Use use) {
  Leaf leaf{.column = table.column, .range = as_range(table), .facts = facts_of(table.values)};
  if (leaf.range) {
    // Whatever the literal, so that moving it keeps the kernel's shape.
    leaf.facts.range = {0, 1};
    return leaf;
  }
  Encoded encoded = encode_results(table.values, use, leaf.facts.can_fail);
  Lookup lookup{std::move(table.edges), std::move(encoded.codes)};
  if (leaf.facts.can_fail) {
    lookup.error_code = encoded.encoding.last_code() + 1;
    for (size_t piece = 0; piece < lookup.codes.size(); ++piece) {
      if (table.values.state(piece) == State::Error) lookup.codes[piece] = *lookup.error_code;
    }
  }
  leaf.encoding = std::move(encoded.encoding);
  leaf.lookup = std::make_shared<Lookup>(std::move(lookup));
  return leaf;
}

}  // namespace sluice::plan
