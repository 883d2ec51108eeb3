#include "gpu/kernels/scan_loop.h"

#include <algorithm>

#include "gpu/relations/probe.h"

namespace sluice::gpu {
namespace {

void call_hook(const std::function<void()>& hook) {
  if (hook) hook();
}

bool is_computed(const ExprPtr& expr) { return expr->op != Op::Input; }

}  // namespace

// Whether there is a list is a parameter, since a moving literal may start or stop skipping.
std::string write_row_group(KernelWriter& out, const physical::Scan& scan) {
  const ConstantTable list =
      out.add_words(scan.row_groups ? std::span(*scan.row_groups) : std::span<const u32>());
  std::string row_group = out.var("u32", "item");
  out.line("if ({} != 0u) {{ {} = {}; }}", list.size, row_group, list.at("item"));
  return row_group;
}

ScanLoop::ScanLoop(KernelWriter& out, const physical::Scan& scan, bool bulky)
    : out_(out), scan_(scan) {
  for (const physical::Leaf& leaf : scan.leaves) {
    has_sets_ |= leaf.set.has_value();
    add_column(leaf.column);
  }
  unsigned row_bytes = 0;
  for (const ColumnPtr& column : columns_) row_bytes += column->codes().width();
  std::ranges::stable_sort(columns_, std::greater{},
                           [](const ColumnPtr& column) { return column->codes().width(); });
  // About 48 bytes in flight for each thread keep an H100's memory busy.
  bulky |= reads_heap_ || row_bytes > 16 || std::ranges::count_if(scan.filters, is_computed) > 1;
  rows_per_load_ = row_bytes <= 3 && !reads_heap_ ? 16 : 8;
  if (bulky) rows_per_load_ /= 2;
}

void ScanLoop::add_column(const ColumnPtr& column) {
  if (const DeviceCodes* const codes = DeviceCodes::of(*column)) {
    reads_heap_ = true;
    for (const ProbeKey& key : codes->map.keys) add_column(key.column);
  } else if (std::ranges::count(columns_, column) == 0) {
    columns_.push_back(column);
  }
}

void ScanLoop::open_scan() {
  out_.bind("table", Scratch::Table, Binding::Access::Atomic);
  if (has_sets_) out_.bind("sets", Scratch::Sets, Binding::Access::Read);
  if (reads_heap_) out_.bind_heap(Binding::Access::Read);
  out_.line("var failed: u32 = 0u;");
}

void ScanLoop::write_rows(const Hooks& hooks, u32 rows) {
  if (hooks.wants_rows) out_.open("if ({})", hooks.wants_rows(rows));
  write_loads();
  out_.line("let rows_left: u32 = end_row - first_row;");
  call_hook(hooks.before_rows);
  out_.open("unrolled for (var r: u32 = 0u; r < {}u; r++)", rows);
  hooks.row();
  out_.close();
  call_hook(hooks.after_rows);
  if (hooks.wants_rows) out_.close();
}

void ScanLoop::close_scan() {
  out_.close();
  out_.line("if (failed != 0u) {{ atomic_max(table[{}u], failed); }}", kFailedRowWord);
}

void ScanLoop::write_in_any_order(const Hooks& hooks) {
  // With more, there are row groups enough for every compute unit.
  constexpr u32 kFewRows = u32{1} << 22;
  if (!columns_.empty() || scan_.rows > kFewRows) return write(hooks);
  open_scan();
  out_.line("let end_row: u32 = {};", out_.parameter(scan_.rows));
  out_.open_grid_loop("first_row", scan_.rows);
  write_rows(hooks, 1);
  close_scan();
}

void ScanLoop::write(const Hooks& hooks) {
  open_scan();
  const auto [first_item, items] = bind_columns();
  out_.line("let end_item: u32 = {} + {} * (group_index + 1u) / group_count;", first_item, items);
  out_.open("for (var item: u32 = {} + {} * group_index / group_count; item < end_item; item++)",
            first_item, items);
  out_.line("let group_row: u32 = {} * {}u;", write_row_group(out_, scan_), kRowGroupRows);
  out_.line("let end_row: u32 = min(group_row + {}u, {});", kRowGroupRows,
            out_.parameter(scan_.rows));
  call_hook(hooks.before_row_group);
  out_.open(
      "for (var first_row: u32 = group_row + local_index * {}u; first_row < end_row; first_row += "
      "{}u)",
      rows_per_load_, rows_per_load_ * out_.threads());
  write_rows(hooks, rows_per_load_);
  out_.close();
  call_hook(hooks.after_row_group);
  close_scan();
}

u32 ScanLoop::words_per_load(size_t column) const {
  return rows_per_load_ * columns_[column]->codes().width() / 4;
}

// Where bindings run out, the narrowest columns share the last, since they are copied into it.
std::pair<std::string, std::string> ScanLoop::bind_columns() {
  const size_t free = out_.free_bindings();
  const size_t alone = columns_.size() <= free ? columns_.size() : free - 1;
  std::vector<ScanColumn> inputs;
  size_t binding = 0;
  for (size_t index = 0; index < columns_.size(); ++index) {
    const bool packed = index >= alone;
    const Source source{fmt::format("column{}", std::min(index, alone)),
                        std::min(words_per_load(packed ? columns_.size() - 1 : index), 4U)};
    if (index <= alone) binding = out_.bind_columns(source.array, source.element_words);
    sources_.push_back(source);
    inputs.push_back({columns_[index], binding, packed});
  }
  const std::vector<std::string> slice = out_.take_slices_of(scan_, std::move(inputs));
  for (size_t index = 0; index < columns_.size(); ++index)
    sources_[index].origin = slice[2 + index];
  return {slice[0], slice[1]};
}

void ScanLoop::write_loads() {
  for (size_t index = 0; index < columns_.size(); ++index) {
    const auto& [array, each, origin] = sources_[index];
    const u32 words = words_per_load(index);
    out_.line("var words{}: array<u32, {}>;", index, words);
    for (u32 load = 0; load < words / each; ++load) {
      const std::string loaded = out_.let(each == 1 ? "u32" : fmt::format("u32x{}", each),
                                          fmt::format("{}[{} + first_row / {}u * {}u + {}u]", array,
                                                      origin, rows_per_load_, words / each, load));
      for (u32 lane = 0; lane < each; ++lane) {
        const std::string part = each == 1 ? "" : std::string{'.', "xyzw"[lane]};
        out_.line("words{}[{}] = {}{};", index, (load * each) + lane, loaded, part);
      }
    }
  }
}

Code ScanLoop::stored_code(const ColumnPtr& column) {
  const auto index = std::ranges::find(columns_, column) - columns_.begin();
  const unsigned width = column->codes().width();
  Code code{.wide = width == 8};
  if (code.wide) {
    code.value =
        out_.let("w64", fmt::format("wide(words{0}[2u * r], words{0}[2u * r + 1u])", index));
  } else {
    code.value =
        out_.let("u32", fmt::format("(words{0}[r / {1}u] >> (r % {1}u * {2}u)) & {3}u", index,
                                    4 / width, 8 * width, ~u32{0} >> (32 - (8 * width))));
  }
  return code;
}

IndexKey ScanLoop::key_of(const RowMap& map) {
  IndexKey key{.exists = live_};
  for (const ProbeKey& part : map.keys) add_key(out_, *map.index, part, code_of(part.column), key);
  return key;
}

std::string ScanLoop::entry_of(const RowMap& map) {
  for (const auto& [known, entry] : entries_) {
    if (*known == map) return entry;
  }
  std::string entry;
  if (map.index) {
    entry = write_entry(out_, *map.index, key_of(map));
  } else {
    entry = out_.let("u32", "min(first_row + r, end_row - 1u)");
    if (map.listed) entry = out_.load(map.listed, entry);
  }
  return entries_.emplace_back(&map, std::move(entry)).second;
}

// A dead row without an entry has the code 0, so that it indexes no table out of bounds.
Code ScanLoop::device_code(const Column& column, const DeviceCodes& codes) {
  using Kind = DeviceCodes::Kind;
  const KeyIndex* const index = codes.map.index.get();
  if (codes.kind == Kind::HasEntry && index != nullptr && index->kind != KeyIndex::Kind::HashTable)
    return {out_.let("u32", "u32(" + write_has_bit(out_, *index, key_of(codes.map)) + ")")};
  const std::string entry = entry_of(codes.map);
  if (codes.kind == Kind::Entry) return {entry};
  const std::string found = fmt::format("({} != {}u)", entry, kNoEntry);
  if (codes.kind == Kind::HasEntry) return {out_.let("u32", "u32" + found)};
  if (codes.map == RowMap()) return load_code(out_, codes.codes, codes.is_wide, entry);
  const Code own = load_code(out_, codes.codes, codes.is_wide, choose(found, entry, "0u"));
  const Encoding& encoding = column.encoding();
  const std::string otherwise = codes.kind == Kind::Padded
                                    ? out_.wide_parameter(encoding.null_code.value_or(0))
                                    : "widen(0u)";
  const std::string code = choose(found, own.as_w64(), otherwise);
  if (code_words(encoding) == 2) return {out_.let("w64", code), true};
  return {out_.let("u32", "low(" + code + ")")};
}

Code ScanLoop::code_of(const ColumnPtr& column) {
  const DeviceCodes* const codes = DeviceCodes::of(*column);
  Code code = codes != nullptr ? device_code(*column, *codes) : stored_code(column);
  code.null = write_is_code(out_, code, column->encoding().null_code);
  return code;
}

std::string write_is_code(KernelWriter& out, const Code& code, std::optional<u64> wanted) {
  if (!wanted) return "false";
  return out.let(
      "bool", code.wide
                  ? fmt::format("equal64({}, {})", code.value, out.wide_parameter(*wanted))
                  : fmt::format("{} == {}", code.value, out.parameter(static_cast<u32>(*wanted))));
}

}  // namespace sluice::gpu
