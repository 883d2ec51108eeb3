#include <array>
#include <cerrno>
#include <cstring>
#include <deque>
#include <limits>

#include "base/error.h"
#include "base/vectorised.h"
#include "io/c_data/format.h"
#include "io/c_data/owned.h"
#include "io/io.h"
#include "text/characters.h"
#include "text/corpus.h"
#include "types/packed.h"
#include "types/period.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

// Each thread converts this many ahead of the reader.
constexpr u64 kRowsForThread = u64{1} << 17;

// A consumer may move a child out and release it alone, so every node owns its own memory.
template <typename Raw>
struct Children {
  std::vector<Owned<Raw>> nodes;
  std::vector<Raw*> pointers;

  explicit Children(size_t count) : nodes(count) {
    for (Owned<Raw>& node : nodes) pointers.push_back(node.get());
  }
};

struct SchemaMemory {
  std::string format;
  std::string name;
  Children<ArrowSchema> children{0};
};

struct ArrayMemory {
  std::shared_ptr<const Rows> rows;  // Values that are already in Arrow's layout are not copied.
  Vector own;                        // Or these, of a nested value's child.
  Buffer<u8> validity;
  Buffer<u8> values;
  Buffer<char> text;
  std::array<const void*, 3> buffers{};
  Children<ArrowArray> children{0};
};

struct StreamMemory {
  std::shared_ptr<const Rows> rows;
  std::shared_ptr<Workers> workers;  // The connection's may be busy, or gone.
  size_t next_batch = 0;
  std::deque<Owned<ArrowArray>> ready;
};

template <typename Memory, typename Raw>
void release(Raw* raw) {
  delete static_cast<Memory*>(raw->private_data);
  raw->release = nullptr;
}

ArrowSchema make_schema(SchemaMemory contents) {
  auto* const memory = new SchemaMemory(std::move(contents));
  return {.format = memory->format.c_str(),
          .name = memory->name.c_str(),
          .flags = ARROW_FLAG_NULLABLE,
          .n_children = static_cast<i64>(memory->children.nodes.size()),
          .children = memory->children.pointers.data(),
          .release = release<SchemaMemory>,
          .private_data = memory};
}

ArrowSchema export_field(Type type, std::string name, bool is_nullable = true) {
  const bool is_map = type.id == TypeId::Map;
  const bool has_items = is_map || type.id == TypeId::List;
  Children<ArrowSchema> children(has_items ? 1 : type.children().size());
  for (size_t at = 0; at < children.nodes.size(); ++at) {
    *children.pointers[at] = has_items
                                 ? export_field(type.element(), is_map ? "entries" : "l", !is_map)
                                 : export_field(type.children()[at].type, type.children()[at].name,
                                                is_nullable || at != 0);
  }
  ArrowSchema schema = make_schema({format_of(type), std::move(name), std::move(children)});
  if (!is_nullable) schema.flags = 0;
  return schema;
}

ArrowSchema export_schema(const Schema& schema) {
  Children<ArrowSchema> children(schema.size());
  for (size_t column = 0; column < schema.size(); ++column) {
    *children.pointers[column] = export_field(schema[column].type, schema[column].name);
  }
  return make_schema({"+s", "", std::move(children)});
}

template <typename T, typename IsSet>
const void* pack_bits(Buffer<u8>& bytes, std::span<const T> items, IsSet is_set) {
  bytes.resize((items.size() / 8) + 1);
  Buffer<u64> truths(bytes.size());
  truths.back() = 0;
  transform_each(items.size(), reinterpret_cast<u8*>(truths.data()), is_set, items.data());
  transform_each(
      bytes.size(), bytes.data(), [](u64 eight) { return low_bits_of_bytes(eight); },
      truths.data());
  return bytes.data();
}

template <typename To, typename From>
const void* convert(std::span<const From> values, Buffer<u8>& bytes) {
  bytes.resize(values.size() * sizeof(To));
  u8* const out = bytes.data();
  for (size_t row = 0; row < values.size(); ++row) {
    const auto value = static_cast<To>(values[row]);
    std::memcpy(out + (row * sizeof(To)), &value, sizeof(To));
  }
  return out;
}

