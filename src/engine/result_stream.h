// Results that are made as they are read.
#pragma once

#include "engine/engine.h"
#include "exec/stream/row_stream.h"
#include "io/write/row_source.h"

namespace sluice::engine {

// While it lasts, a query with many rows ends at its first, and leaves `Result::Data::rest`.
class Streaming {
 public:
  explicit Streaming(Session& session);
  Streaming(const Streaming&) = delete;
  Streaming& operator=(const Streaming&) = delete;
  ~Streaming() { session_.stream = nullptr; }

 private:
  Session& session_;
};

// Each call needs the sole use of the database, but any thread may destroy it at any time between.
class ResultStream {
 public:
  // The plan is an optimised one.
  ResultStream(logical::Plan plan, std::shared_ptr<Database> database)
      : database_(std::move(database)),
        rows_(std::move(plan), database_->router, database_->tables, database_->workers) {}

  Task<io::RowsPtr> first();
  // These two block. The first gives null after the last rows.
  [[nodiscard]] io::RowsPtr next();
  // Every row, given the first and that no others have been taken.
  [[nodiscard]] io::RowsPtr all(const io::Rows& first);
  // For a writer. The stream must outlive it.
  [[nodiscard]] io::RowSource source(io::RowsPtr first);

  [[nodiscard]] bool is_done() const { return rows_.is_done(); }
  // The rows that it has given.
  [[nodiscard]] u64 count() const { return count_; }
  [[nodiscard]] exec::Report take_report() { return rows_.take_report(); }

 private:
  io::Rows pull(std::optional<u64> wanted);

  std::shared_ptr<Database> database_;
  exec::RowStream rows_;
  u64 count_ = 0;
};

}  // namespace sluice::engine
