#include "gpu/relations/groups.h"

#include "function/ranges.h"
#include "gpu/kernels/select_kernels.h"
#include "gpu/relations/arrays.h"
#include "gpu/relations/rows.h"
#include "physical/merge/final_groups.h"
#include "physical/merge/statistics.h"
#include "types/ordinal.h"

namespace sluice::gpu {
namespace {

using physical::MeasureKind;

// Up to this, an integer is a double exactly, so one division rounds a mean as the host does.
constexpr int kExactBits = 53;

// Of a slot's record.
std::string write_word(KernelWriter& out, const GroupStrategy& strategy, std::string_view slot,
                       u32 word) {
  const std::string words = out.parameter(strategy.global.words);
  return out.let("u32", fmt::format("atomic_peek(table[{} * {} + {}])", slot, words,
                                    out.parameter(kHeaderWords + word)));
}

// Marks the slots that have rows, and leaves the most that any has in the header, and their sum.
KernelCall write_presence_kernel(const GroupStrategy& strategy, const HeapArray& bitmap,
                                 const Limits& limits) {
  constexpr u32 kThreadSlots = 4;
  KernelWriter out(kLeastThreads, limits);
  out.bind("table", Scratch::Table, Binding::Access::Atomic);
  out.bind_heap(Binding::Access::Atomic);
  const std::string slots = out.parameter(strategy.global_slots);
  out.line("var most: u32 = 0u;\nvar rows: u32 = 0u;");
  out.open_grid_loop("i", ceil_div(strategy.global_slots, kThreadSlots));
  out.line("let first_row: u32 = i * {}u;\nvar bits: u32 = 0u;", kThreadSlots);
  out.open("unrolled for (var r: u32 = 0u; r < {}u; r++)", kThreadSlots);
  const std::string count = write_word(out, strategy, "min(first_row + r, " + slots + " - 1u)",
                                       strategy.global.cells.front().first);
  out.line("let own: u32 = select(0u, {}, first_row + r < {});", count, slots);
  out.line("bits |= u32(own != 0u) << r;\nmost = max(most, own);\nrows += own;");
  out.close();
  write_marks(out, bitmap, "bits");
  out.close();
  write_atomic_max(out, fmt::format("table[{}u]", kCountWord), "most");
  const std::string total = write_prefix_sum(out, "rows").total;
  out.line("if (local_index == 0u) {{ atomic_add(table[{}u], {}); }}", kRowsWord, total);
  return std::move(out).finish();
}

// Writes the code of each column for the group in `slot`.
class Finisher {
 public:
  Finisher(KernelWriter& out, const GroupStrategy& strategy, const physical::Pass& pass,
           u32 most_rows)
      : out_(out), strategy_(strategy), program_(pass.program), most_rows_(most_rows) {}

  void add_key(const physical::KeyRecipe& recipe) {
    const physical::Operand& key = program_.keys[recipe.key];
    const physical::Leaf* const leaf = key.leaf ? &program_.scan.leaves[*key.leaf] : nullptr;
    columns.push_back({recipe.encoding, key.bounds.exponents,
                       leaf != nullptr && !leaf->lookup ? leaf->column : nullptr});
    codes.push_back(strategy_.packing ? unpacked(recipe.key) : digit_of_slot(recipe.key));
  }

  // Returns whether its values are sure to fit.
  bool add_aggregate(const AggregateCall& call, const physical::AggregateRecipe& recipe) {
    const std::string count = word(strategy_.global.cells[recipe.count].first);
    if (!recipe.value) {
      columns.push_back({{.type = call.type, .max_code = most_rows_}});
      codes.push_back({count});
      return true;
    }
    if (program_.measures[*recipe.value].is_extreme()) {
      add_extreme(*recipe.value);
    } else if (!add_sum(call, *recipe.value, count)) {
      return false;
    }
    if (recipe.count == 0) return true;
    Encoding& encoding = columns.back().encoding;
    if (!make_nullable(encoding)) return false;
    const std::string null = out_.wide_parameter(encoding.null_code.value_or(0));
    codes.back() = {out_.let("w64", choose("(" + count + " == 0u)", null, codes.back().as_w64())),
                    true};
    return true;
  }

