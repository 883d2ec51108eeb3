#include <algorithm>
#include <array>

#include "table/affine_fit.h"
#include "table/dictionary_union.h"
#include "table/encode.h"

namespace sluice {
namespace {

// Takes a piece's codes to the joined column's: by `table` if there is one, else linearly.
struct Recoding {
  std::span<const u32> table;
  u64 offset = 0;
  u64 factor = 1;
};

struct Stretch {
  size_t piece;
  u32 first;  // In the piece.
  u32 count;
  u32 target;  // In the joined column.
};

std::vector<Stretch> stretches_of(std::span<const ColumnPtr> pieces) {
  constexpr u32 kStretchRows = 16 * kRowGroupRows;
  std::vector<Stretch> stretches;
  u32 target = 0;
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    const u32 rows = pieces[piece]->rows();
    for (u32 first = 0; first < rows; first += kStretchRows) {
      stretches.push_back({piece, first, std::min(kStretchRows, rows - first), target + first});
    }
    target += rows;
  }
  return stretches;
}

void recode(std::span<u64> codes, const Encoding& from, const Recoding& recoding, u64 null_code) {
  const bool nullable = from.null_code.has_value();
  const u64 null = from.null_code.value_or(0);
  const auto apply = [&](auto convert) {
    for (u64& code : codes) code = nullable && code == null ? null_code : convert(code);
  };
  if (recoding.table.empty()) {
    apply([recoding](u64 code) { return recoding.offset + (recoding.factor * code); });
  } else {
    apply([recoding](u64 code) { return u64{recoding.table[static_cast<size_t>(code)]}; });
  }
}

ColumnPtr join(std::span<const ColumnPtr> pieces, Encoding encoding,
               std::span<const Recoding> recodings, Workers& workers) {
  u32 rows = 0;
  FloatWindow window;
  for (const ColumnPtr& piece : pieces) {
    rows += piece->rows();
    window.include(piece->window());
    if (piece->nulls() != 0) encoding.null_code = encoding.max_code + 1;
  }
  Codes codes(encoding.width(), rows);
  const std::vector<Stretch> stretches = stretches_of(pieces);
  workers.for_each(stretches.size(), [&](size_t index, unsigned) {
    const Stretch& stretch = stretches[index];
    const Column& piece = *pieces[stretch.piece];
    std::array<u64, 1024> scratch;
    for (u32 done = 0; done < stretch.count; done += scratch.size()) {
      const auto part =
          std::span(scratch).first(std::min<u32>(scratch.size(), stretch.count - done));
      piece.codes().read(stretch.first + done, part);
      recode(part, piece.encoding(), recodings[stretch.piece], encoding.max_code + 1);
      codes.write(stretch.target + done, part);
    }
  });
  return std::make_shared<Column>(std::move(encoding), std::move(codes), window, workers);
}

bool has_values(const ColumnPtr& piece) { return piece->nulls() < piece->rows(); }

// Null when the pieces have no common affine encoding with a code to spare for NULL.
ColumnPtr join_affine(std::span<const ColumnPtr> pieces, Workers& workers) {
  AffineFit fit;
  bool nullable = false;
  for (const ColumnPtr& piece : pieces) {
    if (piece->encoding().dictionary) return nullptr;
    if (has_values(piece)) fit.include(piece->encoding());
    nullable |= piece->nulls() != 0;
  }
  const std::optional<Encoding> joined = fit.encoding(pieces.front()->encoding().type);
  if (!joined || (nullable && joined->max_code == ~u64{0})) return nullptr;
  std::vector<Recoding> recodings;
  for (const ColumnPtr& piece : pieces) {
    const Encoding& own = piece->encoding();
    const u128 gap = static_cast<u128>(own.base) - static_cast<u128>(joined->base);
    recodings.push_back(
        {.offset = static_cast<u64>(gap / joined->stride), .factor = own.stride / joined->stride});
  }
  return join(pieces, *joined, recodings, workers);
}

ColumnPtr join_dictionaries(std::span<const ColumnPtr> pieces, Workers& workers) {
  std::vector<SortedTexts> parts;
  for (const ColumnPtr& piece : pieces) {
    const SortedTexts own = piece->encoding().dictionary->values<std::string_view>();
    parts.push_back(has_values(piece) ? own : SortedTexts());
  }
  DictionaryUnion united = unite_dictionaries(parts, workers);
  Encoding encoding{.type = united.dictionary.type(), .max_code = united.dictionary.size() - 1};
  encoding.dictionary = std::make_shared<Vector>(std::move(united.dictionary));
  std::vector<Recoding> recodings;
  recodings.reserve(pieces.size());
  for (const Buffer<u32>& codes : united.codes) recodings.push_back({.table = codes});
  return join(pieces, std::move(encoding), recodings, workers);
}

}  // namespace

ColumnPtr concatenate(std::span<const ColumnPtr> pieces, Workers& workers) {
  if (pieces.size() == 1) return pieces.front();
  const Type type = pieces.front()->encoding().type;
  if (type.id == TypeId::Text) return join_dictionaries(pieces, workers);
  if (ColumnPtr joined = join_affine(pieces, workers)) return joined;
  // The ends of a 64-bit or wider range: rare enough to encode afresh.
  Vector values(type, 0);
  for (const ColumnPtr& piece : pieces) values.append(piece->decode(0, piece->rows()));
  return encode_column(values, workers);
}

}  // namespace sluice
