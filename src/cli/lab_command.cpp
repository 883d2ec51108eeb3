#include "cli/lab_command.h"

#include <iostream>

#include "cli/messages.h"
#include "io/write/output_file.h"
#include "lab/lab.h"
#include "lab/output/output.h"

namespace sluice::cli {
namespace {

void save(const std::string& path, const std::string& text) {
  if (path.empty()) return;
  io::OutputFile file(path);
  file.stream() << text;
  file.commit();
  std::cerr << "Wrote " << printable(path) << '\n';
}

}  // namespace

bool run_lab(const Arguments& arguments) {
  const LabArguments& files = arguments.lab;
  // A bad path should not cost the measurements.
  for (const std::string& path : {files.json, files.html, arguments.output}) {
    if (!path.empty()) io::check_writable(path);
  }
  const lab::Report report =
      lab::run_lab({.backend = arguments.options.backend,
                    .device = arguments.options.device,
                    .threads = arguments.options.threads,
                    .quick = arguments.lab.quick,
                    .announce = [](const lab::DeviceReport& device, const std::string& title) {
                      std::cerr << device.backend << ": " << title << '\n';
                    }});
  const std::string json = lab::to_json(report);
  const std::string shown =
      arguments.format == Format::Json ? json : printable(lab::to_tables(report));
  // The files come first, because a closed pipe ends the command.
  save(files.json, json);
  save(files.html, lab::to_html(report));
  save(arguments.output, shown);
  if (arguments.output.empty() && !(std::cout << shown).flush())
    io::fail_to_write("to standard output");
  const std::vector<std::string> failures = lab::failures(report);
  for (const std::string& failure : failures) std::cerr << "error: " << printable(failure) << '\n';
  return failures.empty();
}

}  // namespace sluice::cli
