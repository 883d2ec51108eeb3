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

#include <string>

#include "types/vector.h"

namespace sluice::packed {

// A value while it is written. It counts against the memory limit.
using Bytes = std::basic_string<char, std::char_traits<char>, CountedAllocator<char>>;
using Item = std::string_view;

inline constexpr Item kNull = "\xff";
inline constexpr char kOpen = '\x02';
inline constexpr char kClose = '\0';

// Each appends one item.
void put_integer(Bytes& out, i128 value);
void put_real(Bytes& out, double value);
void put_text(Bytes& out, std::string_view text);
void put_nested(Bytes& out, std::string_view items);
// NULL for a row that is not Valid.
void put(Bytes& out, const Vector& values, size_t row);

// Removes the first item. NULL if there is none.
Item take(std::string_view& items);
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
