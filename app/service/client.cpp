#include "client.h"

#include <competition.grpc.pb.h>
#include <grpcpp/grpcpp.h>

#include <thread>

#include "skidpad/base/text.h"

namespace skidpad::service {
namespace {

using selection::Ranked;
using selection::Suite;

SDCTestCase ToMessage(const RoadRecord& road) {
  SDCTestCase test;
  test.set_testid(road.id);
  for (std::size_t i = 0; i < road.points.size(); ++i) {
    RoadPoint& point = *test.add_roadpoints();
    point.set_sequencenumber(static_cast<std::int64_t>(i));
    point.set_x(static_cast<float>(road.points[i].x));
    point.set_y(static_cast<float>(road.points[i].y));
  }
  return test;
}

class RemoteTool final : public selection::Tool {
 public:
  RemoteTool(std::string address, double timeout_s)
      : address_(std::move(address)),
        timeout_s_(timeout_s),
        stub_(CompetitionTool::NewStub(
            grpc::CreateChannel(address_, grpc::InsecureChannelCredentials()))) {
    NameReply reply;
    Check("Name", stub_->Name(NewContext(std::min(timeout_s, 20.0)).get(), {}, &reply));
    name_ = reply.name().empty() ? address_ : Excerpt(reply.name());
  }

  [[nodiscard]] std::string Name() const override { return name_; }

  void Initialize(Suite history) override {
    const auto context = NewContext(timeout_s_);
    InitializationReply reply;
    const auto writer = stub_->Initialize(context.get(), &reply);
    for (const RoadRecord& road : history) {
      ::Oracle oracle;
      *oracle.mutable_testcase() = ToMessage(road);
      oracle.set_hasfailed(road.failed.value());
      if (!writer->Write(oracle)) break;
    }
    writer->WritesDone();
    Check("Initialize", writer->Finish());
    if (!reply.ok()) throw InputError("{}: Initialize answered that it is not ok", address_);
  }

  std::optional<std::vector<Ranked>> Select(Suite suite) override {
    const auto context = NewContext(timeout_s_);
    return Exchange<SelectionReply>("Select", *context, *stub_->Select(context.get()), suite);
  }

  std::optional<std::vector<Ranked>> Prioritize(Suite suite) override {
    const auto context = NewContext(timeout_s_);
    auto order = Exchange<PrioritizationReply>("Prioritize", *context,
                                               *stub_->Prioritize(context.get()), suite);
    if (!order) return order;
    std::vector<int> times(suite.size());
    for (const Ranked& ranked : *order) ++times[ranked.index];
    for (std::size_t i = 0; i < suite.size(); ++i) {
      if (times[i] == 1) continue;
      throw InputError("{}: Prioritize returned '{}' {} times, not once", address_,
                       Excerpt(suite[i].id), times[i]);
    }
    return order;
  }

 private:
  static std::unique_ptr<grpc::ClientContext> NewContext(double timeout_s) {
    auto context = std::make_unique<grpc::ClientContext>();
    context->set_deadline(std::chrono::system_clock::now() +
                          std::chrono::milliseconds(std::lround(1000 * timeout_s)));
    return context;
  }

  void Check(std::string_view method, const grpc::Status& status) const {
    if (!status.ok())
      throw InputError("{}: {} failed: {}", address_, method, status.error_message());
  }

  // The scores fall with the rank. Nothing if the tool lacks the method.
  template <class Reply>
  std::optional<std::vector<Ranked>> Exchange(std::string_view method, grpc::ClientContext& context,
                                              grpc::ClientReaderWriter<SDCTestCase, Reply>& stream,
                                              Suite suite) const {
    // A tool may answer before it has read everything, so writing must not hold up reading.
    std::thread writer([&] {
      for (const RoadRecord& road : suite) {
        if (!stream.Write(ToMessage(road))) break;
      }
      stream.WritesDone();
    });
    std::map<std::string_view, std::size_t> by_id;
    for (std::size_t i = 0; i < suite.size(); ++i) by_id[suite[i].id] = i;
    std::vector<Ranked> answer;
    std::string problem;
    for (Reply reply; problem.empty() && stream.Read(&reply);) {
      const auto found = by_id.find(reply.testid());
      if (found == by_id.end()) {
        problem = fmt::format("the unknown id '{}'", Excerpt(reply.testid()));
      } else if (answer.size() == 10 * suite.size()) {
        problem = "ten times as many ids as the suite has";
      } else {
        answer.push_back({found->second, 1 - (static_cast<double>(answer.size()) + 0.5) /
                                                 static_cast<double>(suite.size())});
      }
    }
    if (!problem.empty()) context.TryCancel();
    writer.join();
    const grpc::Status status = stream.Finish();
    if (!problem.empty()) throw InputError("{}: {} returned {}", address_, method, problem);
    if (status.error_code() == grpc::UNIMPLEMENTED) return std::nullopt;
    Check(method, status);
    return answer;
  }

  std::string address_;
  double timeout_s_;
  std::unique_ptr<CompetitionTool::Stub> stub_;
  std::string name_;
};

}  // namespace

std::unique_ptr<selection::Tool> Connect(const std::string& address, double timeout_s) {
  return std::make_unique<RemoteTool>(address, timeout_s);
}

}  // namespace skidpad::service
