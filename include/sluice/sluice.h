// Sluice's public C++ interface. The command and the Python module are thin hosts over it.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/error.h"

struct ArrowArrayStream;

namespace sluice {

enum class Backend : std::uint8_t { Auto, Cpu, Cuda, WebGpu, OpenCl };
enum class Policy : std::uint8_t { Calibrated, Threshold };
// `Spreadsheet` is CSV with an apostrophe before any text that would open as a formula.
enum class Format : std::uint8_t { Table, Csv, Json, Arrow, Parquet, Spreadsheet };

// How far a load has come. The last report of a load has `done == total`.
struct Progress {
  std::string_view what;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

struct Options {
  Backend backend = Backend::Auto;
  unsigned threads = 0;  // 0 uses every core.
  // Bytes that columns may take on a device, where the rest stream through. Unless a GPU is
  // forced it holds on the host too, where a statement that needs more throws `std::bad_alloc`.
  // Otherwise the host's limit is 80% of the machine's or container's memory.
  std::optional<std::uint64_t> memory_limit;
  // Called from any thread, but never from two at once.
  std::function<void(const Progress&)> on_progress;
  Policy policy = Policy::Calibrated;  // How `Backend::Auto` chooses.
  // Hears of what is no error: a device that failed, or rows that a file's reader passed over.
  // Called from the thread that is using the connection.
  std::function<void(std::string_view)> on_notice;
  // Which GPU to use: its number among its back end's devices, from 0, or part of its name.
  std::string device;
};

// The value of a `?`, `$1` or `$name` in a statement.
struct Parameter {
  std::string name;                 // Empty for a positional parameter.
  std::string type;                 // A SQL type, such as "BIGINT" or "DECIMAL(5,2)".
  std::optional<std::string> text;  // What CAST reads as that type; NULL when absent.
};

// One or more statements, with their parameters.
struct Statements {
  std::string sql;
  std::vector<Parameter> parameters;
};

class SLUICE_API Result {
 public:
  struct SLUICE_PRIVATE Data;
  explicit Result(std::shared_ptr<const Data> data);

  // False for a statement such as CREATE or DROP.
  [[nodiscard]] bool returns_rows() const;
  [[nodiscard]] std::uint64_t row_count() const;
  [[nodiscard]] std::vector<std::string> column_names() const;
  [[nodiscard]] std::vector<std::string> column_types() const;

  // Where and how the statement's main scan ran, and the time the whole statement took.
  [[nodiscard]] const std::string& backend() const;
  [[nodiscard]] const std::string& strategy() const;
  [[nodiscard]] double elapsed_ms() const;
  // Above 1 if that scan also served neighbouring queries. The time then includes theirs.
  [[nodiscard]] unsigned queries_in_scan() const;

  // The stream stays valid after the result and its connection are gone.
  void export_arrow(ArrowArrayStream* out) const;
  void write(Format format, std::ostream& out) const;

 private:
  std::shared_ptr<const Data> data_;
};

// Statements in flight, for a host that may not block. Destroying it cancels them.
class SLUICE_API Execution {
 public:
  struct SLUICE_PRIVATE State;
  explicit Execution(std::unique_ptr<State> state);
  Execution(Execution&& other) noexcept;
  Execution& operator=(Execution&& other) noexcept;
  ~Execution();

  // Does a short stretch of work. Returns a statement's result as each one ends.
  [[nodiscard]] std::optional<Result> resume();
  // Blocks for a few milliseconds at most, until `resume` has something to do.
  void wait();
  [[nodiscard]] bool done() const;

 private:
  std::unique_ptr<State> state_;
};

// A set of tables, and the threads and devices that query them. One thread uses it at a time,
// and it runs one execution at a time. Only `interrupt` may be called from elsewhere.
// Destroy it before the process exits: a thread of its own may be inside a GPU driver.
class SLUICE_API Connection {
 public:
  struct SLUICE_PRIVATE State;
  explicit Connection(Options options = {});
  Connection(Connection&& other) noexcept;
  Connection& operator=(Connection&& other) noexcept;
  ~Connection();

  // Runs one or more statements and returns the last one's result. Neighbouring queries over one
  // table share a scan.
  Result sql(std::string_view statements, std::vector<Parameter> parameters = {});
  [[nodiscard]] Execution start(std::string_view statements,
                                std::vector<Parameter> parameters = {});
  // The same for the statements of several requests, in order, with a result for each statement.
  std::vector<Result> sql_all(std::span<const Statements> requests);
  [[nodiscard]] Execution start_all(std::span<const Statements> requests);
  // Makes the running statement fail with `ErrorKind::Cancelled`. Safe in a signal handler.
  // It then changes nothing. One that has made its change already succeeds.
  void interrupt() noexcept;

  // Both replace a table of the same name. The stream is read to its end and released.
  void register_arrow(const std::string& name, ArrowArrayStream* stream);
  void register_file(const std::string& name, const std::string& path);
  // Adds the stream's rows to a table: all of them, or on an error none. Columns match by name, and
  // one that the stream lacks is NULL. A value that its column's type would change is an error.
  void append_arrow(const std::string& name, ArrowArrayStream* stream);

  // The statistics that routing uses, one row for each column of the file or glob.
  [[nodiscard]] Result profile(const std::string& path);
  // One row for each device, with its limits, and one for each back end that has none, with why.
  [[nodiscard]] Result devices();

 private:
  std::shared_ptr<State> state_;
};

}  // namespace sluice
