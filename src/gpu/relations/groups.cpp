#include "gpu/relations/groups.h"

#include "gpu/kernels/select_kernels.h"
#include "gpu/relations/arrays.h"
#include "gpu/relations/rows.h"
#include "gpu/relations/totals.h"
#include "physical/merge/final_groups.h"
#include "physical/merge/statistics.h"

namespace sluice::gpu {
namespace {

using physical::MeasureKind;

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
    } else if (!add_sum(call, recipe, count)) {
      return false;
    }
    if (recipe.count == 0) return true;
    Encoding& encoding = columns.back().encoding;
    if (!make_nullable(encoding)) return false;
    codes.back() = or_null(out_, codes.back(), encoding, "(" + count + " == 0u)");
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

  bool add_sum(const AggregateCall& call, const physical::AggregateRecipe& recipe,
               const std::string& count) {
    const physical::Measure& measure = program_.measures[recipe.value.value()];
    const physical::Operand& operand = program_.operands[measure.operand.value()];
    const Totals totals(call, operand.encoding, operand.bounds.exponents, most_rows_);
    if (!totals.fit()) return false;
    const Cell& cell = strategy_.global.cells[*recipe.value];
    std::vector<std::string> digits(measure.is_float_sum() ? measure.digits() + 1 : 2, "0u");
    for (u32 place = 0; place < std::min<size_t>(cell.words, digits.size()); ++place)
      digits[place] = word(cell.first + place);
    // Each row has added a bias to a float's top digit, and left out another number's base.
    std::string top = fmt::format("wide({}, {})", digits[digits.size() - 2], digits.back());
    if (measure.is_float_sum()) {
      top = fmt::format("sub64({}, shl64(widen({}), 31u))", top, count);
    } else {
      const std::string stride = out_.wide_parameter(operand.encoding.stride);
      top = fmt::format("add64(mul64({}, {}), mul64(widen({}), {}))", top, stride, count,
                        out_.wide_parameter(static_cast<u64>(operand.encoding.base)));
    }
    top = out_.let("w64", top);
    digits[digits.size() - 2] = "low(" + top + ")";
    digits.back() = "high(" + top + ")";
    const std::string flags =
        recipe.non_finite ? word(strategy_.global.cells[*recipe.non_finite].first) : "";
    columns.push_back(totals.column());
    codes.push_back(totals.write_code(out_, std::move(digits), count, flags));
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
    return call.kind == AggregateKind::Sum || call.kind == AggregateKind::Avg;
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
