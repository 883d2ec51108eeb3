#include "storage/encode/affine_fit.h"
#include "storage/encode/dictionary_union.h"
#include "storage/encode/encode.h"
#include "storage/encode/recode.h"

namespace sluice {
namespace {

ColumnPtr concatenate_codes(std::span<const ColumnPtr> pieces, Encoding encoding,
                            std::span<Recoding> recodings, Workers& workers) {
  ExponentRange exponents;
  for (size_t index = 0; index < pieces.size(); ++index) {
    const Column& piece = *pieces[index];
    exponents.include(piece.exponents());
    recodings[index].codes = &piece.codes();
    if (piece.nulls() == 0) continue;
    recodings[index].null_code = piece.encoding().null_code;
    encoding.null_code = encoding.max_code + 1;
  }
  Codes codes = recode(recodings, encoding, workers);
  return std::make_shared<Column>(std::move(encoding), std::move(codes), exponents, workers);
}

bool has_values(const ColumnPtr& piece) { return piece->nulls() < piece->rows(); }

// Null when the pieces have no common affine encoding with a code to spare for NULL.
ColumnPtr concatenate_affine(std::span<const ColumnPtr> pieces, Workers& workers) {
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
  return concatenate_codes(pieces, *joined, recodings, workers);
}

ColumnPtr concatenate_dictionaries(std::span<const ColumnPtr> pieces, Workers& workers) {
  const Encoding& first = pieces.front()->encoding();
  const auto shares = [&](const ColumnPtr& piece) {
    return piece->encoding().dictionary == first.dictionary;
  };
  if (std::ranges::all_of(pieces, shares)) {
    std::vector<Recoding> unchanged(pieces.size());
    return concatenate_codes(
        pieces, {.type = first.type, .dictionary = first.dictionary, .max_code = first.max_code},
        unchanged, workers);
  }
  std::vector<SortedTexts> parts;
  for (const ColumnPtr& piece : pieces) {
    const SortedTexts own = piece->encoding().dictionary->values<std::string_view>();
    parts.push_back(has_values(piece) ? own : SortedTexts());
  }
  DictionaryUnion united = unite_dictionaries(parts, workers);
  united.dictionary.set_type(first.type);
  Encoding encoding{.type = first.type, .max_code = united.dictionary.size() - 1};
  encoding.dictionary = std::make_shared<Vector>(std::move(united.dictionary));
  std::vector<Recoding> recodings;
  recodings.reserve(pieces.size());
  for (const Buffer<u32>& codes : united.codes) recodings.push_back({.table = codes});
  return concatenate_codes(pieces, std::move(encoding), recodings, workers);
}

}  // namespace

ColumnPtr concatenate(std::span<const ColumnPtr> pieces, Workers& workers) {
  if (pieces.size() == 1) return pieces.front();
  const Type type = pieces.front()->encoding().type;
  if (type.is_bytes()) return concatenate_dictionaries(pieces, workers);
  if (ColumnPtr joined = concatenate_affine(pieces, workers)) return joined;
  // The ends of a 64-bit or wider range: rare enough to encode afresh.
  Vector values(type, 0);
  for (const ColumnPtr& piece : pieces) values.append(piece->decode(0, piece->rows()));
  return encode_column(values, workers);
}

}  // namespace sluice
