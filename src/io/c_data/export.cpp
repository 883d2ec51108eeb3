#include <array>
#include <cerrno>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "io/c_data/format.h"
#include "io/c_data/owned.h"
#include "io/io.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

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
  CountedVector<u8> validity;
  CountedVector<u8> values;
  std::basic_string<char, std::char_traits<char>, CountedAllocator<char>> text;
  std::array<const void*, 3> buffers{};
  Children<ArrowArray> children{0};
};

struct StreamMemory {
  std::shared_ptr<const Rows> rows;
  size_t next_batch = 0;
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

ArrowSchema export_schema(const Schema& schema) {
  Children<ArrowSchema> children(schema.size());
  for (size_t column = 0; column < schema.size(); ++column) {
    *children.pointers[column] = make_schema({format_of(schema[column].type), schema[column].name});
  }
  return make_schema({"+s", "", std::move(children)});
}

template <typename IsSet>
const void* pack_bits(CountedVector<u8>& bytes, size_t count, IsSet is_set) {
  bytes.resize((count / 8) + 1);
  for (size_t row = 0; row < count; ++row) bytes[row / 8] |= (is_set(row) ? 1 : 0) << (row % 8);
  return bytes.data();
}

template <typename To, typename From>
const void* convert(std::span<const From> values, CountedVector<u8>& bytes) {
  bytes.resize(values.size() * sizeof(To));
  for (size_t row = 0; row < values.size(); ++row) {
    const auto value = static_cast<To>(values[row]);
    std::memcpy(&bytes[row * sizeof(To)], &value, sizeof(To));
  }
  return bytes.data();
}

const void* pack_text(const Vector& values, ArrayMemory& memory) {
  const auto texts = values.values<std::string_view>();
  std::vector<i32> offsets(texts.size() + 1);
  for (size_t row = 0; row < texts.size(); ++row) {
    if (values.valid(row)) memory.text += texts[row];
    offsets[row + 1] = static_cast<i32>(memory.text.size());
  }
  memory.buffers[2] = memory.text.data();
  return convert<i32, i32>(offsets, memory.values);
}

const void* export_values(const Vector& values, ArrayMemory& memory) {
  switch (values.type().id) {
    case TypeId::Boolean:
      return pack_bits(memory.values, values.size(),
                       [all = values.values<i64>()](size_t row) { return all[row] != 0; });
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
    case TypeId::Text: return pack_text(values, memory);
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
  const i64 nulls = std::ranges::count(values.states(), State::Null);
  if (nulls != 0) {
    memory->buffers[0] =
        pack_bits(memory->validity, values.size(), [&](size_t row) { return values.valid(row); });
  }
  memory->buffers[1] = export_values(values, *memory);
  return {.length = static_cast<i64>(values.size()),
          .null_count = nulls,
          .n_buffers = values.type().id == TypeId::Text ? 3 : 2,
          .buffers = memory->buffers.data(),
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

ArrowArray export_next(StreamMemory& stream) {
  while (stream.next_batch < stream.rows->batches.size()) {
    const Batch& batch = stream.rows->batches[stream.next_batch++];
    if (batch.rows != 0) return export_batch(batch, stream.rows);
  }
  return {};
}

// No exception may cross the C interface. After `require_fit`, only memory can run out.
template <typename Body>
int error_code_of(ArrowArrayStream* stream, Body body) {
  try {
    body(*static_cast<StreamMemory*>(stream->private_data));
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

void require_fit(const Field& field, const Vector& values) {
  if (field.type.id == TypeId::HugeInt) {
    static constexpr u128 kLimit = power_of_ten(kMostDigits);
    for (size_t row = 0; row < values.size(); ++row) {
      if (!values.valid(row) || magnitude(values.integer(row)) < kLimit) continue;
      fail(ErrorKind::Data,
           "column \"{}\": {} does not fit Arrow's decimal128(38, 0); cast it to VARCHAR or DOUBLE",
           field.name, to_text(values, row));
    }
  } else if (field.type.id == TypeId::Text) {
    u64 bytes = 0;
    for (const std::string_view text : values.values<std::string_view>()) bytes += text.size();
    if (bytes > std::numeric_limits<i32>::max()) {
      fail(ErrorKind::Unsupported, "column \"{}\": one Arrow batch cannot hold {} bytes of text",
           field.name, bytes);
    }
  }
}

}  // namespace

void export_arrow(std::shared_ptr<const Rows> rows, ArrowArrayStream* out) {
  for (const Batch& batch : rows->batches) {
    for (size_t column = 0; column < batch.columns.size(); ++column) {
      require_fit(rows->schema[column], batch.columns[column]);
    }
  }
  out->get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return error_code_of(
        stream, [&](const StreamMemory& memory) { *schema = export_schema(memory.rows->schema); });
  };
  out->get_next = [](ArrowArrayStream* stream, ArrowArray* batch) {
    return error_code_of(stream, [&](StreamMemory& memory) { *batch = export_next(memory); });
  };
  out->get_last_error = [](ArrowArrayStream*) { return "out of memory"; };
  out->private_data = new StreamMemory{std::move(rows)};
  out->release = release<StreamMemory>;
}

}  // namespace sluice::io
