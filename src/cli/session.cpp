#include "cli/session.h"

#include <fmt/format.h>

#include <iostream>
#include <sstream>

#include "base/error.h"
#include "base/os/terminal.h"
#include "cli/messages.h"
#include "engine/result_stream.h"

namespace sluice::cli {
namespace {

void write_result(const Result& result, Format format, std::ostream& out) {
  const Result::Data& data = Result::Data::of(result);
  data.rest ? io::write_rows(data.rest->source(data.rows), format, out) : result.write(format, out);
}

// The report of a result that streamed is complete only once its rows have been written.
Result with_final_report(const Result& result) {
  const Result::Data& data = Result::Data::of(result);
  if (!data.rest) return result;
  return Result(std::make_shared<Result::Data>(Result::Data{.report = data.rest->take_report()}));
}

void print_time(const Result& result) {
  const std::string how = result.strategy().empty() ? "" : " (" + result.strategy() + ")";
  const std::string where = result.backend().empty() ? "" : " on " + result.backend() + how;
  const unsigned sharing = result.queries_in_scan();
  const std::string shared = sharing > 1 ? fmt::format(", one scan for {} queries", sharing) : "";
  std::cerr << fmt::format("{:.2f} ms{}{}\n", result.elapsed_ms(), where, shared);
}

}  // namespace

Session::Session(const Arguments& arguments)
    : arguments_(arguments),
      timer_(arguments.timer),
      connection_(with_progress(arguments.options)) {
  if (!arguments.output.empty()) file_.emplace(arguments.output);
}

Options Session::with_progress(Options options) {
  if (os::is_terminal(os::Stream::Errors)) {
    options.on_progress = [this](const Progress& progress) { progress_.update(progress); };
  }
  // Calibration replaces the profile, so nothing need be said against the old one.
  return arguments_.command == Command::Calibrate ? options : with_notices(options);
}

void Session::run(std::string_view statements) {
  if (arguments_.echo) std::cerr << '\n' << printable(statements) << ";\n";
  const engine::Streaming streaming(*Connection::State::of(connection_));
  Execution execution = connection_.start(statements);
  while (!execution.done()) {
    if (const std::optional<Result> result = execution.resume()) {
      print(*result);
    } else {
      execution.wait();
    }
  }
}

void Session::print(const Result& result) {
  if (result.returns_rows()) write(result);
  if (timer_) print_time(with_final_report(result));
}

void Session::write(const Result& result) {
  if (written_ && is_binary(arguments_.format)) {
    fail(ErrorKind::Unsupported, "an Arrow or Parquet file holds one result, and this is a second");
  }
  std::ostream& out = file_ ? file_->stream() : std::cout;
  if (file_ || !os::is_terminal(os::Stream::Output)) {
    write_result(result, arguments_.format, out);
  } else {
    std::ostringstream text;
    write_result(result, arguments_.format, text);
    out << printable(text.view());
  }
  if (!out.flush()) io::fail_to_write(file_ ? arguments_.output : "to standard output");
  written_ = true;
}

bool Session::attempt(const std::function<void()>& body) {
  try {
    body();
    return true;
  } catch (const std::exception& error) {
    progress_.clear();
    print_error(error);
    return false;
  }
}

void Session::finish() {
  if (file_ && written_) file_->commit();
}

}  // namespace sluice::cli
