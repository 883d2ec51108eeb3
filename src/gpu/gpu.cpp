#include "gpu/gpu.h"

#include <algorithm>
#include <chrono>

#include "gpu/staging.h"
#include "gpu/upload_stream.h"

namespace sluice::gpu {
namespace {

constexpr size_t kCachedKernels = 256;
constexpr u32 kIdleStatements = 8;
constexpr u64 kKeptScratchWords = u64{128} << 20;

// By default a quarter of the device stays free for tables of groups and for other programs.
Limits within(Limits limits, std::optional<u64> memory_limit) {
  limits.memory_bytes = memory_limit.value_or(limits.memory_bytes / 4 * 3);
  return limits;
}

}  // namespace

void require_fit(const KernelCall& call, const Limits& limits) {
  const u64 least = UploadStream::least_bytes(call);
  if ((4 * call.parameters.size()) + (8 * call.scratch.size()) > limits.argument_bytes ||
      std::max<u64>(4 * call.constants.size(), least) > limits.buffer_bytes) {
    throw Refusal{Guard::Capacity, "the query has too many columns and literals for one kernel"};
  }
  if (least > limits.memory_bytes) {
    throw Refusal{
        Guard::Capacity,
        fmt::format("one row group of its columns takes {} bytes, and the memory limit is {}",
                    least, limits.memory_bytes)};
  }
}

Gpu::Gpu(const Adapter& adapter, std::optional<u64> memory_limit, unsigned threads)
    : limits_(within(adapter.limits, memory_limit)),
      device_(adapter.open()),
      residency_(*device_, limits_.memory_bytes, limits_.buffer_bytes) {
  if (Staging* const staging = device_->staging()) staging->limit_threads(threads);
}

bool Gpu::has_compiled(const KernelSource& source) const {
  const auto found = std::ranges::find(kernels_, source, &CachedKernel::source);
  return found != kernels_.end() && found->compiled;
}

bool Gpu::poll_compiled(const KernelSource& source) {
  const auto found = std::ranges::find(kernels_, source, &CachedKernel::source);
  if (found == kernels_.end()) return false;
  if (!found->compiled) found->compiled = found->kernel->poll();
  return found->compiled;
}

bool Gpu::may_be_compiling() const {
  return !std::ranges::all_of(kernels_, &CachedKernel::compiled);
}

void Gpu::reserve(Scratch scratch, u64 words) {
  constexpr u64 kLeastWords = u64{1} << 16;
  if (words > limits_.buffer_words()) {
    throw Refusal{Guard::Capacity,
                  fmt::format("the query needs a buffer of {} bytes, and the device's hold {}",
                              4 * words, limits_.buffer_bytes)};
  }
  Space& own = space(scratch);
  if (8 * words >= own.words) own.idle_statements = 0;
  if (own.buffer && words <= own.words) return;
  own = {};
  words = std::min(std::max(words + (words / 4), kLeastWords), limits_.buffer_words());
  own = {residency_.allocate(4 * words), words};
  // The start of the output is read before its length is known, so it must be defined.
  if (scratch == Scratch::Output) device_->clear(*own.buffer, 4 * kLeastWords);
}

// A plan's launches may follow each other with no read between, so their receipt is carried over.
void Gpu::reserve_zeros(Scratch scratch, u64 words) {
  const bool keeps_receipt =
      scratch == Scratch::Table && has_unread_receipt_ && space(scratch).buffer;
  if (keeps_receipt) {
    if (!saved_receipt_) saved_receipt_ = residency_.allocate(4);
    device_->copy(*saved_receipt_, 0, {space(scratch).buffer.get(), u64{4} * kReceiptWord, 4});
  }
  reserve(scratch, words);
  device_->clear(*space(scratch).buffer, 4 * words);
  if (keeps_receipt) {
    device_->copy(*space(scratch).buffer, u64{4} * kReceiptWord, {saved_receipt_.get(), 0, 4});
  } else if (scratch == Scratch::Table) {
    receipt_ = 0;
  }
}

HeapArray Gpu::allocate(u64 words) try {
  words = std::max<u64>(words, 1);
  const u64 first = heap_.place_for(words);
  Space& own = space(Scratch::Heap);
  if (first + words <= own.words) {
    reserve(Scratch::Heap, first + words);
  } else {
    Space old = std::exchange(own, {});
    try {
      reserve(Scratch::Heap,
              std::max(first + words, std::min(old.words * 3 / 2, limits_.buffer_words())));
    } catch (...) {
      own = std::move(old);
      throw;
    }
    if (heap_.end() != 0) device_->copy(*own.buffer, 0, {old.buffer.get(), 0, 4 * heap_.end()});
  }
  return heap_.take(static_cast<u32>(first), static_cast<u32>(words));
} catch (const DeviceFull& full) {
  throw Refusal{Guard::Capacity, full.what()};
}

void Gpu::write(const HeapArray& to, std::span<const u32> words) {
  if (!words.empty())
    device_->write(*space(Scratch::Heap).buffer, u64{4} * to->first, std::as_bytes(words));
}

void Gpu::copy(Scratch to, Scratch from, u64 words) {
  reserve(to, words);
  device_->copy(*space(to).buffer, 0, {space(from).buffer.get(), 0, 4 * words});
}

Gpu::CachedKernel& Gpu::kernel_for(const KernelSource& source) {
  const auto found = std::ranges::find(kernels_, source, &CachedKernel::source);
  if (found != kernels_.end()) {
    kernels_.splice(kernels_.begin(), kernels_, found);
  } else {
    if (kernels_.size() == kCachedKernels) kernels_.pop_back();
    kernels_.push_front({source, device_->compile(source)});
    ++kernels_loaded_;
    if (!kernels_.front().kernel->was_stored()) ++kernels_compiled_;
  }
  return kernels_.front();
}

u32 Gpu::workgroups_for(const KernelCall& call, const Kernel& kernel, u32 items) const {
  items = std::max(items, 1U);
  const u32 resident = kernel.resident_workgroups();
  const u32 waves = ceil_div(ceil_div(items, call.most_items_each), resident);
  // Equal shares end together. A few workgroups with one more would run on alone.
  return ceil_div(items, ceil_div(items, std::min(waves * resident, limits_.workgroups)));
}

// The kernels of one selection start with the same list of row groups.
void Gpu::write_constants(const std::vector<u32>& words) {
  const bool present = space(Scratch::Constants).buffer && words.size() <= constants_.size() &&
                       std::equal(words.begin(), words.end(), constants_.begin());
  if (present) return;
  constants_.clear();
  reserve(Scratch::Constants, words.size());
  if (!words.empty())
    device_->write(*space(Scratch::Constants).buffer, 0, std::as_bytes(std::span(words)));
  constants_ = words;
}

void Gpu::write_sets(std::span<const text::DocumentSetPtr> sets) {
  using Held = std::weak_ptr<const text::DocumentSet>;
  if (sets.empty() ||
      (space(Scratch::Sets).buffer && std::ranges::equal(sets_, sets, {}, &Held::lock)))
    return;
  sets_.clear();
  u64 words = 0;
  for (const text::DocumentSetPtr& set : sets) words += set->words.size();
  reserve(Scratch::Sets, words);
  u64 offset = 0;
  for (const text::DocumentSetPtr& set : sets) {
    device_->write(*space(Scratch::Sets).buffer, offset, std::as_bytes(std::span(set->words)));
    offset += 4 * set->words.size();
  }
  sets_.assign(sets.begin(), sets.end());
}

void Gpu::overwrite_sets(u64 words, const text::DocumentSetPtr& start) {
  if (start) write_sets({&start, 1});
  sets_.clear();
  reserve(Scratch::Sets, words);
}

std::vector<DeviceBuffer*> Gpu::buffers_for(const KernelCall& call) {
  // A search needs the table only for the receipt, and adds to whatever that holds.
  if (!space(Scratch::Table).buffer) reserve_zeros(Scratch::Table, kHeaderWords);
  write_constants(call.constants);
  write_sets(call.sets);
  std::vector<DeviceBuffer*> buffers;
  buffers.reserve(call.scratch.size());
  for (const std::optional<Scratch> scratch : call.scratch)
    buffers.push_back(scratch ? space(*scratch).buffer.get() : nullptr);
  return buffers;
}

// Tickets are odd, so no number of missing workgroups adds up to nothing. They are scattered, so
// what an earlier query left does not pass for this one's receipt.
void Gpu::queue(Kernel& kernel, u32 workgroups, std::span<DeviceBuffer* const> buffers,
                std::span<u32> parameters) {
  constexpr u32 kScatter = 0x9e3779b5;
  ticket_ *= kScatter;
  parameters.back() = ticket_;
  device_->launch(kernel, {workgroups, buffers, parameters});
  receipt_ += workgroups * ticket_;
  has_unread_receipt_ = true;
}

Task<Done> Gpu::launch(const KernelCall& call, const Chunk* chunk) {
  CachedKernel& cached = kernel_for(call.source);
  if (!is_patient_ && !cached.kernel->was_stored() && !poll_compiled(call.source)) throw NotReady();
  if (!cached.compiled) co_await Until{*cached.kernel};
  cached.compiled = true;
  std::vector<DeviceBuffer*> buffers = buffers_for(call);
  if (call.scan != nullptr) co_return co_await launch_slices(call, cached, buffers);
  Residency::BufferPtr contents;
  if (chunk != nullptr) {
    contents = co_await residency_.chunk(*chunk);
    std::ranges::replace(buffers, nullptr, contents.get());
  }
  std::vector<u32> parameters = call.parameters;
  queue(*cached.kernel, workgroups_for(call, *cached.kernel, call.items), buffers, parameters);
  co_return Done{};
}

Task<Done> Gpu::upload(std::vector<ColumnPtr> columns) {
  for (const ColumnPtr& column : columns) {
    residency_.claim(column.get());
    for (u64 first = 0; first < column->rows(); first += residency_.piece_rows(*column))
      co_await residency_.piece(column, static_cast<u32>(first));
  }
  co_return Done{};
}

Task<Done> Gpu::run(KernelCall call) {
  require_fit(call, limits_);
  co_return co_await launch(call);
}

Task<Done> Gpu::launch_slices(const KernelCall& call, CachedKernel& cached,
                              std::span<DeviceBuffer*> buffers) {
  using Clock = std::chrono::steady_clock;
  std::vector<u32> parameters = call.parameters;
  Clock::time_point start;
  u32 queued = 0;
  for (UploadStream stream(call, *device_, residency_); !stream.done();) {
    const UploadStream::Slice slice =
        co_await stream.next(cached.pace.row_groups() - queued, buffers, parameters);
    if (queued == 0) start = Clock::now();
    queue(*cached.kernel, workgroups_for(call, *cached.kernel, slice.row_groups), buffers,
          parameters);
    queued += slice.row_groups;
    // An API holds a copy of what is streamed until it has run.
    if (stream.done() || (queued < cached.pace.row_groups() && !slice.streamed)) continue;
    co_await read({});
    const std::chrono::duration<double, std::milli> elapsed = Clock::now() - start;
    cached.pace.record(std::exchange(queued, 0), elapsed.count());
  }
  co_return Done{};
}

Task<Done> Gpu::read(std::vector<Read> reads, Workers* copiers) {
  // Most reads start with the header, and so need no copy of their own for the receipt.
  std::array<u32, kHeaderWords> header{};
  const auto has_header = [](const Read& read) {
    return read.from == Scratch::Table && read.first_word == 0 && read.to.size() >= kHeaderWords;
  };
  if (!reads.empty() && !has_header(reads.front()))
    reads.insert(reads.begin(), {Scratch::Table, 0, header});
  std::vector<Readback> readbacks;
  readbacks.reserve(reads.size());
  for (const Read& read : reads) {
    readbacks.push_back(
        {space(read.from).buffer.get(), 4 * read.first_word, std::as_writable_bytes(read.to)});
  }
  const std::unique_ptr<Pending> done = device_->submit(std::move(readbacks), copiers);
  co_await Until{*done};
  if (!reads.empty() && reads.front().to[kReceiptWord] != receipt_)
    fail(ErrorKind::Backend, "the GPU's driver skipped a kernel without reporting an error");
  has_unread_receipt_ &= reads.empty();
  co_return Done{};
}

void Gpu::end_statement() {
  residency_.end_statement();
  for (Space& own : scratch_) {
    // Getting gigabytes again takes longer than the query that needs them.
    const bool worth_keeping =
        ++own.idle_statements <= kIdleStatements && 4 * own.words <= limits_.memory_bytes / 4;
    const bool is_in_use = &own == &space(Scratch::Heap) && heap_.end() != 0;
    if (own.words > kKeptScratchWords && !worth_keeping && !is_in_use) own = {};
  }
}

}  // namespace sluice::gpu
