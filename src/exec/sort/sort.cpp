#include "exec/sort/sort.h"

#include <numeric>

#include "base/piece_finder.h"
#include "base/stretches.h"
#include "exec/sort/bucket_sorter.h"
#include "exec/sort/radix_sort.h"

namespace sluice::exec {
namespace {

constexpr size_t kOneBucketRows = size_t{1} << 14;
constexpr size_t kUsualBucketRows = size_t{1} << 13;
// More places to write to at once would miss the cache.
constexpr size_t kMostBuckets = 1024;
constexpr size_t kSamplesInBucket = 16;
// From this many rows of one word, a thread would hold up the others.
constexpr size_t kHotRows = size_t{1} << 17;
constexpr size_t kWordsAtOnce = 1024;

// Rows that tie on every word before one, and where they go.
struct SortRange {
  size_t word = 0;
  std::span<u32> rows;  // Unwritten for the first word, where they are all the rows in their order.
  Start* starts = nullptr;
  size_t wanted = 0;

  [[nodiscard]] SortRange part(size_t first, size_t count) const {
    return {word, rows.subspan(first, count), starts == nullptr ? nullptr : starts + first,
            wanted - std::min(wanted, first)};
  }
};

// A range's rows in buckets of ascending words.
struct Buckets {
  std::vector<u64> edges;
  std::vector<u32> firsts;  // Of each, and then the end.
  Buffer<u64> words;        // Of each row.

  [[nodiscard]] bool has_one_word(size_t bucket) const {
    return edges[bucket] == (bucket + 1 < edges.size() ? edges[bucket + 1] - 1 : ~u64{0});
  }
};

class Sorter {
 public:
  Sorter(const SortKeys& keys, Workers& workers)
      : keys_(keys), workers_(workers), sorters_(workers.size()) {}

  Task<Done> sort(SortRange range) {
    if (range.rows.size() <= kOneBucketRows) {
      if (range.word == 0) std::iota(range.rows.begin(), range.rows.end(), 0);
      Buffer<u64> words(range.rows.size());
      keys_.gather(range.word, range.rows, words);
      sorters_[0].sort(keys_, range.word, words, range.rows, range.starts);
      co_return Done{};
    }
    const std::vector<SortRange> hot = co_await sort_buckets(range, co_await distribute(range));
    for (const SortRange& tied : hot) co_await sort(tied);
    co_return Done{};
  }

 private:
  std::vector<u64> choose_edges(const SortRange& range) {
    const size_t rows = range.rows.size();
    const size_t for_threads = std::min<size_t>(size_t{4} * workers_.size(), rows / 1024);
    const size_t count = std::min(std::max(rows / kUsualBucketRows, for_threads), kMostBuckets);
    Buffer<u32> sample(count * kSamplesInBucket);
    const size_t step = rows / sample.size();
    for (size_t index = 0; index < sample.size(); ++index) {
      const auto place = static_cast<u32>((index * step) + (mix_hash(range.word, index) % step));
      sample[index] = range.word == 0 ? place : range.rows[place];
    }
    Buffer<u64> words(sample.size());
    keys_.gather(range.word, sample, words);
    sorters_[0].sort_numbers(words, sample);
    std::vector<u64> edges{0};
    for (size_t index = 0; index < words.size(); index += kSamplesInBucket) {
      const u64 word = words[index];
      if (word > edges.back()) edges.push_back(word);
      const bool is_hot = words[index + kSamplesInBucket - 1] == word;
      if (is_hot && word == edges.back() && word != ~u64{0}) edges.push_back(word + 1);
    }
    return edges;
  }