  std::vector<HeapColumn> columns;
  std::vector<Code> codes;

 private:
  std::string word(u32 place) { return write_word(out_, strategy_, "slot", place); }

  Code digit_of_slot(size_t key) {
    u32 below = 1;
    for (const physical::Operand& later : std::span(program_.keys).subspan(key + 1))
      below *= static_cast<u32>(later.encoding.last_code() + 1);
    const std::string unit = out_.parameter(below);
    const auto radix = static_cast<u32>(program_.keys[key].encoding.last_code() + 1);
    return {out_.let("u32", fmt::format("slot / {} % {}", unit, out_.parameter(radix)))};
  }

  Code unpacked(size_t key) {
    std::string code = "widen(0u)";
    for (const physical::KeyField& field : strategy_.packing.value().fields) {
      if (field.key != key) continue;
      code = fmt::format("add64({}, shl64(widen(({} >> {}u) & {}u), {}u))", code,
                         word(static_cast<u32>(field.word)), field.to, field.mask(), field.from);
    }
    return {out_.let("w64", code), true};
  }

  void add_extreme(size_t index) {
    const physical::Measure& measure = program_.measures[index];
    const physical::Operand& operand = program_.operands[measure.operand.value()];
    const Cell& cell = strategy_.global.cells[index];
    const auto half = [&](u32 place) {
      return fmt::format("widen({}{})", measure.kind == MeasureKind::Min ? "~" : "", word(place));
    };
    std::string code = half(cell.first);
    if (cell.is_pair()) {
      // The low word has the 32 lowest bits, some of which the top word has too.
      const std::string top = half(cell.first + 1);
      code = fmt::format("wide(low({}), high(shl64({}, {}u)))", code, top, top_word_shift(measure));
    }
    columns.push_back({operand.encoding, operand.bounds.exponents});
    codes.push_back({out_.let("w64", code), true});
  }

  bool add_sum(const AggregateCall& call, size_t index, const std::string& count) {
    const Encoding& own = program_.operands[program_.measures[index].operand.value()].encoding;
    const i128 top = own.ordinal(own.max_code);
    const int bits = bits_in(magnitude(own.base) | magnitude(top)) + bits_in(most_rows_);
    const bool averages = call.kind == AggregateKind::Avg;
    const i128 unit = averages ? power_of_ten(own.type.scale) : 1;
    const int divisor_bits = bits_in(static_cast<u128>(unit)) + bits_in(most_rows_);
    if (bits > 62 || (call.type.is_real() && std::max(bits, divisor_bits) > kExactBits))
      return false;

    const Cell& cell = strategy_.global.cells[index];
    const std::string low = word(cell.first);
    const std::string high = cell.words > 1 ? word(cell.first + 1) : "0u";
    const std::string stride = out_.wide_parameter(own.stride);
    std::string ordinal =
        fmt::format("add64(mul64(wide({}, {}), {}), mul64(widen({}), {}))", low, high, stride,
                    count, out_.wide_parameter(static_cast<u64>(own.base)));
    Interval range{std::min<i128>(own.base, 0) * most_rows_, std::max<i128>(top, 0) * most_rows_};
    ExponentRange exponents;
    if (call.type.is_real()) {
      const std::string divisor =
          fmt::format("mul64(widen({}), {})", averages ? "max(" + count + ", 1u)" : "1u",
                      out_.wide_parameter(static_cast<u64>(unit)));
      ordinal =
          fmt::format("double_ordinal(real_divide(real_of({}), real_of({})))", ordinal, divisor);
      range = {ordinal_of(static_cast<double>(range.low)),
               ordinal_of(static_cast<double>(range.high))};
      exponents = exponents_between(-divisor_bits, bits);
    }
    columns.push_back({{.type = call.type,
                        .base = range.low,
                        .max_code = static_cast<u64>(range.high - range.low)},
                       exponents});
    const std::string base = out_.wide_parameter(static_cast<u64>(range.low));
    codes.push_back({out_.let("w64", fmt::format("sub64({}, {})", ordinal, base)), true});
    return true;
  }

