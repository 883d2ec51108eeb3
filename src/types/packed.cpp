#include "types/packed.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "types/ordinal.h"

namespace sluice::packed {
namespace {

constexpr char kTextMark = '\x01';
constexpr char kEscape = '\x01';
constexpr int kZeroMark = 0x40;

// Packed integers have their greatest byte first.
u64 swapped(u64 word) {
  static_assert(std::endian::native == std::endian::little);
  return __builtin_bswap64(word);
}

void put_narrow(Bytes& out, i64 value) {
  const auto bits = static_cast<u64>(value);
  const auto digits = static_cast<int>(std::bit_width(value < 0 ? ~bits : bits) + 7) / 8;
  char* const item = out.room(1 + sizeof(bits));
  item[0] = static_cast<char>(value < 0 ? kZeroMark - 1 - digits : kZeroMark + digits);
  const u64 word = swapped(std::rotr(bits, 8 * digits));
  std::memcpy(item + 1, &word, sizeof(word));
  out.keep(1 + digits);
}

// The last 64 bits.
i64 narrow_in(Item item) {
  u64 bits = static_cast<u8>(item[0]) < kZeroMark ? ~u64{0} : 0;
  if (item.size() > sizeof(bits)) {
    std::memcpy(&bits, item.data() + item.size() - sizeof(bits), sizeof(bits));
    return static_cast<i64>(swapped(bits));
  }
  for (size_t at = 1; at < item.size(); ++at) bits = (bits << 8) | static_cast<u8>(item[at]);
  return static_cast<i64>(bits);
}

}  // namespace

void put_integer(Bytes& out, i128 value) {
  if (value == static_cast<i64>(value)) return put_narrow(out, static_cast<i64>(value));
  const auto bits = static_cast<u128>(value);
  const int digits = (bits_in(value < 0 ? ~bits : bits) + 7) / 8;
  out += static_cast<char>(value < 0 ? kZeroMark - 1 - digits : kZeroMark + digits);
  for (int at = digits; at-- > 0;) out += static_cast<char>(bits >> (8 * at));
}

void put_real(Bytes& out, double value) { put_narrow(out, ordinal_of(value + 0.0)); }

void put_text(Bytes& out, std::string_view text) {
  out += kTextMark;
  const auto is_escaped = [](char byte) { return static_cast<u8>(byte) <= kEscape; };
  for (size_t plain = 0;; text.remove_prefix(plain + 1)) {
    plain = static_cast<size_t>(std::ranges::find_if(text, is_escaped) - text.begin());
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    (out += kEscape) += static_cast<char>(text[plain] + 1);
  }
  out += kClose;
}

void put_nested(Bytes& out, std::string_view items) {
  out += kOpen;
  out += items;
  out += kClose;
}

void put(Bytes& out, const Vector& values, size_t row) {
  const Type type = values.type();
  if (!values.valid(row) || type.id == TypeId::Null) {
    out += kNull;
  } else if (type.is_bytes()) {
    (type.is_nested() ? put_nested : put_text)(out, values.values<std::string_view>()[row]);
  } else if (type.is_real()) {
    put_real(out, values.values<double>()[row]);
  } else if (type.storage() == Storage::Narrow) {
    put_narrow(out, values.values<i64>()[row]);
  } else {
    put_integer(out, values.integer(row));
  }
}

size_t length_to_close(std::string_view items) {
  size_t end = 0;
  size_t depth = 0;
  do {
    const char mark = items[end];
    if (mark == kTextMark) end = std::min(items.find(kClose, end), items.size());
    depth += mark == kOpen ? 1 : 0;
    depth -= mark == kClose ? 1 : 0;
    end += std::max<size_t>(kItemBytes[static_cast<u8>(mark)], 1);
  } while (depth != 0 && end < items.size());
  return end;
}

size_t count(std::string_view items) {
  size_t found = 0;
  for (; !items.empty(); take(items)) ++found;
  return found;
}

Item item_at(std::string_view items, size_t place) {
  for (; place != 0 && !items.empty(); --place) take(items);
  return take(items);
}

void split(std::string_view items, Buffer<Item>& out) {
  while (!items.empty()) out.push_back(take(items));
}

i128 integer_in(Item item) {
  if (item.size() <= sizeof(i64)) return narrow_in(item);
  u128 bits = static_cast<u8>(item[0]) < kZeroMark ? ~u128{0} : 0;
  for (const char digit : item.substr(1)) bits = (bits << 8) | static_cast<u8>(digit);
  return static_cast<i128>(bits);
}

double real_in(Item item) { return double_at(narrow_in(item)); }

std::string_view text_in(Item item, std::string& scratch) {
  const std::string_view text = items_in(item);
  if (text.find(kEscape) == std::string_view::npos) return text;
  scratch.clear();
  for (size_t at = 0; at < text.size(); ++at)
    scratch +=
        text[at] == kEscape && at + 1 < text.size() ? static_cast<char>(text[++at] - 1) : text[at];
  return scratch;
}

void unpack(Item item, Vector& out, size_t row) {
  const Type type = out.type();
  const bool is_null = is_null_item(item);
  if (is_null) out.set_state(row, State::Null);
  if (type.is_real()) {
    out.values<double>()[row] = is_null ? 0 : real_in(item);
  } else if (!type.is_bytes()) {
    out.set_integer(row, is_null ? 0 : integer_in(item));
  } else if (is_null || type.is_nested()) {
    out.values<std::string_view>()[row] = is_null ? Item() : items_in(item);
  } else {
    std::string scratch;
    const std::string_view text = text_in(item, scratch);
    out.values<std::string_view>()[row] = scratch.empty() ? text : out.store(text);
  }
}

Vector unpack(Type type, std::span<const Item> items) {
  Vector values(type, items.size());
  const std::span<i64> narrow =
      type.storage() == Storage::Narrow ? values.values<i64>() : std::span<i64>();
  for (size_t row = 0; row < items.size(); ++row) {
    if (narrow.empty() || is_null_item(items[row])) {
      unpack(items[row], values, row);
    } else {
      narrow[row] = narrow_in(items[row]);
    }
  }
  return values;
}

Flat::Flat(const Vector& lists) {
  Buffer<Item> all;
  starts.reserve(lists.size() + 1);
  for (size_t row = 0; row < lists.size(); ++row) {
    starts.push_back(all.size());
    if (lists.valid(row)) split(lists.values<std::string_view>()[row], all);
  }
  starts.push_back(all.size());
  items = unpack(lists.type().element(), all);
  items.keep_alive(lists);
}

std::vector<Vector> fields_of(const Vector& structs) {
  std::vector<Vector> fields;
  const Type type = structs.type();
  for (const TypeChild& field : type.children())
    fields.emplace_back(field.type, structs.size()).keep_alive(structs);
  for (size_t row = 0; row < structs.size(); ++row) {
    std::string_view rest = structs.valid(row) ? structs.values<std::string_view>()[row] : "";
    for (Vector& field : fields) unpack(take(rest), field, row);
  }
  return fields;
}

}  // namespace sluice::packed
