#include "core/trace/location_sources.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace canon {
namespace {

// Locations share their parts, so a small one can unfold into a huge tree.
constexpr int kMaxPartsVisited = 256;

template <typename Visit>
void ForEachArgument(mlir::Operation* op, Visit visit) {
  for (mlir::Region& region : op->getRegions()) {
    for (mlir::Block& block : region)
      llvm::for_each(block.getArguments(), visit);
  }
}

}  // namespace

void LocationSources::BeginPass(const PassRun& pass, const OpIds& ids) {
  has_begun_ = true;
  sharers_.clear();
  if (!pass.may_read_locations) {
    pass.op->walk([&](mlir::Operation* op) {
      const OpId id = ids.Find(op).value_or(0);
      const auto retag = [&](mlir::Location now) {
        return TaggedOp(now) == id ? now : TagLocation(Untag(now), id);
      };
      op->setLoc(retag(op->getLoc()));
      ForEachArgument(op, [&](mlir::BlockArgument each) {
        each.setLoc(retag(each.getLoc()));
      });
    });
    has_tags_ = true;
    return;
  }
  RemoveTags(pass.op);
  if (pass.is_ours) return;
  pass.op->walk([&](mlir::Operation* op) {
    if (llvm::isa<mlir::UnknownLoc>(op->getLoc())) return;
    const OpId id = ids.Find(op).value_or(0);
    const auto [entry, is_first] =
        sharers_.try_emplace(op->getLoc(), Sharers{id});
    Sharers& sharers = entry->second;
    sharers.are_several = !is_first;
    sharers.have_one_origin &= FirstOriginOf(RecordReader(run_), id) ==
                               FirstOriginOf(RecordReader(run_), sharers.first);
  });
}

void LocationSources::RemoveTags(mlir::Operation* root) {
  if (!has_tags_) return;
  root->walk([this](mlir::Operation* op) {
    op->setLoc(Untag(op->getLoc()));
    ForEachArgument(op, [this](mlir::BlockArgument each) {
      each.setLoc(Untag(each.getLoc()));
    });
  });
}

mlir::Location LocationSources::Untag(mlir::Location location) {
  if (!has_tags_ ||
      !llvm::isa<mlir::FusedLoc, mlir::CallSiteLoc, mlir::NameLoc>(location))
    return WithoutTag(location);
  if (const mlir::LocationAttr known = untagged_.lookup(location)) return known;
  mlir::Location real = location;
  if (const auto fused = llvm::dyn_cast<mlir::FusedLoc>(location)) {
    const auto parts = llvm::map_to_vector(
        fused.getLocations(),
        [this](mlir::Location part) { return Untag(part); });
    // This drops unknown and repeated parts, as it would have without the tags.
    if (llvm::ArrayRef(parts) != fused.getLocations())
      real = mlir::FusedLoc::get(parts, fused.getMetadata(),
                                 location.getContext());
  } else if (const auto call = llvm::dyn_cast<mlir::CallSiteLoc>(location)) {
    real = mlir::CallSiteLoc::get(Untag(call.getCallee()),
                                  Untag(call.getCaller()));
  } else {
    const auto named = llvm::cast<mlir::NameLoc>(location);
    real = mlir::NameLoc::get(named.getName(), Untag(named.getChildLoc()));
  }
  untagged_[location] = real;
  return real;
}

llvm::SmallVector<Ref, 2> LocationSources::Find(mlir::Location location,
                                                mlir::LocationAttr known) {
  llvm::SmallVector<Ref, 2> found;
  if (!has_begun_) return found;
  const auto add = [&](Ref ref) {
    if (!llvm::is_contained(found, ref)) found.push_back(ref);
  };
  llvm::SmallVector<mlir::Location> parts = {location};
  for (int visits = 0; !parts.empty() && visits < kMaxPartsVisited; ++visits) {
    const mlir::Location part = parts.pop_back_val();
    if (mlir::LocationAttr(part) == known) continue;
    if (const std::optional<OpId> op = TaggedOp(part)) {
      add(HeadOf(run_, *op));
    } else if (const auto entry = sharers_.find(part);
               entry != sharers_.end()) {
      // Each of several sharers may have gained origins that the new op lacks.
      const auto& [first, are_several, have_one_origin] = entry->second;
      if (have_one_origin)
        add(are_several ? InputRef(FirstOriginOf(RecordReader(run_), first))
                        : HeadOf(run_, first));
    } else if (const auto fused = llvm::dyn_cast<mlir::FusedLoc>(part)) {
      llvm::append_range(parts, llvm::reverse(fused.getLocations()));
    } else if (const auto call = llvm::dyn_cast<mlir::CallSiteLoc>(part)) {
      parts.append({call.getCaller(), call.getCallee()});
    } else if (const auto named = llvm::dyn_cast<mlir::NameLoc>(part)) {
      parts.push_back(named.getChildLoc());
    }
  }
  return found;
}

}  // namespace canon
