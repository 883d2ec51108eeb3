#include "engine/engine.h"

#include <ostream>

namespace sluice {
namespace {

std::shared_ptr<const io::Rows> rows_or_none(const Result::Data& data) {
  return data.rows ? data.rows : std::make_shared<const io::Rows>();
}

}  // namespace

Result::Result(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

bool Result::returns_rows() const { return data_->rows != nullptr; }

std::uint64_t Result::row_count() const { return rows_in(rows_or_none(*data_)->batches); }

std::vector<std::string> Result::column_names() const {
  const auto rows = rows_or_none(*data_);
  std::vector<std::string> names;
  for (const Field& field : rows->schema) names.push_back(field.name);
  return names;
}

std::vector<std::string> Result::column_types() const {
  const auto rows = rows_or_none(*data_);
  std::vector<std::string> types;
  for (const Field& field : rows->schema) types.push_back(field.type.name());
  return types;
}

const std::string& Result::backend() const { return data_->report.main_stage().backend; }

const std::string& Result::strategy() const { return data_->report.main_stage().strategy; }

double Result::elapsed_ms() const { return data_->report.elapsed_ms; }

unsigned Result::queries_in_scan() const { return data_->report.main_stage().queries_in_scan; }

void Result::export_arrow(ArrowArrayStream* out) const {
  io::export_arrow(rows_or_none(*data_), out, data_->threads);
}

void Result::write(Format format, std::ostream& out) const {
  if (data_->is_explain && format == Format::Json) {
    out << data_->report.json() << '\n';
  } else if (data_->is_explain && format == Format::Table) {
    data_->report.write_text(out);
  } else if (data_->rows) {
    io::write_rows(data_->rows, format, out);
  }
}

}  // namespace sluice
