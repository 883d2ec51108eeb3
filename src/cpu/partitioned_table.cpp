// Many groups, in two steps. While it scans, a thread totals the keys that repeat often and sends
// every other row to a partition of its own. Each partition is then totalled on one thread, from
// all the threads' rows, in a table that fits the cache.
#include <atomic>

#include "cpu/entries.h"
#include "cpu/group_table.h"
#include "cpu/partitions.h"
#include "cpu/repeats.h"

namespace sluice::cpu {
namespace {

using Emit = physical::GroupParts::Emit;

constexpr u32 kPartitionRows = u32{1} << 15;
constexpr size_t kMostHashedPartitions = 512;
constexpr size_t kMostSlotPartitions = 1024;
constexpr size_t kEnoughSlotPartitions = 128;
constexpr size_t kCachedWords = size_t{1} << 15;
// A thread that holds more than this tries totalling its own rows.
constexpr size_t kFirstBudgetWords = size_t{1} << (sizeof(size_t) == 4 ? 22 : 24);
// When few rows repeat a key, only one batch in this many looks for any that do.
constexpr u32 kBatchesBetweenLooks = 16;
constexpr u32 kWarmUpBatches = 16;
constexpr u32 kLongHashedRun = 12;

// Which partition a key goes to: by the high bits of its slot, or else of its hash.
struct Spread {
  Spread(const RowPacking& packing, const StateLayout& layout) {
    count = std::bit_ceil(size_t{layout.program.scan.rows_read() / kPartitionRows});
    if (const auto slots = packing.slots()) {
      const size_t cached = std::bit_ceil(*slots * layout.size() / kCachedWords);
      count = std::min({count, std::max(cached, kEnoughSlotPartitions), kMostSlotPartitions});
      shift = std::max(bits_in(*slots - 1) - bits_in(count - 1), 0);
      count = ((*slots - 1) >> shift) + 1;
    } else {
      count = std::clamp<size_t>(count, 2, kMostHashedPartitions);
      shift = 64 - bits_in(count - 1);
    }
  }

  size_t count;
  int shift;
};

// Totals some partitions, from any number of threads.
class Totaller {
 public:
  Totaller(const StateLayout& layout, const RowPacking& packing)
      : layout_(layout),
        packing_(packing),
        batch_(packing.words()),
        rows_(layout.program),
        addends_(layout) {}

  void add_hashed(const Partitions& from, size_t partition, Entries& to) {
    add(from, partition, [&](u32 count) {
      to.find_or_add(batch_, count, offsets_.data());
      return to.states();
    });
  }

  void add_by_slot(const Partitions& from, size_t partition, int shift, std::span<u64> to) {
    add(from, partition, [&](u32 count) {
      simd::extract(batch_[0].data(), count, {.bits = shift}, offsets_.data());
      const auto words = static_cast<u32>(layout_.size());
      for (u32 row = 0; row < count; ++row) offsets_[row] *= words;
      return to.data();
    });
  }

 private:
  // `locate(count)` sets the offsets of the batch's states, and returns what they count from.
  template <typename Locate>
  void add(const Partitions& from, size_t partition, Locate locate) {
    from.for_batches(partition, batch_, [&](u32 count) {
      u64* const states = locate(count);
      packing_.unpack(batch_, count, rows_);
      addends_.compute(rows_);
      addends_.scatter(states, offsets_.data(), count);
    });
    const size_t key_words = packing_.key_words();
    const size_t stride = key_words + layout_.size();
    for (std::span<const u64> entries = from.entries_in(partition); !entries.empty();) {
      const auto count = static_cast<u32>(std::min<size_t>(entries.size() / stride, kBatchRows));
      for (size_t row = 0; row < count; ++row) {
        for (size_t word = 0; word < key_words; ++word)
          batch_[word][row] = entries[(row * stride) + word];
      }
      u64* const states = locate(count);
      for (size_t row = 0; row < count; ++row)
        layout_.merge(states + offsets_[row], &entries[(row * stride) + key_words]);
      entries = entries.subspan(count * stride);
    }
  }

  const StateLayout& layout_;
  const RowPacking& packing_;
  PackedRows batch_;
  RowCodes rows_;
  Addends addends_;
  BatchArray<u32> offsets_{};
};

class PartitionedTable final : public GroupTable {
 public:
  explicit PartitionedTable(const StateLayout& layout)
      : layout_(layout),
        packing_(layout.program),
        spread_(packing_, layout),
        addends_(layout),
        repeats_(layout),
        frequent_(packing_, layout.size(),
                  std::clamp(std::bit_ceil(layout.program.scan.rows_read() / 64), 256U, 1U << 14)),
        partitions_(spread_.count, packing_.words()),
        batch_(packing_.words()) {}

