#include "core/check/refinement.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/check/format_value.h"

namespace canon::check {
namespace {

constexpr int64_t kSampledElements = 12;
// Without inputs there is only one test, so it can look at more.
constexpr int64_t kElementsOfConstants = 1024;

std::string NameOf(const Node& op) { return "'" + op.name().str() + "'"; }

}  // namespace

void Refinement::Fail(Difference difference) {
  violation_ = Term(true);
  if (!difference_) difference_ = std::move(difference);
}

Term Refinement::AreClose(const Float& before, const Float& after) const {
  Term are_equal =
      Equal(before.bits, after.bits) | (IsNan(before) & IsNan(after));
  if (slice_.latitude == Latitude::kNone || source_.inputs().is_symbolic() ||
      are_equal.is_true())
    return are_equal;
  // Elsewhere an error of rounding may grow without bound.
  if (!source_.inputs().is_tame()) return Term(true);
  const double a = before.ToDouble();
  const double b = after.ToDouble();
  const double tolerance = std::ldexp(
      1,
      -static_cast<int>(llvm::APFloat::semanticsPrecision(*before.format)) / 3);
  return Term(std::abs(a - b) <= tolerance * std::max(std::abs(a), 1.0) &&
              std::isfinite(a));
}

Term Refinement::Violates(const Scalar& before, const Scalar& after,
                          mlir::Type type) const {
  const Format* format = FormatOf(type);
  Term agrees = Equal(before.bits, after.bits);
  if (format != nullptr && !agrees.is_true()) {
    const unsigned width = llvm::APFloat::semanticsSizeInBits(*format);
    agrees = Term(true);
    for (unsigned low = 0; low < before.bits.width(); low += width)
      agrees = agrees & AreClose({format, Extract(before.bits, low, width)},
                                 {format, Extract(after.bits, low, width)});
  }
  const Term is_new_poison =
      before.poison.hash() == after.poison.hash() ? Term(false) : after.poison;
  return ~before.poison & (is_new_poison | ~agrees);
}

void Refinement::CompareElements(const Scalar& before, const Scalar& after,
                                 mlir::Type type, Name what) {
  if (is_done()) return;
  violation_ = violation_ | Violates(before, after, type);
  if (violation_.is_true() && !source_.inputs().is_symbolic())
    Fail({what(), FormatScalar(before, type), FormatScalar(after, type)});
}

void Refinement::CompareValues(const Event& before, const Event& after,
                               size_t number, Name what) {
  const Value& a = before.values[number];
  const Value& b = after.values[number];
  const mlir::Type type = before.variables[number].type;
  const mlir::Type new_type = after.variables[number].type;
  if (WidthOf(type) != WidthOf(new_type) ||
      FormatOf(type) != FormatOf(new_type) || WidthOf(type) == 0 ||
      a.rank() != b.rank()) {
    // A conversion may hold the same value in another way.
    target_.Doubt();
    return Fail({"the type of " + what(), "", ""});
  }
  if (a.shape() != b.shape())
    return Fail({"the shape of " + what(), FormatIndex(a.shape()),
                 FormatIndex(b.shape())});
  const bool is_symbolic = source_.inputs().is_symbolic();
  if (is_symbolic && a.size() > kElementsOfConstants) return source_.GiveUp();
  std::vector<Shape> hints = a.hints();
  llvm::append_range(hints, b.hints());
  for (const Shape& index :
       SampleIndices(a.shape(), hints, source_.inputs().seed(),
                     is_symbolic || slice_.inputs.empty() ? kElementsOfConstants
                                                          : kSampledElements)) {
    if (is_done()) return;
    const Scalar old_element = a.At(index);
    CompareElements(old_element, b.At(index), type, [&] {
      return (index.empty() ? "" : "element " + FormatIndex(index) + " of ") +
             what();
    });
  }
}

// Later code may write through a memref, so it must be the same memory.
void Refinement::CompareViews(const Value& before, const Value& after,
                              Name what) {
  if (before.view() == nullptr || after.view() == nullptr || is_done()) return;
  const Buffer* a = before.view()->buffer.get();
  const Buffer* b = after.view()->buffer.get();
  if (a->id == 0 && b->id == 0) {
    if (twins_.try_emplace(a, b).first->second != b ||
        twins_.try_emplace(b, a).first->second != a)
      Fail({"the allocation of " + what(), "one", "another"});
    return;
  }
  // A function's caller cannot tell a copy from the original by its contents.
  if (slice_.is_function && (a->id == 0 || b->id == 0)) return;
  if (a->id != b->id)
    return Fail({"the memory of " + what(), "one buffer", "another"});
  for (const Shape& index :
       SampleIndices(before.shape(), {}, source_.inputs().seed(), 4)) {
    const int64_t from = before.view()->AddressOf(index);
    const int64_t to = after.view()->AddressOf(index);
    if (from != to)
      return Fail(
          {"the offset of element " + FormatIndex(index) + " of " + what(),
           std::to_string(from), std::to_string(to)});
  }
}

void Refinement::CompareOutputs(const Event& before, const Event& after,
                                llvm::ArrayRef<Value> old_values,
                                llvm::ArrayRef<Value> new_values) {
  if (before.values.size() != after.values.size()) {
    target_.Doubt();
    return Fail({"the number of results", std::to_string(before.values.size()),
                 std::to_string(after.values.size())});
  }
  for (size_t number = 0; number < before.values.size() && !is_done();
       ++number) {
    const auto what = [&] { return "result " + std::to_string(number); };
    CompareValues(before, after, number, what);
    CompareViews(old_values[number], new_values[number], what);
  }
}

void Refinement::CompareEvents() {
  const std::vector<Event>& before = source_.events();
  const std::vector<Event>& after = target_.events();
  for (size_t place = 0;
       place < std::max(before.size(), after.size()) && !is_done(); ++place) {
    const auto effect = [&] { return "effect " + std::to_string(place + 1); };
    const auto name = [&](const std::vector<Event>& events) {
      return place < events.size() ? NameOf(*events[place].op) : "none";
    };
    if (place >= std::min(before.size(), after.size()) ||
        before[place].key != after[place].key ||
        before[place].values.size() != after[place].values.size()) {
      // With other attributes or regions, an op may still have the same effect.
      if (name(before) == name(after)) target_.Doubt();
      return Fail({effect(), name(before), name(after)});
    }
    for (size_t number = 0; number < before[place].values.size() && !is_done();
         ++number) {
      const auto what = [&] {
        return "operand " + std::to_string(number) + " of " + name(before) +
               " (" + effect() + ")";
      };
      const uint64_t a = before[place].buffers[number];
      const uint64_t b = after[place].buffers[number];
      if (a != 0 && b != 0 && a != b)
        return Fail({"the memory of " + what(), "one buffer", "another"});
      CompareValues(before[place], after[place], number, what);
    }
  }
}

void Refinement::CompareMemory() {
  constexpr size_t kMaxAddresses = 256;
  for (const auto& [id, external] : source_.externals()) {
    const auto twin = target_.externals().find(id);
    const Buffer& before = *external.memref.view()->buffer;
    if (before.is_freed) continue;
    if (twin == target_.externals().end()) {
      // The target may have had no use for a global.
      if (!before.written.empty())
        Fail({"some memory", "written", "not written"});
      continue;
    }
    const Buffer& after = *twin->second.memref.view()->buffer;
    const auto memory = [&] {
      for (size_t number = 0; number < slice_.inputs.size(); ++number) {
        if (id == (InputId(number) | 1)) return "%arg" + std::to_string(number);
      }
      return std::string("a memref");
    };
    if (after.is_freed) return Fail({memory(), "allocated", "freed"});
    std::vector<int64_t> addresses = before.written;
    llvm::append_range(addresses, after.written);
    llvm::sort(addresses);
    addresses.erase(llvm::unique(addresses), addresses.end());
    if (addresses.size() > kMaxAddresses && source_.inputs().is_symbolic())
      source_.GiveUp();
    for (size_t at = 0; at < addresses.size() && !is_done();
         at += addresses.size() / kMaxAddresses + 1) {
      const Scalar old_element = before.Load(addresses[at]);
      CompareElements(
          old_element, after.Load(addresses[at]), external.type, [&] {
            const std::optional<Shape> index =
                external.memref.HasNestedStrides()
                    ? external.memref.IndexOf(addresses[at])
                    : std::nullopt;
            return (index ? "element " + FormatIndex(*index)
                          : "offset " + std::to_string(addresses[at])) +
                   " of " + memory() + " at the end";
          });
    }
  }
}

void Refinement::CompareProbes() {
  for (const auto [before, after] :
       llvm::zip(source_.probed(), target_.probed())) {
    if (is_done() || before.key != after.key) return;
    CompareValues(before, after, 0, [&] {
      const bool is_result =
          llvm::any_of(before.op->results, [&](const Variable& each) {
            return each.id == before.variables[0].id;
          });
      return (is_result ? "the result of " : "the value that goes to ") +
             NameOf(*before.op);
    });
  }
}

}  // namespace canon::check
