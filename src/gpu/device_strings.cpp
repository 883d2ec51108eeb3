#include "gpu/device_strings.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "text/automaton.h"

namespace sluice::gpu {
namespace {

constexpr u64 kUnit = text::Corpus::kUnitBytes;
// A launch reads one chunk, and must end long before a system's watchdog would reset the device.
constexpr u64 kLargestChunk = u64{1} << 30;

void write_stripe(const text::Corpus& corpus, u32 stripe, std::byte* out) {
  std::array<u32, 4 * kStripeHeaderUnits> places{};
  u32 place = kStripeHeaderUnits;
  auto next = places.begin();
  for (const std::string_view document :
       corpus.run(stripe * text::kStripeDocuments, text::kStripeDocuments)) {
    *next++ = place;
    const u32 units = text::Corpus::units_of(document);
    if (units == 0) continue;
    std::memset(out + (kUnit * (place + units - 1)), text::Automaton::kPadding, kUnit);
    std::memcpy(out + (kUnit * place), document.data(), document.size());
    place += units;
  }
  std::fill(next, places.end(), place);
  std::memcpy(out, places.data(), sizeof(places));
}

DeviceStrings strings_of_text(const std::shared_ptr<const text::Corpus>& corpus) {
  return {corpus, corpus->stripes(),
          [text = corpus.get()](u32 stripe) {
            return kUnit * (text->units_before[stripe] + (u64{stripe} * kStripeHeaderUnits));
          },
          [text = corpus.get()](u32 stripe, std::byte* out) { write_stripe(*text, stripe, out); }};
}

DeviceStrings strings_of_signatures(const std::shared_ptr<const text::Signatures>& signatures) {
  std::vector<u64> starts{0};
  for (const text::SignatureBlock& block : signatures->blocks)
    starts.push_back(starts.back() + (4 * block.words.size()));
  return {signatures, static_cast<u32>(signatures->blocks.size()),
          [starts = std::move(starts)](u32 block) { return starts[block]; },
          [all = signatures.get()](u32 block, std::byte* out) {
            std::ranges::copy(std::as_bytes(std::span(all->blocks[block].words)), out);
          }};
}

// The first number from `first` up to `end` that fails the test, or `end`.
template <typename Test>
u32 first_failing(u32 first, u32 end, Test test) {
  const auto numbers = std::views::iota(first, end);
  return first + static_cast<u32>(std::ranges::partition_point(numbers, test) - numbers.begin());
}

}  // namespace

std::vector<Chunk> DeviceStrings::chunks(u64 most_bytes) const {
  std::vector<Chunk> all;
  for (u32 first = 0; first < size; first += all.back().count) {
    const u32 too_many = first_failing(2, size - first + 1, [&](u32 count) {
      return Chunk{*this, first, count}.bytes() <= std::min(most_bytes, kLargestChunk);
    });
    all.push_back({*this, first, too_many - 1});
  }
  return all;
}

u64 Chunk::start_of(u32 item) const {
  return (kUnit * ceil_div(count, 4U)) + strings.bytes_before(first + item) -
         strings.bytes_before(first);
}

void Chunk::read(u64 offset, u64 wanted, Buffer<std::byte>& out) const {
  const u32 from = first_failing(0, count, [&](u32 item) { return start_of(item) < offset; });
  const u32 end =
      first_failing(from + 1, count, [&](u32 item) { return start_of(item) < offset + wanted; });
  out.resize(static_cast<size_t>(start_of(end) - offset));
  if (offset == 0) {
    std::vector<u32> places(4 * ceil_div(count, 4U));
    for (u32 item = 0; item < count; ++item)
      places[item] = static_cast<u32>(start_of(item) / kUnit);
    std::ranges::copy(std::as_bytes(std::span(places)), out.begin());
  }
  for (u32 item = from; item < end; ++item)
    strings.write(first + item, out.data() + (start_of(item) - offset));
}

DeviceStrings strings_of(const physical::SearchProgram& program) {
  return program.phase == physical::SearchProgram::Phase::Filter
             ? strings_of_signatures(program.signatures)
             : strings_of_text(program.corpus);
}

}  // namespace sluice::gpu
