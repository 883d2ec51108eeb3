#include "io/c_data/decode.h"

#include <array>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "io/failures.h"
#include "io/half_float.h"
#include "io/require_keys.h"
#include "io/require_utf8.h"
#include "storage/encode/encode.h"
#include "types/blob_text.h"
#include "types/infinite_time.h"
#include "types/packed.h"
#include "types/period.h"

namespace sluice::io {
namespace {

// Producers need not align their buffers.
template <typename T>
T load(const void* buffer, size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + (index * sizeof(T)), sizeof(T));
  return value;
}

bool bit_at(const void* bits, size_t index) {
  return ((load<u8>(bits, index / 8) >> (index % 8)) & 1) != 0;
}

const void* validity_of(const ArrowArray& array) {
  return array.null_count == 0 ? nullptr : array.buffers[0];
}

size_t total_rows(std::span<const ArraySlice> slices) {
  size_t rows = 0;
  for (const ArraySlice& slice : slices) rows += slice.rows;
  return rows;
}

// Sets `out[row] = read(index)`. A NULL row's bytes may be anything, so it gets `blank` unread.
template <typename T, typename Read>
void read_rows(const ArraySlice& slice, T* out, T blank, Read read) {
  const auto [array, first, rows] = slice;
  if (const void* const validity = validity_of(*array)) {
    for (size_t row = 0; row < rows; ++row) {
      out[row] = bit_at(validity, first + row) ? read(first + row) : blank;
    }
  } else {
    for (size_t row = 0; row < rows; ++row) out[row] = read(first + row);
  }
}

template <typename Body>
void with_integer_layout(Layout layout, Body body) {
  switch (layout) {
    case Layout::Int8: return body(std::int8_t{});
    case Layout::Int16: return body(std::int16_t{});
    case Layout::Int32: return body(i32{});
    case Layout::UInt8: return body(u8{});
    case Layout::UInt16: return body(u16{});
    case Layout::UInt32: return body(u32{});
    case Layout::UInt64: return body(u64{});
    default: return body(i64{});
  }
}

i128 load_wide(const ArrowType& type, const void* data, size_t index) {
  switch (type.layout) {
    case Layout::Int32: return load<i32>(data, index);
    case Layout::Int64: return load<i64>(data, index);
    case Layout::Int128: return load<i128>(data, index);
    default: {
      const auto [low, high] = load<std::array<i128, 2>>(data, index);
      if (high != (low < 0 ? -1 : 0)) fail_out_of_range(type.type);
      return low;
    }
  }
}

// Decimals and other units of time can hold values that their SQL type cannot.
template <typename T>
void read_checked(const ArrowType& type, const ArraySlice& slice, T* out) {
  const void* const data = slice.array->buffers[1];
  const Interval range = type.type.range();
  read_rows(slice, out, T{}, [&](size_t index) {
    i128 value = load_wide(type, data, index);
    if (type.type.is_temporal() && is_infinite(static_cast<i64>(value), TypeId::Timestamp))
      return T{value < 0 ? -infinity_of(type.type) : infinity_of(type.type)};
    value *= type.multiplier;
    if (type.divisor != 1) {
      const auto stored = static_cast<i64>(value);
      value =
          type.type.id == TypeId::Date ? floor_div(stored, type.divisor) : stored / type.divisor;
    }
    if (value < range.low || value > range.high) fail_out_of_range(type.type);
    return static_cast<T>(value);
  });
}

Span span_at(Layout layout, const void* data, size_t index) {
  if (layout == Layout::Months) return {load<i32>(data, index)};
  const bool has_months = layout == Layout::MonthsDaysAndNanos;
  const i64 days = load<i32>(data, has_months ? (4 * index) + 1 : 2 * index);
  const i64 rest = has_months ? load<i64>(data, (2 * index) + 1) / kNanosPerMicro
                              : i64{load<i32>(data, (2 * index) + 1)} * 1000;
  const i128 micros = (i128{days} * kMicrosPerDay) + rest;
  if (micros != static_cast<i64>(micros)) fail_out_of_range(TypeId::Period);
  return {has_months ? load<i32>(data, 4 * index) : 0, static_cast<i64>(micros)};
}

template <typename T>
void read_values(const ArrowType& type, const ArraySlice& slice, T* out) {
  const void* const data = slice.array->buffers[1];
  if (type.type.id == TypeId::Period) {
    read_rows(slice, out, T{}, [&](size_t index) {
      return static_cast<T>(period_of(span_at(type.layout, data, index)));
    });
  } else if (type.layout == Layout::Bits) {
    read_rows(slice, out, T{}, [data](size_t index) { return T{bit_at(data, index)}; });
  } else if (type.type.id == TypeId::Boolean) {
    read_rows(slice, out, T{}, [data](size_t index) { return T{load<u8>(data, index) != 0}; });
  } else if (type.type.id == TypeId::Decimal || type.type.id == TypeId::Time ||
             type.multiplier != type.divisor) {
    read_checked(type, slice, out);
  } else {
    with_integer_layout(type.layout, [&]<typename Stored>(Stored) {
      read_rows(slice, out, T{},
                [data](size_t index) { return static_cast<T>(load<Stored>(data, index)); });
    });
  }
}

void read_values(const ArrowType& type, const ArraySlice& slice, double* out) {
  const void* const data = slice.array->buffers[1];
  if (type.layout == Layout::Double) {
    read_rows(slice, out, 0.0, [data](size_t index) { return load<double>(data, index); });
  } else if (type.layout == Layout::Float) {
    read_rows(slice, out, 0.0, [data](size_t index) { return double{load<float>(data, index)}; });
  } else {
    read_rows(slice, out, 0.0,
              [data](size_t index) { return half_to_double(load<u16>(data, index)); });
  }
}

template <typename Offset>
std::string_view text_at(const void* const* buffers, size_t index) {
  const auto begin = load<Offset>(buffers[1], index);
  const auto end = load<Offset>(buffers[1], index + 1);
  return {static_cast<const char*>(buffers[2]) + begin, static_cast<size_t>(end - begin)};
}

// A view is a length, then either the text itself or a prefix, a buffer's number and an offset.
std::string_view view_at(const void* const* buffers, size_t index) {
  constexpr size_t kViewBytes = 16;
  constexpr u32 kLongestInline = 12;
  const char* const view = static_cast<const char*>(buffers[1]) + (index * kViewBytes);
  const auto [length, prefix, buffer, offset] = load<std::array<u32, 4>>(view, 0);
  if (length <= kLongestInline) return {view + sizeof(length), length};
  return {static_cast<const char*>(buffers[2 + buffer]) + offset, length};
}

void read_values(const ArrowType& type, const ArraySlice& slice, std::string_view* out) {
  const void* const* const buffers = slice.array->buffers;
  if (type.layout == Layout::Utf8) {
    read_rows(slice, out, {}, [buffers](size_t index) { return text_at<i32>(buffers, index); });
  } else if (type.layout == Layout::LargeUtf8) {
    read_rows(slice, out, {}, [buffers](size_t index) { return text_at<i64>(buffers, index); });
  } else if (type.layout == Layout::FixedBytes) {
    read_rows(slice, out, {}, [buffers, width = type.width](size_t index) {
      return std::string_view(static_cast<const char*>(buffers[1]) + (index * width), width);
    });
  } else {
    read_rows(slice, out, {}, [buffers](size_t index) { return view_at(buffers, index); });
  }
}

Vector decode_child(const ArrowType& type, const ArrowArray& array, size_t first, size_t rows);

// Where a row's items start and end in its children.
std::pair<u64, u64> extent_at(const ArrowType& type, const void* const* buffers, size_t index) {
  const bool is_large = type.layout == Layout::LargeList || type.layout == Layout::LargeListView;
  const auto number = [&](size_t buffer, size_t at) {
    return static_cast<u64>(is_large ? load<i64>(buffers[buffer], at)
                                     : load<i32>(buffers[buffer], at));
  };
  switch (type.layout) {
    case Layout::Struct: return {index, index + 1};
    case Layout::FixedList: return {u64{index} * type.width, u64{index + 1} * type.width};
    case Layout::List:
    case Layout::LargeList: return {number(1, index), number(1, index + 1)};
    default: return {number(1, index), number(1, index) + number(2, index)};
  }
}

void read_nested(const ArrowType& type, const ArraySlice& slice, Vector& values, size_t first_row) {
  std::vector<std::pair<u64, u64>> extents(slice.rows);
  read_rows(slice, extents.data(), {},
            [&](size_t index) { return extent_at(type, slice.array->buffers, index); });
  u64 least = UINT64_MAX;
  u64 most = 0;
  for (const auto& [begin, end] : extents) {
    if (begin > end) fail(ErrorKind::Data, "a list ends before it starts");
    if (begin != end) least = std::min(least, begin);
    if (begin != end) most = std::max(most, end);
  }
  std::vector<Vector> children;
  for (size_t at = 0; most != 0 && at < type.children.size(); ++at) {
    if (std::cmp_greater_equal(at, slice.array->n_children) ||
        std::cmp_greater(most, slice.array->children[at]->length))
      fail(ErrorKind::Data, "a nested value lies outside its children");
    children.push_back(decode_child(type.children[at], *slice.array->children[at],
                                    static_cast<size_t>(least), static_cast<size_t>(most - least)));
  }
  packed::Bytes bytes;
  for (size_t row = first_row; const auto& [begin, end] : extents) {
    bytes.clear();
    for (u64 item = begin; item < end; ++item) {
      for (const Vector& child : children)
        packed::put(bytes, child, static_cast<size_t>(item - least));
    }
    if (type.type.id == TypeId::Map) require_keys(bytes);
    values.values<std::string_view>()[row++] = values.store(bytes);
  }
}

Vector places_of_labels(Type type, const Vector& texts) {
  Vector places(type, texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    const auto place = type.find_label(texts.values<std::string_view>()[row]);
    if (texts.valid(row) && !place) fail(ErrorKind::Data, "a value is no label of its ENUM");
    places.values<i64>()[row] = static_cast<i64>(place.value_or(0));
    if (!texts.valid(row)) places.writable_states()[row] = State::Null;
  }
  return places;
}

// Text rows view the slices' memory.
Vector decode(const ArrowType& type, std::span<const ArraySlice> slices) {
  if (type.type.id == TypeId::Enum)
    return places_of_labels(type.type, decode({TypeId::Text, type.layout}, slices));
  if (type.layout == Layout::Nothing) return Vector::nulls(type.type, total_rows(slices));
  Vector values(type.type, total_rows(slices));
  size_t done = 0;
  for (const ArraySlice& slice : slices) {
    if (type.type.is_nested()) {
      read_nested(type, slice, values, done);
    } else {
      with_storage(type.type.storage(), [&]<typename T>(T) {
        read_values(type, slice, values.values<T>().data() + done);
      });
    }
    if (validity_of(*slice.array) != nullptr) {
      read_rows(slice, values.writable_states().data() + done, State::Null,
                [](size_t) { return State::Valid; });
    }
    done += slice.rows;
  }
  if (type.type.id == TypeId::Uuid) {
    for (std::string_view& bytes : values.values<std::string_view>())
      bytes = values.store(uuid_of_bytes(bytes));
  }
  return values;
}

bool same_memory(const ArrowArray& a, const ArrowArray& b) {
  return a.n_children == 0 && a.length == b.length && a.offset == b.offset &&
         std::equal(a.buffers, a.buffers + a.n_buffers, b.buffers, b.buffers + b.n_buffers);
}

// The slice's dictionary begins at entry `base` of those gathered for the column.
void read_indices(Layout layout, const ArraySlice& slice, size_t base, i32* out) {
  const void* const data = slice.array->buffers[1];
  const auto entries = static_cast<u64>(slice.array->dictionary->length);
  if (base + entries > std::numeric_limits<i32>::max()) {
    fail(ErrorKind::Unsupported, "a dictionary has 2^31 entries or more");
  }
  with_integer_layout(layout, [&]<typename Stored>(Stored) {
    u32 strays = 0;
    read_rows(slice, out, -1, [&](size_t index) {
      const auto entry = static_cast<u64>(load<Stored>(data, index));
      strays |= static_cast<u32>(entry >= entries);
      return static_cast<i32>(base + entry);
    });
    if (strays != 0) fail(ErrorKind::Data, "an index lies outside its dictionary");
  });
}

// An entry for each row that has one, to which `indices` then point.
std::vector<ArraySlice> entries_of_rows(std::span<const ArraySlice> dictionaries,
                                        std::span<i32> indices) {
  std::vector<ArraySlice> entries;
  // Rows use the dictionaries in order.
  size_t base = 0;
  for (i32& index : indices) {
    if (index < 0) continue;
    const auto entry = static_cast<size_t>(index);
    while (entry - base >= dictionaries.front().rows) {
      base += dictionaries.front().rows;
      dictionaries = dictionaries.subspan(1);
    }
    index = static_cast<i32>(entries.size());
    entries.push_back({dictionaries.front().array, dictionaries.front().first + entry - base, 1});
  }
  return entries;
}

struct Indexed {
  Vector entries;
  Buffer<i32> indices;  // -1 for NULL.
};

Indexed decode_indexed(const ArrowType& type, Layout index_layout,
                       std::span<const ArraySlice> slices) {
  std::vector<ArraySlice> dictionaries;
  Buffer<i32> indices(total_rows(slices));
  size_t base = 0;
  size_t done = 0;
  for (const ArraySlice& slice : slices) {
    const ArrowArray& dictionary = *slice.array->dictionary;
    if (dictionaries.empty() || !same_memory(*dictionaries.back().array, dictionary)) {
      if (!dictionaries.empty()) base += dictionaries.back().rows;
      dictionaries.push_back({&dictionary, static_cast<size_t>(dictionary.offset),
                              static_cast<size_t>(dictionary.length)});
    }
    read_indices(index_layout, slice, base, indices.data() + done);
    done += slice.rows;
  }
  // Every piece of a column may share one huge dictionary, and must not pay for all of it.
  if (total_rows(dictionaries) > 4 * indices.size()) {
    dictionaries = entries_of_rows(dictionaries, indices);
  }
  return {decode(type, dictionaries), std::move(indices)};
}

Vector decode_child(const ArrowType& type, const ArrowArray& array, size_t first, size_t rows) {
  const std::array slices = {ArraySlice{&array, first + static_cast<size_t>(array.offset), rows}};
  Indexed child = type.index_layout ? decode_indexed(type, *type.index_layout, slices)
                                    : Indexed{decode(type, slices)};
  require_utf8(child.entries);
  if (!type.index_layout) return std::move(child.entries);
  Buffer<u32> places(rows);
  std::ranges::transform(child.indices, places.begin(),
                         [&](i32 index) { return index < 0 ? child.entries.size() : index; });
  child.entries.append(Vector::nulls(type.type, 1));
  return child.entries.take(places);
}

ColumnPtr encode_indexed(const ArrowType& type, Layout index_layout,
                         std::span<const ArraySlice> slices, Workers& workers) {
  const auto [entries, indices] = decode_indexed(type, index_layout, slices);
  return encode_column(entries, indices, workers);
}

}  // namespace

Vector decode_slice(const ArrowType& type, const ArraySlice& slice) {
  return decode(type, {&slice, 1});
}

bool holds_null(const ArraySlice& slice) {
  const void* const validity = validity_of(*slice.array);
  for (size_t row = 0; validity != nullptr && row < slice.rows; ++row) {
    if (!bit_at(validity, slice.first + row)) return true;
  }
  return false;
}

ColumnPtr encode_slices(const ArrowType& type, std::span<const ArraySlice> slices,
                        Workers& workers) {
  ColumnPtr column = type.index_layout ? encode_indexed(type, *type.index_layout, slices, workers)
                                       : encode_column(decode(type, slices), workers);
  require_utf8(*column, workers);
  return column;
}

}  // namespace sluice::io
