#include <deque>

#include "cpu/cpu.h"
#include "cpu/group_table.h"
#include "cpu/morsels.h"
#include "cpu/seen_pairs.h"

namespace sluice::cpu {
namespace {

class GroupScanner {
 public:
  GroupScanner(const StateLayout& layout, std::optional<u32> slots, std::deque<SeenPairs>& seen)
      : program_(layout.program),
        cursor_(program_.scan, {program_.keys, program_.conditions, program_.operands}),
        rows_(program_),
        seen_(seen),
        table_(slots ? make_direct_table(layout, *slots) : make_partitioned_table(layout)) {
    rows_.ahead = &cursor_.read_ahead();
    for (OperandCodes& codes : rows_.operands) codes.skips_codes = !table_->keeps_rows();
    for (const physical::Measure& measure : program_.measures) {
      if (!measure.is_extreme() && measure.kind != physical::MeasureKind::Distinct) continue;
      for (const std::optional<size_t> operand : {measure.operand, measure.second}) {
        if (operand) rows_.operands[*operand].skips_codes = false;
      }
    }
  }

  void add_batch(u32 first, u32 count, RangeCache* ranges) {
    if (cursor_.seek(first, count, ranges) == 0) return;
    if (program_.bitmap_filter) apply_bitmap(*program_.bitmap_filter);
    rows_.count = cursor_.live();
    if (rows_.count == 0) return;
    read_keys(rows_.keys.size());
    for (size_t i = 0; i < program_.conditions.size(); ++i)
      cursor_.test(*program_.conditions[i], rows_.conditions[i]);
    for (size_t i = 0; i < rows_.operands.size(); ++i)
      cursor_.read(program_.operands[i], rows_.operands[i]);
    for (const physical::Measure& measure : program_.measures) {
      if (!measure.operand) continue;
      cursor_.check(program_.operands[*measure.operand], rows_.operands[*measure.operand],
                    measure.condition ? rows_.conditions[*measure.condition].data() : nullptr);
    }
    for (size_t i = 0; i < seen_.size(); ++i)
      seen_[i].add(rows_, rows_.conditions[program_.conditions.size() + i]);
    table_->add(rows_);
  }

  [[nodiscard]] std::optional<u32> failed_row() const { return cursor_.failed_row(); }
  [[nodiscard]] GroupTable& table() { return *table_; }

 private:
  void read_keys(size_t count) {
    for (size_t key = 0; key < count; ++key) {
      cursor_.read(program_.keys[key], rows_.keys[key]);
      cursor_.check(program_.keys[key], rows_.keys[key], nullptr);
    }
  }

  void apply_bitmap(const physical::BitmapFilter& bitmap) {
    read_keys(bitmap.keys);
    BatchArray<u32> scratch;
    cursor_.keep_members(slots_of(std::span(program_.keys).first(bitmap.keys),
                                  pointers_to(rows_.keys), cursor_.live(), scratch),
                         bitmap.slots->words.data());
  }

  const physical::GroupProgram& program_;
  Cursor cursor_;
  RowCodes rows_;
  std::deque<SeenPairs>& seen_;
  std::unique_ptr<GroupTable> table_;
};

// What a scan leaves for its parts.
struct Scanned {
  explicit Scanned(const physical::GroupProgram& program) : layout(program) {}

  StateLayout layout;
  std::deque<SeenPairs> seen;
  std::vector<std::unique_ptr<GroupScanner>> scanners;  // By thread; null for one that had no rows.

  [[nodiscard]] bool has_overflowed() const {
    return std::ranges::any_of(seen, &SeenPairs::has_overflowed);
  }
};

// Returns the first row that failed.
Task<std::optional<u32>> scan_rows(Scanned& to, Workers& workers, ScanMember* member) {
  const physical::GroupProgram& program = to.layout.program;
  const std::optional<u32> slots = direct_slots(program, workers.size());
  for (SeenPairs& pairs : to.seen) co_await pairs.clear(workers);
  to.scanners.clear();
  to.scanners.resize(workers.size());
  SharedMinimum<u32> failed_row;
  const auto add_row_group = [&](u32 row_group, unsigned thread, RangeCache* ranges) {
    if (row_group * kRowGroupRows > failed_row.or_largest() || to.has_overflowed()) return;
    auto& scanner = to.scanners[thread];
    if (!scanner) scanner = std::make_unique<GroupScanner>(to.layout, slots, to.seen);
    for_batches(program.scan, row_group,
                [&](u32 first, u32 count) { scanner->add_batch(first, count, ranges); });
    failed_row.offer(scanner->failed_row());
  };
  const Visit visit{program.scan, add_row_group};
  co_await sweep(visit, workers, member);
  co_return failed_row.get();
}

}  // namespace

unsigned busy_threads(const physical::Scan& scan, unsigned threads) {
  return static_cast<unsigned>(std::clamp<size_t>(Morsels(scan, threads).count(), 1, threads));
}

// Each thread clears its array and the merge reads it, which must stay small beside the scan. One
// that is far larger than the cache loses to partitioning.
std::optional<u32> direct_slots(const physical::GroupProgram& program, unsigned threads) {
  constexpr u64 kAlwaysDirect = 4096;
  const u64 rows = program.bitmap_filter ? program.bitmap_filter->rows
                                         : u64{program.scan.group_count()} * kRowGroupRows;
  const u64 rows_each = rows / threads;
  const u64 largest_bytes = std::clamp<u64>(4 * rows_each, 4 << 20, 8 << 20);
  const u64 fitting = largest_bytes / (StateLayout(program).size() * sizeof(u64));
  const auto slots =
      program.slots(std::clamp(std::max(rows_each, kAlwaysDirect), u64{1}, fitting + 1));
  return slots ? std::optional(static_cast<u32>(*slots)) : std::nullopt;
}

std::string_view strategy_of(const physical::GroupProgram& program, unsigned threads) {
  if (program.keys.empty()) return "reduction";
  return direct_slots(program, threads) ? "thread-arrays" : "thread-hash-tables";
}

Task<physical::GroupParts> run(const physical::GroupProgram& program, Workers& workers,
                               ScanMember* member, double density) {
  const auto scanned = std::make_shared<Scanned>(program);
  for (const physical::Measure& measure : program.measures) {
    if (measure.kind == physical::MeasureKind::Distinct)
      scanned->seen.emplace_back(program, measure, density);
  }
  std::optional<u32> failed_row;
  do {
    failed_row = co_await scan_rows(*scanned, workers, member);
  } while (scanned->has_overflowed());

  std::vector<GroupTable*> tables;
  for (const auto& scanner : scanned->scanners) {
    if (scanner) tables.push_back(&scanner->table());
  }
  if (failed_row || tables.empty()) co_return physical::GroupParts{.failed_row = failed_row};
  const Workers::Body seal = [&](size_t index, unsigned) { tables[index]->seal(); };
  if (tables.front()->keeps_rows()) co_await workers.run(tables.size(), seal);
  physical::GroupParts parts = tables.front()->merge(tables);
  parts.make = [scanned, make = std::move(parts.make)](size_t part, const auto& emit) {
    make(part, emit);
  };
  co_return parts;
}

}  // namespace sluice::cpu
