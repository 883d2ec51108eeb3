#include "gpu/kernels/seen_pairs.h"

namespace sluice::gpu {

SeenPairsWriter::SeenPairsWriter(KernelWriter& out, const physical::GroupProgram& program,
                                 const GroupStrategy& strategy)
    : out_(out), program_(program), strategy_(strategy) {
  if (strategy.pair_sets.empty()) return;
  out.bind("seen_pairs", Scratch::Seen, Binding::Access::Atomic);
  out.line("var seen_is_full: bool = false;");
  for (const physical::PairSet& set : strategy.pair_sets) {
    Key& known = known_pairs_.emplace_back();
    for (size_t word = 0; word < (set.is_bitmap ? 1 : set.packing.words); ++word)
      known.push_back(out.var("u32", set.is_bitmap ? "0xffffffffu" : "0u"));
  }
}

Record SeenPairsWriter::count_new_pairs(const RowKey& key, const RowRecord& row) {
  Record record = row.record;
  u32 first_word = 0;
  for (size_t index = 0, next = 0; index < record.size(); ++index) {
    const physical::Measure& measure = program_.measures[index];
    if (measure.kind != physical::MeasureKind::Distinct) continue;
    const physical::PairSet& set = strategy_.pair_sets[next];
    const Key& known = known_pairs_[next++];
    std::vector<Code> codes = key.codes;
    codes.push_back(row.operands[measure.operand.value_or(0)]);
    const Key pair =
        set.is_bitmap ? slot_of(out_, set.parts, codes) : pack(out_, set.packing, codes);
    const std::string is_new = out_.var("bool", "false");
    out_.open("if ({} != 0u && {})", record[index][0], negated(same_key(pair, known)));
    set.is_bitmap ? add_bit(first_word, pair[0], is_new)
                  : add_hashed(first_word, set, pair, is_new);
    for (size_t word = 0; word < pair.size(); ++word)
      out_.line("{} = {};", known[word], choose(is_new, known[word], pair[word]));
    out_.close();
    record[index][0] = out_.let("u32", fmt::format("u32({})", is_new));
    first_word += static_cast<u32>(words_of(set));
  }
  return record;
}

void SeenPairsWriter::add_bit(u32 first_word, const std::string& slot, const std::string& is_new) {
  out_.line(R"(let at: u32 = {0} + {1} / 32u;
let bit: u32 = 1u << ({1} % 32u);
if ((atomic_load(seen_pairs[at]) & bit) == 0u) {{ {2} = (atomic_or(seen_pairs[at], bit) & bit) == 0u; }})",
            out_.parameter(first_word), slot, is_new);
}

// Words are claimed one by one, as a group's key is. The winner of the last has added the pair.
void SeenPairsWriter::add_hashed(u32 first_word, const physical::PairSet& set, const Key& pair,
                                 const std::string& is_new) {
  const auto slots = static_cast<u32>(set.slots);
  out_.line("var present: bool = false;");
  out_.line("var place: u32 = scramble({}) >> {};", hash_of(pair),
            out_.parameter(static_cast<u32>(33 - bits_in(slots))));
  out_.open("for (var probe: u32 = 0u; probe < {} && !present && !seen_is_full; probe++)",
            out_.parameter(set.probes()));
  out_.line("place = (place + probe) & {};", out_.parameter(slots - 1));
  out_.line("let at: u32 = {} + place * {}u;", out_.parameter(first_word), words_of(set) / slots);
  for (size_t word = 0; word < pair.size(); ++word)
    out_.line("var held{0}: u32 = atomic_load(seen_pairs[at + {0}u]);", word);
  out_.line("present = true;");
  for (size_t word = 0; word < pair.size(); ++word) {
    out_.line(R"({2} = false;
while (present && held{0} == 0u) {{
  {2} = atomic_compare_exchange(seen_pairs[at + {0}u], 0u, {1});
  if ({2}) {{ held{0} = {1}; }} else {{ held{0} = atomic_load(seen_pairs[at + {0}u]); }}
}}
present = present && held{0} == {1};)",
              word, pair[word], is_new);
  }
  out_.close();
  out_.line("if (!present && !seen_is_full) {{ atomic_store(table[{}u], 1u); }}",
            kSeenOverflowWord);
  out_.line("seen_is_full = seen_is_full || !present;");
}

}  // namespace sluice::gpu
