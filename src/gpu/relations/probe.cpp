#include "gpu/relations/probe.h"

#include "gpu/kernels/keys.h"
#include "gpu/kernels/scan_writer.h"
#include "gpu/relations/arrays.h"
#include "storage/code_map.h"

namespace sluice::gpu {
namespace {

constexpr std::string_view kNoEntryText = "0xffffffffu";

// Differences of such ordinals fit a w64.
bool is_modest(const Encoding& encoding) {
  return !encoding.dictionary &&
         bits_in(magnitude(encoding.base) | magnitude(encoding.ordinal(encoding.max_code))) <= 62;
}

// A w64, and whether it is the code of the same value.
struct Translated {
  std::string code;
  std::string exists;
};

Translated write_shifted(KernelWriter& out, const CodeMap::Shift& shift, const Code& code) {
  const std::string offset = out.wide_parameter(shift.offset);
  const std::string moved = fmt::format("add64({}, {})", code.as_w64(), offset);
  if (code.wide) {
    const std::string span = out.wide_parameter(shift.span);
    return {moved, fmt::format("!below64({}, sub64({}, {}))", span, code.value,
                               out.wide_parameter(shift.low))};
  }
  const std::string low = out.parameter(static_cast<u32>(shift.low));
  return {moved, fmt::format("({} - {} <= {})", code.value, low,
                             out.parameter(static_cast<u32>(shift.span)))};
}

Translated write_rescaled(KernelWriter& out, const Encoding& from, const Encoding& to,
                          const Code& code) {
  const std::string ordinal = write_ordinal(out, from, code);
  const std::string offset = out.let(
      "w64", fmt::format("sub64({}, {})", ordinal, out.wide_parameter(static_cast<u64>(to.base))));
  const std::string inside =
      fmt::format("!below64({}, {})", out.wide_parameter(to.max_code * to.stride), offset);
  if (to.stride == 1) return {offset, inside};
  const std::string stride = out.wide_parameter(to.stride);
  const std::string steps = out.let("w64", fmt::format("div64({}, {})", offset, stride));
  return {steps, both(inside, fmt::format("equal64(mul64({}, {}), {})", steps, stride, offset))};
}

std::string write_word(KernelWriter& out, const KeyIndex& index, const std::string& slot) {
  const bool ranks = index.kind == KeyIndex::Kind::RankedBitmap;
  return out.load(index.table, slot + (ranks ? " / 32u * 2u" : " / 32u"));
}

std::string has_bit(const IndexKey& key, const std::string& word, const std::string& slot) {
  return both(key.exists, fmt::format("((({} >> ({} % 32u)) & 1u) != 0u)", word, slot));
}

}  // namespace

bool translates(const Encoding& from, const Encoding& to) {
  // Where values span all 64 bits, NULL has a code among theirs.
  if (to.null_code && *to.null_code <= to.max_code) return false;
  return CodeMap::shift_between(from, to) || (is_modest(from) && is_modest(to));
}

void add_key(KernelWriter& out, const KeyIndex& index, const ProbeKey& key, const Code& code,
             IndexKey& to) {
  const KeyIndex::Key& own = index.keys[to.codes.size()];
  const Encoding& from = key.column->encoding();
  Translated found;
  if (key.table) {
    const std::string entry = out.let("u32", out.add_table(*key.table).at(code.value));
    found = {fmt::format("widen({} - 1u)", entry), fmt::format("({} != 0u)", entry)};
  } else {
    const auto shift = CodeMap::shift_between(from, own.encoding);
    found =
        shift ? write_shifted(out, *shift, code) : write_rescaled(out, from, own.encoding, code);
    if (own.nulls_are_equal && own.encoding.null_code) {
      found = {choose(code.null, out.wide_parameter(*own.encoding.null_code), found.code),
               either(code.null, found.exists)};
    } else {
      found.exists = both(negated(code.null), found.exists);
    }
  }
  const bool wide = code_words(own.encoding) == 2;
  to.codes.push_back(
      {wide ? out.let("w64", found.code) : out.let("u32", "low(" + found.code + ")"), wide});
  to.exists = out.let("bool", both(to.exists, found.exists));
}

std::string write_slot(KernelWriter& out, const KeyIndex& index, const IndexKey& key) {
  if (index.kind != KeyIndex::Kind::HashTable) {
    std::vector<physical::Operand> keys;
    for (const KeyIndex::Key& own : index.keys) keys.push_back({.encoding = own.encoding});
    return out.let("u32", choose(key.exists, slot_of(out, keys, key.codes).front(), "0u"));
  }
  Key words;
  for (const Code& code : key.codes) {
    words.push_back(fmt::format("low({})", code.as_w64()));
    if (code.wide) words.push_back(fmt::format("high({})", code.value));
  }
  return out.var("u32", fmt::format("scramble({}) >> {}", hash_of(words),
                                    out.parameter(static_cast<u32>(33 - bits_in(index.slots)))));
}

Code load_code(KernelWriter& out, const HeapArray& codes, bool is_wide, const std::string& entry) {
  if (!is_wide) return {out.load(codes, entry)};
  const std::string low = out.load(codes, "2u * " + entry);
  const std::string high = out.load(codes, "2u * " + entry + " + 1u");
  return {out.let("w64", fmt::format("wide({}, {})", low, high)), true};
}

std::string write_has_key(KernelWriter& out, const KeyIndex& index, const IndexKey& key,
                          const std::string& row) {
  std::string same = "true";
  for (size_t at = 0; at < key.codes.size(); ++at) {
    const Code& own = key.codes[at];
    const Code held = load_code(out, index.keys[at].codes, own.wide, row);
    same = both(same, fmt::format("equal64({}, {})", own.as_w64(), held.as_w64()));
  }
  return same;
}

// A bitmap is read without a branch, so that the reads of a thread's rows overlap.
std::string write_has_bit(KernelWriter& out, const KeyIndex& index, const IndexKey& key) {
  const std::string slot = write_slot(out, index, key);
  return out.let("bool", has_bit(key, write_word(out, index, slot), slot));
}

std::string write_number(KernelWriter& out, const KeyIndex& index, const IndexKey& key) {
  const std::string slot = write_slot(out, index, key);
  if (index.kind != KeyIndex::Kind::HashTable) {
    const std::string word = write_word(out, index, slot);
    const std::string rank = write_bit_rank(out, index.table, slot, word);
    return out.let("u32", choose(has_bit(key, word, slot), rank, std::string(kNoEntryText)));
  }
  std::string number = out.var("u32", kNoEntryText);
  const std::string searching = out.var("bool", key.exists);
  out.open("for (var probe: u32 = 1u; {}; probe++)", searching);
  const std::string held = out.load(index.table, slot);
  out.line("{} = {} != 0u;", searching, held);
  out.open("if ({})", searching);
  const std::string row = out.let("u32", held + " - 1u");
  out.line("if ({}) {{ {} = {}; {} = false; }}", write_has_key(out, index, key, row), number, row,
           searching);
  out.close();
  out.line("{0} = ({0} + probe) & {1};", slot, out.parameter(index.slots - 1));
  out.close();
  return number;
}

std::string write_entry(KernelWriter& out, const KeyIndex& index, const IndexKey& key) {
  std::string number = write_number(out, index, key);
  if (!index.rows || index.ranges) return number;
  const std::string found = fmt::format("({} != {})", number, kNoEntryText);
  return out.let("u32", choose(found, out.load(index.rows, choose(found, number, "0u")), number));
}

}  // namespace sluice::gpu
