#include "exec/dispatch/device_plan.h"

#include <cmath>

#include "base/error.h"
#include "exec/executor.h"
#include "io/io.h"
#include "logical/walk.h"
#include "types/hashing.h"

namespace sluice::exec {
namespace {

constexpr double kPatienceMs = 1;
// With fewer, no device can make up for its round trips.
constexpr double kLeastRows = 1 << 18;
// Uploading this much of a plan's columns takes about as long as reading them all there.
constexpr u64 kUploadedShare = 64;

struct Summary {
  route::PlanWork work;
  std::vector<ColumnPtr> columns;
};

// The host sorts a result's groups, and a scan finds its first few rows.
bool sorts_rows(const logical::Node& top) {
  constexpr u64 kFewRows = 4096;
  const SortedSlice slice = SortedSlice::at(top);
  return !slice.order.empty() && !slice.is_of_groups() &&
         slice.wanted().value_or(~u64{0}) > kFewRows;
}

u64 with_shape_of(const Expr& expr, u64 shape) {
  shape = mix_hash(shape, static_cast<u64>(expr.op));
  if (expr.op == Op::Input || expr.op == Op::Call) shape = mix_hash(shape, expr.index);
  for (const ExprPtr& arg : expr.args) shape = with_shape_of(*arg, shape);
  return shape;
}

// Such a grouping is planned one way for the CPU, and another for a GPU.
bool has_arg_extremes(const logical::Node& node) {
  const auto* const grouping = node.as<logical::Aggregate>();
  return grouping != nullptr && std::ranges::any_of(grouping->aggregates, [](const auto& own) {
           return own.call.is_arg_extreme();
         });
}

// Nothing for a plan that is one scan, which is routed by itself, or that reads files.
std::optional<Summary> summarise(logical::Plan& plan, Workers& workers) {
  bool has_relations = false;
  bool reads_files = false;
  logical::for_nodes(plan, [&](logical::Node& node) {
    const auto* const scan = node.as<logical::Scan>();
    reads_files |= scan != nullptr && dynamic_cast<io::FileTable*>(scan->table.get()) != nullptr;
    has_relations |= node.is<logical::Join>() || node.is<logical::Window>() ||
                     has_arg_extremes(node) || (&node == plan.root.get() && sorts_rows(node));
  });
  if (!has_relations || reads_files) return std::nullopt;
  Summary summary;
  route::PlanWork& work = summary.work;
  logical::for_nodes(plan, [&](logical::Node& node) {
    work.shape = mix_hash(work.shape, node.op.index());
    logical::for_exprs(node, [&](ExprPtr& expr) { work.shape = with_shape_of(*expr, work.shape); });
    work.operators += node.is<logical::Filter>() || node.is<logical::Project>() ? 0 : 1;
    if (const auto* const grouping = node.as<logical::Aggregate>()) {
      for (const auto& [id, aggregate] : grouping->aggregates)
        work.shape = mix_hash(
            work.shape, (2 * static_cast<u64>(aggregate.kind)) + (aggregate.distinct ? 1 : 0));
    }
    const auto* const scan = node.as<logical::Scan>();
    if (scan == nullptr) return;
    // By name, since a small table may be made anew for each query.
    for (const size_t column : scan->columns)
      work.shape =
          mix_hash(work.shape, std::hash<std::string>()(scan->table->schema()[column].name));
    std::vector<size_t> fields = scan->columns;
    std::erase_if(fields,
                  [&](size_t column) { return scan->table->fields().at(column) == nullptr; });
    for (const Segment& segment : scan->table->scan_with_fields(fields, workers)) {
      work.rows += segment.rows;
      for (const size_t column : scan->columns) {
        if (!segment.columns[column]) continue;
        summary.columns.push_back(segment.columns[column]);
        work.bytes += static_cast<double>(summary.columns.back()->codes().padded_bytes().size());
      }
    }
  });
  work.shape = mix_hash(work.shape, static_cast<u64>(std::ilogb(work.rows + 1)));
  return work.rows < kLeastRows ? std::nullopt : std::optional(std::move(summary));
}

}  // namespace

void DevicePlan::begin(logical::Plan& plan, Workers& workers) {
  is_on_ = router_.forces_gpu();
  if (router_.backend() != Backend::Auto || router_.devices().is_absent()) return;
  std::optional<Summary> summary = summarise(plan, workers);
  if (!summary) return;
  const route::PlanWork& work = summary->work;
  shape_ = work.shape;
  const double predicted_ms = route::predict_on_gpu(work, router_.rates_for(nullptr).gpu);
  const bool is_preferred = router_.plans().prefers_gpu(work.shape, predicted_ms);
  is_expected_ = is_preferred || !router_.plans().knows(work.shape);
  is_on_ = is_preferred && are_resident(std::move(summary->columns), work.shape);
  watch_ = {};
}

bool DevicePlan::are_resident(std::vector<ColumnPtr> columns, u64 shape) {
  WarmUps& warm_ups = router_.warm_ups();
  const WarmUps::Lease lease = warm_ups.is_pending(shape) ? nullptr : warm_ups.lease(kPatienceMs);
  if (!lease) return false;
  if (const OpenGpu* const open = router_.devices().opened()) {
    u64 absent = 0;
    u64 bytes = 0;
    for (const ColumnPtr& column : columns) {
      const physical::Scan whole{.rows = column->rows(), .leaves = {{.column = column}}};
      absent += open->gpu.residency().absent_from(whole).bytes;
      bytes += column->codes().padded_bytes().size();
    }
    if (absent <= bytes / kUploadedShare) return true;
    is_expected_ = bytes <= open->gpu.limits().memory_bytes / 2;
    if (!is_expected_) return false;
  }
  if (warm_ups.is_earned(shape, WarmUps::kFirstPriceMs))
    router_.request_upload(shape, std::move(columns));
  return false;
}

void DevicePlan::end() {
  if (has_device()) router_.devices().note_success();
  release();
  if (!shape_) return;
  router_.plans().observe(*shape_, is_on_, watch_.ms());
  if (is_unsuited_ && !is_on_) router_.plans().observe_unsuited(*shape_, watch_.ms());
}

gpu::Gpu& DevicePlan::gpu() {
  if (lease_) return router_.devices().opened()->gpu;
  // Under `auto`, a warm-up may have it, or may have lost it.
  WarmUps::Lease lease = router_.warm_ups().lease(kPatienceMs);
  if (router_.forces_gpu()) router_.devices().open();
  if (!lease || router_.devices().opened() == nullptr) throw gpu::NotReady();
  router_.warm_ups().interrupt();
  lease_ = std::move(lease);
  gpu::Gpu& own = router_.devices().opened()->gpu;
  own.set_patient(router_.forces_gpu());
  compiled_before_ = own.kernels_compiled();
  return own;
}

void DevicePlan::release() {
  const WarmUps::Lease lease = std::move(lease_);
  OpenGpu* const open = lease ? router_.devices().opened() : nullptr;
  if (open == nullptr) return;
  open->gpu.set_patient(true);
  kernels_compiled_ += open->gpu.kernels_compiled() - compiled_before_;
}

void DevicePlan::leave(std::string cause) {
  cause_ = std::move(cause);
  is_on_ = false;
  shape_.reset();
  release();
}

void DevicePlan::recover() {
  try {
    throw;
  } catch (const gpu::NotReady&) {
    cause_ = "its kernels are not compiled yet";
  } catch (const physical::Refusal& refusal) {
    if (!has_device()) throw;
    is_unsuited_ = true;
    cause_ = refusal.culprit ? "a kernel cannot compute part of its plan" : refusal.reason;
  } catch (const Error& error) {
    if (!has_device() || error.kind() != ErrorKind::Backend) throw;
    cause_ = error.what();
    is_unsuited_ = dynamic_cast<const gpu::DeviceFull*>(&error) != nullptr;
    if (!is_unsuited_) {
      router_.note_failure(error, router_.forces_gpu() ? "" : "the query runs again on the CPU");
      if (router_.forces_gpu()) throw;
    }
  }
  is_on_ = false;
  release();
  watch_ = {};
}

}  // namespace sluice::exec
