// The store of one machine: a SQLite database in the data folder.

#ifndef CANON_SERVER_STORE_SQLITE_STORE_H_
#define CANON_SERVER_STORE_SQLITE_STORE_H_

#include <cstdint>
#include <filesystem>
#include <memory>

#include "server/store/store.h"

namespace canon {

// Always returns a store. One that cannot be opened says why at every call, and
// tries again at the next.
std::unique_ptr<Store> OpenSqliteStore(const std::filesystem::path& data_dir,
                                       int64_t max_bytes);

// A store that touches no file, and ends with the process.
std::unique_ptr<Store> OpenMemoryStore(int64_t max_bytes);

}  // namespace canon

#endif  // CANON_SERVER_STORE_SQLITE_STORE_H_
