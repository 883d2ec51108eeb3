#include "io/parquet/chunk_decoder.h"

#include <algorithm>
#include <utility>

#include "base/vectorised.h"
#include "io/parquet/plain.h"
#include "io/parquet/runs.h"

namespace sluice::io::parquet {
namespace {

// Decoded values are encoded while they are still in the cache.
constexpr u32 kBlockRows = u32{1} << 14;

// Which rows of a page hold a value.
class Levels {
 public:
  // Bare levels are read as Arrow reads them, although the format puts the highest bit first.
  Levels(const Page& page, u32 value_level)
      : runs_(page.has_bare_levels ? RunDecoder::of_bare_bits(page.levels)
                                   : RunDecoder(page.levels, std::bit_width(value_level | 1U))),
        value_level_(value_level) {
    if (page.has_bare_levels && value_level > 1)
      fail(ErrorKind::Unsupported, "BIT_PACKED levels in a nested column are not supported");
  }

  // Moves on by `rows`, and returns how many of them hold one.
  size_t advance(size_t rows) {
    if (value_level_ == 0 || runs_.skip_repeats(value_level_, rows)) return rows;
    levels_.resize(rows);
    runs_.read(levels_);
    u32 present = 0;
    u32 greatest = 0;
    for (const u32 level : levels_) {
      present += level == value_level_ ? 1 : 0;
      greatest = std::max(greatest, level);
    }
    if (greatest > value_level_) fail_as_damaged("a level is out of range");
    return present;
  }

  // Moves values from the front of those rows to their places. Only if some are NULL.
  template <typename T>
  void spread(std::span<T> rows, size_t present, T blank) const {
    for (size_t row = rows.size(); row-- > 0;) rows[row] = holds(row) ? rows[--present] : blank;
  }
  [[nodiscard]] bool holds(size_t row) const { return levels_[row] == value_level_; }

 private:
  RunDecoder runs_;
  u32 value_level_;
  Buffer<u32> levels_;
};

// Calls `body(rows, is_wanted)` for blocks that cover the rows before `end`.
template <typename Body>
void each_block(u32 first, u32 end, Body body) {
  for (u32 row = 0; row < end;) {
    const u32 rows = std::min(kBlockRows, (row < first ? first : end) - row);
    body(rows, row >= first);
    row += rows;
  }
}

class ChunkDecoder {
 public:
  ChunkDecoder(const Leaf& leaf, ColumnBuilder& out, ColumnBuilder::Place place)
      : leaf_(leaf), out_(out), place_(place) {}

  void read_dictionary(const PageHeader& header, const Page& page) {
    const bool is_plain = header.encoding == ValueEncoding::OldDictionary;
    const std::string_view plain =
        to_plain(leaf_, is_plain ? ValueEncoding::Plain : header.encoding, page.values,
                 header.values, scratch_);
    if (leaf_.type.is_bytes()) dictionary_text_.assign(plain.begin(), plain.end());
    Cursor cursor(leaf_.type.is_bytes() ? dictionary_text_ : plain);
    dictionary_ = read_plain(leaf_, cursor, header.values);
  }

  // Of the page's own rows.
  void read_rows(const PageHeader& header, const Page& page, u32 first, u32 end) {
    if (header.holds_indices()) {
      read_indices(page, first, end);
    } else {
      flush();
      read_values(header, page, first, end);
    }
  }

  void flush() {
    if (indices_.empty() || !dictionary_) return;
    out_.add(place_, *dictionary_,
             {reinterpret_cast<const i32*>(indices_.data()), indices_.size()});
    indices_.clear();
  }

