// Byte sequences that mean something in users' files.

#ifndef CANON_PROTO_MESSAGES_MARKS_H_
#define CANON_PROTO_MESSAGES_MARKS_H_

namespace canon {

inline constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";

// The client has none of MLIR's headers, so MLIR's constants are repeated here.
inline constexpr char kBytecodeMagic[] = "ML\xEFR";
inline constexpr char kDefaultSplitMarker[] = "// -----";

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_MARKS_H_
