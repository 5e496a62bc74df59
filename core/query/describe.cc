#include "core/query/describe.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace canon {
namespace {

void Copy(const record::Position& from, v1::Position& to) {
  to.set_line(static_cast<int>(from.line()));
  to.set_column(static_cast<int>(from.column()));
  to.set_implicit(from.implicit());
}

}  // namespace

v1::Op DescribeOp(const RunReader& run, OpId op) {
  const auto entry = run.op(op);
  v1::Op described;
  described.set_id(static_cast<int>(op));
  described.set_name(*run.string(entry->name()));
  if (entry->is_input()) Copy(entry->input(), *described.mutable_input());
  if (entry->has_output()) Copy(entry->output(), *described.mutable_output());

  const auto first_origin =
      entry->is_input() ? entry : run.op(FirstOriginOf(run, op));
  for (const record::Place& place : first_origin->places()) {
    v1::Location& location = *described.add_locations();
    location.set_file(*run.string(place.file_name()));
    location.set_line(static_cast<int>(place.line()));
    location.set_column(static_cast<int>(place.column()));
    location.set_name(*run.string(place.name()));
  }
  if (first_origin->places().empty()) {
    v1::Location& location = *described.add_locations();
    location.set_file(run.info().input_name());
    location.set_line(static_cast<int>(first_origin->input().line()));
    location.set_column(static_cast<int>(first_origin->input().column()));
  }
  return described;
}

v1::Origin DescribeOrigin(const RunReader& run, const Origin& origin) {
  v1::Origin described;
  *described.mutable_op() = DescribeOp(run, origin.op);
  described.set_step(static_cast<int>(origin.step));
  described.set_reason(origin.reason);
  described.set_inferred(origin.inferred);
  if (origin.step != 0) {
    const auto step = run.brief_step(origin.step);
    described.set_kind(step->kind());
    described.set_pattern(*run.string(step->pattern_name()));
    described.set_pass(*run.string(step->pass_name()));
  }
  return described;
}

v1::Fusion DescribeFusion(const RunReader& run, OpId op) {
  v1::Fusion fusion;
  *fusion.mutable_op() = DescribeOp(run, op);
  fusion.set_lost_location(run.op(op)->lost_location());
  const Origins origins = OriginsOf(run, op, kMaxFusedOrigins);
  fusion.set_more_origins(origins.truncated);
  for (const Origin& origin : origins.list)
    *fusion.add_origins() = DescribeOrigin(run, origin);
  return fusion;
}

v1::Step DescribeStepBriefly(const RunReader& run, int64_t number) {
  const auto step = run.brief_step(number);
  v1::Step described;
  described.set_number(static_cast<int>(number));
  described.set_iteration(static_cast<int>(step->iteration()));
  described.set_kind(step->kind());
  described.set_pattern(*run.string(step->pattern_name()));
  described.set_pass(*run.string(step->pass_name()));
  described.set_rolled_back(step->rolled_back());
  described.set_failed(step->failed());
  if (step->has_check()) *described.mutable_check() = step->check();
  *described.mutable_root() = DescribeOp(run, step->root());
  return described;
}

v1::Step DescribeStep(const RunReader& run, int64_t number,
                      const Snapshots& snapshots, size_t first_op,
                      size_t max_ops) {
  const auto step = run.step(number);
  v1::Step described = DescribeStepBriefly(run, number);
  size_t seen = 0;
  for (const auto& [ids, ops] :
       {std::pair(&step->created(), described.mutable_created()),
        std::pair(&step->modified(), described.mutable_modified()),
        std::pair(&step->replaced(), described.mutable_replaced()),
        std::pair(&step->erased(), described.mutable_erased())}) {
    for (const OpId op : *ids) {
      if (seen >= first_op && seen - first_op < max_ops)
        *ops->Add() = DescribeOp(run, op);
      ++seen;
    }
  }
  if (const auto found = snapshots.find(number); found != snapshots.end()) {
    described.set_diff(found->second.diff);
    described.set_ir_before(found->second.ir_before);
    described.set_ir_after(found->second.ir_after);
  }
  return described;
}

void SortByOutput(const RunReader& run, std::vector<OpId>& ops) {
  // In the order of their ids, each page of ops is read once.
  std::ranges::sort(ops);
  std::vector<std::tuple<uint32_t, uint32_t, bool, OpId>> places;
  places.reserve(ops.size());
  for (const OpId id : ops) {
    const auto op = run.op(id);
    const record::Position& at = op->output();
    places.emplace_back(at.line(), at.column(), at.implicit(), id);
  }
  std::ranges::sort(places);
  std::ranges::transform(places, ops.begin(),
                         [](const auto& place) { return std::get<3>(place); });
}

}  // namespace canon
