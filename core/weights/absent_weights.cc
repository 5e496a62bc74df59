#include "core/weights/absent_weights.h"

#include "core/compat/dense_storage.h"
#include "core/hooks/raw_buffers.h"
#include "core/ir/walk.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/BuiltinTypes.h"

namespace canon {
namespace {

constexpr size_t kMaxResourceAlignment = 4096;

std::optional<StandIn> AsStandIn(llvm::ArrayRef<char> bytes) {
  return StandIn::Decode({bytes.data(), bytes.size()});
}

// Returns whether the caller's promises rule out a splat, and any printed form
// but hexadecimal.
bool HasPlainElements(mlir::ShapedType type, uint64_t bytes) {
  constexpr uint64_t kMaxElementBytes = 64;
  const uint64_t count = type.hasStaticShape() ? type.getNumElements() : 0;
  return count > 0 && count <= bytes && bytes % count == 0 &&
         !type.getElementType().isInteger(1) &&
         bytes / count <= kMaxElementBytes &&
         StandIn::kPeriodBytes % (bytes / count) == 0;
}

mlir::DenseElementsAttr MakeByteTensor(mlir::MLIRContext* context,
                                       const std::string& bytes) {
  return mlir::DenseElementsAttr::getFromRawBuffer(
      mlir::RankedTensorType::get({std::ssize(bytes)},
                                  mlir::IntegerType::get(context, 8)),
      {bytes.data(), bytes.size()});
}

}  // namespace

class AbsentWeights::Hooks final : public RawBufferHooks {
 public:
  explicit Hooks(AbsentWeights& weights) : weights_(weights) {}

  size_t SizeOf(llvm::ArrayRef<char> buffer) override {
    const std::optional<StandIn> stand_in = AsStandIn(buffer);
    return stand_in ? stand_in->size : buffer.size();
  }

  mlir::DenseElementsAttr Make(mlir::ShapedType type,
                               llvm::ArrayRef<char> buffer) override {
    const std::optional<StandIn> stand_in = AsStandIn(buffer);
    return stand_in ? weights_.MakeAttribute(type, *stand_in) : nullptr;
  }

 private:
  AbsentWeights& weights_;
};

AbsentWeights::AbsentWeights(const Source& source, std::string input_name)
    : input_name_(std::move(input_name)) {
  tensor_finder_.addWalk(
      [this](mlir::DenseIntOrFPElementsAttr each) { NoteTensor(each); });
  for (const size_t offset : FindStandIns(source.contents())) {
    ++unclaimed_;
    if (source.is_bytecode()) continue;
    const Position at = source.PositionOf(offset);
    columns_.try_emplace(at.line, at.column);
  }
}

std::unique_ptr<Module> AbsentWeights::Parse(
    llvm::function_ref<std::unique_ptr<Module>()> parse) {
  std::unique_ptr<Module> module;
  {
    const Hooks hooks(*this);
    module = parse();
  }
  if (module == nullptr) return nullptr;
  ClaimResources(*module->root()->getContext());
  // One that is left has become something else, such as a string.
  needs_all_ |= unclaimed_ != 0;
  module->root()->walk([this](mlir::Operation* op) {
    NoteEqualTensors(op);
    NoteLocation(op->getLoc());
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Block& block : region) {
        for (const mlir::BlockArgument each : block.getArguments())
          NoteLocation(each.getLoc());
      }
    }
  });
  module->set_printing_listener([this](bool begins) { ShowStandIns(begins); });
  return module;
}

AbsentWeights::Entry* AbsentWeights::Claim(const StandIn& stand_in) {
  --unclaimed_;
  Entry& weights =
      weights_.try_emplace(stand_in.number, Entry{stand_in, nullptr})
          .first->second;
  if (weights.memory == nullptr && stand_in.size >= StandIn::kMinWeightBytes &&
      stand_in.size <= StandIn::kMaxTotalBytes - total_bytes_) {
    total_bytes_ += stand_in.size;
    weights.memory = UnreadMemory::Map(stand_in.Encode(), stand_in.size);
  }
  if (weights.memory != nullptr &&
      weights.stand_in.Encode() == stand_in.Encode())
    return &weights;
  needs_all_ = true;
  return nullptr;
}

