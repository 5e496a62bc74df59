// The folder that holds the store.

#ifndef CANON_SERVER_STORE_DATA_DIR_H_
#define CANON_SERVER_STORE_DATA_DIR_H_

#include <filesystem>

namespace canon {

// SQLite puts files with longer names beside it.
inline constexpr char kStoreFileName[] = "runs.sqlite";

// Takes others' access to `dir` away, unless it holds more than a store: it may
// be /tmp. Returns whether it is private, as it will be if it is yet to be
// made.
bool MakeDataDirPrivate(const std::filesystem::path& dir);

}  // namespace canon

#endif  // CANON_SERVER_STORE_DATA_DIR_H_
