#include "physical/tabulate.h"

#include <algorithm>
#include <numeric>

#include "function/inspect.h"
#include "physical/steps.h"
#include "storage/encode/affine_fit.h"
#include "storage/encode/column_builder.h"
#include "storage/encode/encode.h"

namespace sluice::physical {
namespace {

constexpr size_t kPartValues = 4096;

void give_null_a_piece(std::vector<u64>& edges, const Encoding& encoding) {
  if (!encoding.null_code) return;
  const u64 null = *encoding.null_code;
  for (const u64 code : {null, null < encoding.max_code ? null + 1 : null}) {
    const auto place = std::ranges::lower_bound(edges, code);
    if (place == edges.end() || *place != code) edges.insert(place, code);
  }
}

std::optional<CodeRange> as_range(const Tabulation& table) {
  // One thread would take longer to look through a large table than all take to scan with it.
  if (table.parts.front().type().id != TypeId::Boolean ||
      table.parts.size() * kPartValues > kFewCodes)
    return std::nullopt;
  const Encoding& encoding = table.column->encoding();
  std::optional<bool> on_null;
  std::optional<bool> starts_true;
  std::vector<u64> flips;
  for (size_t piece = 0; const Vector& values : table.parts) {
    const auto truths = values.values<i64>();
    for (size_t row = 0; row < values.size(); ++row, ++piece) {
      const u64 code = table.edges.empty() ? piece : table.edges[piece];
      const bool truth = truths[row] != 0;
      if (code == encoding.null_code && values.state(row) != State::Error) {
        if (values.valid(row)) on_null = truth;
        continue;
      }
      if (!values.valid(row)) return std::nullopt;
      if (!starts_true) starts_true = truth;
      if (truth != (*starts_true != (flips.size() % 2 == 1))) flips.push_back(code);
      if (flips.size() > 2) return std::nullopt;
    }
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

// Part number `part` of the expression's values, where each has `size` codes.
Vector evaluate_part(const Expr& expr, const Encoding& encoding, size_t part, size_t size) {
  Buffer<u64> codes(std::min(size, static_cast<size_t>(encoding.last_code()) + 1 - (part * size)));
  std::iota(codes.begin(), codes.end(), u64{part * size});
  return evaluate_at(expr, encoding, codes);
}

// A large dictionary is taken in parts, so that text built on the way is soon freed.
std::vector<Vector> evaluate_everywhere(const ExprPtr& expr, const ColumnPtr& column,
                                        const PlanningContext& context) {
  const Encoding& encoding = column->encoding();
  const auto count = static_cast<size_t>(encoding.last_code()) + 1;
  if (context.evaluated && count > kPartValues && count_terms({&expr, 1}) >= kManyTerms) {
    for (const EvaluatedAhead& known : *context.evaluated) {
      if (known.column == column && same_expr(known.expr, expr)) return known.parts;
    }
    throw NeedsEvaluation{expr, column};
  }
  Workers* const workers = context.workers;
  const size_t each = workers != nullptr && encoding.dictionary ? kPartValues : count;
  std::vector<Vector> parts(ceil_div(count, each));
  const auto fill = [&](size_t part, unsigned) {
    parts[part] = evaluate_part(*expr, encoding, part, each);
  };
  parts.size() == 1 ? fill(0, 0) : workers->for_each(parts.size(), fill);
  return parts;
}

void encode_texts_in_parts(const Tabulation& table, Leaf& leaf) {
  const auto builder = make_text_builder(table.parts.front().type(), table.parts.size(),
                                         TextOrder::Sorted, *table.workers);
  table.workers->for_each(table.parts.size(), [&](size_t part, unsigned thread) {
    builder->add({part, thread}, table.parts[part]);
  });
  const ColumnPtr texts = builder->finish();
  Codes codes(texts->codes().width(), texts->rows());
  std::ranges::copy(texts->codes().padded_bytes(), codes.data<std::byte>());
  leaf.bounds = bounds_of(*texts);
  leaf.encoding = texts->encoding();
  leaf.lookup = std::make_shared<Lookup>(Lookup{{}, std::move(codes)});
}

// Integers or texts for a large dictionary, encoded on every thread. Returns false for anything
// else.
bool encode_in_parts(const Tabulation& table, Use use, Leaf& leaf) {
  const Type type = table.parts.front().type();
  const bool is_text = type.is_bytes();
  if (table.parts.size() * kPartValues <= kFewCodes ||
      (type.storage() != Storage::Narrow && !is_text))
    return false;
  std::vector<AffineFit> fits(table.parts.size());
  std::vector<ValueBounds> bounds(table.parts.size());
  table.workers->for_each(table.parts.size(), [&](size_t part, unsigned) {
    if (!is_text) fits[part].include(table.parts[part]);
    const std::span<const State> states = table.parts[part].states();
    bounds[part] = {.nullable = std::ranges::count(states, State::Null) != 0,
                    .can_fail = std::ranges::count(states, State::Error) != 0};
  });
  if (std::ranges::any_of(bounds, &ValueBounds::can_fail)) return false;
  if (is_text) {
    encode_texts_in_parts(table, leaf);
    return true;
  }
  AffineFit fit;
  for (size_t part = 0; part < fits.size(); ++part) {
    const std::span<const State> states = table.parts[part].states();
    if (states.empty() || std::ranges::find(states, State::Valid) != states.end())
      fit.include(fits[part].encoding(type).value());
  }
  Encoding encoding = fit.encoding(type).value();
  const u64 size = table.column->encoding().last_code() + 1;
  if (encoding.max_code >= (use == Use::Key ? size : ~u64{0})) return false;
  const bool nullable = std::ranges::any_of(bounds, &ValueBounds::nullable);
  if (nullable) encoding.null_code = encoding.max_code + 1;

  Codes codes(encoding.width(), static_cast<u32>(size));
  table.workers->for_each(table.parts.size(), [&](size_t part, unsigned) {
    std::array<u64, kPartValues> scratch;
    const auto own = std::span(scratch).first(table.parts[part].size());
    encoding.encode(table.parts[part], own);
    codes.write(static_cast<u32>(part * kPartValues), own);
  });
  leaf.bounds = {.range = {encoding.base, encoding.ordinal(encoding.max_code)},
                 .nullable = nullable};
  leaf.encoding = std::move(encoding);
  leaf.lookup = std::make_shared<Lookup>(Lookup{{}, std::move(codes)});
  return true;
}

}  // namespace

Vector Tabulation::values() const {
  Vector all = parts.front();
  for (const Vector& part : std::span(parts).subspan(1)) all.append(part);
  return all;
}

std::optional<Tabulation> tabulate(const ExprPtr& expr, const ColumnPtr& column,
                                   const PlanningContext& context, bool is_optional) {
  const Encoding& encoding = column->encoding();
  const bool few = encoding.max_code < kFewCodes;
  // A comparison's edge is found in a few dozen evaluations, however many codes there are.
  if (!few || expr->type.id == TypeId::Boolean) {
    if (auto edges = find_edges(expr, *column)) {
      give_null_a_piece(*edges, encoding);
      Tabulation table{column, std::move(*edges)};
      table.parts.push_back(evaluate_at(*expr, encoding, table.edges));
      if (!few || as_range(table)) return table;
    }
  }
  if (!few && (!encoding.dictionary || is_optional)) return std::nullopt;
  return Tabulation{column, {}, evaluate_everywhere(expr, column, context), context.workers};
}

Task<EvaluatedAhead> evaluate_ahead(NeedsEvaluation wanted, Workers& workers) {
  const Encoding& encoding = wanted.column->encoding();
  std::vector<Vector> parts(ceil_div(static_cast<size_t>(encoding.last_code()) + 1, kPartValues));
  const Workers::Body fill = [&](size_t part, unsigned) {
    parts[part] = evaluate_part(*wanted.expr, encoding, part, kPartValues);
  };
  co_await workers.run(parts.size(), fill);
  co_return EvaluatedAhead{wanted.expr, wanted.column, std::move(parts)};
}

Leaf column_leaf(const ColumnPtr& column) {
  return {.column = column, .encoding = column->encoding(), .bounds = bounds_of(*column)};
}

Leaf tabulated_leaf(Tabulation table, Use use) {
  Leaf leaf{.column = table.column, .range = as_range(table)};
  if (!leaf.range && encode_in_parts(table, use, leaf)) return leaf;
  const Vector values = table.parts.size() == 1 ? std::move(table.parts.front()) : table.values();
  leaf.bounds = bounds_of(values);
  if (leaf.range) {
    // Whatever the literal, so that moving it keeps the kernel's shape.
    leaf.bounds.range = {0, 1};
    return leaf;
  }
  auto [encoding, results] = encode_results(values, use, leaf.bounds.can_fail);
  std::optional<u64> error_code;
  if (leaf.bounds.can_fail) {
    error_code = encoding.last_code() + 1;
    for (size_t piece = 0; piece < results.size(); ++piece) {
      if (values.state(piece) == State::Error) results[piece] = *error_code;
    }
  }
  Codes codes(width_for(error_code.value_or(encoding.last_code())),
              static_cast<u32>(results.size()));
  codes.write(0, results);
  leaf.encoding = std::move(encoding);
  leaf.lookup =
      std::make_shared<Lookup>(Lookup{std::move(table.edges), std::move(codes), error_code});
  return leaf;
}

}  // namespace sluice::physical