  KernelWriter& out_;
  const GroupStrategy& strategy_;
  const physical::GroupProgram& program_;
  u32 most_rows_;
};

Task<std::optional<DeviceGroups>> write_groups(const GroupStrategy& strategy,
                                               const physical::Grouping& grouping,
                                               const physical::Pass& pass, Marks marks,
                                               std::span<const u32> header, Gpu& gpu) {
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind("table", Scratch::Table, Binding::Access::Atomic);
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("slot", strategy.global_slots);
  const std::string bits = out.load(marks.bitmap, "slot / 32u * 2u");
  out.open("if ((({} >> (slot % 32u)) & 1u) != 0u)", bits);
  const std::string place = write_bit_rank(out, marks.bitmap, "slot", bits);
  Finisher finisher(out, strategy, pass, header[kCountWord]);
  for (const physical::KeyRecipe& key : pass.keys) finisher.add_key(key);
  for (const physical::AggregateRecipe& recipe : pass.aggregates) {
    if (!finisher.add_aggregate(grouping.aggregates[recipe.aggregate], recipe))
      co_return std::nullopt;
  }
  DeviceGroups groups{marks.count, header[kCountWord], header[kRowsWord]};
  for (HeapColumn& column : finisher.columns) {
    const u32 words = code_words(column.encoding);
    column.codes = gpu.allocate(u64{std::max(marks.count, 1U)} * words);
    write_code(out, column.codes, words, place, finisher.codes[groups.columns.size()]);
    groups.columns.push_back(column.with_rows(marks.count));
  }
  out.close();
  out.close();
  co_await gpu.run(std::move(out).finish());
  co_return groups;
}

}  // namespace

bool finishes_on_device(const physical::Grouping& grouping, const physical::Pass& pass) {
  const auto is_plain_key = [](const physical::KeyRecipe& key) {
    return key.map.empty() && !key.null_flag &&
           !(key.encoding.dictionary && key.encoding.type.is_real());
  };
  const auto is_plain = [&](const physical::AggregateRecipe& recipe) {
    if (!recipe.value) return true;
    const AggregateCall& call = grouping.aggregates[recipe.aggregate];
    if (call.kind == AggregateKind::Min || call.kind == AggregateKind::Max) return true;
    return pass.program.measures[*recipe.value].kind == MeasureKind::Sum &&
           (call.type.id == TypeId::Double
                ? call.kind == AggregateKind::Avg
                : !call.type.is_real() && call.kind == AggregateKind::Sum);
  };
  return physical::gives_final_groups(grouping, pass) &&
         std::ranges::none_of(grouping.results, physical::is_statistic) &&
         std::ranges::all_of(pass.keys, is_plain_key) &&
         std::ranges::all_of(pass.aggregates, is_plain);
}

Task<std::optional<DeviceGroups>> run_to_columns(GroupJob& job, const physical::Grouping& grouping,
                                                 const physical::Pass& pass, Gpu& gpu) {
  while (true) {
    co_await scan_into_table(job, gpu);
    Marks marks;
    marks.bitmap = co_await zeros(ranked_words(job.strategy.global_slots), gpu);
    co_await gpu.run(write_presence_kernel(job.strategy, marks.bitmap, gpu.limits()));
    co_await rank_bits(marks.bitmap, gpu);
    std::array<u32, kHeaderWords> header{};
    std::vector<Gpu::Read> reads(1, {Scratch::Table, 0, header});
    reads.push_back(
        {Scratch::Heap, u64{marks.bitmap->first} + marks.bitmap->words - 1, {&marks.count, 1}});
    co_await gpu.read(std::move(reads));
    if (failed_row_in(header)) throw for_failed_row();
    std::vector<GroupStrategy> retries = retries_after(job, header, gpu.limits());
    if (retries.empty())
      co_return co_await write_groups(job.strategy, grouping, pass, marks, header, gpu);
    if (retries.size() > 1) co_return std::nullopt;
    set_strategy(job, std::move(retries.front()), gpu.limits());
  }
}

}  // namespace sluice::gpu
