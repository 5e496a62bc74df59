// The few bytes that take the place of a tensor's weights in a request and its
// response. docs/api.md says what a caller promises with them.

#ifndef CANON_PROTO_MESSAGES_STAND_IN_H_
#define CANON_PROTO_MESSAGES_STAND_IN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace canon {

struct StandIn {
  static constexpr size_t kPrefixBytes = 16;
  static constexpr size_t kBytes = 36;
  // MLIR prints a smaller tensor in other forms.
  static constexpr uint64_t kMinWeightBytes = 8 << 10;
  static constexpr uint64_t kMaxTotalBytes = uint64_t{64} << 30;
  // Weights must not repeat with this period, or they might be a splat.
  static constexpr size_t kPeriodBytes = 192;

  // Returns nothing if `bytes` are not a stand-in.
  static std::optional<StandIn> Decode(std::string_view bytes);
  std::string Encode() const;

  std::string prefix;   // The weights begin with this.
  uint32_t number = 0;  // Equal weights have the same, and no others do.
  uint64_t size = 0;
};

// Returns an offset within each stand-in of `module`, whether that is in
// hexadecimal or not.
std::vector<size_t> FindStandIns(std::string_view module);

// Makes each stand-in in `text` say what it is, so that no reader takes it for
// the weights. The text keeps its length.
void SpellOutStandIns(std::string& text);

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_STAND_IN_H_