const void* pack_text(const Vector& values, ArrayMemory& memory) {
  constexpr size_t kAhead = 32;
  const auto texts = values.values<std::string_view>();
  Buffer<i32> offsets(texts.size() + 1);
  offsets[0] = 0;
  for (size_t row = 0; row < texts.size(); ++row)
    offsets[row + 1] = offsets[row] + (values.valid(row) ? static_cast<i32>(texts[row].size()) : 0);
  memory.text.resize(static_cast<size_t>(offsets.back()) + 1);
  for (size_t row = 0; row < texts.size(); ++row) {
    // A sorted or filtered column's texts lie all over its dictionary.
    text::prefetch(texts[std::min(row + kAhead, texts.size() - 1)]);
    if (values.valid(row)) text::copy_text(texts[row], memory.text.data() + offsets[row]);
  }
  memory.buffers[2] = memory.text.data();
  return convert<i32, i32>(offsets, memory.values);
}

const void* export_periods(const Vector& values, ArrayMemory& memory) {
  Buffer<i64> words;
  for (const i128 period : values.values<i128>()) {
    const Span span = span_in(period);
    words.push_back(static_cast<i64>((static_cast<u64>(span.micros / kMicrosPerDay) << 32) |
                                     static_cast<u32>(span.months)));
    words.push_back(span.micros % kMicrosPerDay * kNanosPerMicro);
  }
  return convert<i64, i64>(words, memory.values);
}

ArrowArray export_column(const Vector& values, std::shared_ptr<const Rows> owner);

// Returns a list's offsets.
const void* export_children(const Vector& values, ArrayMemory& memory) {
  std::vector<Vector> children;
  const void* offsets = nullptr;
  if (values.type().id == TypeId::Struct) {
    children = packed::fields_of(values);
  } else {
    packed::Flat flat(values);
    offsets = convert<i32, size_t>(flat.starts, memory.values);
    children.push_back(std::move(flat.items));
  }
  memory.children = Children<ArrowArray>(children.size());
  for (size_t at = 0; at < children.size(); ++at) {
    ArrowArray& child = *memory.children.pointers[at] = export_column(children[at], memory.rows);
    static_cast<ArrayMemory*>(child.private_data)->own = std::move(children[at]);
  }
  return offsets;
}

const void* export_values(const Vector& values, ArrayMemory& memory) {
  switch (values.type().id) {
    case TypeId::Boolean:
      return pack_bits(memory.values, values.values<i64>(), [](i64 truth) { return truth != 0; });
    case TypeId::TinyInt:
    case TypeId::UTinyInt: return convert<u8>(values.values<i64>(), memory.values);
    case TypeId::SmallInt:
    case TypeId::USmallInt: return convert<u16>(values.values<i64>(), memory.values);
    case TypeId::Null:
    case TypeId::Integer:
    case TypeId::UInteger:
    case TypeId::Date: return convert<u32>(values.values<i64>(), memory.values);
    case TypeId::UBigInt: return convert<u64>(values.values<i128>(), memory.values);
    case TypeId::Float: return convert<float>(values.values<double>(), memory.values);
    case TypeId::Double: return values.values<double>().data();
    case TypeId::Period: return export_periods(values, memory);
    case TypeId::Blob:
    case TypeId::Uuid:
    case TypeId::Json:
    case TypeId::Text: return pack_text(values, memory);
    case TypeId::List:
    case TypeId::Struct:
    case TypeId::Map: return export_children(values, memory);
    case TypeId::HugeInt:
    case TypeId::Decimal:
      if (values.type().storage() == Storage::Wide) return values.values<i128>().data();
      return convert<i128>(values.values<i64>(), memory.values);
    default: return values.values<i64>().data();
  }
}

ArrowArray export_column(const Vector& values, std::shared_ptr<const Rows> owner) {
  auto memory = std::make_unique<ArrayMemory>();
  memory->rows = std::move(owner);
  const i64 nulls = vectorised([states = values.states()] {
    u32 count = 0;
    for (const State state : states) count += state == State::Null ? 1 : 0;
    return count;
  });
  if (nulls != 0) {
    memory->buffers[0] = pack_bits(memory->validity, values.states(),
                                   [](State state) { return state == State::Valid; });
  }
  memory->buffers[1] = export_values(values, *memory);
  const Type type = values.type();
  const i64 buffers = type.is_bytes() && !type.is_nested() ? 3 : 2;
  return {.length = static_cast<i64>(values.size()),
          .null_count = nulls,
          .n_buffers = type.id == TypeId::Struct ? 1 : buffers,
          .n_children = static_cast<i64>(memory->children.nodes.size()),
          .buffers = memory->buffers.data(),
          .children = memory->children.pointers.data(),
          .release = release<ArrayMemory>,
          .private_data = memory.release()};
}

