#include "storage/column.h"

#include <limits>

#include "base/vectorised.h"
#include "storage/bitmap.h"
#include "storage/cardinality.h"
#include "storage/struct_fields.h"
#include "text/index.h"

namespace sluice {
namespace {

template <typename Code>
Zone zone_without_nulls(std::span<const Code> codes) {
  // The instructions that every x86 has compare unsigned bytes, but only signed wider numbers.
  using Compared = std::conditional_t<sizeof(Code) == 1, Code, std::make_signed_t<Code>>;
  constexpr auto kBias = static_cast<Code>(std::numeric_limits<Compared>::min());
  Compared min = std::numeric_limits<Compared>::max();
  Compared max = std::numeric_limits<Compared>::min();
  for (const Code code : codes) {
    min = std::min(min, static_cast<Compared>(code ^ kBias));
    max = std::max(max, static_cast<Compared>(code ^ kBias));
  }
  return {static_cast<Code>(static_cast<Code>(min) ^ kBias),
          static_cast<Code>(static_cast<Code>(max) ^ kBias), 0};
}

template <typename Code>
Zone zone_of(std::span<const Code> codes, std::optional<u64> null_code) {
  if (!null_code) return zone_without_nulls(codes);
  Code min = std::numeric_limits<Code>::max();
  Code max = 0;
  const auto null = static_cast<Code>(*null_code);
  u32 nulls = 0;
  for (const Code code : codes) {
    const bool is_null = code == null;
    const auto null_mask = static_cast<Code>(Code{0} - static_cast<Code>(is_null));
    min = std::min<Code>(min, code | null_mask);
    max = std::max<Code>(max, code & ~null_mask);
    nulls += static_cast<u32>(is_null);
  }
  if (nulls == codes.size()) return {.nulls = nulls};
  return {min, max, nulls};
}

template <typename Remembered>
auto recall(const Remembered& remembered, std::span<const ColumnPtr> others)
    -> std::optional<typename Remembered::value_type::second_type> {
  for (const auto& [columns, measured] : remembered) {
    if (std::ranges::equal(columns, others, {}, &std::weak_ptr<const Column>::lock))
      return measured;
  }
  return std::nullopt;
}

template <typename Remembered, typename Measured>
Measured remember(Remembered& remembered, std::span<const ColumnPtr> others, Measured measured) {
  constexpr size_t kRemembered = 64;
  if (remembered.size() == kRemembered) remembered.erase(remembered.begin());
  remembered.push_back({{others.begin(), others.end()}, measured});
  return measured;
}

std::vector<const Codes*> codes_of(const Column& first, std::span<const ColumnPtr> others) {
  std::vector<const Codes*> all = {&first.codes()};
  for (const ColumnPtr& other : others) all.push_back(&other->codes());
  return all;
}

bool any_remote(const Column& first, std::span<const ColumnPtr> others) {
  const auto is_remote = [](const ColumnPtr& column) { return column->remote() != nullptr; };
  return first.remote() != nullptr || std::ranges::any_of(others, is_remote);
}

}  // namespace

Column::Column(Encoding encoding, Codes codes, ExponentRange exponents, Workers& workers)
    : encoding_(std::move(encoding)),
      codes_(std::move(codes)),
      rows_(codes_.size()),
      exponents_(exponents),
      zones_(ceil_div(rows(), kRowGroupRows)),
      inner_zone_{.min = 0, .max = ~u64{0}} {
  workers.for_each(zones_.size(), [this](size_t group, unsigned) {
    const size_t first = group * kRowGroupRows;
    const size_t count = std::min<size_t>(kRowGroupRows, rows() - first);
    zones_[group] = codes_.visit([&](const auto* all) {
      return vectorised([own = std::span(all + first, count), null = encoding_.null_code] {
        return zone_of(own, null);
      });
    });
  });
  for (const Zone& zone : zones_) {
    nulls_ += zone.nulls;
    inner_zone_.min = std::max(inner_zone_.min, zone.min);
    inner_zone_.max = std::min(inner_zone_.max, zone.max);
  }
}

Column::Column(Encoding encoding, u32 rows, ExponentRange exponents,
               std::shared_ptr<const RemoteCodes> remote, const ColumnPtr& like)
    : encoding_(std::move(encoding)),
      codes_(std::max(encoding_.width(), 4U), 0),
      rows_(rows),
      remote_(std::move(remote)),
      like_(like && like->remote_ ? like->like_ : like),
      exponents_(exponents),
      nulls_(encoding_.null_code ? 1 : 0),
      inner_zone_{.min = 0, .max = ~u64{0}} {}

u64 Column::bytes() const {
  u64 total = codes_.padded_bytes().size() + (zones_.size() * sizeof(Zone));
  if (!encoding_.dictionary) return total;
  const Vector& dictionary = *encoding_.dictionary;
  with_storage(dictionary.type().storage(), [&]<typename T>(T) {
    total += dictionary.size() * sizeof(T);
    if constexpr (std::is_same_v<T, std::string_view>) {
      for (const std::string_view text : dictionary.values<T>()) total += text.size();
    }
  });
  return total;
}

// Measuring takes no lock, so that a query never waits for a warm-up that is measuring.
const Distribution& Column::distribution(Workers& workers) const {
  if (const Distribution* const known = known_distribution()) return *known;
  Distribution measured = measure_distribution(codes_, encoding_, workers);
  const std::scoped_lock lock(measurements_mutex_);
  if (!distribution_) distribution_ = std::move(measured);
  return *distribution_;
}

ColumnPtr Column::field(const std::vector<size_t>& path, Workers& workers) const {
  {
    const std::scoped_lock lock(measurements_mutex_);
    if (const auto known = fields_.find(path); known != fields_.end()) return known->second;
  }
  ColumnPtr made = encode_field(*this, path, workers);
  const std::scoped_lock lock(measurements_mutex_);
  return fields_.try_emplace(path, std::move(made)).first->second;
}

const Distribution* Column::known_distribution() const {
  const std::scoped_lock lock(measurements_mutex_);
  return distribution_ ? &*distribution_ : nullptr;
}

std::optional<Combinations> Column::known_combinations_with(
    std::span<const ColumnPtr> others) const {
  const std::scoped_lock lock(measurements_mutex_);
  return recall(combinations_, others);
}

Combinations Column::combinations_with(std::span<const ColumnPtr> others) const {
  if (any_remote(*this, others)) return {static_cast<double>(rows_), 1};
  if (const auto known = known_combinations_with(others)) return *known;
  const Combinations counted = count_combinations(codes_of(*this, others));
  const std::scoped_lock lock(measurements_mutex_);
  return remember(combinations_, others, counted);
}

std::optional<double> Column::cardinality_with(std::span<const ColumnPtr> others,
                                               Workers* workers) const {
  if (any_remote(*this, others)) return std::nullopt;
  std::unique_lock lock(measurements_mutex_);
  const std::optional<double> known = recall(cardinalities_, others);
  if (known || workers == nullptr) return known;
  lock.unlock();
  const double counted = measure_cardinality(codes_of(*this, others), *workers);
  lock.lock();
  return remember(cardinalities_, others, counted);
}

std::shared_ptr<const Buffer<u32>> Column::used_codes(Workers& workers) const {
  std::unique_lock lock(measurements_mutex_);
  if (used_codes_) return used_codes_;
  lock.unlock();
  Bitmap bitmap = run_to_end(Bitmap::of(codes_, encoding_.last_code() + 1, workers));
  auto used = std::make_shared<Buffer<u32>>(run_to_end(bitmap.members(workers)));
  lock.lock();
  return used_codes_ = std::move(used);
}

text::Index& Column::text_index(Workers& workers) const {
  if (like_) return like_->text_index(workers);
  std::unique_lock lock(measurements_mutex_);
  if (text_index_) return *text_index_;
  lock.unlock();
  const auto& dictionary = encoding_.dictionary;
  auto corpus =
      std::make_shared<text::Corpus>(dictionary->values<std::string_view>(), dictionary, workers);
  lock.lock();
  if (!text_index_) text_index_ = std::make_shared<text::Index>(std::move(corpus));
  return *text_index_;
}

Vector Column::decode(u32 first, u32 count) const {
  Buffer<u64> codes(count);
  codes_.read(first, codes);
  return encoding_.decode(codes);
}

Vector Column::decode(std::span<const u32> rows) const {
  Buffer<u64> codes(rows.size());
  codes_.gather(rows, codes);
  return encoding_.decode(codes);
}

}  // namespace sluice
