#include "gpu/kernels/group_kernel.h"

#include <algorithm>

#include "gpu/kernels/keys.h"
#include "gpu/kernels/seen_pairs.h"

namespace sluice::gpu {
namespace {

using Kind = GroupStrategy::Kind;
enum class Table : u8 { Cache, Global };

bool is_bulky(const physical::GroupProgram& program, const GroupStrategy& strategy) {
  const auto computed = [](const physical::Operand& operand) { return !operand.leaf; };
  return strategy.packing || !strategy.pair_sets.empty() || strategy.global.words > 12 ||
         std::ranges::any_of(program.keys, computed) ||
         std::ranges::count_if(program.operands, computed) > 1;
}

// One program's part of a kernel.
class GroupWriter {
 public:
  GroupWriter(KernelWriter& out, ScanLoop& loop, const physical::GroupProgram& program,
              const GroupStrategy& strategy, std::string local_table)
      : program_(program),
        strategy_(strategy),
        out_(out),
        scan_(out, loop, program.scan),
        seen_(out, program, strategy),
        local_table_(std::move(local_table)) {
    if (program.bitmap_filter) loop.expect_set();
  }

  void before_scan() {
    if (is_split()) {
      out_.open("for (var first_slot: u32 = 0u; first_slot < {}; first_slot += {}u)",
                out_.parameter(strategy_.global_slots), strategy_.local_slots);
    }
    if (has_local()) clear_local();
    if (strategy_.packing) out_.line("var overflowed: bool = false;");
    if (holds_rows()) held_ = declare_record(out_, strategy_.registers);
    for (u32 word = 0; strategy_.combines_runs() && word < strategy_.key_words(); ++word) {
      held_key_.push_back(out_.var("u32", "0u"));
      last_key_.push_back(out_.var("u32", "0xffffffffu"));
    }
    if (!strategy_.combines_runs()) held_key_ = {"0u"};
  }

  void take_row(RangeTests* known = nullptr) {
    scan_.if_live([this] { write_row(); }, known);
  }

  // In a table that programs share, this one's slots start at `table_slot`.
  void after_scan(std::optional<u32> table_slot = std::nullopt) {
    const auto has_places = [](const Cell& cell) { return cell.places > 1; };
    if (strategy_.kind == Kind::Registers && out_.limits().subgroups &&
        std::ranges::none_of(strategy_.local.cells, has_places)) {
      flush_by_subgroup();
    } else if (holds_rows()) {
      update_unless_empty(held_key_, held_);
    }
    if (has_local()) flush_local(table_slot);
    if (is_split()) {
      out_.line("barrier();");
      out_.close();
    }
  }

 private:
  [[nodiscard]] bool has_local() const { return strategy_.kind != Kind::GlobalTable; }
  [[nodiscard]] bool holds_rows() const {
    return strategy_.kind == Kind::Registers || strategy_.combines_runs();
  }
  [[nodiscard]] bool is_split() const { return strategy_.kind == Kind::SplitTable; }
  [[nodiscard]] u32 local_records() const { return strategy_.local_slots * strategy_.copies; }

  // Word by word, so that neighbouring records fall in different banks.
  [[nodiscard]] Place local_place(const std::string& record) const {
    return [this, record](u32 word, bool wide) {
      return fmt::format("{}[{}u + {}{}]", local_table_, word * local_records(),
                         wide ? "2u * " : "", record);
    };
  }

  void clear_local() {
    const u32 words = local_records() * strategy_.local.words;
    out_.add_workgroup_array(local_table_, words);
    out_.open_shared_loop("i", fmt::format("{}u", words));
    out_.line("atomic_store({}[i], 0u);", local_table_);
    out_.close();
    out_.line("barrier();");
  }

  void write_row() {
    RowKey key = write_row_key(out_, scan_, program_, strategy_);
    if (is_split()) {
      key.key[0] = out_.let("u32", key.key[0] + " - first_slot");
      key.in_partition =
          both(key.in_partition, fmt::format("({} < {}u)", key.key[0], strategy_.local_slots));
    }
    const RowRecord row = write_row_record(out_, scan_, program_);
    scan_.fail_or(either(row.error, key.error), [&] {
      out_.open("if ({})", key.in_partition);
      const Record record = seen_.count_new_pairs(key, row);
      if (strategy_.kind == Kind::Registers) {
        merge_in_registers(out_, strategy_.registers, held_, record);
      } else if (strategy_.combines_runs()) {
        combine_run(key.key, record);
      } else {
        update(key.key, record);
      }
      out_.close();
    });
  }

  void flush_by_subgroup() {
    out_.line("barrier();");
    const Record total = merge_in_subgroup(out_, strategy_.local, held_);
    out_.open("if (subgroup_max(local_index) == local_index)");
    update_unless_empty(held_key_, total);
    out_.close();
  }

