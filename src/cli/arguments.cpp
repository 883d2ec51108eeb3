#include "cli/arguments.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>
#include <utility>

#include "base/os/terminal.h"
#include "sluice/names.h"
#include "storage/catalog.h"

namespace sluice::cli {
namespace {

constexpr unsigned kMostThreads = 4096;

template <typename Names, typename Value>
void add_choice(CLI::App& app, const std::string& flag, const Names& names, Value& chosen,
                const std::string& help) {
  std::vector<std::string> allowed;
  for (const auto& [name, value] : names) allowed.emplace_back(name);
  const auto choose = [&](const std::string& given) {
    for (const auto& [name, value] : names) {
      if (name == given) chosen = value;
    }
  };
  app.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(allowed))
      ->option_text(fmt::to_string(fmt::join(allowed, "|")));
}

void add_options(CLI::App& app, Arguments& arguments) {
  add_choice(app, "--backend", kBackendNames, arguments.options.backend,
             "Where queries run; auto chooses for each");
  add_choice(app, "--policy", kPolicyNames, arguments.options.policy,
             "How auto chooses: by predicted times, or by a published rule");
  app.add_option("--device", arguments.options.device, "Which GPU: its number, or part of its name")
      ->option_text("GPU");
  app.add_option("--threads", arguments.options.threads, "CPU threads; every core by default")
      ->check(CLI::Range(1U, kMostThreads))
      ->option_text("N");
  app.add_option("--memory-limit", arguments.options.memory_limit,
                 "Memory for data, on the host and on a GPU, such as 512MB or 8GiB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true))
      ->option_text("SIZE");
  add_choice(app, "--format", kFormatNames, arguments.format,
             "How results are written; by default a table, or as --output's extension says");
  app.add_option("--output", arguments.output, "Write results to a file")->option_text("FILE");
  app.add_flag("--timer", arguments.timer, "Print where each statement ran, how, and its time");
}

void add_serve_options(CLI::App& app, ServeArguments& serve) {
  app.add_option("--port", serve.port, "3000 by default, and 0 for any free one")
      ->check(CLI::Range(0, 65535))
      ->option_text("N");
  app.add_option("--host", serve.host,
                 "Where it listens; by default only this machine can reach it")
      ->check(CLI::Validator(
          [](const std::string& given) { return given.empty() ? "is empty" : ""; }, ""))
      ->option_text("ADDRESS");
  app.add_option("--allow-origin", serve.origins, "Another page that may call it; may be repeated")
      ->allow_extra_args(false)
      ->option_text("URL");
  app.add_option("--time-limit", serve.seconds, "For each request; 30 by default")
      ->check(CLI::Range(0.001, 1e6))
      ->option_text("SECONDS");
  app.add_option("--request-memory", serve.request_memory,
                 "For requests and scratch tables; by default half of what the tables leave")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true))
      ->option_text("SIZE");
}

void add_commands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](Command command, const std::string& name, const std::string& help) {
    CLI::App* const added = app.add_subcommand(name, help);
    added->callback([&arguments, command] { arguments.command = command; });
    return added->fallthrough()->footer("The options of `sluice --help` apply too.");
  };
  add(Command::Query, "query", "Run one or more statements")
      ->add_option("SQL", arguments.sql, "Such as \"select count(*) from 'data/*.parquet'\"")
      ->required();
  CLI::App* const shell =
      add(Command::Shell, "shell", "Read statements from standard input; tables stay resident");
  shell->add_option("FILE", arguments.files, "Each becomes a table named by its stem");
  shell->add_flag("--echo", arguments.echo, "Print each statement before running it");
  CLI::App* const serve =
      add(Command::Serve, "serve", "Serve tables to the dashboard and to Mosaic, over HTTP");
  serve->add_option("FILE", arguments.files, "Each becomes a table named by its stem");
  add_serve_options(*serve, arguments.serve);
  add(Command::Profile, "profile", "Show the column statistics that routing uses")
      ->add_option("FILE", arguments.files, "A path or a glob")
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
  add(Command::Devices, "devices", "Show what was found, and why anything was not");
  CLI::App* const lab = add(Command::Lab, "lab", "Measure what atomics cost on this machine");
  lab->add_flag("--quick", arguments.lab.quick, "Take fewer steps and shorter samples");
  lab->add_option("--json", arguments.lab.json, "The figures; sluice-lab.json by default")
      ->option_text("FILE");
  lab->add_option("--html", arguments.lab.html, "The report; sluice-lab.html by default")
      ->option_text("FILE");
  add(Command::Calibrate, "calibrate",
      "Measure this machine for the router, and store the profile");
  app.require_subcommand(0, 1);
}

std::string extension_of(const std::string& path) {
  return fold_name(std::filesystem::path(path).extension().string());
}

Format format_of_extension(const std::string& path) {
  std::map<std::string, Format> formats = {
      {".csv", Format::Csv},       {".json", Format::Json}, {".arrow", Format::Arrow},
      {".feather", Format::Arrow}, {".ipc", Format::Arrow}, {".parquet", Format::Parquet}};
  const auto found = formats.find(extension_of(path));
  if (found != formats.end()) return found->second;
  throw CLI::ValidationError("--output",
                             "the extension of " + path + " names no format; add --format");
}

// With --format, --output takes what would be printed. Alone, it names one of the lab's two files.
void complete_lab(const CLI::App& app, Arguments& arguments) {
  if (arguments.format != Format::Table && arguments.format != Format::Json)
    throw CLI::ValidationError("--format", "the lab prints only table or json");
  LabArguments& lab = arguments.lab;
  if (!arguments.output.empty() && app.count("--format") == 0) {
    const std::string extension = extension_of(arguments.output);
    if (extension != ".json" && extension != ".html")
      throw CLI::ValidationError("--output", "the lab writes .json or .html; or add --format");
    const std::string option = "--" + extension.substr(1);
    if (app.get_subcommand("lab")->count(option) != 0)
      throw CLI::ValidationError("--output", option + " names that file already");
    (extension == ".json" ? lab.json : lab.html) = std::exchange(arguments.output, "");
  }
  if (lab.json == lab.html && !lab.json.empty() && lab.json != "/dev/null")
    throw CLI::ValidationError("--json", "the figures and the report need a file each");
}

void complete(const CLI::App& app, Arguments& arguments) {
  if (app.get_subcommands().empty())
    throw CLI::RequiredError("A command (query, shell, serve, profile, devices, lab or calibrate)");
  if (arguments.command == Command::Lab) return complete_lab(app, arguments);
  if (!arguments.output.empty() && app.count("--format") == 0) {
    arguments.format = format_of_extension(arguments.output);
  }
  if (is_binary(arguments.format) && arguments.output.empty() &&
      os::is_terminal(os::Stream::Output)) {
    throw CLI::ValidationError("--format", "a terminal cannot show it; add --output or a pipe");
  }
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv) {
  CLI::App app("SQL over CSV, JSON, Parquet and Arrow files, on CPU SIMD and on GPUs.", "sluice");
  app.set_version_flag("--version", "sluice " SLUICE_VERSION);
  Arguments arguments;
  add_options(app, arguments);
  add_commands(app, arguments);
  try {
    app.parse(argc, argv);
    complete(app, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitSuccess : kExitUsage;
  }
  return arguments;
}

}  // namespace sluice::cli
