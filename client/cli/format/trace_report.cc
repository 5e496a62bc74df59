#include "client/cli/format/trace_report.h"

#include <map>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/format/text.h"
#include "proto/messages/checks.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/locations.h"
#include "proto/messages/proto_time.h"

namespace canon::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string Indent(absl::string_view text, absl::string_view margin) {
  std::string indented;
  for (const absl::string_view line :
       absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    absl::StrAppend(&indented, margin, line, "\n");
  }
  return indented;
}

std::string Action(v1::StepKind kind, const std::string& pattern) {
  return ToWord(kind) + (pattern.empty() ? "" : " " + pattern);
}

// A pass's own step is named after it already.
std::string InPass(v1::StepKind kind, const std::string& pass) {
  return pass.empty() ||
                 (kind == v1::STEP_KIND_PASS && !absl::StrContains(pass, '/'))
             ? ""
             : " in " + pass;
}

std::string Headline(const v1::Step& step) {
  std::string line = absl::StrCat(
      "step ", step.number(), InPass(step.kind(), step.pass()),
      step.iteration() == 0 ? ""
                            : absl::StrCat(", iteration ", step.iteration()),
      ": ", Action(step.kind(), step.pattern()));
  if (step.kind() != v1::STEP_KIND_REGION_SIMPLIFY &&
      step.kind() != v1::STEP_KIND_CSE && step.kind() != v1::STEP_KIND_COMMIT) {
    absl::StrAppend(&line, step.failed() ? " FAILED" : "", " on ",
                    step.root().name());
    // The module around an input is often implicit, and then has no place.
    if (!step.root().has_input() || step.root().input().line() > 0)
      absl::StrAppend(&line, " at ", FormatLocations(step.root()));
  }
  if (step.rolled_back()) line += ", rolled back";
  // A pass that fails before it edits anything is proved, which says nothing.
  if (!step.has_check() ||
      (step.failed() && step.check().verdict() != v1::VERDICT_REFUTED))
    return line + "\n";
  absl::StrAppend(&line, " [", FormatCheck(step.check()), "]\n");
  if (step.check().has_counterexample()) {
    for (const std::string& each :
         DescribeCounterexample(step.check().counterexample()))
      absl::StrAppend(&line, "  ", each, "\n");
  }
  return line;
}

std::string Headlines(const List<v1::Step>& steps) {
  std::string lines;
  for (const v1::Step& step : steps) lines += Indent(Headline(step), "  ");
  return lines;
}

// Returns text such as "created arith.addi, 2 arith.constant".
std::string CountByName(const char* verb, const List<v1::Op>& ops) {
  std::map<std::string, int> counts;
  for (const v1::Op& op : ops) ++counts[op.name()];
  return absl::StrCat(
      verb, " ",
      absl::StrJoin(counts, ", ", [](std::string* out, const auto& each) {
        if (each.second > 1) absl::StrAppend(out, each.second, " ");
        out->append(each.first);
      }));
}

std::string DescribeOrigin(const v1::Origin& origin) {
  if (origin.step() == 0) return "untouched";
  return absl::StrCat(ToWord(origin.reason()), " in step ", origin.step(), " (",
                      Action(origin.kind(), origin.pattern()),
                      InPass(origin.kind(), origin.pass()), ")",
                      origin.inferred() ? ", inferred" : "");
}

std::string OriginTable(const List<v1::Origin>& origins) {
  Rows rows;
  for (const v1::Origin& origin : origins) {
    const v1::Op& op = origin.op();
    if (origin.reason() == v1::REASON_NOT_FOLLOWED) {
      rows.push_back(
          {"not known", "", "",
           absl::StrCat(DescribeOrigin(origin), " to lie within ", op.name(),
                        " of input line ", op.input().line())});
      continue;
    }
    rows.push_back({absl::StrCat(op.input().implicit() ? "implicit at line "
                                                       : "input line ",
                                 op.input().line()),
                    op.name(), FormatLocations(op), DescribeOrigin(origin)});
  }
  return Indent(Table(rows), "  ");
}

