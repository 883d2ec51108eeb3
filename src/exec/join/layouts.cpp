#include "exec/join/layouts.h"

#include "storage/encode/encode.h"
#include "storage/gather.h"

namespace sluice::exec::join {

Task<ColumnPtr> Layout::of(ColumnPtr column, Workers& workers) {
  for (const auto& [source, laid_out] : columns) {
    if (source.lock() == column) co_return laid_out;
  }
  ColumnPtr laid_out = co_await gather(*column, rows, true, workers);
  co_return columns.emplace_back(column, std::move(laid_out)).second;
}

bool Layouts::Origin::operator==(const Origin& other) const {
  return probe_columns == other.probe_columns &&
         std::ranges::equal(columns, other.columns, {}, &Held::lock, &Held::lock) &&
         std::ranges::equal(conditions, other.conditions, same_expr);
}

std::shared_ptr<Layout> Layouts::find(const Origin& origin) {
  forget_unreachable();
  const auto known =
      std::ranges::find_if(layouts_, [&](const auto& each) { return each.first == origin; });
  if (known == layouts_.end()) return nullptr;
  layouts_.splice(layouts_.begin(), layouts_, known);
  return known->second;
}

void Layouts::add(Origin origin, std::shared_ptr<Layout> layout) {
  constexpr size_t kKeptLayouts = 128;
  layouts_.emplace_front(std::move(origin), std::move(layout));
  if (layouts_.size() > kKeptLayouts) layouts_.pop_back();
}

// A table that has grown keeps its first piece, and its older whole is of no more use.
ColumnPtr Layouts::known_whole(const std::vector<ColumnPtr>& pieces) {
  for (const WholeColumn& whole : wholes_) {
    if (std::ranges::equal(whole.pieces, pieces, {}, &Held::lock)) return whole.column;
  }
  std::erase_if(wholes_, [&](const WholeColumn& whole) {
    return whole.pieces.front().lock() == pieces.front();
  });
  return nullptr;
}

std::optional<Segment> Layouts::as_one(std::span<const Segment> pieces,
                                       std::span<const size_t> columns, Workers& workers) {
  const u64 rows = rows_in(pieces);
  if (rows > kSegmentRows) return std::nullopt;
  forget_unreachable();
  Segment whole{static_cast<u32>(rows), std::vector<ColumnPtr>(pieces.front().columns.size())};
  std::vector<std::tuple<size_t, std::vector<ColumnPtr>, u64>> missing;
  u64 all_bytes = 0;
  for (const size_t column : columns) {
    std::vector<ColumnPtr> parts;
    for (const Segment& piece : pieces) parts.push_back(piece.columns[column]);
    whole.columns[column] = known_whole(parts);
    if (whole.columns[column]) continue;
    u64 bytes = 0;
    for (const ColumnPtr& part : parts) bytes += part->bytes();
    missing.emplace_back(column, std::move(parts), bytes);
    all_bytes += bytes;
  }
  for (const WholeColumn& kept : wholes_) all_bytes += kept.bytes;
  if (!missing.empty() && all_bytes > workers.budget().limit() / 8) return std::nullopt;
  for (const auto& [column, parts, bytes] : missing) {
    whole.columns[column] = concatenate(parts, workers);
    wholes_.push_back({{parts.begin(), parts.end()}, whole.columns[column], bytes});
  }
  return whole;
}

// Dropping a layout may leave another that was built on it unreachable.
void Layouts::forget_unreachable() {
  std::erase_if(wholes_, [](const WholeColumn& whole) {
    return std::ranges::any_of(whole.pieces, &Held::expired);
  });
  const auto is_unreachable = [](const auto& each) {
    return std::ranges::any_of(each.first.columns, &Held::expired);
  };
  while (layouts_.remove_if(is_unreachable) != 0) {
  }
  for (const auto& [origin, layout] : layouts_)
    std::erase_if(layout->columns, [](const auto& column) { return column.first.expired(); });
}

}  // namespace sluice::exec::join
