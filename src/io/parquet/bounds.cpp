#include "io/parquet/bounds.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "io/parquet/plain.h"

namespace sluice::io::parquet {
namespace {

using Ends = std::array<std::string_view, 2>;

bool is_misordered(const Leaf& leaf, const WriterFaults& faults) {
  const TypeId type = leaf.type.id;
  if (type == TypeId::UInteger || type == TypeId::UBigInt) return faults.misorders_unsigned;
  return faults.misorders_bytes && leaf.physical >= Physical::Bytes && type != TypeId::Text;
}

std::optional<Ends> trusted_ends(const Footer& footer, const Statistics& statistics,
                                 const Leaf& leaf) {
  const bool is_integer = leaf.physical == Physical::Int32 || leaf.physical == Physical::Int64;
  // Every writer agrees on the order of these, whether or not the footer names it.
  const bool is_signed = is_integer && !leaf.type.is_unsigned();
  const bool is_ordered = leaf.index < footer.ordered.size() && footer.ordered[leaf.index];
  if (leaf.physical == Physical::Int96 || leaf.type.id == TypeId::Null ||
      leaf.type.id == TypeId::Period || is_misordered(leaf, footer.faults)) {
    return std::nullopt;
  }
  if (statistics.min && statistics.max && (is_signed || is_ordered)) {
    return Ends{*statistics.min, *statistics.max};
  }
  if (statistics.signed_min && statistics.signed_max && is_signed) {
    return Ends{*statistics.signed_min, *statistics.signed_max};
  }
  return std::nullopt;
}

Vector text_ends(const Ends& ends, bool max_is_exact) {
  Vector values = Vector::of_text(ends[0]);
  // It may have been cut short. No text has this byte, so it follows all that begin so.
  values.append(Vector::of_text(std::string(ends[1]) + (max_is_exact ? "" : "\xff")));
  return values;
}

std::optional<Vector> number_ends(const Ends& ends, const Leaf& leaf) {
  if (leaf.size == 0 || ends[0].size() != leaf.size || ends[1].size() != leaf.size) {
    return std::nullopt;
  }
  const std::string both = std::string(ends[0]).append(ends[1]);
  Cursor cursor(both);
  try {
    return read_plain(leaf, cursor, 2);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Vector> ends_of(const Footer& footer, const Statistics& statistics,
                              const Leaf& leaf) {
  const std::optional<Ends> ends = trusted_ends(footer, statistics, leaf);
  if (!ends) return std::nullopt;
  std::optional<Vector> values = leaf.type.id == TypeId::Text
                                     ? text_ends(*ends, statistics.max_is_exact)
                                     : number_ends(*ends, leaf);
  if (!values) return std::nullopt;
  // This also refuses a NaN at either end, which may have hidden other values from the writer.
  const bool in_order = with_storage(leaf.type.storage(), [&]<typename T>(T) {
    return values->values<T>()[0] <= values->values<T>()[1];
  });
  if (!in_order) return std::nullopt;
  // Writers leave NaN out, and in SQL it is the greatest value.
  if (leaf.type.is_real()) values->values<double>()[1] = std::numeric_limits<double>::quiet_NaN();
  return values;
}

}  // namespace

Bounds bounds_of(const Footer& footer, const RowGroup& group, const Leaf& leaf) {
  const WriterFaults& faults = footer.faults;
  if (leaf.type.id >= TypeId::Blob) return {};
  if (faults.misstates_all || (faults.misstates_text && leaf.type.id == TypeId::Text)) return {};
  const Statistics& statistics = group.chunks[leaf.index].statistics;
  const bool is_all_null = leaf.is_nullable() && statistics.nulls == group.rows &&
                           !faults.overcounts_nulls && !statistics.min && !statistics.signed_min;
  return {.ends = ends_of(footer, statistics, leaf),
          .may_hold_null =
              leaf.type.id == TypeId::Null || (leaf.is_nullable() && statistics.nulls != 0),
          .may_hold_value = !is_all_null};
}

}  // namespace sluice::io::parquet
