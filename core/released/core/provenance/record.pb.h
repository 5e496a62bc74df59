// Programs may include this header by the path that it was released under.

#include "core/trace/record.pb.h"
