#include "server/cache/key.h"

#include <random>
#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace canon {
namespace {

using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;
using Path = std::vector<const FieldDescriptor*>;

// The fields that hold a value, at any depth, so that a new one is tested too.
void FindLeaves(const google::protobuf::Descriptor& type, Path path,
                std::vector<Path>& leaves) {
  path.emplace_back();
  for (int i = 0; i < type.field_count(); ++i) {
    path.back() = type.field(i);
    if (path.back()->message_type() == nullptr || path.back()->is_repeated()) {
      leaves.push_back(path);
    } else {
      FindLeaves(*path.back()->message_type(), path, leaves);
    }
  }
}

void Change(const Path& path, Message& root) {
  Message* message = &root;
  for (size_t i = 0; i + 1 < path.size(); ++i) {
    message = message->GetReflection()->MutableMessage(message, path[i]);
  }
  const FieldDescriptor* field = path.back();
  const auto& fields = *message->GetReflection();
  if (field->message_type() != nullptr) {
    fields.AddMessage(message, field);
    return;
  }
  if (field->is_repeated()) return fields.AddString(message, field, "x");
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      return fields.SetBool(message, field, !fields.GetBool(*message, field));
    case FieldDescriptor::CPPTYPE_INT32:
      return fields.SetInt32(message, field,
                             fields.GetInt32(*message, field) + 1);
    case FieldDescriptor::CPPTYPE_INT64:
      return fields.SetInt64(message, field,
                             fields.GetInt64(*message, field) + 1);
    case FieldDescriptor::CPPTYPE_ENUM:
      return fields.SetEnumValue(message, field,
                                 fields.GetEnumValue(*message, field) + 1);
    case FieldDescriptor::CPPTYPE_STRING:
      return fields.SetString(message, field,
                              fields.GetString(*message, field) + "x");
    default:
      FAIL() << "cannot change " << field->full_name();
  }
}

// Random options need not be valid, so this makes its job by hand.
std::string KeyOf(const v1::CanonicalizeRequest& request, bool is_anonymous,
                  const std::string& code_digest = "code") {
  const v1::CanonicalizeRequest valid;
  const Job usual = Job::From(valid).value();
  return CacheKey(code_digest,
                  {request, is_anonymous, usual.input, usual.pipeline,
                   usual.rewrite, usual.is_strict, usual.check_rewrites,
                   usual.reduction, usual.transform_scripts, usual.pdl_patterns,
                   usual.files, usual.output, usual.trace, usual.arguments});
}

TEST(CacheKeyTest, ChangingAnyOneOptionChangesTheKey) {
  std::vector<Path> leaves;
  FindLeaves(*v1::CanonicalizeRequest::descriptor(), {}, leaves);
  ASSERT_GT(leaves.size(), 30);
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    v1::CanonicalizeRequest request;
    for (int i = 0; i < seed % 40; ++i) {
      Change(leaves[random() % leaves.size()], request);
    }
    const bool is_anonymous = seed % 2 == 0;
    std::set<std::string> keys = {KeyOf(request, is_anonymous)};
    for (const Path& leaf : leaves) {
      v1::CanonicalizeRequest changed = request;
      Change(leaf, changed);
      const std::string& name = leaf.back()->name();
      const bool counts = name != "labels" && name != "bypass_cache" &&
                          (name != "input_name" || !is_anonymous);
      EXPECT_EQ(keys.insert(KeyOf(changed, is_anonymous)).second, counts)
          << name << " with seed " << seed;
    }
  }
}

TEST(CacheKeyTest, TheCodeCountsAndEmptyGroupsOfOptionsDoNot) {
  v1::CanonicalizeRequest request;
  const std::string key = KeyOf(request, /*is_anonymous=*/true);
  EXPECT_NE(key, KeyOf(request, /*is_anonymous=*/true, "other code"));
  request.mutable_config();
  request.mutable_trace_options();
  EXPECT_EQ(key, KeyOf(request, /*is_anonymous=*/true));
}

}  // namespace
}  // namespace canon
