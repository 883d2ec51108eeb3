// Puts nested values together from the levels of their leaves. A definition level tells how much of
// the path to a leaf is there, and a repetition level which of its lists goes on.
#include "io/parquet/nested_decoder.h"

#include <bit>

#include "io/parquet/plain.h"
#include "io/parquet/runs.h"
#include "io/require_keys.h"
#include "io/require_utf8.h"
#include "types/packed.h"

namespace sluice::io::parquet {
namespace {

// The entries of one leaf's chunk, a page at a time.
class LeafReader {
 public:
  LeafReader(const Tree& tree, const Chunk& chunk, const PageOpener& open)
      : tree_(tree), pages_(open(chunk, scratch_)), unread_(chunk.values) {}

  // Of the next entry. At the end, no list goes on.
  u32 repetition() { return has_entry() && tree_.repetition != 0 ? repetitions_[entry_] : 0; }
  u32 definition() {
    if (!has_entry()) fail_as_damaged("it has too few rows");
    return tree_.definition != 0 ? definitions_[entry_] : 0;
  }

  void skip() {
    value_ += definition() == tree_.definition ? 1 : 0;
    ++entry_;
  }

  void skip_rows(u32 rows) {
    for (; rows != 0; --rows) {
      do {
        skip();
      } while (repetition() != 0);
    }
  }

  // The next entry has a value.
  void put(packed::Bytes& out) {
    if (!has_values_) read_values();
    if (header_.holds_indices()) {
      packed::put(out, dictionary_, indices_[value_]);
    } else {
      packed::put(out, values_, value_);
    }
    skip();
  }

 private:
  bool has_entry() {
    while (entry_ == entries_ && unread_ > 0) read_page();
    return entry_ != entries_;
  }

  void read_page() {
    header_ = pages_.next();
    if (header_.kind == PageHeader::Kind::Dictionary) {
      if (header_.encoding == ValueEncoding::OldDictionary) header_.encoding = ValueEncoding::Plain;
      dictionary_bytes_.clear();
      dictionary_bytes_ += to_plain(tree_.leaf, header_.encoding,
                                    pages_.read(header_, false).values, header_.values, plain_);
      dictionary_ = values_in(dictionary_bytes_, header_.values);
    }
    if (!header_.holds_rows() || header_.values == 0) return;
    page_ = pages_.read(header_, tree_.definition != 0, tree_.repetition != 0);
    if (page_.has_bare_levels)
      fail(ErrorKind::Unsupported, "BIT_PACKED levels in a nested column are not supported");
    unread_ -= entries_ = header_.values;
    entry_ = value_ = 0;
    has_values_ = false;
    read_levels(page_.repetitions, tree_.repetition, repetitions_);
    read_levels(page_.levels, tree_.definition, definitions_);
  }

  void read_levels(std::string_view bytes, u32 greatest, Buffer<u32>& levels) const {
    if (greatest == 0) return;
    levels.resize(entries_);
    RunDecoder(bytes, std::bit_width(greatest)).read(levels);
    if (std::ranges::max(levels) > greatest) fail_as_damaged("a level is out of range");
  }

  // Only once one is wanted, as the pages before a part's first row are passed over.
  void read_values() {
    has_values_ = true;
    const size_t count =
        tree_.definition == 0
            ? entries_
            : static_cast<size_t>(std::ranges::count(definitions_, tree_.definition));
    if (!header_.holds_indices()) {
      values_ =
          values_in(to_plain(tree_.leaf, header_.encoding, page_.values, count, plain_), count);
      return;
    }
    Cursor cursor(page_.values);
    const unsigned width = cursor.fixed<u8>();
    indices_.resize(count);
    RunDecoder(cursor.rest(), width).read(indices_);
    if (std::ranges::max(indices_) >= dictionary_.size())
      fail_as_damaged("an index lies outside its dictionary");
  }

  [[nodiscard]] Vector values_in(std::string_view plain, size_t count) const {
    Cursor cursor(plain);
    Vector values = read_plain(tree_.leaf, cursor, count);
    require_utf8(values);
    return values;
  }

  const Tree& tree_;
  PageScratch scratch_;
  PageReader pages_;
  i64 unread_;  // Entries in later pages.
  PageHeader header_;
  Page page_;
  u32 entries_ = 0;
  u32 entry_ = 0;
  u32 value_ = 0;
  bool has_values_ = false;
  Buffer<u32> repetitions_;
  Buffer<u32> definitions_;
  Buffer<u32> indices_;
  Buffer<char> plain_;
  Vector values_;
  packed::Bytes dictionary_bytes_;
  Vector dictionary_;
};

class Assembler {
 public:
  Assembler(const Tree& root, const RowGroup& group, const PageOpener& open, u32 first)
      : first_leaf_(root.leaf.index), leaves_(root.end_leaf - first_leaf_) {
    open_leaves(root, group, open, first);
  }

  void put(const Tree& tree, packed::Bytes& out) {
    LeafReader& first = *leaves_[tree.leaf.index - first_leaf_];
    const u32 definition = first.definition();
    if (definition < tree.definition || tree.leaf.type.id == TypeId::Null) {
      out += packed::kNull;
      return skip(tree);
    }
    if (tree.children.empty()) return first.put(out);
    out += packed::kOpen;
    if (tree.leaf.type.id == TypeId::Struct) {
      for (const Tree& field : tree.children) put(field, out);
    } else if (definition == tree.definition) {
      skip(tree);
    } else {
      const size_t start = out.size();
      do {
        put(tree.children[0], out);
      } while (first.repetition() > tree.repetition);
      if (tree.leaf.type.id == TypeId::Map) require_keys(std::string_view(out).substr(start));
    }
    out += packed::kClose;
  }

 private:
  void open_leaves(const Tree& tree, const RowGroup& group, const PageOpener& open, u32 first) {
    for (const Tree& child : tree.children) open_leaves(child, group, open, first);
    if (!tree.children.empty()) return;
    auto& reader = leaves_[tree.leaf.index - first_leaf_];
    reader = std::make_unique<LeafReader>(tree, group.chunks[tree.leaf.index], open);
    reader->skip_rows(first);
  }

  void skip(const Tree& tree) {
    for (size_t leaf = tree.leaf.index; leaf < tree.end_leaf; ++leaf)
      leaves_[leaf - first_leaf_]->skip();
  }

  size_t first_leaf_;
  std::vector<std::unique_ptr<LeafReader>> leaves_;
};

}  // namespace

void decode_nested(const Tree& tree, const RowGroup& group, const PageOpener& open, u32 first,
                   u32 end, ColumnBuilder& out, ColumnBuilder::Place place) {
  constexpr u32 kRowsAtOnce = u32{1} << 12;
  Assembler assembler(tree, group, open, first);
  packed::Bytes item;
  for (; first < end; first += kRowsAtOnce) {
    Vector values(tree.leaf.type, std::min(kRowsAtOnce, end - first));
    for (size_t row = 0; row < values.size(); ++row) {
      item.clear();
      assembler.put(tree, item);
      packed::unpack(values.store(item), values, row);
    }
    out.add(place, values);
  }
}

}  // namespace sluice::io::parquet
