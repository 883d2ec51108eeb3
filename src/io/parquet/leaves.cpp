#include "io/parquet/leaves.h"

#include <fmt/format.h>

#include <array>

#include "io/c_data/extensions.h"
#include "io/names.h"
#include "io/parquet/arrow_schema.h"

namespace sluice::io::parquet {
namespace {

using Kind = Annotation::Kind;
using Unit = Annotation::Unit;

Field unsupported(std::string name) { return {.unsupported = std::move(name)}; }

Field stored_type(Physical physical) {
  switch (physical) {
    case Physical::Boolean: return {.type = TypeId::Boolean};
    case Physical::Int32: return {.type = TypeId::Integer};
    case Physical::Int64: return {.type = TypeId::BigInt};
    case Physical::Int96: return {.type = TypeId::Timestamp};
    case Physical::Float: return {.type = TypeId::Float};
    case Physical::Double: return {.type = TypeId::Double};
    default: return {.type = TypeId::Blob};
  }
}

std::optional<Field> integer_type(const Annotation& annotation, Physical physical) {
  if (physical != (annotation.bits == 64 ? Physical::Int64 : Physical::Int32)) return std::nullopt;
  const auto either = [&](TypeId with_sign, TypeId without) {
    return Field{.type = annotation.is_signed ? with_sign : without};
  };
  switch (annotation.bits) {
    case 8: return either(TypeId::TinyInt, TypeId::UTinyInt);
    case 16: return either(TypeId::SmallInt, TypeId::USmallInt);
    case 32: return either(TypeId::Integer, TypeId::UInteger);
    case 64: return either(TypeId::BigInt, TypeId::UBigInt);
    default: return std::nullopt;
  }
}

std::optional<Field> decimal_type(const Annotation& annotation, Physical physical) {
  const i64 precision = annotation.precision;
  const i64 scale = annotation.scale;
  if (physical != Physical::Int32 && physical != Physical::Int64 && physical < Physical::Bytes) {
    return std::nullopt;
  }
  if (precision < 1 || precision > kMostDigits || scale < 0 || scale > precision) {
    // As it is named when it comes from Arrow.
    const std::string_view bits = precision > kMostDigits ? ",256" : "";
    return unsupported(fmt::format("DECIMAL({},{}{})", precision, scale, bits));
  }
  return Field{.type = Type::decimal(static_cast<int>(precision), static_cast<int>(scale))};
}

TypeId timestamp_type(const Annotation& annotation) {
  if (annotation.has_zone) return TypeId::TimestampTz;
  return annotation.unit == Unit::Nanos ? TypeId::TimestampNs : TypeId::Timestamp;
}

// Nothing if the annotation does not suit the stored type.
std::optional<Field> annotated_type(const Node& node, Physical physical) {
  const Annotation& annotation = node.annotation;
  const auto only_if = [](bool suits, TypeId type) {
    return suits ? std::optional(Field{.type = type}) : std::nullopt;
  };
  switch (annotation.kind) {
    case Kind::None: return stored_type(physical);
    case Kind::Null: return Field{.type = TypeId::Null};
    case Kind::Text: return only_if(physical == Physical::Bytes, TypeId::Text);
    case Kind::Date: return only_if(physical == Physical::Int32, TypeId::Date);
    case Kind::Half:
      return only_if(physical == Physical::FixedBytes && node.fixed_size == 2, TypeId::Float);
    case Kind::Integer: return integer_type(annotation, physical);
    case Kind::Decimal: return decimal_type(annotation, physical);
    case Kind::Time:
      return only_if(
          physical == (annotation.unit == Unit::Millis ? Physical::Int32 : Physical::Int64),
          TypeId::Time);
    case Kind::Uuid:
      return only_if(physical == Physical::FixedBytes && node.fixed_size == 16, TypeId::Uuid);
    case Kind::Interval:
      return only_if(physical == Physical::FixedBytes && node.fixed_size == 12, TypeId::Period);
    case Kind::Opaque: return only_if(physical >= Physical::Bytes, TypeId::Blob);
    case Kind::Timestamp:
      if (physical == Physical::Int96) return stored_type(physical);
      return only_if(physical == Physical::Int64 && annotation.unit >= Unit::Millis,
                     timestamp_type(annotation));
    default: return std::nullopt;
  }
}

Leaf leaf_of(const Node& node, Type type, size_t index) {
  const Physical physical = node.physical.value_or(Physical::Bytes);
  const std::array<size_t, 8> sizes = {1, 4, 8, 12, 4, 8, 0, node.fixed_size};
  if (physical == Physical::FixedBytes && static_cast<i32>(node.fixed_size) <= 0) {
    fail_as_damaged("a column's values have no size");
  }
  const bool is_time = node.annotation.kind == Kind::Time;
  const bool in_millis =
      (is_time || (physical == Physical::Int64 && node.annotation.kind == Kind::Timestamp)) &&
      node.annotation.unit == Unit::Millis;
  return {
      .index = index,
      .type = type,
      .physical = physical,
      .size = sizes.at(static_cast<size_t>(physical)),

      .multiplier = in_millis ? 1000 : 1,
      .divisor = (is_time || type.id == TypeId::TimestampTz) && node.annotation.unit == Unit::Nanos
                     ? 1000
                     : 1};
}

// Reads one column's nodes, which are all there, by the format's rules for older writers too.
class TreeReader {
 public:
  TreeReader(std::span<const Node> nodes, size_t first_leaf)
      : rest_(nodes), next_leaf_(first_leaf) {}

