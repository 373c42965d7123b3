#include "skidpad/sim/centre_line.h"
#include <algorithm>
#include "skidpad/road/validity.h"

namespace skidpad {
namespace {

std::vector<CentreLine::Node> NodesWithRunOut(const Road& road, std::span<const Vec2> run_out) {
  std::vector<CentreLine::Node> nodes;
  for (const auto points : {road.nodes(), run_out}) {
    for (const Vec2 point : points) nodes.push_back({.position = point});
  }
  for (std::size_t i = 0; i + 1 < nodes.size(); ++i) {
    const Vec2 chord = nodes[i + 1].position - nodes[i].position;
    nodes[i].direction = nodes[i + 1].direction = nodes[i + 1].mitre = Unit(chord);
    nodes[i].mitre = nodes[i].mitre + nodes[i].direction;
    nodes[i + 1].along_m = nodes[i].along_m + Norm(chord);
  }
  return nodes;
}

}  // namespace

CentreLine::CentreLine(const Road& road, double width_m)
    : CentreLine(road, RunOut(road, width_m)) {}

CentreLine::CentreLine(const Road& road, std::span<const Vec2> run_out)
    : nodes(NodesWithRunOut(road, run_out)), segment_boxes(nodes.size() - 1, [&](std::size_t i) {
        return Box::Spanning(nodes[i].position, nodes[i + 1].position);
      }) {
  for (std::size_t i = 0; i < nodes.size() + kRunLength; ++i) {
    const Node& node = nodes[std::min(i, nodes.size() - 1)];
    const std::array values{node.position.x, node.position.y,  node.mitre.x,
                            node.mitre.y,    node.direction.x, node.direction.y};
    for (std::size_t k = 0; k < values.size(); ++k) by_coordinate[k].push_back(values[k]);
  }
}

}  // namespace skidpad
