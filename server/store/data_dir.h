// Keeps the folder of a SQLite store private, since runs hold users' sources.

#ifndef CANON_SERVER_STORE_DATA_DIR_H_
#define CANON_SERVER_STORE_DATA_DIR_H_

#include <filesystem>

namespace canon {

// SQLite adds suffixes such as "-wal" to this name for its other files.
inline constexpr char kStoreFileName[] = "runs.sqlite";

// Removes other users' access to `dir`. A folder that holds anything but a
// store and sockets is left alone, because it may be shared, as /tmp is.
// Returns whether the folder is private now, or will be once it is created.
bool MakeDataDirPrivate(const std::filesystem::path& dir);

}  // namespace canon

#endif  // CANON_SERVER_STORE_DATA_DIR_H_
