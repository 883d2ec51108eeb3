#include "engine/describe.h"

#include <fmt/ranges.h>

#include "exec/listing.h"
#include "exec/tables.h"
#include "types/value_text.h"

namespace sluice::engine {
namespace {

std::string type_name(const Field& field) {
  return field.unsupported.empty() ? field.type.name() : field.unsupported;
}

std::string text_of(const Encoding& encoding, u64 code) {
  return to_text(encoding.decode({&code, 1}), 0);
}

std::string encoding_name(const Encoding& encoding) {
  if (encoding.dictionary) return fmt::format("dictionary of {}", encoding.dictionary->size());
  if (encoding.type.is_real()) return "ordered bits";
  return encoding.stride == 1 ? "offset" : fmt::format("offset, stride {}", encoding.stride);
}

Schema profile_schema() {
  return {{"column", TypeId::Text},     {"type", TypeId::Text},
          {"rows", TypeId::BigInt},     {"nulls", TypeId::BigInt},
          {"distinct", TypeId::BigInt}, {"sampled", TypeId::Boolean},
          {"encoding", TypeId::Text},   {"code_bytes", TypeId::BigInt},
          {"bytes", TypeId::BigInt},    {"mean_run_length", TypeId::Double},
          {"min", TypeId::Text},        {"max", TypeId::Text},
          {"float_bits", TypeId::Text}, {"most_frequent", TypeId::Text},
          {"histogram", TypeId::Text}};
}

void add_values(exec::Listing& listing, const Column& column, const Distribution& distribution) {
  const Encoding& encoding = column.encoding();
  if (column.nulls() == column.rows()) {
    listing.null().null();
  } else {
    listing.text(text_of(encoding, 0)).text(text_of(encoding, encoding.max_code));
  }
  const ExponentRange& window = column.exponents();
  window.low > window.high ? listing.null()
                           : listing.text(fmt::format("2^{} to 2^{}", window.low, window.high - 1));
  std::vector<std::string> parts;
  for (const auto& [code, share] : distribution.frequent) {
    parts.push_back(fmt::format("{} ({:.3g}%)", text_of(encoding, code), 100 * share));
  }
  listing.text(fmt::format("{}", fmt::join(std::exchange(parts, {}), ", ")));
  for (const u64 code : distribution.quantiles) parts.push_back(text_of(encoding, code));
  listing.text(fmt::format("{}", fmt::join(parts, ", ")));
}

void add_statistics(exec::Listing& listing, const Column& column, Workers& workers) {
  const Distribution& distribution = column.distribution(workers);
  listing.integer(column.rows())
      .integer(column.nulls())
      .integer(distribution.distinct)
      .integer(distribution.sampled ? 1 : 0);
  listing.text(encoding_name(column.encoding()))
      .integer(column.codes().width())
      .integer(column.bytes());
  listing.real(std::round(distribution.mean_run_length * 100) / 100);
  add_values(listing, column, distribution);
}

}  // namespace

io::Rows list_table(Table& table, Workers& workers) {
  io::Rows rows{table.schema()};
  for (const Segment& segment : table.scan({}, workers)) {
    Batch& batch = rows.batches.emplace_back(Batch{.rows = segment.rows});
    for (const ColumnPtr& column : segment.columns)
      batch.columns.push_back(column->decode(0, segment.rows));
  }
  return rows;
}

io::Rows list_names(std::span<const std::string> names) {
  exec::Listing listing(Schema{{"name", TypeId::Text}});
  for (const std::string& name : names) listing.text(name);
  return std::move(listing).finish();
}

// Files are joined as CREATE TABLE would join them. Past a billion rows that leaves several
// segments, and a row for each.
io::Rows profile_table(Table& table, Workers& workers) {
  const Schema& schema = table.schema();
  std::vector<Segment> segments =
      concatenate_segments(table.scan(exec::supported_columns(schema), workers), workers);
  if (segments.empty()) segments.push_back({0, std::vector<ColumnPtr>(schema.size())});
  exec::Listing listing(profile_schema());
  for (size_t index = 0; index < schema.size(); ++index) {
    for (const Segment& segment : segments) {
      listing.text(schema[index].name).text(type_name(schema[index]));
      if (segment.columns[index]) {
        add_statistics(listing, *segment.columns[index], workers);
      } else {
        listing.integer(segment.rows).end_row();
      }
    }
  }
  return std::move(listing).finish();
}

}  // namespace sluice::engine
