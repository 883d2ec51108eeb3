#include "row_reader.h"

#include "arguments.h"
#include "engine/engine.h"
#include "io/c_data/owned.h"
#include "python_values.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

class RowReader {
 public:
  explicit RowReader(const Result& result) {
    result.export_arrow(stream_.get());
    const auto& rows = Result::Data::of(result).rows;
    prepare(rows ? rows->schema : Schema());
  }
  // Of any Arrow stream.
  explicit RowReader(const nb::capsule& capsule) : stream_(*stream_in(capsule)) { prepare({}); }

  // The next rows: so many, or all that are left.
  nb::list take(std::optional<size_t> count) {
    constexpr size_t kRowsBetweenChecks = size_t{1} << 14;
    nb::list rows;
    for (size_t left = count.value_or(SIZE_MAX); left != 0 && find_rows();) {
      // They are claimed first, since making a value may let another thread run.
      const std::shared_ptr<io::Owned<ArrowArray>> batch = batch_;
      const size_t taken =
          std::min({left, kRowsBetweenChecks, static_cast<size_t>((*batch)->length - next_row_)});
      const i64 end = next_row_ + static_cast<i64>(taken);
      for (i64 row = std::exchange(next_row_, end); row < end; ++row)
        rows.append(tuple_at(**batch, row));
      left -= taken;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    return rows;
  }

 private:
  void check_stream(int code) {
    if (code != 0) fail(ErrorKind::Data, "{}", stream_->get_last_error(stream_.get()));
  }

  void prepare(const Schema& fields) {
    io::Owned<ArrowSchema> schema;
    check_stream(stream_->get_schema(stream_.get(), schema.get()));
    for (size_t column = 0; std::cmp_less(column, schema->n_children); ++column) {
      const ArrowSchema& field = *schema->children[column];
      makers_.push_back(value_maker(field, fields.empty() ? Type() : fields[column].type));
      has_containers_ |= field.format[0] == '+';
    }
  }

  // False at the end.
  bool find_rows() {
    while (stream_ && (!batch_ || next_row_ == (*batch_)->length)) {
      batch_ = std::make_shared<io::Owned<ArrowArray>>();
      next_row_ = 0;
      check_stream(stream_->get_next(stream_.get(), batch_->get()));
      if (!*batch_) stream_ = {};
    }
    return static_cast<bool>(stream_);
  }

  nb::object tuple_at(const ArrowArray& batch, i64 row) {
    nb::object tuple = nb::steal(PyTuple_New(static_cast<Py_ssize_t>(makers_.size())));
    if (!tuple.is_valid()) throw nb::python_error();
    for (Py_ssize_t column = 0; const ValueMaker& make : makers_) {
      nb::object value = make(*batch.children[column], batch.offset + row);
      PyTuple_SetItem(tuple.ptr(), column++, value.release().ptr());
    }
    // It can be in no cycle, and the collector would take longer to find that out than this did.
    if (!has_containers_ && !makers_.empty()) PyObject_GC_UnTrack(tuple.ptr());
    return tuple;
  }

  io::Owned<ArrowArrayStream> stream_;
  std::vector<ValueMaker> makers_;
  bool has_containers_ = false;
  std::shared_ptr<io::Owned<ArrowArray>> batch_;
  i64 next_row_ = 0;
};

}  // namespace

void define_row_reader(nb::module_& module) {
  nb::class_<RowReader>(module, "RowReader")
      .def(nb::init<const Result&>())
      .def(nb::init<const nb::capsule&>())
      .def("take", &RowReader::take, nb::arg().none());
}

}  // namespace sluice::python
