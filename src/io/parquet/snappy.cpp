// After its size, the data is literals and copies of earlier output, each led by a tag byte. In
// columns both are short and come in no order that a branch could learn, so one path serves both.
#include "io/parquet/snappy.h"

#include <array>

#include "io/parquet/cursor.h"

namespace sluice::io::parquet {
namespace {

constexpr size_t kShort = 16;

// What a tag says. Its low two bits are 0 for a literal, else they give the size of an offset.
struct Element {
  u32 mask;  // Of the bytes after the tag that hold an offset, or a long literal's length.
  u16 offset;
  u8 length;
  u8 header;
};

constexpr std::array<Element, 256> kElements = [] {
  std::array<Element, 256> elements{};
  for (u32 tag = 0; tag < elements.size(); ++tag) {
    const u32 kind = tag & 3;
    const u32 upper = tag >> 2;
    const u32 length_bytes = upper < 60 ? 0 : upper - 59;
    const u32 extra = kind == 0 ? length_bytes : 1U << (kind - 1);
    elements[tag] = {.mask = static_cast<u32>((u64{1} << (8 * extra)) - 1),
                     .offset = static_cast<u16>(kind == 1 ? (tag >> 5) << 8 : 0),
                     .length = static_cast<u8>(kind == 1 ? 4 + (upper & 7) : upper + 1),
                     .header = static_cast<u8>(1 + extra)};
  }
  return elements;
}();

// The source may overlap the target, which repeats it.
void copy_back(char* to, size_t offset, size_t length) {
  const char* const from = to - offset;
  for (const char* const end = to + length; to < end;) {
    // Only the bytes before `to` are good, and each round doubles them.
    const auto good = static_cast<size_t>(to - from);
    for (size_t at = 0; at < std::min(good, static_cast<size_t>(end - to)); at += kShort) {
      std::memmove(to + at, from + at, kShort);
    }
    to += std::min(good, static_cast<size_t>(end - to));
  }
}

}  // namespace

bool decompress_snappy(std::string_view bytes, std::span<char> out) {
  Cursor cursor(bytes);
  if (cursor.varint() != out.size()) return false;
  const char* const in = cursor.rest().data();
  const size_t in_size = cursor.rest().size();
  char* const to = out.data();
  size_t read = 0;
  size_t written = 0;
  while (read < in_size && written < out.size()) {
    const auto tag = static_cast<u8>(in[read]);
    const Element element = kElements[tag];
    const u32 field = load<u32>(in + read + 1) & element.mask;
    const size_t kind = tag & 3U;
    const size_t if_literal = 0 - static_cast<size_t>(kind == 0);
    const size_t offset = size_t{field} + element.offset;
    const size_t data = read + element.header;
    // Only a copy can fail these: it must begin within the output, and end before it grows.
    const bool is_apart = ((offset > written) | (offset < element.length)) == 0;
    if (((element.length <= kShort) & (kind != 3) & (is_apart | (kind == 0))) != 0) [[likely]] {
      const auto literal = reinterpret_cast<std::uintptr_t>(in + data);
      const auto earlier = reinterpret_cast<std::uintptr_t>(to + written - offset);
      // A compiler would branch on a choice of pointers.
      const std::uintptr_t from = (literal & if_literal) | (earlier & ~if_literal);
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      std::memmove(to + written, reinterpret_cast<const char*>(from), kShort);
      // From the tag alone, since the next element waits for this.
      read += 1 + kind + (((tag >> 2) + size_t{1}) & if_literal);
      written += element.length;
    } else if (kind == 0) {
      const u64 length = element.mask == 0 ? element.length : u64{field} + 1;
      if (data > in_size || length > in_size - data || length > out.size() - written) return false;
      std::memcpy(to + written, in + data, static_cast<size_t>(length));
      read = data + static_cast<size_t>(length);
      written += static_cast<size_t>(length);
    } else {
      if (offset == 0 || offset > written || element.length > out.size() - written) return false;
      copy_back(to + written, offset, element.length);
      read = data;
      written += element.length;
    }
  }
  return read == in_size && written == out.size();
}

}  // namespace sluice::io::parquet
