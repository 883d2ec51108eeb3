#include "gpu/kernels/group_kernel.h"
#include "gpu/kernels/keys.h"
#include "gpu/kernels/row_record.h"

namespace sluice::gpu {
namespace {

// Returns the key's slot, and sets `found`.
std::string write_lookup(KernelWriter& out, const GroupStrategy& strategy, const Key& key,
                         const std::string& found) {
  if (!strategy.packing) return key[0];
  std::string slot = open_probe_loop(out, strategy, key, "!" + found);
  const Place place = global_place("known", strategy, slot);
  Key seen;
  for (u32 word = 0; word < key.size(); ++word) seen.push_back(place(word, false));
  out.line("{} = {};", found, same_key(seen, key));
  out.close();
  return slot;
}

}  // namespace

// The top words are read from a copy, which can be cached. Few rows match one, and a thread
// remembers its last offer, so even a column of one value sends few atomics.
KernelCall write_low_word_kernel(const physical::GroupProgram& program,
                                 const GroupStrategy& strategy, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits, staging_words(program.scan, limits));
  ScanLoop loop(out, program.scan, true);
  ScanWriter scan(out, loop, program.scan);
  out.bind("known", Scratch::Mask, Binding::Access::Read);
  const std::vector<Cell>& cells = strategy.global.cells;
  Record offers(cells.size());
  for (size_t measure = 0; measure < cells.size(); ++measure) {
    if (cells[measure].combine == Cell::Combine::TopWordMax)
      offers[measure] = {out.var("u32", "0u"), out.var("u32", "0u")};
  }

  const auto offer_low_words = [&] {
    const RowKey key = write_row_key(out, scan, program, strategy);
    const Record row = write_row_record(out, scan, program).record;
    // A failed row's key may be any word, and after an overflow some keys have no slot.
    out.open("if ({} && (known[{}u] | known[{}u]) == 0u)", key.in_partition, kFailedRowWord,
             kOverflowWord);
    const std::string found = out.var("bool", strategy.packing ? "false" : "true");
    const std::string slot = write_lookup(out, strategy, key.key, found);
    for (size_t measure = 0; measure < cells.size(); ++measure) {
      if (offers[measure].empty()) continue;
      const u32 first = cells[measure].first;
      const std::string& low = row[measure][0];
      out.open("if ({} && {} == {} && ({} != {} || {} > {}))", found, row[measure][1],
               global_place("known", strategy, slot)(first + 1, false), slot, offers[measure][0],
               low, offers[measure][1]);
      out.line("{} = {}; {} = {};", offers[measure][0], slot, offers[measure][1], low);
      write_atomic_max(out, global_place("table", strategy, slot)(first, false), low);
      out.close();
    }
    out.close();
  };
  loop.write({.row = [&] { scan.if_live(offer_low_words); }});
  return std::move(out).finish();
}

}  // namespace sluice::gpu
