#include "storage/gather.h"

#include "base/stretches.h"
#include "storage/bitmap.h"
#include "storage/encode/encode.h"

namespace sluice {
namespace {

template <typename From, typename To>
void gather_codes(const From* from, std::span<const u32> rows, std::optional<u64> padding, To* to) {
  if (!padding) {
    std::ranges::transform(rows, to, [from](u32 row) { return static_cast<To>(from[row]); });
    return;
  }
  std::ranges::transform(rows, to, [from, null = static_cast<To>(*padding)](u32 row) {
    const auto code = static_cast<To>(from[row == kNoRow ? 0 : row]);
    return row == kNoRow ? null : code;
  });
}

}  // namespace

Task<ColumnPtr> gather(const Column& column, std::span<const u32> rows, bool pads,
                       Workers& workers) {
  Encoding encoding = column.encoding();
  std::atomic<bool> has_padding = false;
  const Stretches::Body find_padding = [&](size_t first, size_t count) {
    if (std::ranges::count(rows.subspan(first, count), kNoRow) != 0) has_padding = true;
  };
  if (pads) co_await Stretches(rows.size()).run(find_padding, workers);
  if (has_padding && !encoding.null_code) {
    if (encoding.max_code == ~u64{0}) {
      const Buffer<i32> indices(rows.begin(), rows.end());
      co_return encode_column(column.decode(0, column.rows()), indices, workers);
    }
    encoding.null_code = encoding.max_code + 1;
  }
  const std::optional<u64> padding = has_padding ? encoding.null_code : std::nullopt;
  Codes codes = Codes::recycled(encoding.width(), static_cast<u32>(rows.size()));
  const Stretches::Body copy = [&](size_t first, size_t count) {
    column.codes().visit([&]<typename From>(const From* from) {
      if (codes.width() == sizeof(From))
        return gather_codes(from, rows.subspan(first, count), padding, codes.data<From>() + first);
      Buffer<u64> wide(count);
      gather_codes(from, rows.subspan(first, count), padding, wide.data());
      codes.write(static_cast<u32>(first), wide);
    });
  };
  co_await Stretches(rows.size()).run(copy, workers);
  co_return std::make_shared<Column>(std::move(encoding), std::move(codes), column.exponents(),
                                     workers);
}

Task<ColumnPtr> scatter(const Column& column, std::span<const u32> rows, Type type,
                        Workers& workers) {
  Encoding encoding = column.encoding();
  encoding.type = type;
  Codes codes = Codes::recycled(column.codes().width(), column.rows());
  const Stretches::Body copy = [&](size_t first, size_t count) {
    column.codes().visit([&]<typename Code>(const Code* from) {
      scatter_items<Code>({from + first, count}, rows.subspan(first, count), codes.data<Code>());
    });
  };
  co_await Stretches(rows.size()).run(copy, workers);
  co_return std::make_shared<Column>(std::move(encoding), std::move(codes), column.exponents(),
                                     workers);
}

Task<ColumnPtr> with_short_dictionary(ColumnPtr column, Workers& workers) {
  constexpr u64 kFewEntries = 256;
  const Encoding& old = column->encoding();
  if (!old.dictionary || old.max_code < kFewEntries + (u64{2} * column->rows())) co_return column;
  Bitmap used = co_await Bitmap::of(column->codes(), old.last_code() + 1, workers);
  // A dictionary is never empty, and NULL's code stays last.
  used.add(std::array{u64{0}, old.null_code.value_or(0)});
  co_await used.rank_members(workers);
  Buffer<u32> entries = co_await used.members(workers);
  Encoding encoding = old;
  if (old.null_code) {
    entries.pop_back();
    encoding.null_code = entries.size();
  }
  encoding.max_code = entries.size() - 1;
  Vector dictionary(old.type, entries.size());
  const Stretches::Body take = [&](size_t first, size_t count) {
    with_storage(old.type.storage(), [&]<typename T>(T) {
      std::ranges::transform(std::span(entries).subspan(first, count),
                             &dictionary.values<T>()[first],
                             [all = old.dictionary->values<T>()](u32 entry) { return all[entry]; });
    });
  };
  co_await Stretches(entries.size()).run(take, workers);
  dictionary.keep_alive(old.dictionary);
  encoding.dictionary = std::make_shared<Vector>(std::move(dictionary));
  const CodeWriter renumber = [&](u32 first, std::span<u64> codes) {
    column->codes().read(first, codes);
    for (u64& code : codes) code = used.rank(code);
  };
  co_return co_await write_column(std::move(encoding), column->rows(), column->exponents(),
                                  renumber, workers);
}

Task<ColumnPtr> write_column(Encoding encoding, u32 rows, ExponentRange exponents, CodeWriter write,
                             Workers& workers) {
  Codes codes = Codes::recycled(encoding.width(), rows);
  const Stretches::Body fill = [&](size_t first, size_t count) {
    Buffer<u64> own(count);
    write(static_cast<u32>(first), own);
    codes.write(static_cast<u32>(first), own);
  };
  co_await Stretches(rows).run(fill, workers);
  co_return std::make_shared<Column>(std::move(encoding), std::move(codes), exponents, workers);
}

}  // namespace sluice