  // If `is_item`, the node is a repeated one whose list has been made.
  Tree read(u32 definition, u32 repetition, bool is_item = false) {
    const Node& node = rest_.front();
    Tree tree{.leaf = {next_leaf_}, .definition = definition, .repetition = repetition};
    if (++depth_ > kMostTypeLevels) {
      unsupported = fmt::format("of more than {} levels", kMostTypeLevels);
    } else if (node.repetition == Repetition::Repeated && !is_item) {
      tree.children.push_back(read(definition + 1, repetition + 1, true));
      tree.leaf.type = Type::list(tree.children[0].leaf.type);
    } else {
      rest_ = rest_.subspan(1);
      tree.definition += node.repetition == Repetition::Optional ? 1 : 0;
      node.physical ? read_leaf(node, *node.physical, tree) : read_group(node, tree);
    }
    --depth_;
    tree.end_leaf = next_leaf_;
    return tree;
  }

  std::string unsupported;  // The type of some part, which makes the trees meaningless.

 private:
  void read_leaf(const Node& node, Physical physical, Tree& tree) {
    const std::optional<Field> field = annotated_type(node, physical);
    if (!field || !field->unsupported.empty())
      unsupported =
          field ? field->unsupported : "of a Parquet annotation that does not suit its values";
    tree.leaf = leaf_of(node, field ? field->type : Type(), next_leaf_++);
    tree.leaf.value_level = tree.definition;
  }

  void read_group(const Node& node, Tree& tree) {
    const Kind kind = node.annotation.kind;
    if ((kind == Kind::List || kind == Kind::Map) && node.children == 1 &&
        rest_.front().repetition == Repetition::Repeated)
      return read_items(node, tree);
    if (node.children == 0) unsupported = "STRUCT without fields";
    Schema fields;
    for (u32 child = 0; child < node.children && unsupported.empty(); ++child) {
      const std::string name(rest_.front().name);
      fields.push_back(
          {name, tree.children.emplace_back(read(tree.definition, tree.repetition)).leaf.type});
    }
    if (unsupported.empty()) tree.leaf.type = struct_of_fields(std::move(fields));
  }

  // A map without values is a list of its keys.
  void read_items(const Node& list, Tree& tree) {
    const Node& repeated = rest_.front();
    const bool is_map = list.annotation.kind == Kind::Map;
    const bool only_wraps = repeated.children == 1 && !repeated.physical &&
                            rest_[1].repetition != Repetition::Repeated &&
                            (is_map || (repeated.name != "array" &&
                                        repeated.name != std::string(list.name) + "_tuple"));
    if (only_wraps) rest_ = rest_.subspan(1);
    const Type item =
        tree.children.emplace_back(read(tree.definition + 1, tree.repetition + 1, true)).leaf.type;
    const bool has_entries =
        is_map && !only_wraps && item.id == TypeId::Struct && item.children().size() == 2;
    tree.leaf.type = has_entries ? Type::map(item.children()[0].type, item.children()[1].type)
                                 : Type::list(item);
  }

  std::span<const Node> rest_;
  size_t next_leaf_;
  int depth_ = 0;
};

}  // namespace

Columns columns_of(const Footer& footer) {
  const std::vector<Node>& nodes = footer.nodes;
  if (nodes.empty()) fail_as_damaged("it has no schema");
  std::vector<ArrowField> arrow_fields = read_arrow_fields(footer.arrow_schema);
  if (arrow_fields.size() != nodes.front().children) arrow_fields.clear();
  Columns columns;
  size_t next = 1;
  size_t leaves = 0;
  for (size_t column = 0; column < nodes.front().children; ++column) {
    const size_t top = next;
    const size_t first_leaf = leaves;
    for (u64 left = 1; left != 0; --left, ++next) {
      if (next == nodes.size()) fail_as_damaged("its schema ends too soon");
      left += nodes[next].children;
      leaves += nodes[next].physical ? 1 : 0;
    }
    TreeReader reader{std::span(nodes).subspan(top), first_leaf};
    Leaf& leaf = columns.trees.emplace_back(reader.read(0, 0)).leaf;
    Field field =
        reader.unsupported.empty() ? Field{.type = leaf.type} : unsupported(reader.unsupported);
    const ArrowField arrow = arrow_fields.empty() ? ArrowField() : arrow_fields[column];
    if (arrow.extension == kPandasPeriod) field = unsupported(std::string(kPandasPeriodName));
    const bool is_duration = field.type == TypeId::BigInt && arrow.duration_nanos != 0;
    if (is_duration) field.type = TypeId::Interval;
    field.name = nodes[top].name.empty() ? fmt::format("v{}", column) : nodes[top].name;
    leaf.type = field.type;
    if (is_duration) {
      leaf.multiplier = std::max<i64>(arrow.duration_nanos / 1000, 1);
      leaf.divisor = std::max<i64>(1000 / arrow.duration_nanos, 1);
    }
    columns.schema.push_back(std::move(field));
  }
  for (const RowGroup& group : footer.groups) {
    if (group.chunks.size() != leaves) fail_as_damaged("a row group does not match the schema");
  }
  make_names_distinct(columns.schema);
  return columns;
}

}  // namespace sluice::io::parquet
