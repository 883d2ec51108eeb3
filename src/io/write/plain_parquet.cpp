#include "io/write/plain_parquet.h"

#include <ostream>

#include "base/error.h"
#include "io/c_data/format.h"
#include "io/c_data/owned.h"
#include "io/write/plain_column.h"

namespace sluice::io {
namespace plain {
namespace {

constexpr std::string_view kMagic = "PAR1";

// A column or a part of one. A list's or a map's only child is the group that repeats.
struct Shape {
  enum class Kind : u8 { Leaf, Struct, List, Item };

  Kind kind = Kind::Leaf;
  Levels own;  // Where it is present. Only its repetition level counts for a repeat.
  size_t first_leaf = 0;
  size_t end_leaf = 0;
  std::vector<Shape> children;
};

class FileWriter {
 public:
  FileWriter(const ArrowSchema& schema, std::span<const std::string> names, std::ostream& out,
             Codec codec)
      : out_(out), codec_(codec) {
    elements_.push_back(ThriftStruct().text(4, "schema").int32(5, names.size()).bytes());
    for (const std::string& name : names) {
      columns_.push_back(
          add_field(*schema.children[columns_.size()], {name}, {}, Repetition::Optional));
    }
    out_ << kMagic;
  }

  void add(const ArrowArray& batch) {
    constexpr u64 kGroupRows = u64{1} << 20;
    if (batch.length == 0) return;
    for (size_t at = 0; at < columns_.size(); ++at) {
      for (i64 row = 0; row < batch.length; ++row)
        shred(columns_[at], *batch.children[at], row, {});
    }
    for (ColumnWriter& leaf : leaves_) leaf.end_page();
    group_rows_ += static_cast<u64>(batch.length);
    if (group_rows_ >= kGroupRows) end_row_group();
  }

  void finish() {
    if (group_rows_ != 0) end_row_group();
    ThriftStruct file;
    file.int32(1, 1).list(2, ThriftStruct::Kind::Struct, elements_).int64(3, rows_);
    file.list(4, ThriftStruct::Kind::Struct, groups_).text(6, "Sluice version " SLUICE_VERSION);
    std::string footer = file.bytes();
    append_bytes(footer, static_cast<u32>(footer.size()));
    out_ << footer << kMagic;
  }

 private:
  using Path = std::vector<std::string>;

  static Path below(Path path, const char* name) {
    path.emplace_back(name);
    return path;
  }

  void add_group(const Path& path, Repetition repetition, i64 children,
                 std::optional<Converted> converted = {}) {
    ThriftStruct group;
    group.int32(3, static_cast<u64>(repetition))
        .text(4, path.back())
        .int32(5, static_cast<u64>(children));
    if (converted) group.int32(6, static_cast<u64>(*converted));
    elements_.push_back(group.bytes());
  }

  Shape add_field(const ArrowSchema& field, const Path& path, Levels above, Repetition repetition) {
    const Type type = arrow_type_of(field).value().type;
    Shape shape{.own = above, .first_leaf = leaves_.size()};
    if (repetition == Repetition::Optional) ++shape.own.definition;
    if (type.id == TypeId::Struct) {
      shape.kind = Shape::Kind::Struct;
      add_group(path, repetition, field.n_children);
      for (const ArrowSchema* const child : std::span(field.children, field.n_children))
        shape.children.push_back(
            add_field(*child, below(path, child->name), shape.own, Repetition::Optional));
    } else if (type.is_nested()) {
      shape.kind = Shape::Kind::List;
      add_group(path, repetition, 1, type.id == TypeId::Map ? Converted::Map : Converted::List);
      shape.children.push_back(
          add_items(*field.children[0], path, shape.own, type.id == TypeId::Map));
    } else {
      elements_.push_back(
          leaves_.emplace_back(path, type, shape.own, codec_).schema_element(repetition));
    }
    shape.end_leaf = leaves_.size();
    return shape;
  }

  Shape add_items(const ArrowSchema& item, const Path& list, Levels levels, bool is_map) {
    ++levels.repetition;
    ++levels.definition;
    Shape shape{.kind = is_map ? Shape::Kind::Struct : Shape::Kind::Item, .own = levels};
    const Path path = below(list, is_map ? "key_value" : "list");
    add_group(path, Repetition::Repeated, is_map ? 2 : 1);
    if (is_map) {
      shape.children.push_back(
          add_field(*item.children[0], below(path, "key"), levels, Repetition::Required));
    }
    shape.children.push_back(add_field(is_map ? *item.children[1] : item,
                                       below(path, is_map ? "value" : "element"), levels,
                                       Repetition::Optional));
    return shape;
  }

  void add_absent(const Shape& shape, Levels levels) {
    for (size_t leaf = shape.first_leaf; leaf < shape.end_leaf; ++leaf)
      leaves_[leaf].add_absent(levels);
  }

  // `levels` are those that it gets if it is NULL.
  void shred(const Shape& shape, const ArrowArray& array, i64 index, Levels levels) {
    if (shape.kind == Shape::Kind::Item) return shred(shape.children[0], array, index, levels);
    const i64 row = array.offset + index;
    if (!is_present(array, row)) return add_absent(shape, levels);
    levels.definition = shape.own.definition;
    if (shape.kind == Shape::Kind::Leaf)
      return leaves_[shape.first_leaf].add_value(array, row, levels.repetition);
    if (shape.kind == Shape::Kind::Struct) {
      for (size_t at = 0; at < shape.children.size(); ++at)
        shred(shape.children[at], *array.children[at], row, levels);
      return;
    }
    const i32* const offsets = static_cast<const i32*>(array.buffers[1]) + row;
    if (offsets[0] == offsets[1]) return add_absent(shape, levels);
    const Shape& items = shape.children[0];
    levels.definition = items.own.definition;
    for (i64 item = offsets[0]; item < offsets[1]; ++item) {
      shred(items, *array.children[0], item, levels);
      levels.repetition = items.own.repetition;
    }
  }

  void end_row_group() {
    std::vector<std::string> chunks;
    u64 bytes = 0;
    for (ColumnWriter& leaf : leaves_) {
      bytes += leaf.plain_bytes();
      chunks.push_back(leaf.flush(position_, out_));
    }
    groups_.push_back(ThriftStruct()
                          .list(1, ThriftStruct::Kind::Struct, chunks)
                          .int64(2, bytes)
                          .int64(3, group_rows_)
                          .bytes());
    rows_ += std::exchange(group_rows_, 0);
  }

  std::ostream& out_;
  Codec codec_;
  std::vector<Shape> columns_;
  std::vector<ColumnWriter> leaves_;
  std::vector<std::string> elements_;
  std::vector<std::string> groups_;
  u64 position_ = kMagic.size();
  u64 rows_ = 0;
  u64 group_rows_ = 0;
};

}  // namespace
}  // namespace plain

// If the stream fails for more than want of memory, its maker throws that in this error's place.
void write_plain_parquet(ArrowArrayStream* rows, const std::vector<std::string>& names,
                         std::ostream& out, Codec codec) {
  Owned<ArrowSchema> schema;
  if (rows->get_schema(rows, schema.get()) != 0) throw std::bad_alloc();
  plain::FileWriter writer(*schema, names, out, codec);
  while (out) {
    Owned<ArrowArray> batch;
    if (rows->get_next(rows, batch.get()) != 0) throw std::bad_alloc();
    if (!batch) return writer.finish();
    writer.add(*batch);
  }
}

}  // namespace sluice::io
