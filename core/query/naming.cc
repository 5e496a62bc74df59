#include "core/query/naming.h"

#include "core/ir/input_name.h"

namespace canon {
namespace {

class Namer {
 public:
  explicit Namer(const std::string& name) : name_(name) {}

  void Visit(std::string& file) const {
    if (file == kAnonymousInput) file = name_;
  }

  void Visit(v1::Location& location) const {
    if (location.file() == kAnonymousInput) location.set_file(name_);
  }

  void Visit(v1::Diagnostic& diagnostic) const {
    if (diagnostic.has_location()) Visit(*diagnostic.mutable_location());
    Visit(*diagnostic.mutable_notes());
  }

  void Visit(v1::Recovery& recovery) const {
    Visit(*recovery.mutable_location());
  }

  void Visit(v1::Op& op) const { Visit(*op.mutable_locations()); }

  void Visit(v1::Fusion& fusion) const {
    Visit(*fusion.mutable_op());
    for (v1::Origin& origin : *fusion.mutable_origins()) {
      Visit(*origin.mutable_op());
    }
  }

  void Visit(v1::Step& step) const {
    Visit(*step.mutable_root());
    for (auto* ops : {step.mutable_created(), step.mutable_modified(),
                      step.mutable_replaced(), step.mutable_erased()}) {
      Visit(*ops);
    }
  }

  template <typename Item>
  void Visit(google::protobuf::RepeatedPtrField<Item>& items) const {
    for (Item& item : items) Visit(item);
  }

 private:
  const std::string& name_;
};

}  // namespace

void PutName(const std::string& name, v1::CanonicalizeResponse& response) {
  const Namer namer(name);
  namer.Visit(*response.mutable_diagnostics());
  namer.Visit(*response.mutable_recoveries());
  if (!response.has_trace()) return;
  namer.Visit(*response.mutable_trace()->mutable_fusions());
  namer.Visit(*response.mutable_trace()->mutable_steps());
}

void PutName(record::Run& run) {
  if (run.request().input_name() != kAnonymousInput) return;
  const Namer namer(run.info().input_name());
  namer.Visit(*run.mutable_diagnostics());
  namer.Visit(*run.mutable_recoveries());
  namer.Visit(*run.mutable_strings());
}

}  // namespace canon