  // A thread holds one key in registers, and trades it for any key that it sees twice in a row.
  // That catches runs of sorted keys, and a hot key whatever its value and whatever the filter.
  // The trade sends out the old totals in place of the row, so lanes do not diverge over it.
  void combine_run(const Key& key, const Record& row) {
    out_.open("if ({})", same_key(key, held_key_));
    merge_in_registers(out_, strategy_.registers, held_, row);
    out_.otherwise();
    const std::string trades = out_.let("bool", same_key(key, last_key_));
    const auto trade = [&](const std::string& held, const std::string& fresh) {
      std::string sent = out_.let("u32", choose(trades, held, fresh));
      out_.line("{} = {};", held, choose(trades, fresh, held));
      return sent;
    };
    Key sent_key;
    for (size_t word = 0; word < key.size(); ++word)
      sent_key.push_back(trade(held_key_[word], key[word]));
    Record sent(held_.size());
    for (size_t measure = 0; measure < held_.size(); ++measure) {
      for (size_t word = 0; word < held_[measure].size(); ++word) {
        sent[measure].push_back(
            trade(held_[measure][word], word < row[measure].size() ? row[measure][word] : "0u"));
      }
    }
    update_unless_empty(sent_key, sent);
    out_.close();
    for (size_t word = 0; word < key.size(); ++word)
      out_.line("{} = {};", last_key_[word], key[word]);
  }

  void update_unless_empty(const Key& key, const Record& record) {
    out_.open("if ({} != 0u)", record[0][0]);
    update(key, record);
    out_.close();
  }

  void update(const Key& key, const Record& record) {
    if (strategy_.kind == Kind::GlobalTable) {
      update_global(key, record);
    } else if (strategy_.kind == Kind::HotKeyCache) {
      update_cache(key, record);
    } else {
      const std::string at =
          out_.let("u32", fmt::format("{0} * {1}u + local_index % {1}u", key[0], strategy_.copies));
      merge_atomically(out_, strategy_.local, local_place(at), record);
    }
  }

  // A key may sit in any of three slots. They are all read before any branch, because a loop
  // would leave a subgroup's lanes to update the cache apart, at several times the cost. A miss
  // takes a free slot if there is one. Whatever the cache holds, the totals reach the global table.
  void update_cache(const Key& key, const Record& record) {
    const Key tag = strategy_.packing ? key : Key{out_.let("u32", key[0] + " + 1u")};
    const std::string hash = out_.let("u32", hash_of(tag));
    std::string found = "false";
    std::string free = "false";
    std::string found_at;
    std::string free_at;
    for (const std::string_view factor : {"0xc2b2ae35u", "0x27d4eb2fu", "1u"}) {
      const std::string at = out_.let("u32", fmt::format("((({} * {}) >> 16u) * {}u) >> 16u", hash,
                                                         factor, strategy_.local_slots));
      const Key seen = load_tag(local_place(at));
      const std::string matches = out_.let("bool", same_key(seen, tag));
      const std::string is_free = fmt::format("({} == 0u)", seen[0]);
      found_at = found_at.empty() ? at : choose(matches, at, found_at);
      free_at = free_at.empty() ? at : choose(is_free, at, free_at);
      found = either(found, matches);
      free = either(free, is_free);
    }
    const std::string slot = out_.var("u32", found_at);
    const std::string cached = out_.var("bool", found);
    const Place place = local_place(slot);
    out_.open("if (!{} && {})", cached, free);
    out_.line("{} = {};", slot, free_at);
    claim(tag, place, cached, Table::Cache);
    out_.close();
    out_.open("if ({})", cached);
    Record stored = record;
    if (const auto measure = strategy_.local.measure_in_key) {
      stored[*measure][0] =
          out_.let("u32", fmt::format("({} << {}u) | ({} & {}u)", tag[0], strategy_.local.key_shift,
                                      record[*measure][0], below_key()));
    }
    merge_atomically(out_, strategy_.local, place, stored);
    out_.otherwise();
    update_global(key, record, Maximum::SendAtOnce);
    out_.close();
  }

  [[nodiscard]] u32 below_key() const { return (u32{1} << strategy_.local.key_shift) - 1; }

  Key load_tag(const Place& place) {
    Key tag;
    for (u32 word = 0; word < strategy_.key_words(); ++word) {
      tag.push_back(out_.let("u32", fmt::format("atomic_load({}) >> {}u", place(word, false),
                                                strategy_.local.key_shift)));
    }
    return tag;
  }

  // Sets `owned` to whether the slot holds the key, or now does. Each word is written once, by
  // compare-and-swap. A thread that loses any word gives up, and the winner of the last has
  // matched them all, so nothing waits and a slot never holds a mixture of keys. A claim that fails
  // for no reason is a miss in the cache, but in the global table it would give a key two slots.
  void claim(const Key& key, const Place& place, const std::string& owned, Table table) {
    const int shift = table == Table::Cache ? strategy_.local.key_shift : 0;
    for (u32 word = 0; word < key.size(); ++word) {
      out_.open("if ({})", word == 0 ? "true" : owned);
      out_.line("var seen: u32 = atomic_load({});", place(word, false));
      out_.line("{} (seen == 0u) {{ seen = atomic_claim({}, {} << {}u); }}",
                table == Table::Cache ? "if" : "while", place(word, false), key[word], shift);
      out_.line("{} = (seen >> {}u) == {};", owned, shift, key[word]);
      out_.close();
    }
  }

