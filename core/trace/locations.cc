#include "core/trace/locations.h"

#include <algorithm>
#include <string>

#include "core/compat/split_input.h"
#include "core/trace/origin_graph.h"
#include "core/trace/step_names.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace canon {
namespace {

constexpr int kMaxPlaces = 16;

// Locations share their parts, so a small one can unfold into a huge tree.
constexpr int kMaxVisits = 16 * kMaxPlaces;

class PlaceFinder {
 public:
  PlaceFinder(StringTable& strings, record::Op& op)
      : strings_(strings), op_(op) {}

  void Visit(mlir::Location location, uint32_t name) {
    if (op_.places_size() == kMaxPlaces || ++visits_ > kMaxVisits) return;
    if (auto at = llvm::dyn_cast<mlir::FileLineColRange>(location)) {
      record::Place& place = *op_.add_places();
      place.set_file_name(strings_.IndexOf(at.getFilename()));
      place.set_line(at.getStartLine());
      place.set_column(at.getStartColumn());
      place.set_name(name);
    } else if (auto named = llvm::dyn_cast<mlir::NameLoc>(location)) {
      if (name != 0) op_.add_places()->set_name(name);
      Visit(named.getChildLoc(), strings_.IndexOf(named.getName()));
    } else if (auto call = llvm::dyn_cast<mlir::CallSiteLoc>(location)) {
      Visit(call.getCallee(), name);
      Visit(call.getCaller(), /*name=*/0);
    } else if (auto fused = llvm::dyn_cast<mlir::FusedLoc>(location)) {
      for (const mlir::Location part : fused.getLocations()) Visit(part, name);
    } else if (name != 0) {
      op_.add_places()->set_name(name);
    }
  }

 private:
  StringTable& strings_;
  record::Op& op_;
  int visits_ = 0;
};

// Returns false if `location` did not fit.
bool Flatten(mlir::Location location, llvm::SetVector<mlir::Location>& parts,
             llvm::DenseSet<mlir::Location>& opened) {
  if (auto fused = llvm::dyn_cast<mlir::FusedLoc>(location)) {
    return !opened.insert(location).second ||
           llvm::all_of(fused.getLocations(), [&](mlir::Location part) {
             return Flatten(part, parts, opened);
           });
  }
  if (llvm::isa<mlir::UnknownLoc>(location) || parts.contains(location)) {
    return true;
  }
  return parts.size() < kMaxFusedOrigins && parts.insert(location);
}

}  // namespace

void RecordPlaces(mlir::Location location, llvm::StringRef input_name,
                  StringTable& strings, record::Op& op) {
  const auto at = llvm::dyn_cast<mlir::FileLineColRange>(location);
  if (at && IsPieceOf(at.getFilename(), input_name)) return;
  if (at && at.getFilename() == input_name &&
      (op.input().implicit() || (at.getStartLine() == op.input().line() &&
                                 at.getStartColumn() == op.input().column()))) {
    return;
  }
  PlaceFinder(strings, op).Visit(location, /*name=*/0);
}

mlir::Location FuseOrigins(
    const record::Run& run, OpId op,
    llvm::function_ref<mlir::Location(OpId)> location_of_input,
    mlir::LocationAttr own) {
  const bool keeps_own = own && !llvm::isa<mlir::UnknownLoc>(own);
  const mlir::Location first =
      keeps_own ? mlir::Location(own)
                : location_of_input(FirstOriginOf(RecordReader(run), op));
  if (!HasSeveralOrigins(RecordReader(run), op)) {
    const bool is_unknown =
        own && OriginsOf(RecordReader(run), op, /*limit=*/1).list[0].reason ==
                   v1::REASON_NOT_FOLLOWED;
    return is_unknown ? mlir::Location(own) : first;
  }

  const Origins origins = OriginsOf(RecordReader(run), op, kMaxFusedOrigins);
  llvm::SetVector<mlir::Location> parts;
  llvm::DenseSet<mlir::Location> opened;
  bool whole = !origins.truncated;
  uint32_t last_step = 1;
  llvm::DenseSet<mlir::Location> named;
  if (keeps_own) {
    whole &= Flatten(own, parts, opened);
    own.walk([&](mlir::Location part) {
      return named.size() < kMaxVisits && named.insert(part).second
                 ? mlir::WalkResult::advance()
                 : mlir::WalkResult::skip();
    });
  }
  for (const Origin& origin : origins.list) {
    if (origin.reason == v1::REASON_NOT_FOLLOWED) continue;
    const mlir::Location location = location_of_input(origin.op);
    if (!named.contains(location)) whole &= Flatten(location, parts, opened);
    if (Joins(origin.reason)) last_step = std::max(last_step, origin.step);
  }
  if (parts.empty()) return first;
  if (parts.size() == 1) return parts.front();

  const record::Step& step = run.steps(static_cast<int>(last_step) - 1);
  const std::string reason =
      StepName(RecordReader(run), step) + (whole ? "" : ", truncated");
  mlir::MLIRContext* context = first.getContext();
  return mlir::FusedLoc::get(context, parts.getArrayRef(),
                             mlir::StringAttr::get(context, reason));
}

}  // namespace canon
