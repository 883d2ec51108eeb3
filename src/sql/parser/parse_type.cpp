#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"
#include "storage/catalog.h"
#include "types/keywords.h"

namespace sluice::sql {
namespace {

struct TypeNames {
  TypeId id;
  WordList names;
  bool quoted;  // In the default name of a column.
};

constexpr std::array kTypes = {
    TypeNames{TypeId::Double, {"double float8"}, true},
    TypeNames{TypeId::Integer, {"integer int int4 int32 signed"}, false},
    TypeNames{TypeId::BigInt, {"bigint int8 int64 long"}, false},
    TypeNames{TypeId::Date, {"date"}, true},
    TypeNames{TypeId::Timestamp, {"timestamp datetime timestamp_us"}, false},
    TypeNames{TypeId::Text, {"varchar text string char character bpchar nvarchar"}, false},
    TypeNames{TypeId::Decimal, {"decimal numeric dec"}, false},
    TypeNames{TypeId::Float, {"float real float4"}, false},
    TypeNames{TypeId::Boolean, {"boolean bool logical"}, false},
    TypeNames{TypeId::TinyInt, {"tinyint int1"}, true},
    TypeNames{TypeId::SmallInt, {"smallint int2 int16 short"}, false},
    TypeNames{TypeId::HugeInt, {"hugeint int128"}, true},
    TypeNames{TypeId::UTinyInt, {"utinyint uint8"}, true},
    TypeNames{TypeId::USmallInt, {"usmallint uint16"}, true},
    TypeNames{TypeId::UInteger, {"uinteger uint32"}, true},
    TypeNames{TypeId::UBigInt, {"ubigint uint64"}, true},
    TypeNames{TypeId::TimestampNs, {"timestamp_ns"}, true},
    TypeNames{TypeId::TimestampTz, {"timestamptz"}, true},
    TypeNames{TypeId::Interval, {"interval"}, false},
    TypeNames{TypeId::Time, {"time"}, false},
    TypeNames{TypeId::Blob, {"blob bytea binary varbinary"}, true},
    TypeNames{TypeId::Uuid, {"uuid guid"}, true},
    TypeNames{TypeId::Json, {"json"}, true},
};

constexpr WordList kOtherTypes{
    "bignum bit bitstring geometry list time_ns timestamp_ms timestamp_s timetz uhugeint "
    "uint128 union variant varint"};

const TypeNames* find_type(std::string_view name) {
  const std::string folded = fold_name(name);
  const auto found = std::ranges::find_if(
      kTypes, [&](const TypeNames& type) { return type.names.contains(folded); });
  return found == kTypes.end() ? nullptr : &*found;
}

// An earlier statement of the script may create it, so until then its name is an ENUM's label.
Type type_to_resolve(const std::string& name) {
  Type type = Type::enumeration({&name, 1});
  type.scale = 1;
  return type;
}

syntax::Node parse_enum(TokenStream& tokens, size_t offset) {
  std::vector<std::string> labels;
  tokens.expect("(");
  do {
    if (tokens.peek().kind != TokenKind::String) tokens.fail("a string");
    labels.push_back(tokens.take_text().text);
  } while (list_continues(tokens));
  tokens.expect(")");
  const Type type = placed_at(offset, [&] { return Type::enumeration(labels); });
  return {.kind = syntax::Kind::Cast,
          .offset = offset,
          .text = R"("ENUM")" + type.name().substr(4),
          .type = type};
}

int parse_modifier(TokenStream& tokens, std::string_view what, int least, int most) {
  const std::string_view digits = tokens.peek().text;
  int value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) tokens.fail("a whole number");
  if (value < least || value > most) {
    fail_at(ErrorKind::Binding, tokens.offset(), "the {} must be from {} to {}", what, least, most);
  }
  tokens.take();
  return value;
}

// What stands in parentheses after a type's name.
void parse_modifiers(TokenStream& tokens, syntax::Node& cast) {
  if (cast.type.id == TypeId::Decimal) {
    const int precision = parse_modifier(tokens, "precision", 1, kMostDigits);
    const bool has_scale = tokens.accept(",");
    const int scale = has_scale ? parse_modifier(tokens, "scale", 0, precision) : 0;
    cast.type = Type::decimal(precision, scale);
    cast.text +=
        has_scale ? fmt::format("({}, {})", precision, scale) : fmt::format("({})", precision);
  } else if (cast.type.id == TypeId::Text) {
    cast.text += fmt::format("({})", parse_modifier(tokens, "length", 0, INT32_MAX));
  } else if (cast.type.id != TypeId::Float) {
    tokens.refuse("a precision for " + cast.type.name());
  } else if (parse_modifier(tokens, "precision", 1, 53) > 24) {
    cast.type = TypeId::Double;
    cast.text = "\"DOUBLE\"";
  }
  tokens.expect(")");
}

syntax::Node parse_plain_type(TokenStream& tokens) {
  const syntax::Name name = tokens.expect_label("a type");
  const std::string folded = fold_name(name.text);
  if (folded == "enum") return parse_enum(tokens, name.offset);
  if (kOtherTypes.contains(folded)) refuse_at(name.offset, "the type " + upper_case(folded));
  if (find_type(folded) == nullptr)
    return {.kind = syntax::Kind::Cast,
            .offset = name.offset,
            .text = spelled_name(name.text),
            .type = type_to_resolve(name.text)};
  const TypeNames& found = *find_type(folded);
  syntax::Node cast{.kind = syntax::Kind::Cast, .offset = name.offset, .type = found.id};
  cast.text = found.id == TypeId::Decimal ? "DECIMAL" : cast.type.name();
  if (found.quoted) cast.text = '"' + (found.id == TypeId::Json ? "json" : cast.text) + '"';
  if (found.id == TypeId::Decimal) cast.type = Type::decimal(18, 3);
  if (found.id == TypeId::Double) tokens.accept("precision");
  if (found.id == TypeId::Text) tokens.accept("varying");
  if (tokens.accept("(")) parse_modifiers(tokens, cast);
  if (found.id == TypeId::Timestamp) {
    if (tokens.accept_all({"with", "time", "zone"})) {
      cast.type = TypeId::TimestampTz;
      cast.text = '"' + cast.type.name() + '"';
    } else {
      tokens.accept_all({"without", "time", "zone"});
    }
  }
  if (found.id == TypeId::Time && !tokens.accept_all({"without", "time", "zone"}) &&
      tokens.at("with") && tokens.at("time", 1))
    refuse_at(name.offset, "the type TIMETZ");
  return cast;
}

// STRUCT(a INTEGER, b TEXT) or MAP(TEXT, INTEGER).
syntax::Node parse_type_with_children(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens);
  const bool is_map = tokens.at("map");
  syntax::Node cast{syntax::Kind::Cast, tokens.take().offset, is_map ? "MAP(" : "STRUCT("};
  std::vector<TypeChild> children;
  tokens.expect("(");
  do {
    const std::string name = is_map ? "" : tokens.expect_label("the name of a field").text;
    const syntax::Node child = parse_type(tokens);
    cast.text +=
        (children.empty() ? "" : ", ") + (is_map ? "" : spelled_name(name) + ' ') + child.text;
    children.push_back({name, child.type});
  } while (tokens.accept(",") && !tokens.at(")"));
  if (is_map && children.size() != 2)
    fail_at(ErrorKind::Binding, cast.offset, "MAP takes the types of its keys and of its values");
  tokens.expect(")");
  cast.text += ')';
  cast.type = placed_at(cast.offset, [&] {
    return is_map ? Type::map(children[0].type, children[1].type) : Type::structure(children);
  });
  return cast;
}

}  // namespace

