#include "gpu/kernels/kernel_writer.h"

#include <algorithm>
#include <iterator>

namespace sluice::gpu {

std::string ConstantTable::at(std::string_view index) const {
  if (width == 8) {
    return fmt::format("wide({0}[{1} + 2u * {2}], {0}[{1} + 2u * {2} + 1u])", array, first_word,
                       index);
  }
  if (width == 4) return fmt::format("{}[{} + {}]", array, first_word, index);
  const unsigned bits = 8 * width;
  return fmt::format("(({0}[{1} + {2} / {3}u] >> ({2} % {3}u * {4}u)) & {5}u)", array, first_word,
                     index, 4 / width, bits, (1U << bits) - 1);
}

KernelWriter::KernelWriter(u32 threads, const Limits& limits, u32 staging_words)
    : call_{.source = {.threads = threads}}, limits_(limits), staging_words_(staging_words) {
  // Even a cached kernel is written afresh, on the path of a query that takes microseconds.
  call_.source.body.reserve(8192);
  call_.parameters.reserve(64);
}

void KernelWriter::append(fmt::string_view text, fmt::format_args args, std::string_view end) {
  fmt::memory_buffer buffer;
  fmt::vformat_to(fmt::appender(buffer), text, args);
  call_.source.body.append(buffer.data(), buffer.size()).append(end);
}

void KernelWriter::open_shared_loop(std::string_view index, std::string_view count) {
  open("for (var {0}: u32 = local_index; {0} < {1}; {0} += {2}u)", index, count, threads());
}

void KernelWriter::open_grid_loop(std::string_view index, u32 count) {
  call_.items = std::max(call_.items, ceil_div(count, threads()));
  // The step may not wrap around.
  open(
      "for (var {0}: u32 = group_index * {2}u + local_index; {0} < {1}; {0} = saturating_add({0}, "
      "group_count * {2}u))",
      index, parameter(count), threads());
}

void KernelWriter::bind_heap(Binding::Access access) {
  if (heap_access_) return;
  heap_access_ = access;
  bind("heap", Scratch::Heap, access);
}

std::string KernelWriter::element(const HeapArray& array, std::string_view index) {
  return fmt::format("heap[{} + {}]", parameter(array->first), index);
}

std::string KernelWriter::load(const HeapArray& array, std::string_view index) {
  const std::string word = element(array, index);
  return let("u32", heap_access_ == Binding::Access::Atomic ? "atomic_peek(" + word + ")" : word);
}

std::string KernelWriter::parameter(u32 value) {
  call_.parameters.push_back(value);
  return "p.v" + std::to_string(call_.parameters.size() - 1);
}

ConstantTable KernelWriter::add_table(std::span<const u64> entries, unsigned width) {
  std::vector<u32>& words = call_.constants;
  const size_t first = words.size();
  words.resize(first + ceil_div<size_t>(entries.size() * width, 4));
  for (size_t i = 0; i < entries.size(); ++i) {
    const size_t byte = i * width;
    words[first + (byte / 4)] |= static_cast<u32>(entries[i]) << (byte % 4 * 8);
    if (width == 8) words[first + (byte / 4) + 1] = static_cast<u32>(entries[i] >> 32);
  }
  return table_from(first, entries.size(), width);
}

ConstantTable KernelWriter::add_table(const Codes& entries) {
  // A short table is not worth packing, and its width then does not follow the literals.
  constexpr size_t kShortTable = 1024;
  if (entries.size() <= kShortTable) {
    Buffer<u64> codes(entries.size());
    entries.read(0, codes);
    return add_table(codes, std::max(entries.width(), 4U));
  }
  const size_t first = call_.constants.size();
  const u32* const words = entries.data<u32>();
  call_.constants.insert(call_.constants.end(), words,
                         words + ceil_div<size_t>(size_t{entries.size()} * entries.width(), 4));
  return table_from(first, entries.size(), entries.width());
}

ConstantTable KernelWriter::table_from(size_t first, size_t entries, unsigned width) {
  const std::vector<u32>& words = call_.constants;
  const bool staged = words.size() <= staging_words_;
  if (staged) staged_words_ = static_cast<u32>(words.size());
  return {staged ? "staged" : "constants", parameter(static_cast<u32>(first)),
          parameter(static_cast<u32>(entries)), width};
}

std::string KernelWriter::search(const ConstantTable& table, const std::string& code) {
  std::string found = var("u32", "0u");
  open("for (var length: u32 = {}; length > 1u; length -= length / 2u)", table.size);
  line("let middle: u32 = {} + length / 2u;", found);
  const std::string entry = table.at("middle");
  const std::string before = table.width == 8 ? fmt::format("below64({}, {})", code, entry)
                                              : fmt::format("{} < {}", code, entry);
  line("{0} = select(middle, {0}, {1});", found, before);
  close();
  return found;
}

// Flipping the top bit makes an unsigned search serve signed keys.
std::string KernelWriter::look_up(std::span<const i64> keys, std::span<const i64> values,
                                  const std::string& needle) {
  const auto flipped = [](const std::string& value) {
    return fmt::format("xor64({}, wide(0u, 0x80000000u))", value);
  };
  std::vector<u64> entries(keys.begin(), keys.end());
  for (u64& entry : entries) entry ^= u64{1} << 63;
  const ConstantTable table = add_table(entries, 8);
  const std::string place = search(table, let("w64", flipped(needle)));
  if (values.data() == keys.data()) return flipped(table.at(place));
  entries.assign(values.begin(), values.end());
  return add_table(entries, 8).at(place);
}

ConstantTable KernelWriter::add_words(std::span<const u32> words) {
  const std::string first = parameter(static_cast<u32>(call_.constants.size()));
  call_.constants.insert(call_.constants.end(), words.begin(), words.end());
  return {"constants", first, parameter(static_cast<u32>(words.size())), sizeof(u32)};
}

std::string KernelWriter::add_set(text::DocumentSetPtr set) {
  size_t first = 0;
  const auto known = std::ranges::find(call_.sets, set);
  for (const text::DocumentSetPtr& earlier : std::span(call_.sets.begin(), known))
    first += earlier->words.size();
  if (known == call_.sets.end()) call_.sets.push_back(std::move(set));
  return parameter(static_cast<u32>(first));
}

void KernelWriter::bind(std::string name, Scratch scratch, Binding::Access access) {
  call_.source.bindings.push_back({std::move(name), access});
  call_.scratch.emplace_back(scratch);
}

size_t KernelWriter::bind_columns(std::string name, u32 element_words) {
  call_.source.bindings.push_back({std::move(name), Binding::Access::Read, element_words});
  call_.scratch.emplace_back();
  return call_.scratch.size() - 1;
}

std::vector<std::string> KernelWriter::take_slices_of(const physical::Scan& scan,
                                                      std::vector<ScanColumn> columns) {
  call_.scan = &scan;
  call_.columns = std::move(columns);
  call_.slice_parameters = call_.parameters.size();
  std::vector<std::string> names(2 + call_.columns.size());
  for (std::string& name : names) name = parameter(0);
  return names;
}

void KernelWriter::add_workgroup_array(std::string name, u32 words, bool atomic) {
  if (std::ranges::count(call_.source.arrays, name, &WorkgroupArray::name) != 0) return;
  call_.source.arrays.push_back({std::move(name), words + (words % 2), atomic});
}

KernelCall KernelWriter::finish(u32 items) && {
  if (std::ranges::find(call_.scratch, Scratch::Table) == call_.scratch.end())
    bind("table", Scratch::Table, Binding::Access::Atomic);
  bind("constants", Scratch::Constants, Binding::Access::Read);
  if (staged_words_ != 0) {
    // The whole allowance, so that a table's size does not change the kernel.
    call_.source.arrays.push_back({"staged", staging_words_, false});
    const std::string body = std::exchange(call_.source.body, {});
    open_shared_loop("i", parameter(staged_words_));
    line("staged[i] = constants[i];");
    close();
    line("barrier();");
    call_.source.body += body;
  }
  line("if (local_index == 0u) {{ atomic_add(table[{}u], {}); }}", kReceiptWord, parameter(0));
  call_.source.parameter_count = call_.parameters.size();
  call_.items = std::max(call_.items, items);
  return std::move(call_);
}

}  // namespace sluice::gpu
