#pragma once

#include "skidpad/methods/selection/ranker.h"

namespace skidpad::service {

struct ServerOptions {
  std::string host;
  int port = 0;
  std::size_t max_roads = 0;
  // Called with an empty history at the start, and then for each Initialize, from any thread.
  std::function<selection::Ranker(selection::Suite history)> train;
  std::function<void(const std::string& address, int port)> on_listening;
};

// Returns after SIGTERM or SIGINT. If a call is still computing a few seconds later, the process
// ends there, with exit code 0.
void Serve(const ServerOptions& options);

}  // namespace skidpad::service
