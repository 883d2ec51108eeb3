#include "io/parquet/transcode.h"

#include <algorithm>

#include "io/parquet/runs.h"

namespace sluice::io::parquet {
namespace {

void append(Buffer<char>& scratch, std::string_view bytes) {
  scratch.insert(scratch.end(), bytes.begin(), bytes.end());
}

void from_bits(Cursor cursor, size_t count, Buffer<char>& scratch) {
  const std::string_view bits = cursor.bytes(ceil_div<size_t>(count, 8));
  scratch.resize(count);
  for (size_t at = 0; at < count; ++at) {
    scratch[at] = static_cast<char>((static_cast<u8>(bits[at / 8]) >> (at % 8)) & 1);
  }
}

void from_runs(Cursor cursor, size_t count, Buffer<char>& scratch) {
  Buffer<u32> values(count);
  RunDecoder(cursor.bytes(cursor.fixed<u32>()), 1).read(values);
  scratch.assign(values.begin(), values.end());
}

// Each stream holds one byte of every value.
void from_split_bytes(std::string_view bytes, size_t size, size_t count, Buffer<char>& scratch) {
  if (bytes.size() != u64{size} * count) fail_as_damaged("a page has the wrong size");
  scratch.resize(bytes.size());
  char* const out = scratch.data();
  for (size_t stream = 0; stream < size; ++stream) {
    for (size_t at = 0; at < count; ++at) out[(at * size) + stream] = bytes[(stream * count) + at];
  }
}

// Differences come in blocks that share a least one, and lots within those that share a width.
// A header may count more values than the page needs. If something follows, those are passed over.
Buffer<u64> read_deltas(Cursor& cursor, size_t count, bool is_last) {
  const u64 block = cursor.varint();
  const u64 lots = cursor.varint();
  const u64 total = cursor.varint();
  auto value = static_cast<u64>(cursor.zigzag());
  if (total < count || lots == 0 || block == 0 || block > ~u32{0} || lots > block ||
      block % (8 * lots) != 0) {
    fail_as_damaged("a page of differences has a wrong header");
  }
  const u64 lot_size = block / lots;
  Buffer<u64> values(count);
  values[0] = value;
  const u64 end = is_last ? count : total;
  for (u64 done = 1; done < end;) {
    const auto least = static_cast<u64>(cursor.zigzag());
    for (const char byte : cursor.bytes(lots)) {
      if (done == end) break;
      const auto width = static_cast<u8>(byte);
      if (width > 64) fail_as_damaged("differences are wider than 64 bits");
      const u64 wanted = std::min<u64>(lot_size, end - done);
      // The last lot may lack its padding.
      const u64 size = std::clamp<u64>(cursor.rest().size(), ceil_div<u64>(wanted * width, 8),
                                       lot_size * width / 8);
      const char* const bits = cursor.bytes(size).data();
      const auto mask = static_cast<u64>((u128{1} << width) - 1);
      const u64 kept = std::min<u64>(done + wanted, count);
      for (u64 at = done, bit = 0; at < kept; ++at, bit += width) {
        value += least + (static_cast<u64>(load<u128>(bits + (bit / 8)) >> (bit % 8)) & mask);
        values[static_cast<size_t>(at)] = value;
      }
      done += wanted;
    }
  }
  return values;
}

void from_deltas(Cursor cursor, size_t size, size_t count, Buffer<char>& scratch) {
  const Buffer<u64> values = read_deltas(cursor, count, /*is_last=*/true);
  const auto keep = [&]<typename Stored>(Stored) {
    scratch.resize(count * sizeof(Stored));
    for (char* out = scratch.data(); const u64 value : values) {
      std::memcpy(out, &value, sizeof(Stored));
      out += sizeof(Stored);
    }
  };
  size == sizeof(u32) ? keep(u32{}) : keep(u64{});
}

// Lengths come first, and then all the bytes. A value may begin with part of the one before.
void from_lengths(Cursor cursor, const Leaf& leaf, bool has_prefixes, size_t count,
                  Buffer<char>& scratch) {
  const Buffer<u64> prefixes =
      has_prefixes ? read_deltas(cursor, count, /*is_last=*/false) : Buffer<u64>(count, 0);
  const Buffer<u64> suffixes = read_deltas(cursor, count, /*is_last=*/false);
  std::string value;
  for (size_t at = 0; at < count; ++at) {
    const auto shared = static_cast<u32>(prefixes[at]);
    if (shared > value.size()) fail_as_damaged("a prefix is longer than its text");
    value.resize(shared);
    value += cursor.bytes(static_cast<u32>(suffixes[at]));
    const auto size = static_cast<u32>(value.size());
    if (leaf.size == 0) {
      append(scratch, {reinterpret_cast<const char*>(&size), sizeof(size)});
    } else if (size != leaf.size) {
      fail_as_damaged("a value has the wrong size");
    }
    append(scratch, value);
  }
}

}  // namespace

std::string_view to_plain(const Leaf& leaf, ValueEncoding encoding, std::string_view bytes,
                          size_t count, Buffer<char>& scratch) {
  const Physical physical = leaf.physical;
  const bool is_boolean = physical == Physical::Boolean;
  const bool has_prefixes = encoding == ValueEncoding::DeltaPrefixes;
  if (count == 0 || (encoding == ValueEncoding::Plain && !is_boolean)) return bytes;
  const Cursor cursor(bytes);
  scratch.clear();
  if (encoding == ValueEncoding::Plain) {
    from_bits(cursor, count, scratch);
  } else if (encoding == ValueEncoding::Runs && is_boolean) {
    from_runs(cursor, count, scratch);
  } else if (encoding == ValueEncoding::SplitBytes && leaf.size != 0 && !is_boolean) {
    from_split_bytes(bytes, leaf.size, count, scratch);
  } else if (encoding == ValueEncoding::Delta &&
             (physical == Physical::Int32 || physical == Physical::Int64)) {
    from_deltas(cursor, leaf.size, count, scratch);
  } else if ((has_prefixes || encoding == ValueEncoding::DeltaLengths) &&
             physical >= Physical::Bytes) {
    from_lengths(cursor, leaf, has_prefixes, count, scratch);
  } else {
    fail(ErrorKind::Unsupported, "Parquet's encoding {} is not supported for this type",
         static_cast<int>(encoding));
  }
  return {scratch.data(), scratch.size()};
}

}  // namespace sluice::io::parquet
