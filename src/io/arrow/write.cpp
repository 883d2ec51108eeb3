#include <cerrno>

#include "io/arrow/library.h"
#include "io/arrow_formats.h"
#include "io/names.h"

namespace sluice::io {
namespace {

// A source as one Arrow stream. No exception may cross that interface, so it keeps any for later.
class ChainedExport {
 public:
  explicit ChainedExport(const RowSource& source) : source_(source) {
    export_arrow(source.first, current_.get());
  }

  // It must outlive the stream.
  [[nodiscard]] ArrowArrayStream stream() {
    return {.get_schema =
                [](ArrowArrayStream* own, ArrowSchema* schema) {
                  ArrowArrayStream* const current = of(own).current_.get();
                  return current->get_schema(current, schema);
                },
            .get_next = [](ArrowArrayStream* own, ArrowArray* out) { return of(own).next(*out); },
            .get_last_error = [](ArrowArrayStream*) { return "the query failed"; },
            .release = [](ArrowArrayStream* own) { own->release = nullptr; },
            .private_data = this};
  }

  void throw_any_error() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static ChainedExport& of(ArrowArrayStream* own) {
    return *static_cast<ChainedExport*>(own->private_data);
  }

  int next(ArrowArray& out) try {
    while (true) {
      if (current_->get_next(current_.get(), &out) != 0) throw std::bad_alloc();
      const RowsPtr rows = out.release == nullptr ? source_.next() : nullptr;
      if (!rows) return 0;
      current_ = {};
      export_arrow(rows, current_.get());
    }
  } catch (const std::exception&) {
    error_ = std::current_exception();
    return EIO;
  }

  const RowSource& source_;
  Owned<ArrowArrayStream> current_;
  std::exception_ptr error_;
};

// Other readers refuse a file that repeats a name.
void write_with(ArrowLibrary::Write* write, const RowSource& source, std::ostream& out,
                Codec codec) {
  Schema distinct = source.first->schema;
  make_names_distinct(distinct);
  std::vector<std::string> names;
  for (const Field& field : distinct) names.push_back(field.name);
  ChainedExport chain(source);
  ArrowArrayStream stream = chain.stream();
  try {
    write(&stream, names, out, codec);
  } catch (const std::exception&) {
    chain.throw_any_error();
    throw;
  }
  chain.throw_any_error();
}

}  // namespace

void write_parquet(const RowSource& source, std::ostream& out, Codec codec) {
  write_with(arrow_library().write_parquet, source, out, codec);
}

void write_ipc(const RowSource& source, std::ostream& out) {
  write_with(arrow_library().write_ipc, source, out, Codec::None);
}

}  // namespace sluice::io
