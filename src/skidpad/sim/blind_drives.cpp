#include "skidpad/sim/blind_drives.h"

namespace skidpad {

void RunBlindDrives(std::span<const std::shared_ptr<const Road>> roads, const RoadLayout& layout,
                    const DriveSettings& settings,
                    const std::function<std::unique_ptr<Driver>()>& new_driver,
                    const std::function<void(std::size_t road, const Drive&)>& take) {
  struct UnderWay {
    std::size_t road;
    std::unique_ptr<DriveLoop> loop;
    std::unique_ptr<Driver> driver;
  };
  const Car car = MakeCar(settings.car);
  std::vector<UnderWay> cars;
  std::array<CarState, kCarsTogether> states;
  std::array<Controls, kCarsTogether> controls;
  for (std::size_t next = 0; next < roads.size() || !cars.empty();) {
    for (; cars.size() < kCarsTogether && next < roads.size(); ++next) {
      std::unique_ptr<Driver> driver = new_driver();
      auto loop =
          std::make_unique<DriveLoop>(Scene{roads[next], layout}, settings, driver->rate_hz());
      driver->Start(loop->task());
      cars.push_back({next, std::move(loop), std::move(driver)});
    }
    std::erase_if(cars, [&](const UnderWay& one) {
      if (one.loop->done()) take(one.road, one.loop->drive);
      return one.loop->done();
    });
    if (cars.empty()) continue;
    for (std::size_t i = 0; i < cars.size(); ++i) {
      DriveLoop& loop = *cars[i].loop;
      states[i] = loop.now().state;
      controls[i] = loop.Command(cars[i].driver->Act(loop.Observe(nullptr)));
    }
    AdvanceTogether(car, std::span(states).first(cars.size()), controls, cars[0].loop->dt_s());
    for (std::size_t i = 0; i < cars.size(); ++i) cars[i].loop->MoveTo(states[i]);
  }
}

}  // namespace skidpad