mlir::DenseElementsAttr AbsentWeights::MakeAttribute(mlir::ShapedType type,
                                                     const StandIn& stand_in) {
  Entry* const weights = Claim(stand_in);
  if (weights == nullptr || !HasPlainElements(type, stand_in.size)) {
    needed_.insert(stand_in.number);
    // Any attribute lets the parser go on.
    return MakeByteTensor(type.getContext(), "none");
  }
  mlir::DenseElementsAttr& attribute = attributes_[{type, weights}];
  if (attribute) return attribute;
  // MLIR would read the data in order to unique it. So it makes a small
  // attribute that no other can equal, and that one is changed in place.
  attribute =
      MakeByteTensor(type.getContext(),
                     stand_in.Encode() + std::to_string(attributes_.size()));
  DenseStorage* const storage =
      DenseStorage::Of(llvm::cast<mlir::DenseIntOrFPElementsAttr>(attribute));
  needs_all_ |= storage == nullptr;
  if (storage == nullptr) return attribute;
  storage->type = type;
  storage->data = weights->memory->contents();
  storages_[storage] = weights;
  numbers_[{type.getAsOpaquePointer(), weights->stand_in.prefix}].push_back(
      stand_in.number);
  return attribute;
}

void AbsentWeights::ClaimResources(mlir::MLIRContext& context) {
  mlir::DialectResourceBlobManager& manager =
      mlir::DenseResourceElementsHandle::getManagerInterface(&context)
          .getBlobManager();
  std::vector<llvm::StringRef> names;
  manager.getBlobMap(
      [&](const auto& entries) { llvm::append_range(names, entries.keys()); });
  for (const llvm::StringRef name : names) {
    mlir::AsmResourceBlob* const blob = manager.lookup(name)->getBlob();
    const std::optional<StandIn> stand_in =
        blob ? AsStandIn(blob->getData()) : std::nullopt;
    if (!stand_in) continue;
    const Entry* const weights = Claim(*stand_in);
    if (weights == nullptr ||
        blob->getDataAlignment() > kMaxResourceAlignment) {
      needed_.insert(stand_in->number);
      continue;
    }
    resources_.push_back(
        {blob, mlir::UnmanagedAsmResourceBlob::allocateWithAlign(
                   weights->memory->contents(), blob->getDataAlignment())});
    std::swap(*blob, resources_.back().other);
  }
}

// What follows a stand-in on its line has another column than in the caller's
// text.
void AbsentWeights::NoteLocation(mlir::Location location) {
  const auto at = llvm::dyn_cast<mlir::FileLineColLoc>(location);
  const auto first =
      at ? columns_.find(static_cast<int>(at.getLine())) : columns_.end();
  needs_all_ |= first != columns_.end() &&
                std::cmp_greater(at.getColumn(), first->second) &&
                at.getFilename() == input_name_;
}

void AbsentWeights::ShowStandIns(bool shows) {
  for (const auto& [storage, weights] : storages_)
    storage->data =
        shows ? weights->memory->label() : weights->memory->contents();
  for (Resource& each : resources_) std::swap(*each.in_use, each.other);
}

void AbsentWeights::NoteEqualTensors(mlir::Operation* op) {
  if (!numbers_.empty()) WalkOwnAttributesAndTypes(op, tensor_finder_);
}

void AbsentWeights::NoteTensor(mlir::DenseIntOrFPElementsAttr tensor) {
  if (tensor.isSplat() || storages_.contains(DenseStorage::Of(tensor))) return;
  const llvm::ArrayRef<char> start =
      tensor.getRawData().take_front(StandIn::kPrefixBytes);
  const auto found = numbers_.find(
      {tensor.getType().getAsOpaquePointer(), {start.data(), start.size()}});
  if (found != numbers_.end())
    needed_.insert(found->second.begin(), found->second.end());
}

void AbsentWeights::NoteDiagnostic(const v1::Diagnostic& diagnostic) {
  needs_all_ |= columns_.contains(diagnostic.location().line()) ||
                !FindStandIns(diagnostic.message()).empty();
  for (const v1::Diagnostic& note : diagnostic.notes()) NoteDiagnostic(note);
}

std::optional<std::set<uint32_t>> AbsentWeights::Needed() const {
  std::set<uint32_t> needed = needed_;
  for (const auto& [number, weights] : weights_) {
    if (weights.memory != nullptr && weights.memory->WasRead())
      needed.insert(number);
  }
  // Whatever else is amiss may come from the zeros that were read.
  return needs_all_ || !needed.empty() ? std::optional(needed) : std::nullopt;
}

}  // namespace canon
