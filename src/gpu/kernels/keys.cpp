#include "gpu/kernels/keys.h"

namespace sluice::gpu {

Key slot_of(KernelWriter& out, std::span<const physical::Operand> keys,
            std::span<const Code> codes) {
  std::string slot = codes.empty() ? "0u" : codes[0].value;
  for (size_t key = 1; key < keys.size(); ++key) {
    const auto radix = static_cast<u32>(keys[key].encoding.last_code() + 1);
    slot =
        out.let("u32", fmt::format("{} * {} + {}", slot, out.parameter(radix), codes[key].value));
  }
  return {slot};
}

Key pack(KernelWriter& out, const physical::KeyPacking& packing, std::span<const Code> codes) {
  Key key(packing.words, "0x80000000u");
  for (const physical::KeyField& field : packing.fields) {
    key[field.word] += fmt::format(" | ((low(shr64({}, {}u)) & {}u) << {}u)",
                                   codes[field.key].as_w64(), field.from, field.mask(), field.to);
  }
  for (std::string& word : key) word = out.let("u32", word);
  return key;
}

RowKey write_row_key(KernelWriter& out, ScanWriter& scan, const physical::GroupProgram& program,
                     const GroupStrategy& strategy) {
  RowKey row;
  std::vector<Code>& codes = row.codes;
  codes.reserve(program.keys.size());
  for (const physical::Operand& key : program.keys) {
    codes.push_back(scan.code(key));
    row.error = either(row.error, codes.back().error);
  }
  row.key =
      strategy.packing ? pack(out, *strategy.packing, codes) : slot_of(out, program.keys, codes);
  if (strategy.partition.count > 1) {
    // Scrambled once more than for the slot, so that a partition's keys use the whole table.
    const std::string mask = out.parameter(strategy.partition.count - 1);
    row.in_partition = fmt::format("(scramble(scramble({})) & {}) == {}", hash_of(row.key), mask,
                                   out.parameter(strategy.partition.index));
  }
  if (program.bitmap_filter) {
    const Key slot =
        slot_of(out, std::span(program.keys).first(program.bitmap_filter->keys), codes);
    row.in_partition =
        both(row.in_partition, scan.write_membership(program.bitmap_filter->slots, slot[0]));
  }
  return row;
}

std::string same_key(const Key& a, const Key& b) {
  std::string same = "true";
  for (size_t word = 0; word < a.size(); ++word)
    same = both(same, fmt::format("({} == {})", a[word], b[word]));
  return same;
}

std::string hash_of(const Key& key) {
  std::string hash = fmt::format("spread({})", key[0]);
  for (size_t word = 1; word < key.size(); ++word)
    hash = fmt::format("spread(scramble({}) + {})", hash, key[word]);
  return hash;
}

Place global_place(std::string array, const GroupStrategy& strategy, std::string slot) {
  return [array = std::move(array), slot = std::move(slot), words = strategy.global.words](u32 word,
                                                                                           bool) {
    return fmt::format("{}[{} * {}u + {}u]", array, slot, words, kHeaderWords + word);
  };
}

std::string open_probe_loop(KernelWriter& out, const GroupStrategy& strategy, const Key& key,
                            const std::string& searching) {
  const std::string shift = out.parameter(static_cast<u32>(33 - bits_in(strategy.global_slots)));
  std::string slot = out.var("u32", fmt::format("scramble({}) >> {}", hash_of(key), shift));
  out.open("for (var probe: u32 = 0u; probe < {} && {}; probe++)",
           out.parameter(strategy.global_probes), searching);
  // Growing steps reach every slot of a power of two, and leave a crowded stretch quickly.
  out.line("{0} = ({0} + probe) & {1};", slot, out.parameter(strategy.global_slots - 1));
  return slot;
}

}  // namespace sluice::gpu
