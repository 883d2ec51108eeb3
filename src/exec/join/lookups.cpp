#include "exec/join/lookups.h"

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "storage/encode/encode.h"

namespace sluice::exec::join {
namespace {

constexpr size_t kKeptLayouts = 32;
// Every query goes over the codes, which must stay small beside its scan.
constexpr u64 kAlwaysFewCodes = u64{1} << 17;
constexpr u64 kMostCodes = u64{1} << 24;

// The one column with an entry for each row that the keys depend on, if it has few enough codes.
ColumnPtr common_key(const Segment& scanned, std::span<const ExprPtr> keys) {
  ColumnPtr common;
  for (const size_t input : inputs_of(keys)) {
    const ColumnPtr& column = scanned.columns[input];
    const ColumnPtr key = scanned.key_of(column);
    if (common && common != (key ? key : column)) return nullptr;
    common = key ? key : column;
  }
  const u64 most = std::clamp<u64>(scanned.rows, kAlwaysFewCodes, kMostCodes);
  return common && common->encoding().last_code() < most ? common : nullptr;
}

Buffer<u32> codes_in_use(const Column& key, Workers& workers) {
  CountedVector<std::atomic<bool>> used(static_cast<size_t>(key.encoding().last_code()) + 1);
  workers.for_each(key.zones().size(), [&](size_t group, unsigned) {
    const size_t first = group * kRowGroupRows;
    const size_t count = std::min<size_t>(kRowGroupRows, key.rows() - first);
    key.codes().visit([&](const auto* all) {
      for (const auto code : std::span(all + first, count)) {
        std::atomic<bool>& flag = used[static_cast<size_t>(code)];
        if (!flag.load(std::memory_order_relaxed)) flag.store(true, std::memory_order_relaxed);
      }
    });
  });
  Buffer<u32> codes;
  for (u32 code = 0; code < used.size(); ++code) {
    if (used[code].load(std::memory_order_relaxed)) codes.push_back(code);
  }
  return codes;
}

Batch read_codes(const Segment& scanned, const ColumnPtr& key, std::span<const u32> codes,
                 std::span<const ExprPtr> exprs) {
  Batch batch{codes.size(), std::vector<Vector>(scanned.columns.size())};
  for (const size_t input : inputs_of(exprs)) {
    const ColumnPtr& column = scanned.columns[input];
    batch.columns[input] = column == key
                               ? key->encoding().decode(Buffer<u64>(codes.begin(), codes.end()))
                               : column->decode(codes);
  }
  return batch;
}

// A code that no row has takes its neighbour's match. So it brings no NULL into the other side's
// columns, and no gap into a range of days or the like that a filter on them picks.
Buffer<u32> match_codes(const Segment& scanned, const ColumnPtr& key, const OtherSide& other,
                        const Condition& condition, Workers& workers) try {
  const RowsByKey rows_by_key(other, condition);
  const Buffer<u32> codes = codes_in_use(*key, workers);
  const Buffer<u32> numbers = rows_by_key.find(evaluate_keys(
      condition.scanned_keys, read_codes(scanned, key, codes, condition.scanned_keys)));
  Buffer<u32> rows(static_cast<size_t>(key->encoding().last_code()) + 1);
  for (size_t at = 0; at < codes.size(); ++at) {
    const std::span<const u32> matches = rows_by_key.rows_of(numbers[at]);
    if (matches.size() > 1) return {};
    std::fill(rows.begin() + (at == 0 ? 0 : codes[at]),
              at + 1 < codes.size() ? rows.begin() + codes[at + 1] : rows.end(),
              matches.empty() ? kNoRow : matches.front());
  }
  return rows;
} catch (const Error& error) {
  // Whether a live row has the key that fails shows only when rows are paired.
  if (error.kind() != ErrorKind::Data) throw;
  return {};
}

ColumnPtr which_match(std::span<const u32> rows, Workers& workers) {
  Vector truths(TypeId::Boolean, rows.size());
  std::ranges::transform(rows, truths.values<i64>().begin(),
                         [](u32 row) { return row == kNoRow ? 0 : 1; });
  return encode_column(truths, workers);
}

}  // namespace

bool Lookups::Origin::operator==(const Origin& other) const {
  return is_left == other.is_left &&
         std::ranges::equal(columns, other.columns, {}, &Held::lock, &Held::lock) &&
         std::ranges::equal(exprs, other.exprs, same_expr);
}

// A table may be joined to itself, so the two sides number their columns apart.
Lookups::Origin Lookups::origin_of(const Segment& scanned, const OtherSide& other,
                                   const Condition& condition) {
  Origin origin{condition.is_left};
  const auto add = [&origin](const Segment& segment, std::span<const ExprPtr> exprs) {
    std::vector<ExprPtr> inputs(segment.columns.size());
    for (const size_t input : inputs_of(exprs)) {
      inputs[input] = make_input(origin.columns.size(), segment.columns[input]->encoding().type);
      origin.columns.emplace_back(segment.columns[input]);
      if (const ColumnPtr key = segment.key_of(segment.columns[input]))
        origin.columns.emplace_back(key);
    }
    for (const ExprPtr& expr : exprs) origin.exprs.push_back(substitute(expr, inputs));
  };
  add(scanned, condition.scanned_keys);
  add(other.segment, condition.other_keys);
  add(other.segment, {&condition.other_test, 1});
  return origin;
}

ColumnPtr Lookups::Layout::of(const ColumnPtr& column, Workers& workers) {
  for (const auto& [source, laid_out] : columns) {
    if (source.lock() == column) return laid_out;
  }
  return columns.emplace_back(column, run_to_end(gather(*column, rows, workers))).second;
}

std::optional<Segment> Lookups::join(Segment scanned, const OtherSide& other,
                                     const Condition& condition, size_t matched, Workers& workers) {
  const ColumnPtr key = common_key(scanned, condition.scanned_keys);
  if (!key || (condition.is_left && (condition.scanned_test || condition.pair_test)))
    return std::nullopt;
  forget_unreachable();
  Origin origin = origin_of(scanned, other, condition);
  const auto known =
      std::ranges::find_if(layouts_, [&](const Layout& each) { return each.origin == origin; });
  if (known != layouts_.end()) {
    layouts_.splice(layouts_.begin(), layouts_, known);
  } else {
    layouts_.push_front({std::move(origin), match_codes(scanned, key, other, condition, workers)});
    if (layouts_.size() > kKeptLayouts) layouts_.pop_back();
  }
  Layout& layout = layouts_.front();
  if (layout.rows.empty()) return std::nullopt;

  const auto add = [&](size_t place, const ColumnPtr& column) {
    scanned.columns[place] = column;
    scanned.keyed.push_back({column, key});
  };
  for (size_t place = 0; place < other.segment.columns.size(); ++place) {
    if (const ColumnPtr& column = other.segment.columns[place])
      add(place, layout.of(column, workers));
  }
  if (condition.is_left) return scanned;
  if (!layout.matched) layout.matched = which_match(layout.rows, workers);
  add(matched, layout.matched);
  return scanned;
}

// A table that has grown keeps its first piece, and its older whole is of no more use.
ColumnPtr Lookups::whole_of(const std::vector<ColumnPtr>& pieces, Workers& workers) {
  for (const WholeColumn& whole : wholes_) {
    if (std::ranges::equal(whole.pieces, pieces, {}, &Held::lock)) return whole.column;
  }
  std::erase_if(wholes_, [&](const WholeColumn& whole) {
    return whole.pieces.front().lock() == pieces.front();
  });
  wholes_.push_back({{pieces.begin(), pieces.end()}, concatenate(pieces, workers)});
  return wholes_.back().column;
}

std::optional<Segment> Lookups::as_one(std::span<const Segment> pieces, Workers& workers) {
  const u64 rows = rows_in(pieces);
  if (rows > kMostCodes) return std::nullopt;
  forget_unreachable();
  Segment whole{.rows = static_cast<u32>(rows)};
  for (size_t column = 0; column < pieces.front().columns.size(); ++column) {
    std::vector<ColumnPtr> parts;
    for (const Segment& piece : pieces) parts.push_back(piece.columns[column]);
    whole.columns.push_back(whole_of(parts, workers));
  }
  return whole;
}

// Dropping a layout may leave another that was built on it unreachable.
void Lookups::forget_unreachable() {
  std::erase_if(wholes_, [](const WholeColumn& whole) {
    return std::ranges::any_of(whole.pieces, &Held::expired);
  });
  const auto is_unreachable = [](const Layout& layout) {
    return std::ranges::any_of(layout.origin.columns, &Held::expired);
  };
  while (layouts_.remove_if(is_unreachable) != 0) {
  }
  for (Layout& layout : layouts_)
    std::erase_if(layout.columns, [](const auto& column) { return column.first.expired(); });
}

}  // namespace sluice::exec::join