syntax::Node parse_type(TokenStream& tokens) {
  if (tokens.peek().kind == TokenKind::String) tokens.fail("a type");
  const bool has_children = tokens.at("struct") || tokens.at("row") || tokens.at("map");
  syntax::Node cast = has_children ? parse_type_with_children(tokens) : parse_plain_type(tokens);
  while (tokens.at("[") || tokens.at("array")) {
    // An array of a fixed length is a list too.
    tokens.accept("array");
    cast.text += '[';
    if (tokens.accept("[")) {
      if (!tokens.at("]"))
        cast.text += std::to_string(parse_modifier(tokens, "length", 1, INT32_MAX));
      tokens.expect("]");
    }
    cast.text += ']';
    cast.type = placed_at(cast.offset, [&] { return Type::list(cast.type); });
  }
  return cast;
}

bool is_built_in_type(std::string_view name) {
  const std::string folded = fold_name(name);
  return find_type(folded) != nullptr || kOtherTypes.contains(folded) ||
         WordList{"enum map row struct"}.contains(folded);
}

Type resolve_type(Type type, const Catalog* catalog) {
  return type.with_leaves([catalog](Type leaf) {
    if (leaf.id != TypeId::Enum || leaf.scale == 0) return leaf;
    const std::string& name = leaf.children().front().name;
    if (const auto named = catalog != nullptr ? catalog->find_type(name) : std::nullopt)
      return *named;
    std::vector<std::string_view> known;
    for (const TypeNames& each : kTypes) each.names.append_to(known);
    fail(ErrorKind::Binding, "unknown type \"{}\"{}", name, suggest(fold_name(name), known));
  });
}

Type type_spelled(const std::string& text, size_t offset) {
  try {
    TokenStream tokens(text);
    const Type type = parse_type(tokens).type;
    if (tokens.peek().kind != TokenKind::End) tokens.refuse("the type " + text);
    return placed_at(0, [&] { return resolve_type(type, nullptr); });
  } catch (const PlacedError& error) {
    fail_at(error.kind(), offset, "{}", error.what());
  }
}

bool at_typed_literal(const TokenStream& tokens) {
  return tokens.peek(1).kind == TokenKind::String ||
         (tokens.at("time", 2) && tokens.at("zone", 3) && tokens.at("timestamp"));
}

}  // namespace sluice::sql
