#include "io/parquet/pages.h"

#include <algorithm>

#include "io/parquet/checksum.h"
#include "io/parquet/decompress.h"
#include "io/parquet/thrift.h"

namespace sluice::io::parquet {
namespace {

using PageKind = PageHeader::Kind;

ValueEncoding encoding(ThriftReader& in) {
  return static_cast<ValueEncoding>(std::min<u32>(in.count(), 0xff));
}

void read_version_1(ThriftReader& in, PageHeader& header, bool has_levels) {
  in.each_field([&](i64 id) {
    if (id == 1) header.values = in.count();
    if (id == 2) header.encoding = encoding(in);
    if (id == 3 && has_levels) header.level_encoding = encoding(in);
    if (id == 4 && has_levels) header.repetition_encoding = encoding(in);
  });
}

void read_version_2(ThriftReader& in, PageHeader& header) {
  in.each_field([&](i64 id) {
    switch (id) {
      case 1: header.values = in.count(); break;
      case 4: header.encoding = encoding(in); break;
      case 5: header.level_bytes = in.count(); break;
      case 6: header.repetition_bytes = in.count(); break;
      case 7: header.is_compressed = in.boolean(); break;
      default: break;
    }
  });
}

PageHeader parse_header(Cursor& cursor) {
  ThriftReader in(cursor);
  PageHeader header;
  in.each_field([&](i64 id) {
    switch (id) {
      case 1:
        header.kind =
            static_cast<PageKind>(std::min(in.count(), static_cast<u32>(PageKind::Unknown)));
        break;
      case 2: header.size = in.count(); break;
      case 3: header.stored_size = in.count(); break;
      case 4: header.checksum = static_cast<u32>(in.integer()); break;
      case 5: read_version_1(in, header, true); break;
      case 7: read_version_1(in, header, false); break;
      case 8: read_version_2(in, header); break;
      default: break;
    }
  });
  return header;
}

// In version 1, levels come before the values.
Page split_levels(const PageHeader& header, Cursor body, bool repeats) {
  if (repeats && header.repetition_encoding != ValueEncoding::Runs)
    return {.has_bare_levels = true};
  const std::string_view repetitions = repeats ? body.bytes(body.fixed<u32>()) : "";
  const bool is_bare = header.level_encoding == ValueEncoding::OldBits;
  if (!is_bare && header.level_encoding != ValueEncoding::Runs) {
    fail_as_damaged("a page's levels have an unknown encoding");
  }
  const std::string_view levels =
      body.bytes(is_bare ? ceil_div(header.values, 8U) : body.fixed<u32>());
  return {levels, body.rest(), is_bare, repetitions};
}

// Without copying what it held.
std::span<char> grow_scratch(Buffer<char>& scratch, size_t size) {
  if (scratch.size() < size + kSlack) {
    scratch = Buffer<char>();
    scratch.resize(size + (size / 8) + kSlack);
  }
  std::fill_n(scratch.data() + size, kSlack, 0);
  return {scratch.data(), size};
}

}  // namespace

PageReader::PageReader(const RandomAccessFile& file, u64 file_size, const Chunk& chunk,
                       WriterFaults faults, PageScratch& scratch)
    : file_(file),
      file_size_(file_size),
      chunk_(chunk),
      faults_(faults),
      scratch_(scratch),
      next_start_(chunk.start) {
  const bool fits = chunk.start <= file_size && chunk.bytes <= file_size - chunk.start;
  // Some files name themselves. One that only lists others has no room for their pages.
  if (!chunk.is_readable || (chunk.names_a_file && !fits)) {
    fail(ErrorKind::Unsupported, "it is encrypted or lies in another file, which is not supported");
  }
  if (!fits) fail_as_damaged("its pages lie outside the file");
}

std::string_view PageReader::fetch(u64 offset, u64 size, u64 ahead) {
  if (offset > file_size_) fail_as_damaged("a page lies outside the file");
  size = std::min(size, file_size_ - offset);
  if (offset < buffered_start_ || offset + size > buffered_start_ + buffered_size_) {
    buffered_start_ = offset;
    buffered_size_ = static_cast<size_t>(std::min(size + ahead, file_size_ - offset));
    file_.read(offset, grow_scratch(scratch_.stored, buffered_size_));
  }
  return std::string_view(scratch_.stored.data(), buffered_size_)
      .substr(static_cast<size_t>(offset - buffered_start_));
}

PageHeader PageReader::next() {
  constexpr u64 kUsualHeader = 512;
  constexpr u64 kLongestHeader = u64{1} << 24;
  constexpr u64 kLongestDictionaryHeader = 100;
  const u64 uncounted = faults_.understates_chunks ? kLongestDictionaryHeader : 0;
  const u64 start = next_start_;
  if (start >= chunk_.start + chunk_.bytes + uncounted) fail_as_damaged("it has too few rows");
  for (u64 size = kUsualHeader;; size *= 8) {
    const std::string_view bytes = fetch(start, size, 0);
    Cursor cursor(bytes);
    try {
      PageHeader header = parse_header(cursor);
      header.body_start = start + (bytes.size() - cursor.rest().size());
      next_start_ = header.body_start + header.stored_size;
      return header;
    } catch (const Error&) {
      if (!cursor.ran_out() || size > kLongestHeader) throw;
    }
  }
}

std::string_view PageReader::stored_body(const PageHeader& header) {
  // Small pages come several to a system call.
  constexpr u64 kAhead = u64{1} << 16;
  const u64 end = header.body_start + header.stored_size;
  const u64 after = std::max(chunk_.start + chunk_.bytes, end) - end;
  const std::string_view body =
      Cursor(fetch(header.body_start, header.stored_size, std::min(kAhead, after)))
          .bytes(header.stored_size);
  if (header.checksum && *header.checksum != page_checksum(body))
    fail_as_damaged("a page does not match its checksum");
  return body;
}

std::string_view PageReader::decompressed(std::string_view stored, u32 size) {
  if (chunk_.codec == Codec::None) return stored;
  const std::span<char> out = grow_scratch(scratch_.decompressed, size);
  decompress(chunk_.codec, stored, out);
  return {out.data(), out.size()};
}

std::string_view PageReader::decompressed_body(const PageHeader& header) {
  constexpr u32 kLargePage = u32{1} << 19;
  if (chunk_.codec != Codec::None && header.stored_size > kLargePage && !header.checksum &&
      header.body_start + header.stored_size <= file_size_) {
    const std::span<char> out = grow_scratch(scratch_.decompressed, header.size);
    if (decompress_in_pieces(chunk_.codec, file_, header.body_start, header.stored_size, out))
      return {out.data(), out.size()};
  }
  return decompressed(stored_body(header), header.size);
}

Page PageReader::read(const PageHeader& header, bool nullable, bool repeats) {
  if (header.size > most_decompressed(chunk_.codec, header.stored_size))
    fail_as_damaged("a page cannot be decompressed");
  if (header.kind == PageKind::DataV2) {
    Cursor stored(stored_body(header));
    const std::string_view repetitions = stored.bytes(header.repetition_bytes);
    const std::string_view levels = stored.bytes(header.level_bytes);
    const u32 apart = header.repetition_bytes + header.level_bytes;
    if (apart > header.size) fail_as_damaged("a page is smaller than its levels");
    const bool is_plain = !header.is_compressed && !faults_.hides_compression;
    return {levels, is_plain ? stored.rest() : decompressed(stored.rest(), header.size - apart),
            false, repetitions};
  }
  const std::string_view body = decompressed_body(header);
  return nullable && header.holds_rows() ? split_levels(header, Cursor(body), repeats)
                                         : Page{{}, body};
}

}  // namespace sluice::io::parquet