  // Threads divide the rows by their place, so skew costs nothing, and equal words keep their
  // order.
  Task<Buckets> distribute(SortRange range) {
    const size_t size = range.rows.size();
    Buckets buckets{.edges = choose_edges(range), .words = Buffer<u64>(size)};
    const size_t count = buckets.edges.size();
    const PieceFinder finder(buckets.edges);
    Buffer<u32> source;
    if (range.word != 0) source.assign(range.rows.begin(), range.rows.end());
    const auto for_words = [&](size_t first, size_t rows, const auto& body) {
      std::array<u64, kWordsAtOnce> words;
      for (size_t at = first; at < first + rows; at += words.size()) {
        const auto own = std::span(words).first(std::min(words.size(), first + rows - at));
        source.empty() ? keys_.read(0, static_cast<u32>(at), own)
                       : keys_.gather(range.word, std::span(source).subspan(at, own.size()), own);
        body(at, own);
      }
    };
    const Stretches stretches(size, std::clamp<size_t>(size / (size_t{4} * workers_.size()),
                                                       kUsualBucketRows, size_t{1} << 18));
    Buffer<u16> homes(size);
    Buffer<u32> places(stretches.count() * count, 0);
    const Stretches::Body find_homes = [&](size_t first, size_t rows) {
      u32* const counts = &places[stretches.index_of(first) * count];
      for_words(first, rows, [&](size_t at, std::span<const u64> words) {
        std::array<u32, kWordsAtOnce> found;
        finder.find(words, found.data());
        std::copy_n(found.begin(), words.size(), &homes[at]);
        for (const u32 home : std::span(found).first(words.size())) ++counts[home];
      });
    };
    co_await stretches.run(find_homes, workers_);
    buckets.firsts = to_places(places, count);
    const Stretches::Body scatter = [&](size_t first, size_t rows) {
      u32* const next = &places[stretches.index_of(first) * count];
      for_words(first, rows, [&](size_t at, std::span<const u64> words) {
        u64* const to_words = buckets.words.data();
        u32* const to_rows = range.rows.data();
        for (const u64 word : words) {
          const u32 place = next[homes[at]]++;
          // There are too many streams for the processor to follow by itself.
          __builtin_prefetch(to_words + place + 8, 1, 2);
          __builtin_prefetch(to_rows + place + 16, 1, 2);
          to_words[place] = word;
          to_rows[place] = source.empty() ? static_cast<u32>(at) : source[at];
          ++at;
        }
      });
    };
    co_await stretches.run(scatter, workers_);
    co_return buckets;
  }

  // Returns the ranges that are still to be sorted by the next word.
  Task<std::vector<SortRange>> sort_buckets(SortRange range, Buckets buckets) {
    std::vector<SortRange> hot(buckets.edges.size());
    const Workers::Body sort_bucket = [&](size_t bucket, unsigned thread) {
      const u32 first = buckets.firsts[bucket];
      SortRange own = range.part(first, buckets.firsts[bucket + 1] - first);
      if (own.rows.empty() || own.wanted == 0) return;
      if (buckets.has_one_word(bucket) && own.word + 1 == keys_.words()) {
        if (own.starts != nullptr) std::fill_n(own.starts + 1, own.rows.size() - 1, Start::None);
      } else if (buckets.has_one_word(bucket) && own.rows.size() >= kHotRows) {
        ++own.word;
        hot[bucket] = own;
      } else {
        sorters_[thread].sort(keys_, own.word,
                              std::span(buckets.words).subspan(first, own.rows.size()), own.rows,
                              own.starts);
      }
    };
    co_await workers_.run(hot.size(), sort_bucket);
    for (const u32 first : buckets.firsts) {
      if (range.starts == nullptr || first == 0 || first == range.rows.size()) continue;
      range.starts[first] = start_of(buckets.words[first] ^ buckets.words[first - 1],
                                     keys_.partition_bits(range.word));
    }
    std::erase_if(hot, [](const SortRange& own) { return own.rows.empty(); });
    buckets = {};
    co_return hot;
  }

  const SortKeys& keys_;
  Workers& workers_;
  std::vector<BucketSorter> sorters_;  // By thread.
};

Task<Buffer<u32>> places_that_start(const Buffer<Start>& starts, Start least, Workers& workers) {
  const auto starts_one = [all = starts.data(), least](size_t place) {
    return all[place] >= least;
  };
  return places_where(starts.size(), starts_one, workers);
}

}  // namespace

Task<Buffer<u32>> sort_rows(const SortKeys& keys, u32 rows, u64 wanted, Workers& workers) {
  Buffer<u32> order(rows);
  const auto kept = static_cast<size_t>(std::min<u64>(wanted, rows));
  Sorter sorter(keys, workers);
  co_await sorter.sort({0, order, nullptr, kept});
  order.resize(kept);
  co_return order;
}

Task<Partitioned> sort_into_partitions(const SortKeys& keys, u32 rows, bool with_groups,
                                       Workers& workers) {
  Partitioned sorted{Buffer<u32>(rows)};
  Buffer<Start> starts(size_t{rows} + 1);
  starts.front() = starts.back() = Start::Partition;
  Sorter sorter(keys, workers);
  co_await sorter.sort({0, sorted.rows, starts.data(), rows});
  sorted.partition_starts = co_await places_that_start(starts, Start::Partition, workers);
  if (with_groups) sorted.group_starts = co_await places_that_start(starts, Start::Group, workers);
  co_return sorted;
}

}  // namespace sluice::exec
