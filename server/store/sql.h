// Statements and result rows in a form that SQLite and PostgreSQL share, so
// that each query is written once.

#ifndef CANON_SERVER_STORE_SQL_H_
#define CANON_SERVER_STORE_SQL_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"

namespace canon::sql {

struct Blob {
  absl::string_view bytes;
};

using Value = std::variant<int64_t, absl::string_view, Blob>;

// SQL text with a question mark for each value. The values' bytes are not
// copied, so they must outlive the statement.
struct Statement {
  void Append(const char* more_text,
              std::initializer_list<Value> more_values = {}) {
    text += more_text;
    values.insert(values.end(), more_values);
  }

  std::string text;
  std::vector<Value> values = {};
};

// A row of a result. It is valid only during the callback that receives it.
class Row {
 public:
  virtual ~Row() = default;

  virtual int64_t Integer(int column) const = 0;
  virtual absl::string_view Bytes(int column) const = 0;
};

using OnRow = std::function<void(const Row&)>;

}  // namespace canon::sql

#endif  // CANON_SERVER_STORE_SQL_H_
