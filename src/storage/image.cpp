#include "storage/image.h"

#include <cstring>

#include "base/error.h"

namespace sluice {
namespace {

constexpr std::string_view kHeader = "sluice image 3";

struct Writer {
  template <typename... Values>
  void put(const Values&... values) {
    (out.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  }
  void put_text(std::string_view text) {
    put(u64{text.size()});
    out += text;
  }
  // Another process numbers nested types otherwise, so their children are spelled out.
  void put_type(Type type) {
    put(type.id, type.precision, type.scale, u64{type.children().size()});
    for (const auto& [name, child] : type.children()) {
      put_text(name);
      if (type.id != TypeId::Enum) put_type(child);
    }
  }

  std::string out;
};

struct Reader {
  std::string_view take(u64 bytes) {
    if (bytes > rest.size()) fail(ErrorKind::Data, "a table's image is cut short");
    return std::exchange(rest, rest.substr(bytes)).substr(0, bytes);
  }
  template <typename T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }
  std::string_view get_text() { return take(get<u64>()); }
  Type get_type() {
    Type type(get<TypeId>());
    type.precision = get<u8>();
    type.scale = get<u8>();
    if (type.id == TypeId::Enum) {
      std::vector<std::string> labels(get<u64>());
      for (std::string& label : labels) label = get_text();
      return Type::enumeration(labels);
    }
    std::vector<TypeChild> children(get<u64>());
    for (TypeChild& child : children) child = {std::string(get_text()), get_type()};
    return type.is_nested() ? Type::nested_like(type, children) : type;
  }

  std::string_view rest;
};

void write_column(const Column& column, Writer& writer) {
  const Encoding& encoding = column.encoding();
  const u64 entries = encoding.dictionary ? encoding.dictionary->size() : 0;
  writer.put_type(encoding.type);
  writer.put(encoding.base, encoding.stride, encoding.max_code, encoding.null_code.has_value(),
             encoding.null_code.value_or(0), encoding.is_sorted, entries);
  const ExponentRange& exponents = column.exponents();
  writer.put(exponents.low, exponents.high, exponents.non_finite, exponents.negative_zero,
             exponents.gap);
  with_storage(encoding.type.storage(), [&]<typename T>(T) {
    for (size_t entry = 0; entry < entries; ++entry) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        writer.put_text(encoding.dictionary->values<T>()[entry]);
      } else {
        writer.put(encoding.dictionary->values<T>()[entry]);
      }
    }
  });
  writer.out.append(column.codes().data<char>(), size_t{column.rows()} * column.codes().width());
}

ColumnPtr read_column(Reader& reader, u32 rows, Workers& workers) {
  Encoding encoding{.type = reader.get_type(),
                    .base = reader.get<i128>(),
                    .stride = reader.get<u64>(),
                    .max_code = reader.get<u64>()};
  const bool is_nullable = reader.get<bool>();
  if (const u64 null_code = reader.get<u64>(); is_nullable) encoding.null_code = null_code;
  encoding.is_sorted = reader.get<bool>();
  Vector entries(encoding.type, reader.get<u64>());
  const ExponentRange exponents{reader.get<int>(), reader.get<int>(), reader.get<bool>(),
                                reader.get<bool>(), reader.get<int>()};
  with_storage(encoding.type.storage(), [&]<typename T>(T) {
    for (T& entry : entries.values<T>()) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        entry = entries.store(reader.get_text());
      } else {
        entry = reader.get<T>();
      }
    }
  });
  if (entries.size() != 0) encoding.dictionary = std::make_shared<Vector>(std::move(entries));
  const std::string_view bytes = reader.take(u64{rows} * encoding.width());
  Codes codes(encoding.width(), rows);
  std::memcpy(codes.data<char>(), bytes.data(), bytes.size());
  return std::make_shared<Column>(std::move(encoding), std::move(codes), exponents, workers);
}

}  // namespace

std::string write_image(Table& table, Workers& workers) {
  const std::vector<Segment> segments = table.scan({}, workers);
  Writer writer{std::string(kHeader)};
  writer.out.reserve(bytes_of(segments) + 4096);
  writer.put(u64{table.schema().size()}, u64{segments.size()});
  for (const Field& field : table.schema()) {
    writer.put_text(field.name);
    writer.put_type(field.type);
    writer.put_text(field.unsupported);
  }
  for (const Segment& segment : segments) {
    writer.put(segment.rows);
    for (const ColumnPtr& column : segment.columns) {
      writer.put(column != nullptr);
      if (column) write_column(*column, writer);
    }
  }
  return std::move(writer.out);
}

TablePtr read_image(std::string_view image, Workers& workers) {
  if (!image.starts_with(kHeader))
    fail(ErrorKind::Data, "a table comes from another release of Sluice");
  Reader reader{image.substr(kHeader.size())};
  Schema schema(reader.get<u64>());
  std::vector<Segment> segments(reader.get<u64>());
  for (Field& field : schema)
    field = {std::string(reader.get_text()), reader.get_type(), std::string(reader.get_text())};
  for (Segment& segment : segments) {
    segment = {reader.get<u32>(), std::vector<ColumnPtr>(schema.size())};
    for (ColumnPtr& column : segment.columns) {
      if (reader.get<bool>()) column = read_column(reader, segment.rows, workers);
    }
  }
  return make_table(std::move(schema), std::move(segments));
}

}  // namespace sluice