const char* DescribeFate(v1::OpFate fate) {
  switch (fate) {
    case v1::OP_FATE_KEPT:
      return "is kept";
    case v1::OP_FATE_ABSORBED:
      return "is absorbed: it is gone, but other ops stand for it";
    case v1::OP_FATE_DEAD:
      return "was dead from the start, and nothing stands for it";
    default:
      return "is erased, and nothing stands for it";
  }
}

}  // namespace

std::string FormatStep(const v1::Step& step) {
  std::string text = Headline(step);
  std::vector<std::string> effects;
  for (const auto& [verb, ops] : {std::pair("created", &step.created()),
                                  std::pair("modified", &step.modified()),
                                  std::pair("replaced", &step.replaced()),
                                  std::pair("erased", &step.erased())}) {
    if (!ops->empty()) effects.push_back(CountByName(verb, *ops));
  }
  text += Indent(
      step.diff().empty() ? absl::StrJoin(effects, "; ") : step.diff(), "  ");
  if (!step.ir_after().empty()) {
    absl::StrAppend(&text, "  before:\n", Indent(step.ir_before(), "    "),
                    "  after:\n", Indent(step.ir_after(), "    "));
  }
  return text;
}

std::string FormatFusions(const List<v1::Fusion>& fusions) {
  if (fusions.empty())
    return "no op stands for several, or lost its location\n";
  std::string text;
  for (const v1::Fusion& fusion : fusions) {
    absl::StrAppend(&text, "output line ", fusion.op().output().line(), ": ",
                    fusion.op().name(),
                    fusion.lost_location()
                        ? ", which mlir-opt leaves without a location,"
                        : "",
                    " stands for\n", OriginTable(fusion.origins()));
    if (fusion.more_origins())
      text += "  and more, which `canon trace why` lists\n";
  }
  return text;
}

std::string Milliseconds(const google::protobuf::Duration& time) {
  return absl::StrFormat("%.3f", absl::ToDoubleMilliseconds(FromProto(time)));
}

std::string FormatProfile(const List<v1::PatternProfile>& patterns,
                          const List<v1::PassProfile>& passes) {
  Rows rows = {{"PATTERN", "ATTEMPTS", "SUCCESSES", "MILLISECONDS"}};
  for (const v1::PatternProfile& each : patterns) {
    rows.push_back({each.pattern(), absl::StrCat(each.attempts()),
                    absl::StrCat(each.successes()), Milliseconds(each.time())});
  }
  if (passes.empty()) return Table(rows);
  Rows pass_rows = {{"PASS", "RUNS", "MILLISECONDS"}};
  for (const v1::PassProfile& each : passes) {
    pass_rows.push_back(
        {each.pass(), absl::StrCat(each.runs()), Milliseconds(each.time())});
  }
  return Table(rows) + "\n" + Table(pass_rows);
}

std::string FormatAncestry(const v1::Ancestry& ancestry) {
  const v1::Position& at = ancestry.op().output();
  return absl::StrCat("output line ", at.line(), ": ", at.text(),
                      "\nstands for\n", OriginTable(ancestry.origins()),
                      ancestry.steps().empty() ? "" : "through\n",
                      Headlines(ancestry.steps()));
}

std::string FormatDescent(const v1::Descent& descent) {
  const v1::Position& at = descent.op().input();
  std::string text = absl::StrCat("input line ", at.line(), ": ", at.text(),
                                  "\n", descent.op().name(), " ",
                                  DescribeFate(descent.fate()), "\n");
  if (descent.inferred()) {
    text += descent.descendants().empty() ? "  as far as is known: it could "
                                            "not be followed through the pass\n"
                                          : "  this is partly inferred, as a "
                                            "pass did not report what it did\n";
  }
  for (const v1::Op& op : descent.descendants()) {
    if (op.has_output()) {
      absl::StrAppend(&text, "  output line ", op.output().line(), ": ",
                      op.output().text(), "\n");
    } else {
      absl::StrAppend(&text, "  ", op.name(), ", when the run failed\n");
    }
  }
  return absl::StrCat(
      text, descent.steps().empty() ? "" : "through\n",
      Headlines(descent.steps()),
      descent.more_steps() ? "  and later steps, which --limit=0 lists\n" : "");
}

