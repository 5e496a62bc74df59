// Byte sequences that mean something in users' files.

#ifndef CANON_PROTO_MESSAGES_MARKS_H_
#define CANON_PROTO_MESSAGES_MARKS_H_

namespace canon {

inline constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";

// MLIR's own, for the client, which has none of its headers.
inline constexpr char kBytecodeMagic[] = "ML\xEFR";
inline constexpr char kDefaultSplitMarker[] = "// -----";

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_MARKS_H_
