#include "cpu/shared_scan.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "cpu/morsels.h"

namespace sluice::cpu {
namespace {

bool reads(const physical::Scan& scan, u32 row_group) {
  return !scan.row_groups || std::ranges::binary_search(*scan.row_groups, row_group);
}

}  // namespace

// One walk over a segment, for the members that read it.
class ScanMember::Pass {
 public:
  explicit Pass(std::vector<ScanMember*> members) : members_(std::move(members)) {}

  Task<Done> run(Workers& workers) {
    const Stopwatch watch;
    try {
      co_await walk(workers);
    } catch (...) {
      for (ScanMember* const member : members_) member->error_ = std::current_exception();
    }
    double weights = 0;
    for (const ScanMember* const member : members_) weights += member->weight_;
    const double ms = watch.ms();
    for (ScanMember* const member : members_) {
      member->bill_.queries = static_cast<u32>(members_.size());
      member->own_ms_ = ms * member->weight_ / weights;
      member->visit_ = nullptr;
    }
    co_return Done{};
  }

 private:
  [[nodiscard]] physical::Scan every_row_group() const {
    physical::Scan all{.rows = members_.front()->visit_->scan.rows,
                       .row_groups = std::vector<u32>()};
    for (const ScanMember* const member : members_) all.terms += member->visit_->scan.terms;
    for (u32 row_group = 0; row_group < ceil_div(all.rows, kRowGroupRows); ++row_group) {
      const auto wants = [row_group](const ScanMember* member) {
        return reads(member->visit_->scan, row_group);
      };
      if (std::ranges::any_of(members_, wants)) all.row_groups->push_back(row_group);
    }
    return all;
  }

  Task<Done> walk(Workers& workers) {
    const physical::Scan all = every_row_group();
    const Morsels morsels(all, workers.size());
    std::vector<RangeCache> ranges(workers.size());
    const Workers::Body scan_morsel = [&](size_t morsel, unsigned thread) {
      morsels.for_row_groups(morsel, [&](u32 row_group) {
        for (ScanMember* const member : members_)
          visit(*member, row_group, thread, members_.size() > 1 ? &ranges[thread] : nullptr);
      });
    };
    co_return co_await workers.run(morsels.count(), scan_morsel);
  }

  static void visit(ScanMember& member, u32 row_group, unsigned thread, RangeCache* ranges) {
    if (member.stopped_ || !reads(member.visit_->scan, row_group)) return;
    try {
      member.visit_->body(row_group, thread, ranges);
    } catch (...) {
      if (!member.stopped_.exchange(true)) member.error_ = std::current_exception();
    }
  }

  std::vector<ScanMember*> members_;
};

void ScanMember::prepare(const void* table, double weight) {
  constexpr double kLeastWeight = 1e-9;
  table_ = table;
  weight_ = std::max(weight, kLeastWeight);
  bill_ = {};
}

Task<Done> ScanMember::wait_for_scan(const Visit& visit) {
  const Stopwatch watch;
  visit_ = &visit;
  stopped_ = false;
  co_await Until{*this};
  bill_.others_ms = watch.ms() - own_ms_;
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  co_return Done{};
}

void ScanMember::fail(const std::exception_ptr& error) {
  if (std::exchange(visit_, nullptr) != nullptr) error_ = error;
}

Task<Done> scan_together(std::vector<ScanMember*> members, Workers& workers) {
  while (!members.empty()) {
    const auto segment_of = [](const ScanMember* member) {
      return std::pair(member->table_, member->visit_->scan.rows);
    };
    const auto elsewhere = std::ranges::stable_partition(
        members, [&, first = segment_of(members.front())](const ScanMember* member) {
          return segment_of(member) == first;
        });
    ScanMember::Pass pass({members.begin(), elsewhere.begin()});
    members.erase(members.begin(), elsewhere.begin());
    co_await pass.run(workers);
  }
  co_return Done{};
}

Task<Done> sweep(const Visit& visit, Workers& workers, ScanMember* member) {
  if (member != nullptr) co_return co_await member->wait_for_scan(visit);
  const Morsels morsels(visit.scan, workers.size());
  const Workers::Body scan_morsel = [&](size_t morsel, unsigned thread) {
    morsels.for_row_groups(morsel, [&](u32 row_group) { visit.body(row_group, thread, nullptr); });
  };
  co_return co_await workers.run(morsels.count(), scan_morsel);
}

}  // namespace sluice::cpu
