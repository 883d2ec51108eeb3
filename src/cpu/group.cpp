#include "cpu/cpu.h"
#include "cpu/group_table.h"
#include "cpu/morsels.h"

namespace sluice::cpu {
namespace {

class GroupScanner {
 public:
  GroupScanner(const PreparedScan& scan, const StateLayout& layout, std::optional<u32> slots)
      : program_(layout.program),
        cursor_(scan),
        keys_(program_.keys.size()),
        addends_(layout),
        table_(slots ? make_direct_table(layout, *slots) : make_hash_table(layout)) {}

  void add_batch(u32 first, u32 count, RangeCache* ranges) {
    if (cursor_.seek(first, count, ranges) == 0) return;
    for (size_t key = 0; key < keys_.size(); ++key) {
      cursor_.read(program_.keys[key], keys_[key]);
      cursor_.check(program_.keys[key], keys_[key], nullptr);
    }
    addends_.compute(cursor_);
    table_->add(keys_, addends_, cursor_.live());
  }

  [[nodiscard]] std::optional<u32> failed_row() const { return cursor_.failed_row(); }
  [[nodiscard]] GroupTable& table() { return *table_; }

 private:
  const plan::GroupProgram& program_;
  Cursor cursor_;
  std::vector<OperandCodes> keys_;
  Addends addends_;
  std::unique_ptr<GroupTable> table_;
};

std::vector<Buffer<u64>*> arrays_of(plan::Groups& groups) {
  std::vector<Buffer<u64>*> arrays;
  for (Buffer<u64>& key : groups.keys) arrays.push_back(&key);
  for (plan::Digits& digits : groups.measures) {
    for (Buffer<u64>& digit : digits) arrays.push_back(&digit);
  }
  return arrays;
}

Task<plan::Groups> concatenate(std::vector<plan::Groups> parts, Workers& workers) {
  // Fewer are copied sooner than other threads would start.
  constexpr size_t kParallelGroups = size_t{1} << 16;
  std::vector<size_t> starts;
  size_t total = 0;
  for (const plan::Groups& part : parts) starts.push_back(std::exchange(total, total + part.count));
  plan::Groups groups = std::move(parts.front());
  groups.count = total;
  const auto to = arrays_of(groups);
  for (Buffer<u64>* array : to) array->resize(total);
  const Workers::Body copy = [&](size_t index, unsigned) {
    plan::Groups part = std::move(parts[index + 1]);
    const auto from = arrays_of(part);
    for (size_t i = 0; i < to.size(); ++i)
      std::ranges::copy(*from[i], to[i]->data() + starts[index + 1]);
  };
  if (total >= kParallelGroups) {
    co_await workers.run(parts.size() - 1, copy);
  } else {
    for (size_t index = 0; index + 1 < parts.size(); ++index) copy(index, 0);
  }
  co_return groups;
}

Task<plan::Groups> merge_tables(std::span<GroupTable* const> tables, Workers& workers) {
  if (tables.empty()) co_return plan::Groups{};
  const Workers::Body seal = [&](size_t index, unsigned) { tables[index]->seal(); };
  std::vector<plan::Groups> parts(tables.front()->part_count());
  const Workers::Body merge = [&](size_t part, unsigned) {
    parts[part] = tables.front()->merge(tables, part);
  };
  if (parts.size() > 1) co_await workers.run(tables.size(), seal);
  co_await workers.run(parts.size(), merge);
  co_return co_await concatenate(std::move(parts), workers);
}

}  // namespace

unsigned busy_threads(const plan::Scan& scan, unsigned threads) {
  return static_cast<unsigned>(std::clamp<size_t>(Morsels(scan, threads).count(), 1, threads));
}

// Each thread clears its array and the merge reads it, which must stay small beside the scan.
std::optional<u32> direct_slots(const plan::GroupProgram& program, unsigned threads) {
  constexpr u64 kLargestBytes = u64{64} << 20;
  constexpr u64 kAlwaysDirect = 4096;
  const u64 rows_each = u64{program.scan.group_count()} * kRowGroupRows / threads;
  const u64 fitting = kLargestBytes / (StateLayout(program).size() * sizeof(u64));
  const auto slots =
      program.slots(std::clamp(std::max(rows_each, kAlwaysDirect), u64{1}, fitting + 1));
  return slots ? std::optional(static_cast<u32>(*slots)) : std::nullopt;
}

std::string_view strategy_of(const plan::GroupProgram& program, unsigned threads) {
  if (program.keys.empty()) return "reduction";
  return direct_slots(program, threads) ? "thread-arrays" : "thread-hash-tables";
}

Task<plan::Groups> run(const plan::GroupProgram& program, Workers& workers, Seat* seat) {
  const PreparedScan scan(program.scan);
  const StateLayout layout(program);
  const std::optional<u32> slots = direct_slots(program, workers.size());
  std::vector<std::unique_ptr<GroupScanner>> scanners(workers.size());
  SharedMinimum<u32> failed_row;

  const auto add_row_group = [&](u32 row_group, unsigned thread, RangeCache* ranges) {
    if (row_group * kRowGroupRows > failed_row.or_largest()) return;
    auto& scanner = scanners[thread];
    if (!scanner) scanner = std::make_unique<GroupScanner>(scan, layout, slots);
    for_batches(program.scan, row_group,
                [&](u32 first, u32 count) { scanner->add_batch(first, count, ranges); });
    failed_row.offer(scanner->failed_row());
  };
  const Visit visit{program.scan, add_row_group};
  co_await sweep(visit, workers, seat);
  if (failed_row.get()) co_return plan::Groups{.failed_row = failed_row.get()};

  std::vector<GroupTable*> tables;
  for (const auto& scanner : scanners) {
    if (scanner) tables.push_back(&scanner->table());
  }
  co_return co_await merge_tables(tables, workers);
}

}  // namespace sluice::cpu