ArrowArray export_batch(const Batch& batch, const std::shared_ptr<const Rows>& owner) {
  auto memory = std::make_unique<ArrayMemory>();
  memory->children = Children<ArrowArray>(batch.columns.size());
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    *memory->children.pointers[column] = export_column(batch.columns[column], owner);
  }
  return {.length = static_cast<i64>(batch.rows),
          .n_buffers = 1,
          .n_children = static_cast<i64>(batch.columns.size()),
          .buffers = memory->buffers.data(),
          .children = memory->children.pointers.data(),
          .release = release<ArrayMemory>,
          .private_data = memory.release()};
}

// Threads convert some batches ahead of the reader.
ArrowArray export_next(StreamMemory& stream) {
  const u64 wave = stream.workers->size() == 1 ? 1 : stream.workers->size() * kRowsForThread;
  std::vector<const Batch*> batches;
  const std::vector<Batch>& all = stream.rows->batches;
  for (u64 rows = 0; stream.ready.empty() && rows < wave && stream.next_batch < all.size();) {
    const Batch& batch = all[stream.next_batch++];
    if (batch.rows != 0) batches.push_back(&batch);
    rows += batch.rows;
  }
  stream.ready.resize(stream.ready.size() + batches.size());
  stream.workers->for_each(batches.size(), [&](size_t index, unsigned) {
    *stream.ready[index].get() = export_batch(*batches[index], stream.rows);
  });
  if (stream.ready.empty()) return {};
  const ArrowArray next = std::exchange(*stream.ready.front().get(), {});
  stream.ready.pop_front();
  return next;
}

// No exception may cross the C interface. After `require_fit`, only memory or threads can
// run out.
template <typename Body>
int error_code_of(ArrowArrayStream* stream, Body body) {
  try {
    body(*static_cast<StreamMemory*>(stream->private_data));
    return 0;
  } catch (const std::exception&) {
    return ENOMEM;
  }
}

bool has_huge_integers(Type type) {
  return type.id == TypeId::HugeInt ||
         std::ranges::any_of(type.children(), has_huge_integers, &TypeChild::type);
}

void require_fit(const Field& field, const Vector& values) {
  const Type type = values.type();
  if (type.id == TypeId::Struct && has_huge_integers(type)) {
    for (const Vector& child : packed::fields_of(values)) require_fit(field, child);
  } else if (type.is_nested() && has_huge_integers(type)) {
    require_fit(field, packed::Flat(values).items);
  }
  if (type.id == TypeId::HugeInt) {
    static constexpr u128 kLimit = power_of_ten(kMostDigits);
    for (size_t row = 0; row < values.size(); ++row) {
      if (!values.valid(row) || magnitude(values.integer(row)) < kLimit) continue;
      fail(ErrorKind::Data,
           "column \"{}\": {} does not fit Arrow's decimal128(38, 0); cast it to VARCHAR or DOUBLE",
           field.name, to_text(values, row));
    }
  } else if (type.is_bytes()) {
    u64 bytes = 0;
    for (const std::string_view text : values.values<std::string_view>()) bytes += text.size();
    if (bytes > std::numeric_limits<i32>::max()) {
      fail(ErrorKind::Unsupported, "column \"{}\": one Arrow batch cannot hold {} bytes of text",
           field.name, bytes);
    }
  }
}

}  // namespace

void export_arrow(std::shared_ptr<const Rows> rows, ArrowArrayStream* out,
                  const SpareWorkers::Lender& threads) {
  auto workers =
      (rows_in(rows->batches) < 2 * kRowsForThread ? SpareWorkers::Lender() : threads).borrow();
  workers->for_each(rows->batches.size(), [&](size_t index, unsigned) {
    for (size_t column = 0; const Vector& values : rows->batches[index].columns)
      require_fit(rows->schema[column++], values);
  });
  out->get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return error_code_of(
        stream, [&](const StreamMemory& memory) { *schema = export_schema(memory.rows->schema); });
  };
  out->get_next = [](ArrowArrayStream* stream, ArrowArray* batch) {
    return error_code_of(stream, [&](StreamMemory& memory) { *batch = export_next(memory); });
  };
  out->get_last_error = [](ArrowArrayStream*) { return "out of memory"; };
  out->private_data = new StreamMemory{std::move(rows), std::move(workers)};
  out->release = release<StreamMemory>;
}

}  // namespace sluice::io
