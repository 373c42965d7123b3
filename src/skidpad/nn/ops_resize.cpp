// Resize, as one matrix of interpolation weights for each axis.
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "skidpad/base/geometry.h"
#include "skidpad/nn/ops.h"

namespace skidpad::nn {
namespace {

using at::Tensor;

struct AxisChange {
  std::int64_t axis;
  std::int64_t from;
  std::int64_t to;
  double scale;
};

// Where output index `i` lies on the input axis. In 32-bit floats, like PyTorch and ONNX Runtime,
// because rounding decides which pixel is nearest.
float SourcePosition(const std::string& mode, const AxisChange& change, float i) {
  const auto from = static_cast<float>(change.from);
  const auto scale = static_cast<float>(change.scale);
  const float exact_to = from * scale;
  const float centred = (i + 0.5F) / scale - 0.5F;
  if (mode == "half_pixel") return centred;
  if (mode == "pytorch_half_pixel") return change.to > 1 ? centred : 0;
  if (mode == "half_pixel_symmetric")
    return centred + from / 2 * (1 - static_cast<float>(change.to) / exact_to);
  if (mode == "align_corners") return change.to > 1 ? i * (from - 1) / (exact_to - 1) : 0;
  if (mode == "asymmetric") return i / scale;
  throw Unsupported("the coordinate mode {} is not supported", mode);
}

double Nearest(const std::string& mode, double position) {
  if (mode == "floor") return std::floor(position);
  if (mode == "ceil") return std::ceil(position);
  return mode == "round_prefer_ceil" ? std::floor(position + 0.5) : std::ceil(position - 0.5);
}

double CubicWeight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

Tensor Weights(const Call& call, const AxisChange& change) {
  const bool modern = call.opset() >= 11;
  const std::string mode = call.Text("mode", "nearest");
  const std::string coordinates =
      call.Text("coordinate_transformation_mode", modern ? "half_pixel" : "asymmetric");
  const std::string rounding = call.Text("nearest_mode", modern ? "round_prefer_floor" : "floor");
  const double squeeze = call.Int("antialias", 0) != 0 ? std::min(change.scale, 1.0) : 1;
  const auto reach = static_cast<std::int64_t>(std::ceil(2 / squeeze));

  const std::size_t weight_count = ElementCount({change.to, change.from});
  if (change.to > 65536 || weight_count > std::size_t{8192} * 8192)
    throw Unsupported("resizing an axis from {} to {} values is too large", change.from, change.to);
  std::vector<double> weights(weight_count);
  for (std::int64_t i = 0; i < change.to; ++i) {
    const std::span row = std::span(weights).subspan(static_cast<std::size_t>(i * change.from),
                                                     static_cast<std::size_t>(change.from));
    double position = SourcePosition(coordinates, change, static_cast<float>(i));
    if (!(std::abs(position) < 0x1p32)) throw InputError("its scale has no meaning in this mode");
    if (mode == "nearest") position = Nearest(rounding, position);
    const auto centre = static_cast<std::int64_t>(std::floor(position));
    for (std::int64_t k = centre - reach; k <= centre + reach; ++k) {
      if (call.Int("exclude_outside", 0) != 0 && (k < 0 || k >= change.from)) continue;
      const double distance = std::abs(static_cast<double>(k) - position) * squeeze;
      row[std::clamp<std::int64_t>(k, 0, change.from - 1)] +=
          mode == "cubic" ? CubicWeight(distance, call.Float("cubic_coeff_a", -0.75))
                          : std::max(0.0, 1 - distance);
    }
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& weight : row) weight /= total;
  }
  return at::tensor(weights, at::kDouble).reshape({change.to, change.from});
}

std::vector<AxisChange> Changes(const Call& call) {
  const Tensor& x = call[0];
  Shape all_axes(static_cast<std::size_t>(x.dim()));
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const Shape sizes = call.InputOrInts(3);
  std::vector<AxisChange> changes;
  for (const std::int64_t axis : call.Ints("axes", all_axes)) {
    const auto from = static_cast<double>(x.size(axis));
    const double scale = sizes.empty()
                             ? call[call.opset() >= 11 ? 2 : 1][std::ssize(changes)].item<double>()
                             : static_cast<double>(sizes.at(changes.size())) / from;
    if (!Interval{1, 0x1p31}.Contains(from * scale))
      throw InputError("it cannot scale {} values by {}", from, scale);
    const auto scaled = static_cast<std::int64_t>(static_cast<float>(from * scale));
    changes.push_back({axis, x.size(axis), sizes.empty() ? scaled : sizes[changes.size()], scale});
  }
  const std::string policy = call.Text("keep_aspect_ratio_policy", "stretch");
  if (!sizes.empty() && !changes.empty() && policy != "stretch") {
    const auto [least, most] = std::ranges::minmax(changes, {}, &AxisChange::scale);
    for (AxisChange& change : changes) {
      change.scale = policy == "not_larger" ? least.scale : most.scale;
      change.to = std::lround(change.scale * static_cast<double>(change.from));
    }
  }
  return changes;
}

Tensor Resize(const Call& call) {
  Tensor x = call[0].is_floating_point() ? call[0] : call[0].to(at::kFloat);
  for (const AxisChange& change : Changes(call)) {
    if (change.scale == 1) continue;
    x = x.movedim(change.axis, -1)
            .matmul(Weights(call, change).to(x.options()).t())
            .movedim(-1, change.axis);
  }
  return x.to(call[0].scalar_type());
}

}  // namespace

void AddResizeOperator(OperatorTable& table) { Define(table, "Resize", Resize); }

}  // namespace skidpad::nn
