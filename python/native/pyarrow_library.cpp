#include "pyarrow_library.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/unique_ptr.h>

#include <cerrno>
#include <ostream>

#include "arguments.h"
#include "base/buffer.h"
#include "base/error.h"
#include "io/arrow/library.h"
#include "io/files/random_access.h"
#include "io/write/plain_parquet.h"
#include "without_gil.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

struct Block {
  Buffer<char> bytes;
};

Block read_block(const io::RandomAccessFile& file, u64 offset, size_t size) {
  Block block;
  without_gil([&] {
    block.bytes.resize(std::max<size_t>(size, 1));
    if (size != 0) file.read(offset, {block.bytes.data(), size});
  });
  return block;
}

nb::module_ arrow_files() { return nb::module_::import_("sluice._arrow_files"); }

bool has_pyarrow() {
  bool found = false;
  with_gil([&] { found = nb::cast<bool>(arrow_files().attr("has_pyarrow")()); });
  return found;
}

void require_pyarrow() {
  if (!has_pyarrow())
    fail(ErrorKind::Unsupported,
         "Arrow files and the server need PyArrow, which `pip install pyarrow` installs");
}

// A fault of a file becomes the engine's error, which then gets the file's name.
void ask_pyarrow(const std::function<void()>& body) {
  with_gil([&] {
    try {
      body();
    } catch (nb::python_error& error) {
      const nb::object failure = arrow_files().attr("failure_of")(error.value());
      if (failure.is_none()) throw;
      const auto [is_unsupported, message] = nb::cast<std::pair<bool, std::string>>(failure);
      fail(is_unsupported ? ErrorKind::Unsupported : ErrorKind::File, "{}", message);
    }
  });
}

template <typename Raw>
io::Owned<Raw> taken_from(nb::handle capsule, const char* name) {
  auto* const raw = static_cast<Raw*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (raw == nullptr) throw nb::python_error();
  return io::Owned<Raw>(*raw);
}

class PyArrowReader final : public io::IpcReader {
 public:
  PyArrowReader(const std::string& path, const std::optional<std::vector<int>>& fields) {
    auto file = std::make_unique<io::RandomAccessFile>(path);
    ask_pyarrow([&] {
      nb::object reader = arrow_files().attr("IpcReader")(std::move(file), fields);
      batch_count_ = nb::cast<std::optional<size_t>>(reader.attr("batch_count"));
      reader_ = std::move(reader);
    });
  }
  PyArrowReader(const PyArrowReader&) = delete;
  PyArrowReader& operator=(const PyArrowReader&) = delete;
  ~PyArrowReader() override {
    with_gil([this] { reader_.reset(); });
  }

  [[nodiscard]] io::Owned<ArrowSchema> schema() const override {
    io::Owned<ArrowSchema> schema;
    ask_pyarrow([&] {
      schema = taken_from<ArrowSchema>(reader_.attr("schema").attr("__arrow_c_schema__")(),
                                       "arrow_schema");
    });
    return schema;
  }

  [[nodiscard]] std::optional<size_t> batch_count() const override { return batch_count_; }

  io::Owned<ArrowArray> read(size_t index) override {
    io::Owned<ArrowArray> batch;
    ask_pyarrow([&] {
      const nb::object pair = reader_.attr("read")(index);
      const nb::object capsule = pair[0];
      last_bytes_ = nb::cast<u64>(pair[1]);
      if (!capsule.is_none()) batch = taken_from<ArrowArray>(capsule, "arrow_array");
    });
    return batch;
  }

  [[nodiscard]] u64 last_bytes() const override { return last_bytes_; }

 private:
  nb::object reader_;
  std::optional<size_t> batch_count_;
  u64 last_bytes_ = 0;
};

// It reads through `read_block`, and so has no use for another source of blocks.
std::unique_ptr<io::IpcReader> open_with_pyarrow(const std::string& path,
                                                 const std::optional<std::vector<int>>& fields,
                                                 io::BlockSource /*blocks*/) {
  require_pyarrow();
  return std::make_unique<PyArrowReader>(path, fields);
}

void write_with_pyarrow(const char* function, ArrowArrayStream& rows,
                        const std::vector<std::string>& names, std::ostream& out, io::Codec codec) {
  // By Parquet's numbers for them.
  constexpr std::array kCodecs = {"none", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4"};
  // A writer that has failed may try again when Python frees it, after the stream is gone.
  struct Target {
    std::ostream* out;
    int reason = 0;
  };
  const auto target = std::make_shared<Target>(Target{&out});
  const auto write = [target](const nb::bytes& bytes) {
    if (target->out == nullptr || !*target->out) return false;
    if (target->out->write(bytes.c_str(), static_cast<std::streamsize>(bytes.size()))) return true;
    target->reason = errno;
    return false;
  };
  try {
    ask_pyarrow([&] {
      arrow_files().attr(function)(capsule_of(rows), names, nb::cpp_function(write),
                                   kCodecs.at(static_cast<size_t>(codec)));
    });
  } catch (const std::exception&) {
    target->out = nullptr;
    if (out) throw;
  }
  target->out = nullptr;
  if (!out) errno = target->reason;
}

void write_ipc(ArrowArrayStream* rows, const std::vector<std::string>& names, std::ostream& out,
               io::Codec codec) {
  require_pyarrow();
  write_with_pyarrow("write_ipc", *rows, names, out, codec);
}

void write_parquet(ArrowArrayStream* rows, const std::vector<std::string>& names, std::ostream& out,
                   io::Codec codec) {
  if (codec != io::Codec::Snappy) require_pyarrow();
  if (has_pyarrow()) {
    write_with_pyarrow("write_parquet", *rows, names, out, codec);
  } else {
    io::write_plain_parquet(rows, names, out, codec);
  }
}

}  // namespace

void define_arrow_files(nb::module_& module) {
  nb::class_<Block>(module, "Block").def_prop_ro("address", [](const Block& block) {
    return reinterpret_cast<std::uintptr_t>(block.bytes.data());
  });
  nb::class_<io::RandomAccessFile>(module, "File")
      .def_prop_ro("size", &io::RandomAccessFile::size)
      .def("read", read_block);
}

}  // namespace sluice::python

const sluice::io::ArrowLibrary& sluice::io::arrow_library() {
  static constexpr ArrowLibrary kLibrary{nullptr, python::open_with_pyarrow, python::write_parquet,
                                         python::write_ipc};
  return kLibrary;
}
