#include "cpu/shared_scan.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "cpu/morsels.h"

namespace sluice::cpu {
namespace {

bool reads(const plan::Scan& scan, u32 row_group) {
  return !scan.row_groups || std::ranges::binary_search(*scan.row_groups, row_group);
}

}  // namespace

// One walk over a segment, for the seats that read it.
class Seat::Pass {
 public:
  explicit Pass(std::vector<Seat*> seats) : seats_(std::move(seats)) {}

  Task<Done> run(Workers& workers) {
    const Stopwatch watch;
    try {
      co_await walk(workers);
    } catch (...) {
      for (Seat* const seat : seats_) seat->error_ = std::current_exception();
    }
    double weights = 0;
    for (const Seat* const seat : seats_) weights += seat->weight_;
    const double ms = watch.ms();
    for (Seat* const seat : seats_) {
      seat->bill_.queries = static_cast<u32>(seats_.size());
      seat->own_ms_ = ms * seat->weight_ / weights;
      seat->visit_ = nullptr;
    }
    co_return Done{};
  }

 private:
  [[nodiscard]] plan::Scan every_row_group() const {
    plan::Scan all{.rows = seats_.front()->visit_->scan.rows, .row_groups = std::vector<u32>()};
    for (const Seat* const seat : seats_) all.terms += seat->visit_->scan.terms;
    for (u32 row_group = 0; row_group < ceil_div(all.rows, kRowGroupRows); ++row_group) {
      const auto wants = [row_group](const Seat* seat) {
        return reads(seat->visit_->scan, row_group);
      };
      if (std::ranges::any_of(seats_, wants)) all.row_groups->push_back(row_group);
    }
    return all;
  }

  Task<Done> walk(Workers& workers) {
    const plan::Scan all = every_row_group();
    const Morsels morsels(all, workers.size());
    std::vector<RangeCache> ranges(workers.size());
    const Workers::Body scan_morsel = [&](size_t morsel, unsigned thread) {
      morsels.for_row_groups(morsel, [&](u32 row_group) {
        for (Seat* const seat : seats_)
          visit(*seat, row_group, thread, seats_.size() > 1 ? &ranges[thread] : nullptr);
      });
    };
    co_return co_await workers.run(morsels.count(), scan_morsel);
  }

  static void visit(Seat& seat, u32 row_group, unsigned thread, RangeCache* ranges) {
    if (seat.stopped_ || !reads(seat.visit_->scan, row_group)) return;
    try {
      seat.visit_->body(row_group, thread, ranges);
    } catch (...) {
      if (!seat.stopped_.exchange(true)) seat.error_ = std::current_exception();
    }
  }

  std::vector<Seat*> seats_;
};

void Seat::prepare(const void* table, double weight) {
  constexpr double kLeastWeight = 1e-9;
  table_ = table;
  weight_ = std::max(weight, kLeastWeight);
  bill_ = {};
}

Task<Done> Seat::wait_for_scan(const Visit& visit) {
  const Stopwatch watch;
  visit_ = &visit;
  stopped_ = false;
  co_await Until{*this};
  bill_.others_ms = watch.ms() - own_ms_;
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  co_return Done{};
}

void Seat::fail(const std::exception_ptr& error) {
  if (std::exchange(visit_, nullptr) != nullptr) error_ = error;
}

Task<Done> scan_together(std::vector<Seat*> seats, Workers& workers) {
  while (!seats.empty()) {
    const auto segment_of = [](const Seat* seat) {
      return std::pair(seat->table_, seat->visit_->scan.rows);
    };
    const auto elsewhere = std::ranges::stable_partition(
        seats, [&, first = segment_of(seats.front())](const Seat* seat) {
          return segment_of(seat) == first;
        });
    Seat::Pass pass({seats.begin(), elsewhere.begin()});
    seats.erase(seats.begin(), elsewhere.begin());
    co_await pass.run(workers);
  }
  co_return Done{};
}

Task<Done> sweep(const Visit& visit, Workers& workers, Seat* seat) {
  if (seat != nullptr) co_return co_await seat->wait_for_scan(visit);
  const Morsels morsels(visit.scan, workers.size());
  const Workers::Body scan_morsel = [&](size_t morsel, unsigned thread) {
    morsels.for_row_groups(morsel, [&](u32 row_group) { visit.body(row_group, thread, nullptr); });
  };
  co_return co_await workers.run(morsels.count(), scan_morsel);
}

}  // namespace sluice::cpu
