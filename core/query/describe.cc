#include "core/query/describe.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/trace/step_names.h"

namespace canon {
namespace {

void Copy(const record::Position& from, v1::Position& to) {
  to.set_line(static_cast<int>(from.line()));
  to.set_column(static_cast<int>(from.column()));
  to.set_implicit(from.implicit());
}

}  // namespace

v1::Op DescribeOp(const record::Run& run, OpId op) {
  const record::Op& entry = OpAt(run, op);
  v1::Op described;
  described.set_id(static_cast<int>(op));
  described.set_name(OpName(run, op));
  if (entry.is_input()) Copy(entry.input(), *described.mutable_input());
  if (entry.has_output()) Copy(entry.output(), *described.mutable_output());

  const record::Op& first_origin =
      entry.is_input() ? entry : OpAt(run, FirstOriginOf(run, op));
  for (const record::Place& place : first_origin.places()) {
    v1::Location& location = *described.add_locations();
    location.set_file(StringAt(run, place.file_name()));
    location.set_line(static_cast<int>(place.line()));
    location.set_column(static_cast<int>(place.column()));
    location.set_name(StringAt(run, place.name()));
  }
  if (first_origin.places().empty()) {
    v1::Location& location = *described.add_locations();
    location.set_file(run.info().input_name());
    location.set_line(static_cast<int>(first_origin.input().line()));
    location.set_column(static_cast<int>(first_origin.input().column()));
  }
  return described;
}

v1::Origin DescribeOrigin(const record::Run& run, const Origin& origin) {
  v1::Origin described;
  *described.mutable_op() = DescribeOp(run, origin.op);
  described.set_step(static_cast<int>(origin.step));
  described.set_reason(origin.reason);
  described.set_inferred(origin.inferred);
  if (origin.step != 0) {
    const record::Step& step = StepAt(run, origin.step);
    described.set_kind(step.kind());
    described.set_pattern(StringAt(run, step.pattern_name()));
    described.set_pass(StringAt(run, step.pass_name()));
  }
  return described;
}

v1::Step DescribeStepBriefly(const record::Run& run, int64_t number) {
  const record::Step& step = StepAt(run, number);
  v1::Step described;
  described.set_number(static_cast<int>(number));
  described.set_iteration(static_cast<int>(step.iteration()));
  described.set_kind(step.kind());
  described.set_pattern(StringAt(run, step.pattern_name()));
  described.set_pass(StringAt(run, step.pass_name()));
  described.set_rolled_back(step.rolled_back());
  described.set_failed(step.failed());
  if (step.has_check()) *described.mutable_check() = step.check();
  *described.mutable_root() = DescribeOp(run, step.root());
  return described;
}

v1::Step DescribeStep(const record::Run& run, int64_t number) {
  const record::Step& step = StepAt(run, number);
  v1::Step described = DescribeStepBriefly(run, number);
  for (const auto& [ids, ops] :
       {std::pair(&step.created(), described.mutable_created()),
        std::pair(&step.modified(), described.mutable_modified()),
        std::pair(&step.replaced(), described.mutable_replaced()),
        std::pair(&step.erased(), described.mutable_erased())}) {
    for (const OpId op : *ids) *ops->Add() = DescribeOp(run, op);
  }
  return described;
}

const std::string& InputText(const record::Run& run) {
  return run.input_text().empty() ? run.request().input() : run.input_text();
}

v1::CanonicalizeRequest RequestOf(const record::Run& run) {
  v1::CanonicalizeRequest request = run.request();
  request.set_input_name(run.info().input_name());
  *request.mutable_labels() = run.info().labels();
  if (request.input_options().has_stand_ins()) {
    request.set_input(InputText(run));
    request.mutable_input_options()->clear_has_stand_ins();
  }
  return request;
}

void SortByOutput(const record::Run& run, std::vector<OpId>& ops) {
  std::ranges::sort(ops, {}, [&run](OpId op) {
    const record::Position& at = OpAt(run, op).output();
    return std::tuple(at.line(), at.column(), at.implicit(), op);
  });
}

}  // namespace canon
