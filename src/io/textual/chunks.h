// A line end may lie inside a value, so a thread can only guess where its chunk's first row begins.
// The guess is right if the chunk before ended there. Otherwise the chunk is inspected again.
#pragma once

#include <vector>

#include "io/meter.h"
#include "io/textual/faults.h"
#include "types/hashing.h"

namespace sluice::io::textual {

// With the text after it, a chunk stays in a core's own cache.
inline constexpr size_t kChunkBytes = size_t{480} << 10;
// Scanners look this far past a row at most, and are faster with that much room.
inline constexpr size_t kMarginBytes = 128;

// Whole rows, which one thread reads.
struct Chunk {
  size_t begin = 0;
  size_t end = 0;
  size_t reach = 0;  // How far the inspection looked, which a malformed row can take past the end.
  size_t rows = 0;
  size_t faulty_rows = 0;  // Left out, and not among `rows`.
  u64 hash = 0;            // Of its bytes, unless they are held in memory.
};

// Who inspects a file, and in what steps.
struct Crew {
  Workers& workers;
  Meter& meter;
  size_t chunk_bytes = kChunkBytes;
};

[[nodiscard]] inline u64 hash_of(const Chunk& chunk, const Excerpt& excerpt) {
  return Hash<std::string_view>{}(
      excerpt.text.substr(chunk.begin - excerpt.begin, chunk.end - chunk.begin));
}

// Inspects the rows that begin in [begin, limit), with as much text after them as the last needs.
// Without `is_row_start`, it guesses the first, and may give up by finding an impossible chunk.
template <typename Guess, typename Inspect>
auto inspect_chunk(const Source& source, size_t begin, size_t limit, bool is_row_start,
                   Guess& guess, Inspect& inspect) {
  constexpr size_t kFirstSlack = size_t{1} << 14;
  const size_t from = is_row_start ? begin : begin - std::min(begin, kMarginBytes);
  const size_t bytes = std::max(begin, limit) - from;
  for (size_t slack = std::min(bytes, kFirstSlack) + kMarginBytes;; slack *= 4) {
    const Excerpt excerpt = source.read(from, bytes + slack);
    auto found =
        inspect(excerpt.text, is_row_start ? 0 : guess(excerpt.text, begin - from, bytes), bytes);
    Chunk& chunk = found.chunk;
    if (excerpt.end() != source.size() && chunk.reach + kMarginBytes > excerpt.text.size()) {
      if (is_row_start || slack < bytes) continue;
      chunk.begin = SIZE_MAX;
      return found;
    }
    for (size_t* const offset : {&chunk.begin, &chunk.end, &chunk.reach}) *offset += from;
    if (found.fault) found.fault->offset += from;
    if (!source.is_in_memory()) chunk.hash = hash_of(chunk, excerpt);
    return found;
  }
}

// `inspect(text, begin, limit)` covers the rows that begin in that range of an excerpt, and gives
// findings with a `chunk` and perhaps a `fault`. `guess(text, from, limit)` gives the likely start
// of a row. `take` gets the findings in order. The first fault is thrown.
template <typename Guess, typename Inspect, typename Take>
std::vector<Chunk> inspect_chunks(const Source& source, size_t begin, const Crew& crew, Guess guess,
                                  Inspect inspect, Take take) {
  const size_t bytes = source.size() - begin;
  const auto edge = [&](size_t index) { return begin + std::min(bytes, index * crew.chunk_bytes); };
  std::vector<decltype(inspect("", 0, 0))> guesses(ceil_div(bytes, crew.chunk_bytes));
  crew.workers.for_each(guesses.size(), [&](size_t index, unsigned) {
    guesses[index] =
        inspect_chunk(source, edge(index), edge(index + 1), index == 0, guess, inspect);
    crew.meter.add(edge(index + 1) - edge(index));
  });

  std::vector<Chunk> chunks;
  size_t start = begin;
  for (size_t index = 0; index < guesses.size(); ++index) {
    crew.workers.throw_if_cancelled();
    auto& found = guesses[index];
    if (found.chunk.begin != start)
      found = inspect_chunk(source, start, edge(index + 1), true, guess, inspect);
    if (found.fault) raise(source, *found.fault);
    take(found);
    chunks.push_back(found.chunk);
    start = found.chunk.end;
  }
  return chunks;
}

}  // namespace sluice::io::textual
