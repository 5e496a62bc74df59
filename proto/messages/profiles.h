// Adds up the profiles of several runs. It is not thread-safe.

#ifndef CANON_PROTO_MESSAGES_PROFILES_H_
#define CANON_PROTO_MESSAGES_PROFILES_H_

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "canon/v1/trace.pb.h"
#include "proto/messages/proto_time.h"

namespace canon {

class ProfileTally {
 public:
  // These two take any message with the fields `profile` and `pass_profile`.
  template <typename Message>
  void Add(const Message& run) {
    for (const v1::PatternProfile& each : run.profile()) {
      v1::PatternProfile& sum = patterns_[each.pattern()];
      sum.set_pattern(each.pattern());
      sum.set_attempts(sum.attempts() + each.attempts());
      sum.set_successes(sum.successes() + each.successes());
      AddTime(each, sum);
    }
    for (const v1::PassProfile& each : run.pass_profile()) {
      v1::PassProfile& sum = passes_[each.pass()];
      sum.set_pass(each.pass());
      sum.set_runs(sum.runs() + each.runs());
      AddTime(each, sum);
    }
  }

  template <typename Message>
  void WriteTo(Message& sum) const {
    WriteSlowestFirst(patterns_, *sum.mutable_profile());
    WriteSlowestFirst(passes_, *sum.mutable_pass_profile());
  }

  const std::map<std::string, v1::PatternProfile>& patterns() const {
    return patterns_;
  }
  const std::map<std::string, v1::PassProfile>& passes() const {
    return passes_;
  }

 private:
  template <typename Profile>
  static void AddTime(const Profile& more, Profile& sum) {
    *sum.mutable_time() =
        ToProto(FromProto(sum.time()) + FromProto(more.time()));
  }

  template <typename Profile>
  static void WriteSlowestFirst(
      const std::map<std::string, Profile>& profiles,
      google::protobuf::RepeatedPtrField<Profile>& list) {
    list.Clear();
    for (const auto& [name, each] : profiles) *list.Add() = each;
    std::ranges::sort(list, std::greater(), [](const Profile& each) {
      return FromProto(each.time());
    });
  }

  std::map<std::string, v1::PatternProfile> patterns_;
  std::map<std::string, v1::PassProfile> passes_;
};

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_PROFILES_H_
