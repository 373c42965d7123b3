// skidpad_side_views WORLD LOG_FOLDER MODEL CARD ASIDE_M
// A side camera is a real view from another place. Prints by how many degrees the model's steering
// differs on average between it and the rebuilt view, and between it and the middle camera.
#include "skidpad/base/photo_files.h"
#include "skidpad/drivers/driving_log.h"
#include "skidpad/drivers/subject.h"
#include "skidpad/sim/recorded/landscapes.h"
#include "skidpad/sim/worlds/recorded.h"

int main(int count, char** words) {
  using namespace skidpad;
  if (count != 6) return 2;
  const std::shared_ptr<const StoredRecording> recording = RecordedWorld(words[1])->recording();
  const DrivingLog log = ReadDrivingLog(words[2], 1);
  if (log.frames.size() != recording->frames.size()) return 2;
  Scene scene;
  scene.road = std::make_shared<Road>(recording->stretches[0].points);
  const Car car = MakeCar(CarKind::kSaloon);
  const Task task{scene, car, FromKmh(30), 1};
  const Subject subject = LoadSubject({words[3], words[4]});
  const std::unique_ptr<Driver> driver = subject.new_driver();
  driver->Start(task);
  const auto steering = [&](const Image& frame) {
    return Degrees(driver->Act({.frame = &frame}).steer_rad);
  };
  Camera camera = recording->camera;
  camera.yaw_rad = 0;

  double rebuilt = 0;
  double middle = 0;
  for (std::size_t i = 0; i < log.frames.size(); ++i) {
    const Pose& eye = recording->frames[i].eye;
    const std::filesystem::path& centre = log.frames[i].image;
    const std::string name = centre.filename().string();
    // On a lap the nearest frame may be of another round.
    const Viewer near(
        scene,
        WarpedFrames(recording,
                     {.first_frame = i - std::min<std::size_t>(i, 60), .end_frame = i + 1}, scene));
    for (const auto& [side, sign] : {std::pair{"left", 1}, {"right", -1}}) {
      const double real =
          steering(ReadPhoto(centre.parent_path() / (side + name.substr(name.find('_')))).upright);
      const Pose aside{eye.ToWorld({0, sign * std::stod(words[5])}), eye.forward};
      rebuilt += std::abs(steering(near.Render(aside, camera)) - real);
      middle += std::abs(steering(log.frames[i].Load()) - real);
    }
  }
  const auto views = static_cast<double>(2 * log.frames.size());
  fmt::print("{:.2f} {:.2f}\n", rebuilt / views, middle / views);
}
