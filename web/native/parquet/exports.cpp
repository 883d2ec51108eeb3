// The module that `web/src/worker/load/parquet_module.ts` loads on demand: the Parquet reader, the
// codecs and the writers of files. It has its own memory, so tables pass to and from the core as
// images. An instance serves one file.
#include <lz4frame.h>

#include <ostream>

#include "../common/calls.h"
#include "base/error.h"
#include "io/arrow_formats.h"
#include "io/files/decompress.h"
#include "io/files/file_set.h"
#include "io/parquet/decompress.h"
#include "io/write/file_format.h"
#include "outline.h"
#include "storage/image.h"

namespace sluice::web {

extern "C" {
// False if the worker has not got those bytes. It then fetches them, and calls again.
bool host_read(u32 offset_high, u32 offset_low, char* out, size_t bytes);
// The next bytes of the export's result.
void host_write(const char* bytes, size_t count);
}

namespace {

class HostBytes final : public io::ByteSource {
 public:
  explicit HostBytes(u64 size) : size_(size) {}

  [[nodiscard]] u64 size() const override { return size_; }
  [[nodiscard]] bool comes_whole() const override { return false; }
  void read(u64 offset, std::span<char> out) const override {
    if (offset + out.size() > size_ || !host_read(static_cast<u32>(offset >> 32),
                                                  static_cast<u32>(offset), out.data(), out.size()))
      fail(ErrorKind::File, "it ends too soon");
  }

 private:
  u64 size_;
};

class HostOutput final : public std::streambuf {
 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    host_write(bytes, static_cast<size_t>(count));
    return count;
  }
  int_type overflow(int_type letter) override {
    const char byte = traits_type::to_char_type(letter);
    host_write(&byte, 1);
    return letter;
  }
};

struct OpenFile {
  u64 size;
  std::unique_ptr<io::FileSet> set;
};

std::optional<OpenFile> the_file;

Workers& only_thread() {
  static Workers workers(1);
  return workers;
}

void give(std::string_view bytes) { host_write(bytes.data(), bytes.size()); }

std::string unpack_lz4_frames(std::string_view packed, size_t size) {
  if (size > io::parquet::most_decompressed(io::Codec::Lz4, packed.size()))
    fail(ErrorKind::File, "its LZ4 data is damaged");
  LZ4F_dctx* made = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&made, LZ4F_VERSION)) != 0)
    throw std::bad_alloc();
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context(
      made, LZ4F_freeDecompressionContext);
  std::string plain(size, '\0');
  size_t given = packed.size();
  if (LZ4F_decompress(made, plain.data(), &size, packed.data(), &given, nullptr) != 0)
    fail(ErrorKind::File, "its LZ4 data is damaged");
  plain.resize(size);
  return plain;
}

// Decodes a few rows at a time.
io::RowSource rows_of(const Schema& schema, const std::vector<Segment>& segments) {
  constexpr u32 kStepRows = u32{1} << 15;
  const auto next = [&, at = size_t{0}, first = u32{0}]() mutable -> io::RowsPtr {
    if (at == segments.size()) return nullptr;
    Batch batch{std::min(kStepRows, segments[at].rows - first)};
    for (const ColumnPtr& column : segments[at].columns)
      batch.columns.push_back(column->decode(first, static_cast<u32>(batch.rows)));
    first += static_cast<u32>(batch.rows);
    if (first == segments[at].rows) std::tie(at, first) = std::pair(at + 1, 0U);
    return std::make_shared<io::Rows>(io::Rows{schema, {std::move(batch)}});
  };
  io::RowSource source{.rest = next};
  source.first = source.next();
  if (!source.first) source.first = std::make_shared<io::Rows>(io::Rows{schema});
  return source;
}

}  // namespace

SLUICE_EXPORT void sluice_open(double size) {
  guarded([&] {
    const auto bytes = std::make_shared<HostBytes>(static_cast<u64>(size));
    std::vector<io::FileSet::Member> members(1);
    members[0].file = io::open_parquet("", bytes);
    const std::span<const io::Part> parts = static_cast<io::PartedFile&>(*members[0].file).parts();
    the_file = {bytes->size(),
                std::make_unique<io::FileSet>(std::move(members), io::SetOptions{},
                                              std::vector<io::PathColumn>(), only_thread())};
    send("opened", R"("rows":[{}],"supported":[{}])",
         listed(parts, [](const io::Part& part) { return std::to_string(part.rows); }),
         listed(the_file->set->schema(), [](const Field& field) {
           return std::string(field.unsupported.empty() ? "true" : "false");
         }));
  });
}

SLUICE_EXPORT void sluice_outline() {
  guarded(
      [] { give(write_image(*outline_of(*the_file.value().set, only_thread()), only_thread())); });
}

SLUICE_EXPORT void sluice_ranges(const size_t* parts, size_t part_count, const size_t* columns,
                                 size_t column_count) {
  guarded([&] {
    const auto ranges = io::coalesced(
        the_file.value().set->ranges_of(0, {parts, part_count}, {columns, column_count}),
        the_file->size);
    send("ranges", R"("ranges":[{}])", listed(ranges, [](const io::ByteRange& range) {
           return fmt::format("[{},{}]", range.begin, range.end);
         }));
  });
}

// Each column is in its own place, which for a struct's field is past the file's columns.
SLUICE_EXPORT void sluice_read(const size_t* parts, size_t part_count, const size_t* columns,
                               size_t column_count) {
  guarded([&] {
    const io::FileSet& set = *the_file.value().set;
    const std::span wanted(columns, column_count);
    Schema schema = set.schema();
    if (std::ranges::any_of(wanted, [&](size_t column) { return column >= schema.size(); }))
      schema = StructFields(set.schema()).columns();
    std::vector<Segment> segments;
    if (part_count != 0) {
      io::Meter meter(only_thread(), "", 0);
      const Segment read = set.read_parts(0, {parts, part_count}, wanted, {}, only_thread(), meter);
      Segment& placed = segments.emplace_back(read.rows, std::vector<ColumnPtr>(schema.size()));
      for (size_t at = 0; at < wanted.size(); ++at) placed.columns[wanted[at]] = read.columns[at];
    }
    give(write_image(*make_table(std::move(schema), std::move(segments)), only_thread()));
  });
}

// Of gzip or Zstandard.
SLUICE_EXPORT void sluice_unpack(const char* bytes, size_t count) {
  guarded([&] { io::decompress_file(io::textual::Source({{bytes, count}}), give, only_thread()); });
}

SLUICE_EXPORT void sluice_unpack_lz4(const char* bytes, size_t count, size_t size) {
  guarded([&] { give(unpack_lz4_frames({bytes, count}, size)); });
}

// `format` has the fields of an `io::OutputFormat`. The rest is as for `io::write_file`.
SLUICE_EXPORT u32 sluice_write(const char* image, size_t bytes, const u32* format, size_t /*count*/,
                               bool is_exact) {
  return guarded([&] {
    const TablePtr table = read_image({image, bytes}, only_thread());
    const std::vector<Segment> segments = table->scan({}, only_thread());
    const io::OutputFormat own{static_cast<Format>(format[0]),
                               format[1] != 0,
                               static_cast<io::Codec>(format[2]),
                               {static_cast<char>(format[3]), format[4] != 0}};
    HostOutput output;
    std::ostream out(&output);
    return io::write_file(own, rows_of(table->schema(), segments), out, is_exact) ? 1U : 0U;
  });
}

}  // namespace sluice::web
