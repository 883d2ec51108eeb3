// Mosaic's REST protocol, apart from HTTP: a query in, and an Arrow IPC stream out.
#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "sluice/sluice.h"

namespace sluice::server {

struct Query {
  Statements statements;
  bool wants_rows = false;

  // Both throw for anything that the protocol lacks.
  [[nodiscard]] static Query of(std::string_view type, std::string sql);
  [[nodiscard]] static Query from_json(std::string_view body);
};

// It counts against the thread's memory budget.
[[nodiscard]] CountedVector<char> ipc_stream_of(const Result& result);

// Where and why it ran, as JSON in ASCII, which a header can hold.
[[nodiscard]] std::string route_of(const Result& result);

}  // namespace sluice::server
