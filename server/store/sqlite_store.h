// The store of one machine: a SQLite database in the data folder.

#ifndef CANON_SERVER_STORE_SQLITE_STORE_H_
#define CANON_SERVER_STORE_SQLITE_STORE_H_

#include <cstdint>
#include <filesystem>
#include <memory>

#include "server/store/store.h"

namespace canon {

// This cannot fail, because the server must work without its store. If the file
// cannot be opened, each call on the store tries again and reports the cause.
std::unique_ptr<Store> OpenSqliteStore(const std::filesystem::path& data_dir,
                                       int64_t max_bytes);

// Returns a store that touches no file, so its runs end with the process.
std::unique_ptr<Store> OpenMemoryStore(int64_t max_bytes);

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQLITE_STORE_H_
