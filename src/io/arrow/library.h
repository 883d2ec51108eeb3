// What Sluice asks of the Arrow C++ library, in terms of Arrow's C interface. Only `library/` sees
// the library itself. Starting it and all that it depends on takes longer than most queries, so
// the command has that folder as a module, which it loads on first use.
#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/arrow/codec.h"
#include "io/c_data/owned.h"

namespace sluice::io {

// Record batches of an IPC file or stream, checked in full. One thread uses it at a time.
class IpcReader {
 public:
  IpcReader() = default;
  IpcReader(const IpcReader&) = delete;
  IpcReader& operator=(const IpcReader&) = delete;
  virtual ~IpcReader() = default;

  [[nodiscard]] virtual Owned<ArrowSchema> schema() const = 0;
  // Only the file format has an index, which lets batches be read in any order.
  [[nodiscard]] virtual std::optional<size_t> batch_count() const = 0;
  // A stream gives its next batch whatever the index, and a released one at its end.
  [[nodiscard]] virtual Owned<ArrowArray> read(size_t index) = 0;
  // The bytes of the file that the last batch took, roughly.
  [[nodiscard]] virtual u64 last_bytes() const = 0;
};

// The caller's `recycler`. As a module the library has a copy of its own, which knows of no limit.
struct BlockSource {
  void* (*take)(size_t bytes);
  void (*give_back)(void* block, size_t bytes);
};

struct ArrowLibrary {
  // Like the writers of text, it leaves a stream that has failed for the caller to report.
  using Write = void(ArrowArrayStream* rows, const std::vector<std::string>& names,
                     std::ostream& out, Codec codec);

  // Returns the size of the result. Null where the library is not there.
  size_t (*decompress)(Codec codec, std::string_view bytes, std::span<char> out);
  // It gives these fields in this order, or else all of them.
  std::unique_ptr<IpcReader> (*open_ipc)(const std::string& path,
                                         const std::optional<std::vector<int>>& fields,
                                         BlockSource blocks);
  Write* write_parquet;
  Write* write_ipc;
};

[[nodiscard]] const ArrowLibrary& arrow_library();

}  // namespace sluice::io
