#include "lab/synthetic_table.h"

#include "physical/grouping.h"
#include "physical/one_scan.h"
#include "physical/selection.h"
#include "sql/script.h"

namespace sluice::lab {

void SyntheticTable::add(std::string name, u64 largest, const std::function<u64(u64)>& value_of,
                         Workers& workers) {
  const Encoding encoding{.type = TypeId::BigInt, .max_code = largest};
  Codes codes(encoding.width(), segment_.rows);
  workers.for_each(ceil_div(segment_.rows, kRowGroupRows), [&](size_t group, unsigned) {
    const auto first = static_cast<u32>(group * kRowGroupRows);
    Buffer<u64> values(std::min(kRowGroupRows, segment_.rows - first));
    for (size_t i = 0; i < values.size(); ++i) values[i] = value_of(first + i);
    codes.write(first, values);
  });
  schema_.push_back({std::move(name), encoding.type});
  segment_.columns.push_back(
      std::make_shared<Column>(encoding, std::move(codes), ExponentRange(), workers));
}

SyntheticTable::Program SyntheticTable::program_of(const std::string& sql) const {
  Catalog catalog;
  catalog.put("t", make_table(schema_, {segment_}));
  const physical::OneScan scan = physical::one_scan_of(
      std::get<sql::Select>(sql::Script(sql, {}).bind(0, {catalog, {}})).query);
  if (!scan.is_grouped)
    return physical::plan_selection(scan.grouping.filter, scan.order, scan.limit, segment_);
  return physical::plan_grouping(scan.grouping, segment_).value().front().program;
}

}  // namespace sluice::lab
