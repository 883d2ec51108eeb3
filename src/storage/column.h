#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/workers.h"
#include "storage/codes.h"
#include "storage/distribution.h"

namespace sluice::text {
class Index;
}
#include "storage/encoding.h"

namespace sluice {

// The unit that a scan skips, and that one workgroup or thread takes at a time.
inline constexpr u32 kRowGroupRows = 16384;

// The codes of a row group's values. `min > max` when they are all NULL.
struct Zone {
  u64 min = ~u64{0};
  u64 max = 0;
  u32 nulls = 0;
};

// Codes that are on a device. Only its back end can read them.
class RemoteCodes {
 public:
  RemoteCodes() = default;
  RemoteCodes(const RemoteCodes&) = delete;
  RemoteCodes& operator=(const RemoteCodes&) = delete;
  virtual ~RemoteCodes() = default;
};

// One segment's share of a column: immutable codes, their meaning and their statistics.
class Column {
 public:
  Column(Encoding encoding, Codes codes, ExponentRange exponents, Workers& workers);
  // It has no zones, and its `codes` only a width, which is 4 or 8. Its `nulls` say only whether it
  // may have any. `like` is a column that its codes were taken from, or null.
  Column(Encoding encoding, u32 rows, ExponentRange exponents,
         std::shared_ptr<const RemoteCodes> remote, const std::shared_ptr<const Column>& like);

  [[nodiscard]] const RemoteCodes* remote() const { return remote_.get(); }
  // The column whose statistics stand for this one's.
  [[nodiscard]] const Column& measured() const { return like_ ? *like_ : *this; }

  [[nodiscard]] const Encoding& encoding() const { return encoding_; }
  [[nodiscard]] const Codes& codes() const { return codes_; }
  [[nodiscard]] u32 rows() const { return rows_; }
  [[nodiscard]] u64 bytes() const;

  [[nodiscard]] u32 nulls() const { return nulls_; }
  [[nodiscard]] const ExponentRange& exponents() const { return exponents_; }
  [[nodiscard]] std::span<const Zone> zones() const { return zones_; }
  // The greatest minimum and the least maximum: a range that reaches both skips no row group.
  [[nodiscard]] const Zone& inner_zone() const { return inner_zone_; }
  // Computed on first use, so a one-off scan does not pay for it.
  [[nodiscard]] const Distribution& distribution(Workers& workers) const;

  // The combinations that it makes with other columns of its segment. Estimated once for each list.
  [[nodiscard]] Combinations combinations_with(
      std::span<const std::shared_ptr<const Column>> others) const;

  // The same count from every row. Nothing if it has yet to be measured and there are no workers.
  [[nodiscard]] std::optional<double> cardinality_with(
      std::span<const std::shared_ptr<const Column>> others, Workers* workers) const;
  // The first two, unless they have yet to be measured.
  [[nodiscard]] const Distribution* known_distribution() const;
  [[nodiscard]] std::optional<Combinations> known_combinations_with(
      std::span<const std::shared_ptr<const Column>> others) const;

  // Ascending, with that of NULL if a row has it. Found on first use, for codes of up to 31 bits.
  [[nodiscard]] std::shared_ptr<const Buffer<u32>> used_codes(Workers& workers) const;

  // Of a text column's dictionary, which is measured on first use.
  [[nodiscard]] text::Index& text_index(Workers& workers) const;

  // Of a column of structs, by the field's place in each on the way. Encoded on first use.
  [[nodiscard]] std::shared_ptr<const Column> field(const std::vector<size_t>& path,
                                                    Workers& workers) const;

  [[nodiscard]] Vector decode(u32 first, u32 count) const;
  [[nodiscard]] Vector decode(std::span<const u32> rows) const;

 private:
  // What has been measured of this column along with each list of others.
  template <typename Measured>
  using Remembered = std::vector<std::pair<std::vector<std::weak_ptr<const Column>>, Measured>>;

  Encoding encoding_;
  Codes codes_;
  u32 rows_;
  std::shared_ptr<const RemoteCodes> remote_;
  std::shared_ptr<const Column> like_;
  ExponentRange exponents_;
  u32 nulls_ = 0;
  std::vector<Zone> zones_;
  Zone inner_zone_;
  mutable std::mutex measurements_mutex_;
  mutable std::optional<Distribution> distribution_;
  mutable Remembered<Combinations> combinations_;
  mutable Remembered<double> cardinalities_;
  mutable std::shared_ptr<const Buffer<u32>> used_codes_;
  mutable std::shared_ptr<text::Index> text_index_;
  mutable std::map<std::vector<size_t>, std::shared_ptr<const Column>> fields_;
};

using ColumnPtr = std::shared_ptr<const Column>;

}  // namespace sluice