  void add(const RowCodes& rows) override {
    const u32 misses = total_repeats(rows);
    if (misses != 0) partition(rows.count, misses);
    if (partitions_.words() > budget_words_) compact();
  }

  [[nodiscard]] bool keeps_rows() const override { return true; }
  void seal() override {
    drain_frequent_keys();
    if (packing_.slots()) total_crowded_partitions();
  }

  [[nodiscard]] physical::GroupParts merge(std::vector<GroupTable*> tables) const override {
    std::vector<const Partitions*> sources;
    sources.reserve(tables.size());
    for (const GroupTable* table : tables)
      sources.push_back(&static_cast<const PartitionedTable*>(table)->partitions_);
    // Neighbouring partitions that hold little make one part.
    std::vector<Part> parts(1);
    for (size_t partition = 0; partition < spread_.count; ++partition) {
      if (parts.back().items >= physical::Groups::kSlice) parts.push_back({partition, partition});
      ++parts.back().end;
      for (const Partitions* const source : sources) {
        parts.back().items +=
            source->rows_in(partition) +
            (source->entries_in(partition).size() / (packing_.key_words() + layout_.size()));
      }
    }
    const size_t count = parts.size();
    return {count, [this, sources = std::move(sources), parts = std::move(parts)](
                       size_t part, const Emit& emit) { total(sources, parts[part], emit); }};
  }

 private:
  struct Part {
    size_t first = 0;
    size_t end = 0;
    size_t items = 0;  // Rows and entries.
  };

  // These two return how many rows are left. Those are listed, and the batch is packed.
  u32 total_repeats(const RowCodes& rows) {
    if (packing_.slots()) {
      const u32* const slots =
          slots_of(layout_.program.keys, pointers_to(rows.keys), rows.count, offsets_);
      const u32 runs = repeats_.find_runs(slots, rows.count, kLongHashedRun);
      const std::optional<u32> hot = Repeats::hot_slot(slots, rows.count);
      const auto take = [this](u32 slot, const u64* state) {
        partitions_.add_entry(slot >> spread_.shift, std::array{u64{slot}},
                              {state, layout_.size()});
      };
      if (runs != 0 || hot) addends_.compute(rows);
      if (runs != 0) {
        repeats_.total_runs(slots, runs, addends_, take);
        return 0;
      }
      if (hot) {
        packing_.pack(rows, batch_);
        return repeats_.total_hot_rows(slots, rows.count, *hot, addends_, take, misses_.data());
      }
    }
    packing_.pack(rows, batch_);
    ++batches_;
    const bool looks =
        looking_pays_ || batches_ < kWarmUpBatches || batches_ % kBatchesBetweenLooks == 0;
    if (looks || !packing_.slots()) hash_keys(packing_, batch_, rows.count, hashes_.data());
    return looks ? total_frequent_keys(rows) : rows.count;
  }

  u32 total_frequent_keys(const RowCodes& rows) {
    const size_t entries = frequent_.size();
    const u32 misses =
        frequent_.find(batch_, hashes_.data(), rows.count, offsets_.data(), misses_.data());
    // An entry costs as much as several rows, so short runs are better left alone.
    const size_t cost = 3 * (frequent_.size() - entries);
    // A slot is cheap to total later, so nearly every row must hit.
    const u32 eighths = packing_.slots() ? 7 : 1;
    looking_pays_ = rows.count - misses > (rows.count / 8 * eighths) + cost;
    if (misses == rows.count) return misses;
    addends_.compute(rows);
    addends_.scatter(frequent_.states(), offsets_.data(), rows.count);
    if (frequent_.is_full()) drain_frequent_keys();
    return misses;
  }

  void partition(u32 count, u32 misses) {
    const int end = packing_.slots() ? bits_in(packing_.key_mask(0)) : 64;
    const u64* const spread_by = packing_.slots() ? batch_[0].data() : hashes_.data();
    if (spread_.count > 1)
      simd::extract(spread_by, count, {.bits = end - spread_.shift, .to = spread_.shift},
                    homes_.data());
    partitions_.add_rows(batch_, homes_.data(), misses == count ? nullptr : misses_.data(), misses);
  }

  void drain_frequent_keys() {
    frequent_.drain([this](std::span<const u64> entry) {
      const u64 spread_by =
          packing_.slots() ? entry[0] : hash_key(entry.first(packing_.key_words()));
      partitions_.add_entry(static_cast<size_t>(spread_by >> spread_.shift), entry);
    });
  }