std::string FormatOutcome(const v1::RunInfo& run) {
  const int64_t recoveries = run.summary().recoveries();
  return ToWord(run.outcome()) +
         (recoveries == 0 ? ""
                          : " (" + Count(recoveries, "rewrite") + " left out)");
}

std::string FormatRuns(const List<v1::RunInfo>& runs) {
  Rows rows = {{"RUN", "TIME", "OUTCOME", "STEPS", "FILE", "LABELS"}};
  for (const v1::RunInfo& run : runs) {
    const std::map<std::string, std::string> labels(run.labels().begin(),
                                                    run.labels().end());
    rows.push_back({run.run_id(),
                    absl::FormatTime("%F %T", FromProto(run.time()),
                                     absl::LocalTimeZone()),
                    FormatOutcome(run), absl::StrCat(run.summary().steps()),
                    run.input_name(),
                    absl::StrJoin(labels, " ", absl::PairFormatter("="))});
  }
  return Table(rows);
}

std::string FormatStats(const v1::GetPatternStatsResponse& stats) {
  Rows rows = {{"PATTERN", "STEPS", "RUNS"}};
  std::map<std::string, v1::VerdictCounts> verdicts;
  for (const v1::PatternVerdicts& each : stats.checks().patterns())
    verdicts[each.pattern()] = each.verdicts();
  const auto add_row = [&](const v1::PatternCount& count) {
    rows.push_back({count.pattern(), absl::StrCat(count.steps()),
                    absl::StrCat(count.runs())});
    const v1::VerdictCounts own = verdicts[count.pattern()];
    verdicts.erase(rows.back()[0]);
    if (!stats.has_checks()) return;
    for (const int64_t each :
         {own.proved(), own.tested(), own.refuted(), own.not_checked()})
      rows.back().push_back(absl::StrCat(each));
  };
  for (const v1::PatternCount& count : stats.patterns()) add_row(count);
  if (!stats.has_checks()) return Table(rows);
  // A pattern that was always left out has taken no step.
  while (!verdicts.empty()) {
    v1::PatternCount none;
    none.set_pattern(verdicts.begin()->first);
    add_row(none);
  }
  rows[0].insert(rows[0].end(), {"PROVED", "TESTED", "REFUTED", "NOT CHECKED"});
  return Table(rows) + FormatCheckSummary(stats.checks());
}

std::string FormatDiff(const v1::DiffRunsResponse& diff) {
  const auto sides = {std::pair("first", &diff.first()),
                      std::pair("second", &diff.second())};
  Rows runs;
  for (const auto& [name, side] : sides) {
    const v1::RunInfo& run = side->run();
    runs.push_back({name, run.run_id(), run.input_name(),
                    Count(run.summary().steps(), "step"),
                    run.config().ShortDebugString()});
  }
  std::string text = absl::StrCat(
      Table(runs), "the inputs ", diff.same_input() ? "are the same" : "differ",
      ", and the outputs ", diff.same_output() ? "are the same" : "differ",
      "\n");
  if (!diff.first().has_next_step() && !diff.second().has_next_step()) {
    return text + "both take the same steps\n";
  }
  absl::StrAppend(&text, "they part ways after ",
                  Count(diff.common_steps(), "step"), "\n");
  for (const auto& [name, side] : sides) {
    absl::StrAppend(&text, "  ", name, ": ",
                    side->has_next_step() ? Headline(side->next_step())
                                          : "no more steps\n");
  }
  Rows counts = {{"PATTERN", "FIRST", "SECOND"}};
  for (int i = 0; i < diff.first().patterns_size(); ++i) {
    counts.push_back({diff.first().patterns(i).pattern(),
                      absl::StrCat(diff.first().patterns(i).steps()),
                      absl::StrCat(diff.second().patterns(i).steps())});
  }
  return counts.size() > 1 ? text + Table(counts) : text;
}

}  // namespace canon::cli
