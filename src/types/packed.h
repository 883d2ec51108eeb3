// A list, a struct or a map is held as one string of bytes, which sorts as the value does. So
// dictionaries, keys, sorts, joins and a GPU's codes treat it as they treat text.
//
// A value is its items, one after another: a list's elements, a struct's fields, or a map's entries
// as structs. An item starts with a mark that tells its length, so no type is needed to skip it.
//
//   01 bytes 00   text, in which 00 and 01 become 01 01 and 01 02
//   02 items 00   a nested value
//   3F-n, 40+n    a negative or other integer, and its n last bytes. A float is its ordinal
//   FF            NULL, which follows every value
//
// Equal values have equal bytes, so -0.0 becomes 0.0.
#pragma once

#include <array>
#include <string>

#include "types/byte_builder.h"
#include "types/vector.h"

namespace sluice::packed {

using Bytes = ByteBuilder;
using Item = std::string_view;

inline constexpr Item kNull = "\xff";
inline constexpr char kOpen = '\x02';
inline constexpr char kClose = '\0';

// The length of the item that starts with the mark, or 0 if it is text or nested.
inline constexpr auto kItemBytes = [] {
  std::array<u8, 256> bytes{};
  for (size_t digits = 0; digits <= sizeof(i128); ++digits)
    bytes.at(0x3f - digits) = bytes.at(0x40 + digits) = static_cast<u8>(1 + digits);
  bytes.back() = 1;
  return bytes;
}();

// Each appends one item.
void put_integer(Bytes& out, i128 value);
void put_real(Bytes& out, double value);
void put_text(Bytes& out, std::string_view text);
void put_nested(Bytes& out, std::string_view items);
// NULL for a row that is not Valid.
void put(Bytes& out, const Vector& values, size_t row);

// Of the first item, which is text or nested.
[[nodiscard]] size_t length_to_close(std::string_view items);
// Removes the first item. NULL if there is none.
inline Item take(std::string_view& items) {
  if (items.empty()) return kNull;
  const size_t known = kItemBytes[static_cast<u8>(items[0])];
  const Item item(items.data(),
                  std::min(known != 0 ? known : length_to_close(items), items.size()));
  items.remove_prefix(item.size());
  return item;
}
[[nodiscard]] inline bool is_null_item(Item item) { return item[0] == kNull[0]; }
[[nodiscard]] size_t count(std::string_view items);
// From 0. NULL past the end.
[[nodiscard]] Item item_at(std::string_view items, size_t place);
// Appends them all.
void split(std::string_view items, Buffer<Item>& out);

// These take an item that is not NULL.
[[nodiscard]] i128 integer_in(Item item);
[[nodiscard]] double real_in(Item item);
[[nodiscard]] inline std::string_view items_in(Item item) {
  return item.substr(1, item.size() - 2);
}
// Part of the item, or else of the scratch.
[[nodiscard]] std::string_view text_in(Item item, std::string& scratch);

// Sets a row's value, and its state if the item is NULL. Bytes view the item where they can.
void unpack(Item item, Vector& out, size_t row);
[[nodiscard]] Vector unpack(Type type, std::span<const Item> items);

// The items of a vector of lists or maps. A row that is not Valid has none.
struct Flat {
  explicit Flat(const Vector& lists);

  Buffer<size_t> starts;  // Of each row's, and then their end.
  Vector items;
};

// Each field of a vector of structs. It is NULL in a row that is not Valid.
[[nodiscard]] std::vector<Vector> fields_of(const Vector& structs);

}  // namespace sluice::packed
