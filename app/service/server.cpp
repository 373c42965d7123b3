#include "server.h"

#include <competition.grpc.pb.h>
#include <grpcpp/grpcpp.h>
#include <semaphore.h>

#include <csignal>
#include <deque>
#include <future>
#include <set>

#include "skidpad/road/spline.h"

namespace skidpad::service {
namespace {

using grpc::Status;
using selection::Ranker;

constexpr int kMaxMessageBytes = 8 << 20;
constexpr std::size_t kMaxCallBytes = std::size_t{1} << 30U;
// Two points can describe a road that takes long to drive.
constexpr double kMaxCallLengthM = 1e8;
constexpr int kMaxThreads = 32;
constexpr std::size_t kRememberedClients = 16;

class TooMuch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The roads of one call.
class Intake {
 public:
  explicit Intake(std::size_t max_roads) : max_roads_(max_roads) {}

  void Add(const SDCTestCase& test, std::optional<bool> failed) {
    std::vector<const RoadPoint*> points;
    for (const RoadPoint& point : test.roadpoints()) points.push_back(&point);
    std::ranges::stable_sort(points, {}, &RoadPoint::sequencenumber);
    RoadRecord road{.id = test.testid(), .failed = failed};
    road.points.reserve(points.size());
    for (const RoadPoint* point : points) road.points.push_back({point->x(), point->y()});
    const double length_m = PolylineLength(road.points);
    length_m_ += length_m <= kMaxRoadLengthM ? length_m : 0;
    bytes_ += 2 * road.id.size() + sizeof(Vec2) * points.size();
    if (++count_ > max_roads_ || bytes_ > kMaxCallBytes || length_m_ > kMaxCallLengthM) {
      throw TooMuch(fmt::format("one call may hold {} roads, {} MB and {:g} km", max_roads_,
                                kMaxCallBytes >> 20U, kMaxCallLengthM / 1000));
    }
    // A history may hold a road twice, but an answer names each id once.
    if (failed || ids_.insert(road.id).second) roads.push_back(std::move(road));
  }

  std::vector<RoadRecord> roads;

 private:
  std::size_t max_roads_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  double length_m_ = 0;
  std::set<std::string> ids_;
};

template <class Handler>
Status Guarded(const Handler& handler) {
  try {
    return handler();
  } catch (const TooMuch& error) {
    return {grpc::RESOURCE_EXHAUSTED, error.what()};
  } catch (const InputError& error) {
    return {grpc::INVALID_ARGUMENT, error.what()};
  } catch (const std::exception& error) {
    return {grpc::INTERNAL, error.what()};
  }
}

class Service final : public CompetitionTool::Service {
 public:
  explicit Service(const ServerOptions& options) : options_(options) {
    trained_.emplace_back("", options.train({}));
  }

  Status Name(grpc::ServerContext* /*context*/, const Empty* /*request*/,
              NameReply* reply) override {
    reply->set_name("skidpad");
    return Status::OK;
  }

  Status Initialize(grpc::ServerContext* context, grpc::ServerReader<::Oracle>* reader,
                    InitializationReply* reply) override {
    return Guarded([&] {
      Intake history(options_.max_roads);
      for (::Oracle oracle; reader->Read(&oracle);)
        history.Add(oracle.testcase(), oracle.hasfailed());
      if (context->IsCancelled()) return Status::CANCELLED;
      Ranker ranker = options_.train(history.roads);
      // A stream that broke off reads like one that ended, and the news of it can come later.
      if (context->IsCancelled()) return Status::CANCELLED;
      Remember(context->peer(), std::move(ranker));
      reply->set_ok(true);
      return Status::OK;
    });
  }

  Status Select(grpc::ServerContext* context,
                grpc::ServerReaderWriter<SelectionReply, SDCTestCase>* stream) override {
    return Answer(*context, *stream,
                  [](const Ranker& ranker, auto& suite) { return ranker.Select(suite); });
  }

  Status Prioritize(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<PrioritizationReply, SDCTestCase>* stream) override {
    return Answer(*context, *stream,
                  [](const Ranker& ranker, auto& suite) { return ranker.Prioritize(suite); });
  }

 private:
  template <class Reply, class Rank>
  Status Answer(grpc::ServerContext& context, grpc::ServerReaderWriter<Reply, SDCTestCase>& stream,
                const Rank& rank) {
    return Guarded([&] {
      Intake suite(options_.max_roads);
      for (SDCTestCase test; stream.Read(&test);) suite.Add(test, std::nullopt);
      if (context.IsCancelled()) return Status::CANCELLED;
      Reply reply;
      for (const selection::Ranked& ranked : rank(RankerFor(context.peer()), suite.roads)) {
        reply.set_testid(suite.roads[ranked.index].id);
        if (!stream.Write(reply)) return Status::CANCELLED;
      }
      return Status::OK;
    });
  }

  void Remember(const std::string& peer, Ranker ranker) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(trained_, [&](const auto& entry) { return entry.first == peer; });
    trained_.emplace_back(peer, std::move(ranker));
    if (trained_.size() > kRememberedClients) trained_.pop_front();
  }

  // The connection's own, or else the newest.
  Ranker RankerFor(const std::string& peer) {
    const std::scoped_lock lock(mutex_);
    const auto own =
        std::ranges::find(trained_, peer, [](const auto& entry) { return entry.first; });
    return own == trained_.end() ? trained_.back().second : own->second;
  }

  const ServerOptions& options_;
  std::mutex mutex_;
  std::deque<std::pair<std::string, Ranker>> trained_;
};

sem_t stop_asked;

}  // namespace

void Serve(const ServerOptions& options) {
  Service service(options);
  sem_init(&stop_asked, 0, 0);
  for (const int signal : {SIGTERM, SIGINT})
    std::signal(signal, [](int) { sem_post(&stop_asked); });

  const bool needs_brackets =
      options.host.find(':') != std::string::npos && !options.host.starts_with('[');
  const std::string host = needs_brackets ? "[" + options.host + "]" : options.host;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(fmt::format("{}:{}", host, options.port),
                           grpc::InsecureServerCredentials(), &port);
  // Otherwise two servers on one port would share its calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxThreads));
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server || port == 0) {
    throw InputError(
        "cannot listen on {}:{}. Is the port in use, or the address not this machine's?", host,
        options.port);
  }
  options.on_listening(fmt::format("{}:{}", host, port), port);

  while (sem_wait(&stop_asked) != 0) continue;
  const std::future<void> stopped = std::async(std::launch::async, [&] {
    server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(3));
  });
  if (stopped.wait_for(std::chrono::seconds(4)) == std::future_status::timeout) std::_Exit(0);
}

}  // namespace skidpad::service
