// The members of `ArrowLibrary`, and what they share.
#pragma once

#include <arrow/result.h>
#include <arrow/util/compression.h>

#include "base/error.h"
#include "io/arrow/library.h"

namespace sluice::io::library {

size_t decompress(Codec codec, std::string_view bytes, std::span<char> out);
std::unique_ptr<IpcReader> open_ipc(const std::string& path,
                                    const std::optional<std::vector<int>>& fields,
                                    BlockSource blocks);
[[nodiscard]] arrow::Compression::type compression_of(Codec codec);
ArrowLibrary::Write write_parquet;
ArrowLibrary::Write write_ipc;

inline void check(const arrow::Status& status) {
  if (status.ok()) return;
  fail(status.IsNotImplemented() ? ErrorKind::Unsupported : ErrorKind::File, "{}",
       status.message());
}

template <typename T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace sluice::io::library
