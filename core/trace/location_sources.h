// Tells from a new op's location which older ops it comes from.
//
// Where a pass cannot tell the difference, it runs on tagged locations (see
// core/ir/location_tag.h), and the answer is exact. Any other pass gets the
// real locations, which several ops may share.
//
// It serves one module, borrows the run, and is not thread-safe.

#ifndef CANON_CORE_TRACE_LOCATION_SOURCES_H_
#define CANON_CORE_TRACE_LOCATION_SOURCES_H_

#include "core/ir/location_tag.h"
#include "core/rewrite/observer.h"
#include "core/trace/origin_graph.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

namespace canon {

class LocationSources {
 public:
  explicit LocationSources(const record::Run& run) : run_(run) {}

  // Gives the ops the locations that `pass` is to see. They must all have ids.
  void BeginPass(const PassRun& pass, const OpIds& ids);

  // Gives the ops under `root` the locations that mlir-opt would have given
  // them.
  void RemoveTags(mlir::Operation* root);

  // Returns whether no op had `location` when the pass began.
  bool IsNew(mlir::Location location) const {
    return !TaggedOp(location) && !sharers_.contains(location);
  }

  // Returns what the ops stand for whose locations make up `location`. It
  // leaves out the part `known`, and any part that does not point to one
  // origin.
  llvm::SmallVector<Ref, 2> Find(mlir::Location location,
                                 mlir::LocationAttr known);

 private:
  // These ops had one real location when the pass began.
  struct Sharers {
    OpId first = 0;
    bool are_several = false;
    bool have_one_origin = true;
  };

  mlir::Location Untag(mlir::Location location);

  const record::Run& run_;
  bool has_begun_ = false;
  bool has_tags_ = false;
  llvm::DenseMap<mlir::Location, Sharers> sharers_;
  // Locations share their parts, so each is rebuilt only once.
  llvm::DenseMap<mlir::Location, mlir::LocationAttr> untagged_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_LOCATION_SOURCES_H_
