#pragma once

#include <fmt/format.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "function/shader.h"
#include "gpu/dialect.h"
#include "gpu/heap.h"
#include "physical/program.h"
#include "physical/refusal.h"

namespace sluice::gpu {

using physical::Guard;
using physical::Refusal;
using shader::both;
using shader::choose;
using shader::either;
using shader::negated;
using shader::wide_literal;

// Device memory that launches share. `Constants` holds the launch's own tables, `Sets` the
// candidates and matches of searches, and `Seen` the pairs that Distinct measures have met. `Heap`
// holds the relations between a plan's pipelines, and `Disorder` whether a sort has work to do.
enum class Scratch : u8 { Constants, Table, Mask, Output, Sets, Seen, Heap, Disorder };

// `Scratch::Table` starts with these words, cleared before a program runs.
inline constexpr u32 kFailedRowWord = 0;     // The first failing row, complemented.
inline constexpr u32 kOverflowWord = 1;      // Set when a hash table is too full.
inline constexpr u32 kCountWord = 2;         // Records in `Scratch::Output`.
inline constexpr u32 kSeenOverflowWord = 3;  // Set when a set of pairs is too full.
inline constexpr u32 kReceiptWord = 4;       // Each workgroup adds its launch's ticket as it ends.
inline constexpr u32 kRowsWord = 5;          // Of the groups that stay on the device.
inline constexpr u32 kHeaderWords = 8;

struct ScanColumn {
  ColumnPtr column;
  size_t binding;
  bool packed;  // Whether other columns share the binding.
};

// A kernel and everything that launching it needs.
struct KernelCall {
  KernelSource source;
  std::vector<std::optional<Scratch>> scratch;  // One for each binding; none where it has columns.
  std::vector<u32> parameters;                  // The last is the ticket, which each launch sets.
  std::vector<u32> constants;
  std::vector<text::DocumentSetPtr> sets;  // What `Scratch::Sets` must hold, back to back.
  // Workgroups share the items of work. A scan's are its row groups.
  u32 items = 1;
  u32 most_items_each = u32{1} << 30;

  // A scan is launched in slices. Each sets the parameters from `slice_parameters` on: its first
  // item, how many it has, and for each column the element of its binding where row 0 would be.
  const physical::Scan* scan = nullptr;
  std::vector<ScanColumn> columns;
  size_t slice_parameters = 0;
};

// Packed entries in the launch's constants.
struct ConstantTable {
  std::string_view array;
  std::string first_word;
  std::string size;
  unsigned width;

  // A u32, or a w64 for a width of 8.
  [[nodiscard]] std::string at(std::string_view index) const;
};

class KernelWriter final : public shader::Writer {
 public:
  // Tables are copied to workgroup memory while they fit `staging_words`.
  KernelWriter(u32 threads, const Limits& limits, u32 staging_words = 0);

  [[nodiscard]] u32 threads() const { return call_.source.threads; }
  [[nodiscard]] const Limits& limits() const { return limits_; }
  // One is kept for the constants.
  [[nodiscard]] size_t free_bindings() const { return limits_.bindings - 1 - call_.scratch.size(); }

  // Starts a loop in which the workgroup's threads share the indices below `count`.
  void open_shared_loop(std::string_view index, std::string_view count);
  // The same for all the launch's threads. It sets how many workgroups the launch wants.
  void open_grid_loop(std::string_view index, u32 count);

  // Only the first call counts.
  void bind_heap(Binding::Access access);
  // A word of an array: as it is written or given to an atomic, and the name of its value. No other
  // thread of the launch may write one that is loaded.
  [[nodiscard]] std::string element(const HeapArray& array, std::string_view index);
  [[nodiscard]] std::string load(const HeapArray& array, std::string_view index);

  std::string parameter(u32 value) override;
  ConstantTable add_table(std::span<const u64> entries, unsigned width);
  ConstantTable add_table(const Codes& entries);
  // For words that are read too seldom to be worth staging.
  ConstantTable add_words(std::span<const u32> words);
  // Writes a binary search. Returns the index of the last entry not above `code`, or 0.
  std::string search(const ConstantTable& table, const std::string& code);
  std::string look_up(std::span<const i64> keys, std::span<const i64> values,
                      const std::string& needle) override;

  // Returns the word of `Scratch::Sets` where it starts.
  std::string add_set(text::DocumentSetPtr set);
  void bind(std::string name, Scratch scratch, Binding::Access access);
  // Returns the binding's number.
  size_t bind_columns(std::string name, u32 element_words);
  // Returns the parameters that each slice sets.
  std::vector<std::string> take_slices_of(const physical::Scan& scan,
                                          std::vector<ScanColumn> columns);
  void add_workgroup_array(std::string name, u32 words, bool atomic = true);

  [[nodiscard]] KernelCall finish(u32 items = 1) &&;

 private:
  // Of the entries from this word of the constants on.
  ConstantTable table_from(size_t first, size_t entries, unsigned width);
  void append(fmt::string_view text, fmt::format_args args, std::string_view end) override;

  KernelCall call_;
  const Limits& limits_;
  u32 staging_words_;
  u32 staged_words_ = 0;
  std::optional<Binding::Access> heap_access_;
};

}  // namespace sluice::gpu
