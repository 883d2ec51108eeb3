// The numbers in each `switch` are the field ids of the format's parquet.thrift.
#include "io/parquet/footer.h"

#include "io/parquet/thrift.h"

namespace sluice::io::parquet {
namespace {

using Kind = Annotation::Kind;
using Unit = Annotation::Unit;

template <typename Enum>
Enum enumerator(i64 number, Enum last) {
  if (number < 0 || number > static_cast<i64>(last)) fail_as_damaged("a type is unknown");
  return static_cast<Enum>(number);
}

Annotation converted_type(i64 number, i64 precision, i64 scale) {
  if (number >= 11 && number <= 18) {
    return {
        .kind = Kind::Integer, .bits = i64{8} << ((number - 11) % 4), .is_signed = number >= 15};
  }
  switch (number) {
    case 0:
    case 4:
    case 19: return {Kind::Text};
    case 1:
    case 2: return {Kind::Map};
    case 3: return {Kind::List};
    case 5: return {Kind::Decimal, precision, scale};
    case 6: return {Kind::Date};
    case 7:
    case 8: return {.kind = Kind::Time, .unit = number == 7 ? Unit::Millis : Unit::Micros};
    case 9:
    case 10: {
      // The format defines these as instants in UTC.
      Annotation instant{.kind = Kind::Timestamp,
                         .unit = number == 9 ? Unit::Millis : Unit::Micros};
      instant.has_zone = true;
      return instant;
    }
    case 20: return {Kind::Opaque};
    case 21: return {Kind::Interval};
    case 24: return {Kind::Null};  // Outside the format, but early Arrow wrote it.
    default: return {};
  }
}

// One that is newer than this reader leaves the stored type as it is.
Kind logical_kind(i64 id) {
  switch (id) {
    case 1:
    case 4:
    case 12: return Kind::Text;
    case 2: return Kind::Map;
    case 3: return Kind::List;
    case 5: return Kind::Decimal;
    case 6: return Kind::Date;
    case 7: return Kind::Time;
    case 8: return Kind::Timestamp;
    case 10: return Kind::Integer;
    case 11: return Kind::Null;
    case 14: return Kind::Uuid;
    case 15: return Kind::Half;
    default: return Kind::None;
  }
}

Annotation logical_type(ThriftReader& in) {
  Annotation type;
  in.each_field([&](i64 kind) {
    type.kind = logical_kind(kind);
    in.each_field([&](i64 id) {
      if (type.kind == Kind::Decimal && id == 1) type.scale = in.integer();
      if (type.kind == Kind::Decimal && id == 2) type.precision = in.integer();
      if (type.kind == Kind::Timestamp && id == 1) type.has_zone = in.boolean();
      if ((type.kind == Kind::Timestamp || type.kind == Kind::Time) && id == 2)
        type.unit = enumerator(in.choice(), Unit::Nanos);
      if (type.kind == Kind::Integer && id == 1) type.bits = in.integer();
      if (type.kind == Kind::Integer && id == 2) type.is_signed = in.boolean();
    });
  });
  return type;
}

Node node(ThriftReader& in) {
  Node node;
  i64 converted = -1;
  i64 precision = 0;
  i64 scale = 0;
  in.each_field([&](i64 id) {
    switch (id) {
      case 1: node.physical = enumerator(in.integer(), Physical::FixedBytes); break;
      case 2: node.fixed_size = static_cast<u32>(in.integer()); break;
      case 3:
        node.repetition = enumerator(std::max<i64>(in.integer(), 0), Repetition::Repeated);
        break;
      case 4: node.name = in.binary(); break;
      case 5: node.children = in.count(); break;
      case 6: converted = in.integer(); break;
      case 7: scale = in.integer(); break;
      case 8: precision = in.integer(); break;
      case 10: node.annotation = logical_type(in); break;
      default: break;
    }
  });
  if (node.annotation.kind == Kind::None) {
    node.annotation = converted_type(converted, precision, scale);
  }
  if (node.children != 0) node.physical.reset();
  return node;
}

// Rows can be read without these, so a field of the wrong type is passed over.
Statistics statistics(ThriftReader& in) {
  using Wire = ThriftReader::Wire;
  Statistics statistics;
  in.each_field([&](i64 id) {
    if (id == 3 && in.is_at(Wire::Int64)) statistics.nulls = in.integer();
    if (id == 7) statistics.max_is_exact = in.is_at(Wire::True);
    if (!in.is_at(Wire::Binary)) return;
    switch (id) {
      case 1: statistics.signed_max = in.binary(); break;
      case 2: statistics.signed_min = in.binary(); break;
      case 5: statistics.max = in.binary(); break;
      case 6: statistics.min = in.binary(); break;
      default: break;
    }
  });
  return statistics;
}

Chunk chunk_metadata(ThriftReader& in) {
  Chunk chunk{.is_readable = true};
  u64 dictionary_start = 0;
  in.each_field([&](i64 id) {
    switch (id) {
      case 5: chunk.values = in.integer(); break;
      case 4: chunk.codec = static_cast<Codec>(std::min<u32>(in.count(), 0xff)); break;
      case 7: chunk.bytes = static_cast<u64>(in.integer()); break;
      case 9: chunk.start = static_cast<u64>(in.integer()); break;
      case 11: dictionary_start = static_cast<u64>(in.integer()); break;
      case 12: chunk.statistics = statistics(in); break;
      default: break;
    }
  });
  // Some writers put 0 for a dictionary that is not there.
  if (dictionary_start != 0) chunk.start = std::min(chunk.start, dictionary_start);
  return chunk;
}

Chunk chunk(ThriftReader& in) {
  Chunk chunk;
  bool names_a_file = false;
  bool is_encrypted = false;
  in.each_field([&](i64 id) {
    if (id == 1) names_a_file = !in.binary().empty();
    if (id == 3) chunk = chunk_metadata(in);
    if (id == 8) is_encrypted = true;
  });
  chunk.names_a_file = names_a_file;
  return is_encrypted ? Chunk() : chunk;
}

RowGroup row_group(ThriftReader& in) {
  RowGroup group;
  in.each_field([&](i64 id) {
    if (id == 1) in.each_item([&] { group.chunks.push_back(chunk(in)); });
    if (id == 3) group.rows = in.integer();
  });
  return group;
}

void key_and_value(ThriftReader& in, Footer& footer) {
  std::string_view key;
  std::string_view value;
  in.each_field([&](i64 id) {
    if (id == 1) key = in.binary();
    if (id == 2) value = in.binary();
  });
  if (key == "ARROW:schema") footer.arrow_schema = value;
}

}  // namespace

Footer parse_footer(std::string_view bytes) {
  Cursor cursor(bytes);
  ThriftReader in(cursor);
  Footer footer;
  in.each_field([&](i64 id) {
    switch (id) {
      case 2: in.each_item([&] { footer.nodes.push_back(node(in)); }); break;
      case 4: in.each_item([&] { footer.groups.push_back(row_group(in)); }); break;
      case 5: in.each_item([&] { key_and_value(in, footer); }); break;
      case 6: footer.faults = faults_of(in.binary()); break;
      case 7: in.each_item([&] { footer.ordered.push_back(in.choice() == 1); }); break;
      default: break;
    }
  });
  return footer;
}

}  // namespace sluice::io::parquet
