#include "client/cli/trace_command_line.h"

#include <climits>
#include <string>
#include <vector>

#include "client/cli/commands/trace_builds.h"
#include "client/cli/view_command_line.h"
#include "proto/messages/enum_words.h"

namespace canon::cli {
namespace {

constexpr char kRunHelp[] = "A run's id or its first digits, or 'last'";
constexpr char kInputHelp[] =
    "A line of the input, LINE:COLUMN, %VALUE, @FUNCTION:%VALUE, or a source "
    "location: FILE:LINE or a name";

void DefineRunFilter(CLI::App& app, TraceFlags& flags) {
  DefineLabelFlag(app, flags.labels, "Runs with this label; may be repeated");
  app.add_option("--file", flags.file,
                 "Runs of this file; leading folders may be left out");
  app.add_option("--since", flags.since,
                 "Runs since a date, a time, or how long ago, such as 2h");
  app.add_option("--until", flags.until, "Runs before one");
  app.add_option("--outcome", flags.outcome, "Runs that ended this way")
      ->check(CLI::IsMember(Words<v1::Outcome>()));
  app.add_option("--pattern", flags.pattern,
                 "Runs in which this took a step: a pattern, op:NAME, "
                 "dialect:NAME or fold:OP");
}

void DefineBuildFlag(CLI::App& app, const std::string& name,
                     std::vector<std::string>& labels,
                     const std::string& help) {
  DefineLabelFlag(app, labels, help, name)->required();
}

void DefineStepFilter(CLI::App& app, TraceFlags& flags) {
  app.add_option("--pattern", flags.pattern,
                 "Steps of this pattern, op:NAME, dialect:NAME or fold:OP");
  app.add_option("--kind", flags.kind, "Steps of this kind")
      ->check(CLI::IsMember(Words<v1::StepKind>()));
  app.add_option("--op", flags.op, "Steps on an op of this name");
  app.add_option(
      "--location", flags.location,
      "Steps on or erasing an op at this input line, FILE:LINE or name");
  app.add_option("--step", flags.step, "The step with this number")
      ->check(CLI::Range(1, INT_MAX).description(""));
  app.add_option("--limit", flags.step_limit,
                 "The most steps to list. Default, and 0: all")
      ->check(CLI::Range(0, INT_MAX).description(""));
  app.add_flag("--diff", flags.diff, "Show the ops that each step changed");
  app.add_flag("--ir", flags.ir,
               "Show the whole module before and after each step");
}

}  // namespace

void DefineTraceCommands(CLI::App& trace, Commands& commands,
                         TraceFlags& flags) {
  trace.require_subcommand(1);
  commands.DefineSharedFlags(trace);
  using Command = Result (*)(const SharedFlags&, const TraceFlags&);
  const auto define = [&](const char* name, const char* help, Command run,
                          const std::vector<std::string>& formats = {
                              "text", "json"}) -> CLI::App& {
    commands.Define(
        trace, name, help,
        [&commands, &flags, run] { return run(commands.shared, flags); },
        /*define_flags=*/nullptr, formats);
    return *trace.get_subcommand(name);
  };
  const auto of_run = [&flags](CLI::App& command) -> CLI::App& {
    command.add_option("RUN", flags.run, kRunHelp)->required();
    return command;
  };

  CLI::App& list = define("list", "List runs, the newest first", TraceList);
  DefineRunFilter(list, flags);
  list.add_option("--limit", flags.limit,
                  "The most runs to list; 0 for all. Default: 20")
      ->check(CLI::Range(0, INT_MAX).description(""));

  DefineStepFilter(of_run(define("show", "List a run's steps", TraceShow)),
                   flags);
  of_run(define("fusions", "List a run's fusions", TraceFusions));
  of_run(define("why", "Tell what produced an output line", TraceWhy))
      .add_option("LINE", flags.target,
                  "A line of the output, LINE:COLUMN, %VALUE, "
                  "@FUNCTION:%VALUE, or a source location: FILE:LINE or a name")
      ->required();
  CLI::App& fate =
      of_run(define("fate", "Tell what became of an input line", TraceFate));
  fate.add_option("LINE", flags.target, kInputHelp)->required();
  fate.add_option("--limit", flags.step_limit,
                  "The most steps to list for an op; 0 for all. Default: 100 "
                  "as text, and all as JSON")
      ->check(CLI::Range(0, INT_MAX).description(""));
  CLI::App& why_not = of_run(define(
      "why-not",
      "Tell which patterns were tried on an input line, and why they declined",
      TraceWhyNot));
  why_not.add_option("LINE", flags.target, kInputHelp)->required();
  why_not.add_option(
      "--pattern", flags.pattern,
      "Ask about this pattern, or fold:OP, even if it was never tried");
  DefineRunFilter(
      define("stats", "Count steps by pattern, across runs", TraceStats),
      flags);
  CLI::App& coverage = define(
      "coverage", "Tell which patterns fired, were only tried, or never tried",
      TraceCoverage);
  DefineRunFilter(coverage, flags);
  coverage.add_option("--pass", flags.pass, "Only the patterns of this pass");
  coverage.add_option("--dialect", flags.dialect,
                      "Only the patterns on this dialect's ops");
  CLI::App& compare =
      define("compare", "Find what differs between two builds", TraceCompare);
  DefineBuildFlag(compare, "--base", flags.base_labels,
                  "A label of the build to compare with; may be repeated");
  DefineBuildFlag(compare, "--new", flags.new_labels,
                  "A label of the other build; may be repeated");
  of_run(define("diff", "Find where two runs part ways", TraceDiff))
      .add_option("OTHER_RUN", flags.other_run, kRunHelp)
      ->required();
  of_run(define("export", "Write a whole run as JSON, or for Perfetto",
                TraceExport, {"json", "perfetto"}))
      .add_option("-o,--o", flags.output, "Default: standard output")
      ->type_name("FILE");
  DefineViewCommand(trace, commands, flags);
}

}  // namespace canon::cli
