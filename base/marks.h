// Byte sequences that mean something in users' files.

#ifndef CANON_BASE_MARKS_H_
#define CANON_BASE_MARKS_H_

namespace canon {

inline constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";

// MLIR's own, for the client, which has none of its headers.
inline constexpr char kBytecodeMagic[] = "ML\xEFR";
inline constexpr char kDefaultSplitMarker[] = "// -----";

}  // namespace canon

#endif  // CANON_BASE_MARKS_H_
