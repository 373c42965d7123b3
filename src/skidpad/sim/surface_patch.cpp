#include "skidpad/sim/surface_patch.h"

namespace skidpad {

PatchGrid::PatchGrid(const SurfacePatch& patch, int cells)
    : cells_(cells),
      last_(static_cast<float>(cells - 1)),
      along_m_(static_cast<float>(patch.along_m.low + patch.along_m.high) / 2),
      half_length_m_(static_cast<float>(patch.along_m.high - patch.along_m.low) / 2),
      left_m_(static_cast<float>(patch.left_m.low + patch.left_m.high) / 2),
      half_width_m_(static_cast<float>(patch.left_m.high - patch.left_m.low) / 2) {}

Painter PatchPainter(const Scene& scene) {
  const Image& picture = scene.patch.value().picture;
  const int cells = std::max(picture.width, 2);  // One cell is as four alike.
  std::vector<float> changes(static_cast<std::size_t>(cells) * cells);
  for (int i = 0; i < cells * cells; ++i) {
    const std::uint8_t* rgb = picture.Pixel(picture.width == 1 ? 0 : i, 0);
    changes[i] = SurfacePatch::kContrast * static_cast<float>(rgb[0] + rgb[1] + rgb[2] - 3 * 128) /
                 (3 * 128);
  }
  return [changes, cells, grid = PatchGrid(*scene.patch, cells), lines = PaintedLines(scene.layout),
          lighting = Lighting(scene.conditions)](Shot& shot) {
    for (const RoadSurvey::Row& row : shot.Survey()) {
      shot.PaintRoad(row, [cells, grid, lines, of = changes.data(),
                           light = lighting.light * lighting.Clearness(row.depth)](
                              Rgb colour, const Spot& spot) {
        const PatchGrid::Place at = grid.At(spot);
        const float change = paint::Blend(
            paint::Blend(of[at.cell], of[at.cell + 1], at.right),
            paint::Blend(of[at.cell + cells], of[at.cell + cells + 1], at.right), at.down);
        return colour +
               paint::Times(light, change * at.cover * (1 - lines(spot, 0.05F + spot.width_m)));
      });
    }
  };
}

}  // namespace skidpad