  void update_global(const Key& key, const Record& record, Maximum maximum = Maximum::LookFirst) {
    if (!strategy_.packing) {
      merge_atomically(out_, strategy_.global, global_place("table", strategy_, key[0]), record,
                       maximum);
      return;
    }
    const std::string found = out_.var("bool", "false");
    // After an overflow the scan runs again with a larger table, so this one stops searching.
    const std::string slot = open_probe_loop(out_, strategy_, key, "!" + found + " && !overflowed");
    const Place place = global_place("table", strategy_, slot);
    claim(key, place, found, Table::Global);
    out_.close();
    out_.open("if ({})", found);
    merge_atomically(out_, strategy_.global, place, record, maximum);
    out_.otherwise();
    out_.line("if (!overflowed) {{ atomic_store(table[{}u], 1u); }}", kOverflowWord);
    out_.line("overflowed = true;");
    out_.close();
  }

  void flush_local(std::optional<u32> table_slot) {
    const bool cached = strategy_.kind == Kind::HotKeyCache;
    out_.line("barrier();");
    out_.open_shared_loop("slot", out_.parameter(cached || is_split() ? strategy_.local_slots
                                                                      : strategy_.global_slots));
    const Record total = declare_record(out_, strategy_.global);
    out_.open("for (var copy: u32 = 0u; copy < {}u; copy++)", strategy_.copies);
    out_.line("let at: u32 = slot * {0}u + (copy + slot) % {0}u;", strategy_.copies);
    Record found = load_record(out_, strategy_.local, local_place("at"));
    if (const auto measure = strategy_.local.measure_in_key) {
      // A complemented code has ones above its own bits.
      const bool complemented = program_.measures[*measure].kind == physical::MeasureKind::Min;
      found[*measure][0] =
          out_.let("u32", fmt::format("({} & {}u) | {}u", found[*measure][0], below_key(),
                                      complemented ? ~below_key() : 0));
    }
    merge_in_registers(out_, strategy_.global, total, found);
    out_.close();
    Key key =
        cached ? load_tag(local_place("slot")) : Key{is_split() ? "(first_slot + slot)" : "slot"};
    if (cached && !strategy_.packing) key[0] = out_.let("u32", key[0] + " - 1u");
    if (table_slot) key[0] = out_.let("u32", key[0] + " + " + out_.parameter(*table_slot));
    out_.open("if ({} != 0u)", total[0][0]);
    update_global(key, total);
    out_.close();
    out_.close();
  }

  const physical::GroupProgram& program_;
  const GroupStrategy& strategy_;
  KernelWriter& out_;
  ScanWriter scan_;
  SeenPairsWriter seen_;
  std::string local_table_;
  Record held_;
  Key held_key_;
  Key last_key_;
};

}  // namespace

KernelCall write_group_kernel(const physical::GroupProgram& program, const GroupStrategy& strategy,
                              const Limits& limits) {
  KernelWriter out(strategy.threads, limits, staging_words(program.scan, limits));
  ScanLoop loop(out, program.scan, is_bulky(program, strategy));
  GroupWriter writer(out, loop, program, strategy, "local_table");
  writer.before_scan();
  loop.write({.row = [&] { writer.take_row(); }});
  writer.after_scan();
  KernelCall call = std::move(out).finish();
  call.most_items_each = strategy.row_groups_each;
  return call;
}

KernelCall write_group_kernel(const SharedStrategy& shared, const Limits& limits) {
  // Each program's row is unrolled, so many are bulky even if none is.
  bool bulky = shared.members.size() > 4;
  for (const SharedStrategy::Member& member : shared.members)
    bulky |= is_bulky(*member.program, member.strategy);
  const GroupStrategy& first = shared.members.front().strategy;
  KernelWriter out(first.threads, limits, shared.staging_words);
  ScanLoop loop(out, shared.scan, bulky);
  std::vector<GroupWriter> writers;
  writers.reserve(shared.members.size());
  for (const SharedStrategy::Member& member : shared.members) {
    std::string local_table = fmt::format("local_table{}", writers.size());
    writers.emplace_back(out, loop, *member.program, member.strategy, std::move(local_table))
        .before_scan();
  }
  const auto take_row = [&] {
    RangeTests known;
    for (GroupWriter& writer : writers) writer.take_row(&known);
  };
  loop.write({.row = take_row});
  for (size_t index = 0; index < writers.size(); ++index)
    writers[index].after_scan(shared.members[index].table_slot);
  KernelCall call = std::move(out).finish();
  call.most_items_each = first.row_groups_each;
  return call;
}

}  // namespace sluice::gpu