  // Popular keys are often neighbours, and the one thread that merged their partition would have
  // most of the rows.
  void total_crowded_partitions() {
    constexpr size_t kRowsForEachSlot = 8;
    constexpr size_t kFairShares = 64;
    const size_t slots = size_t{1} << std::min(spread_.shift, 24);
    const size_t most_rows =
        std::max(kRowsForEachSlot * slots, partitions_.words() / packing_.words() / kFairShares);
    const size_t words = layout_.size();
    std::unique_ptr<Totaller> totaller;
    for (size_t partition = 0; partition < spread_.count; ++partition) {
      if (spread_.shift == 0 || spread_.shift > 24 || partitions_.rows_in(partition) <= most_rows)
        continue;
      if (!totaller) totaller = std::make_unique<Totaller>(layout_, packing_);
      Buffer<u64> states(slots * words, 0);
      totaller->add_by_slot(partitions_, partition, spread_.shift, states);
      partitions_.clear(partition);
      for (size_t slot = 0; slot < slots; ++slot) {
        if (states[slot * words] == 0) continue;
        partitions_.add_entry(partition, std::array{u64{(partition * slots) + slot}},
                              std::span(states).subspan(slot * words, words));
      }
    }
  }

  // Keeps memory in proportion to the groups rather than the rows, if a partition shows that the
  // two are far apart.
  void compact() {
    const auto totaller = std::make_unique<Totaller>(layout_, packing_);
    const auto total_into = [&](size_t partition, Partitions& to) {
      Entries entries(packing_, layout_.size());
      totaller->add_hashed(partitions_, partition, entries);
      for (size_t entry = 0; entry < entries.size(); ++entry)
        to.add_entry(partition, entries.at(entry));
    };
    const auto words_in = [this](size_t partition) {
      return (partitions_.rows_in(partition) * packing_.words()) +
             partitions_.entries_in(partition).size();
    };
    size_t tried = 0;
    while (tried + 1 < spread_.count && 2 * spread_.count * words_in(tried) < partitions_.words())
      ++tried;
    Partitions compacted(spread_.count, packing_.words());
    total_into(tried, compacted);
    if (8 * compacted.words() <= words_in(tried)) {
      for (size_t partition = 0; partition < spread_.count; ++partition) {
        if (partition != tried) total_into(partition, compacted);
      }
      partitions_ = std::move(compacted);
    }
    budget_words_ = std::max(budget_words_, 2 * partitions_.words());
  }

  void total(std::span<const Partitions* const> sources, const Part& part, const Emit& emit) const {
    if (part.items == 0) return;
    const auto totaller = std::make_unique<Totaller>(layout_, packing_);
    const size_t slots = size_t{1} << std::min(spread_.shift, 30);
    if (packing_.slots() && spread_.shift != 0 &&
        slots * (part.end - part.first) <= 4 * part.items) {
      for (size_t partition = part.first; partition < part.end; ++partition) {
        Buffer<u64> states(slots * layout_.size(), 0);
        for (const Partitions* const source : sources)
          totaller->add_by_slot(*source, partition, spread_.shift, states);
        emit_slots(layout_, states, static_cast<u32>(partition * slots), emit);
      }
      return;
    }
    Entries entries(packing_, layout_.size());
    entries.reserve(std::min(part.items, last_part_groups_ + kBatchRows));
    for (size_t partition = part.first; partition < part.end; ++partition) {
      for (const Partitions* const source : sources)
        totaller->add_hashed(*source, partition, entries);
    }
    last_part_groups_ = entries.size();
    for (size_t first = 0; first < entries.size(); first += physical::Groups::kSlice) {
      Buffer<const u64*> records(std::min(physical::Groups::kSlice, entries.size() - first));
      for (size_t i = 0; i < records.size(); ++i) records[i] = entries.at(first + i).data();
      emit({records.size(), packing_.keys_of(records),
            layout_.measures_of(records, packing_.key_words())});
    }
  }

  const StateLayout& layout_;
  RowPacking packing_;
  Spread spread_;
  Addends addends_;
  Repeats repeats_;
  FrequentKeys frequent_;
  Partitions partitions_;
  size_t budget_words_ = kFirstBudgetWords;
  bool looking_pays_ = false;
  u32 batches_ = 0;
  mutable std::atomic<size_t> last_part_groups_ = 0;  // A good guess at the next one's.

  PackedRows batch_;
  BatchArray<u64> hashes_{};
  BatchArray<u32> offsets_{};
  BatchArray<u32> misses_{};
  BatchArray<u32> homes_{};
};

}  // namespace

std::unique_ptr<GroupTable> make_partitioned_table(const StateLayout& layout) {
  return std::make_unique<PartitionedTable>(layout);
}

}  // namespace sluice::cpu
