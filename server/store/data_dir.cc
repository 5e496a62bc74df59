#include "server/store/data_dir.h"

#include <algorithm>
#include <string>

namespace canon {

bool MakeDataDirPrivate(const std::filesystem::path& dir) {
  namespace fs = std::filesystem;
  constexpr fs::perms kOthers = fs::perms::group_all | fs::perms::others_all;
  std::error_code error;
  const fs::file_status status = fs::status(dir, error);
  if (!fs::is_directory(status) ||
      (status.permissions() & kOthers) == fs::perms::none) {
    return true;
  }
  const bool is_ours =
      (status.permissions() & fs::perms::sticky_bit) == fs::perms::none &&
      std::ranges::all_of(
          fs::directory_iterator(dir, error), [](const auto& entry) {
            return entry.is_socket() ||
                   entry.path().filename().string().starts_with(kStoreFileName);
          });
  if (is_ours) fs::permissions(dir, kOthers, fs::perm_options::remove, error);
  return is_ours && !error;
}

}  // namespace canon