 private:
  void read_indices(const Page& page, u32 first, u32 end) {
    if (!dictionary_) fail_as_damaged("it lacks its dictionary");
    const auto entries = static_cast<u32>(dictionary_->size());
    // Each flush goes over the dictionary, so it must bring several rows for each entry.
    const u64 flush_rows = std::max<u64>(4 * u64{kBlockRows}, 8 * u64{entries});
    Levels levels(page, leaf_.value_level);
    // A page of NULLs may hold nothing, not even a width.
    Cursor cursor(page.values);
    const unsigned width = page.values.empty() ? 0 : cursor.fixed<u8>();
    RunDecoder runs(cursor.rest(), width);
    each_block(first, end, [&](u32 rows, bool is_wanted) {
      const size_t held = indices_.size();
      indices_.resize(held + rows);
      const auto block = std::span(indices_).subspan(held);
      const size_t present = levels.advance(rows);
      runs.read(block.first(present));
      const auto is_stray = [entries](u32 index) { return static_cast<u32>(index >= entries); };
      if (union_of(present, is_stray, block.data()) != 0)
        fail_as_damaged("an index lies outside its dictionary");
      if (present != rows) levels.spread(block, present, ~u32{0});
      if (!is_wanted) indices_.resize(held);
      if (indices_.size() >= flush_rows) flush();
    });
  }

  void read_values(const PageHeader& header, const Page& page, u32 first, u32 end) {
    size_t count = header.values;
    if (leaf_.is_nullable() &&
        (header.encoding != ValueEncoding::Plain || leaf_.physical == Physical::Boolean)) {
      Levels all(page, leaf_.value_level);
      count = 0;
      each_block(0, header.values, [&](u32 rows, bool) { count += all.advance(rows); });
    }
    Levels levels(page, leaf_.value_level);
    Cursor cursor(to_plain(leaf_, header.encoding, page.values, count, scratch_));
    each_block(first, end, [&](u32 rows, bool is_wanted) {
      const Vector present = read_plain(leaf_, cursor, levels.advance(rows));
      if (!is_wanted) return;
      if (present.size() == rows) return out_.add(place_, present);
      Vector values(leaf_.type, rows);
      with_storage(leaf_.type.storage(), [&]<typename T>(T blank) {
        std::ranges::copy(present.values<T>(), values.values<T>().begin());
        levels.spread(values.values<T>(), present.size(), blank);
      });
      const std::span<State> states = values.writable_states();
      for (u32 row = 0; row < rows; ++row) {
        states[row] = levels.holds(row) ? State::Valid : State::Null;
      }
      out_.add(place_, values);
    });
  }

  const Leaf& leaf_;
  ColumnBuilder& out_;
  ColumnBuilder::Place place_;
  std::optional<Vector> dictionary_;
  std::string dictionary_text_;
  Buffer<u32> indices_;  // Not yet appended. All ones, which is -1, for NULL.
  Buffer<char> scratch_;
};

}  // namespace

void decode_chunk(const Leaf& leaf, PageReader& pages, u32 first, u32 end, ColumnBuilder& out,
                  ColumnBuilder::Place place) {
  if (leaf.type.id == TypeId::Null) {
    return each_block(0, end - first,
                      [&](u32 rows, bool) { out.add(place, Vector::nulls(leaf.type, rows)); });
  }
  ChunkDecoder decoder(leaf, out, place);
  // Read only if these rows need it: a writer gives up on a dictionary that grows large.
  std::optional<PageHeader> unread_dictionary;
  bool has_dictionary = false;
  for (u32 row = 0; row < end;) {
    const PageHeader header = pages.next();
    if (header.kind == PageHeader::Kind::Dictionary) {
      if (std::exchange(has_dictionary, true)) fail_as_damaged("it has two dictionaries");
      unread_dictionary = header;
    }
    if (!header.holds_rows() || header.values == 0) continue;
    if (row + header.values > first) {
      if (header.holds_indices() && unread_dictionary) {
        decoder.read_dictionary(*unread_dictionary, pages.read(*unread_dictionary, false));
        unread_dictionary.reset();
      }
      decoder.read_rows(header, pages.read(header, leaf.is_nullable()),
                        first - std::min(first, row), std::min(header.values, end - row));
    }
    row += header.values;
  }
  decoder.flush();
}

}  // namespace sluice::io::parquet
