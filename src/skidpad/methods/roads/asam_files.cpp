#include "skidpad/methods/roads/asam_files.h"

#include "skidpad/base/xml.h"
#include "skidpad/road/arcs.h"

namespace skidpad {
namespace {

// A lane wider than half the road is its only one, and is centred on it.
bool HasOneLane(const RoadLayout& layout) { return layout.lane_width_m > layout.width_m / 2; }
int DrivenLaneId(const RoadLayout& layout) { return layout.driving_side == Side::kLeft ? 1 : -1; }

void AddPolynomial(const XmlElement& parent, const char* name, const char* start, double value) {
  parent.Add(name, {{start, 0}, {"a", value}, {"b", 0}, {"c", 0}, {"d", 0}});
}

void AddRoadMark(const XmlElement& lane, Markings markings) {
  lane.Add("roadMark", {{"sOffset", 0},
                        {"type", markings >= Markings::kEdgesOnly     ? "none"
                                 : markings == Markings::kDashedWhite ? "broken"
                                                                      : "solid"},
                        {"weight", "standard"},
                        {"color", markings == Markings::kSolidYellow ? "yellow" : "standard"},
                        {"width", 0.12}});
}

void AddSide(const XmlElement& section, const RoadLayout& layout, int side) {
  const bool one_lane = HasOneLane(layout);
  const double shoulder_m = layout.width_m / 2 - layout.lane_width_m / (one_lane ? 2 : 1);
  std::vector<std::pair<const char*, double>> lanes;  // From the middle outwards.
  if (!one_lane || side == DrivenLaneId(layout)) lanes.emplace_back("driving", layout.lane_width_m);
  if (shoulder_m > 1e-6) lanes.emplace_back("shoulder", shoulder_m);
  if (lanes.empty()) return;
  const XmlElement holder = section.Add(side > 0 ? "left" : "right");
  const int count = static_cast<int>(lanes.size());
  for (int place = 0; place < count; ++place) {
    const int i = side > 0 ? count - 1 - place : place;  // The file lists them from left to right.
    const XmlElement lane =
        holder.Add("lane", {{"id", side * (i + 1)}, {"type", lanes[i].first}, {"level", "false"}});
    lane.Add("link");
    AddPolynomial(lane, "width", "sOffset", lanes[i].second);
    const bool has_edge_line = i + 1 == count && layout.markings != Markings::kNone;
    AddRoadMark(lane, has_edge_line ? Markings::kSolidWhite : Markings::kNone);
  }
}

void AddLanes(const XmlElement& road, const RoadLayout& layout) {
  const XmlElement lanes = road.Add("lanes");
  const bool one_lane = HasOneLane(layout);
  AddPolynomial(lanes, "laneOffset", "s",
                one_lane ? -DrivenLaneId(layout) * layout.lane_width_m / 2 : 0);
  const XmlElement section = lanes.Add("laneSection", {{"s", 0}});
  AddSide(section, layout, 1);
  const XmlElement centre =
      section.Add("center").Add("lane", {{"id", 0}, {"type", "none"}, {"level", "false"}});
  // With one lane, this line is that lane's edge.
  const bool is_edge = layout.lane_width_m == layout.width_m && layout.markings != Markings::kNone;
  AddRoadMark(centre, is_edge    ? Markings::kSolidWhite
                      : one_lane ? Markings::kNone
                                 : layout.markings);
  AddSide(section, layout, -1);
}

// Its origin is below the middle of the rear axle.
void AddVehicle(const XmlElement& object, const Car& car, std::string_view name) {
  constexpr double kHeightM = 1.45;
  constexpr double kWheelM = 0.65;
  const double width_m = car.body.left_m + car.body.right_m;
  const XmlElement vehicle = object.Add("Vehicle", {{"name", name}, {"vehicleCategory", "car"}});
  const XmlElement box = vehicle.Add("BoundingBox");
  box.Add("Center", {{"x", car.rear_axle_m + (car.body.front_m - car.body.rear_m) / 2},
                     {"y", 0},
                     {"z", kHeightM / 2}});
  box.Add(
      "Dimensions",
      {{"width", width_m}, {"length", car.body.front_m + car.body.rear_m}, {"height", kHeightM}});
  vehicle.Add("Performance", {{"maxSpeed", FromKmh(300)},
                              {"maxAcceleration", car.traction_share * car.grip * kGravityMps2},
                              {"maxDeceleration", car.brake_share * car.grip * kGravityMps2}});
  const XmlElement axles = vehicle.Add("Axles");
  for (const bool front : {true, false}) {
    axles.Add(front ? "FrontAxle" : "RearAxle", {{"maxSteering", front ? car.max_steer_rad : 0},
                                                 {"wheelDiameter", kWheelM},
                                                 {"trackWidth", 0.85 * width_m},
                                                 {"positionX", front ? car.wheelbase_m() : 0},
                                                 {"positionZ", kWheelM / 2}});
  }
  vehicle.Add("Properties").Add("Property", {{"name", "type"}, {"value", "ego_vehicle"}});
}

void AddTimeTrigger(const XmlElement& parent, const char* trigger, const char* name,
                    double time_s) {
  parent.Add(trigger)
      .Add("ConditionGroup")
      .Add("Condition", {{"name", name}, {"delay", 0}, {"conditionEdge", "none"}})
      .Add("ByValueCondition")
      .Add("SimulationTimeCondition", {{"value", time_s}, {"rule", "greaterThan"}});
}

void AddSpeedAction(const XmlElement& parent, double speed_mps) {
  const XmlElement speed = parent.Add("PrivateAction").Add("LongitudinalAction").Add("SpeedAction");
  speed.Add("SpeedActionDynamics",
            {{"dynamicsShape", "linear"}, {"value", 3}, {"dynamicsDimension", "rate"}});
  speed.Add("SpeedActionTarget").Add("AbsoluteTargetSpeed", {{"value", speed_mps}});
}

// ScenarioRunner ends with its story, so the story's one event waits for the end.
void AddStory(const XmlElement& storyboard, double end_s) {
  const XmlElement act =
      storyboard.Add("Story", {{"name", "Drive"}}).Add("Act", {{"name", "Drive"}});
  const XmlElement group =
      act.Add("ManeuverGroup", {{"name", "Ego"}, {"maximumExecutionCount", 1}});
  group.Add("Actors", {{"selectTriggeringEntities", "false"}})
      .Add("EntityRef", {{"entityRef", "Ego"}});
  const XmlElement event = group.Add("Maneuver", {{"name", "Finish"}})
                               .Add("Event", {{"name", "Finish"}, {"priority", "overwrite"}});
  AddSpeedAction(event.Add("Action", {{"name", "Stop"}}), 0);
  AddTimeTrigger(event, "StartTrigger", "the drive is over", end_s);
  AddTimeTrigger(act, "StartTrigger", "at once", 0);
  AddTimeTrigger(act, "StopTrigger", "the act is over", end_s);
}

}  // namespace

std::string ToOpenDrive(const Road& road, const RoadLayout& layout, std::string_view name) {
  const std::vector<Arc> arcs = ArcsOf(road);
  double length_m = 0;
  for (const Arc& arc : arcs) length_m += arc.length_m;

  const XmlDocument document("OpenDRIVE");
  document.root().Add("header",
                      {{"revMajor", 1}, {"revMinor", 6}, {"name", name}, {"vendor", "skidpad"}});
  const XmlElement element =
      document.root().Add("road", {{"name", name},
                                   {"length", length_m},
                                   {"id", 1},
                                   {"junction", -1},
                                   {"rule", layout.driving_side == Side::kLeft ? "LHT" : "RHT"}});
  element.Add("link");
  const XmlElement plan = element.Add("planView");
  double along_m = 0;
  for (const Arc& arc : arcs) {
    const XmlElement geometry = plan.Add("geometry", {{"s", along_m},
                                                      {"x", arc.start.origin.x},
                                                      {"y", arc.start.origin.y},
                                                      {"hdg", Angle(arc.start.forward)},
                                                      {"length", arc.length_m}});
    if (arc.curvature == 0) {
      geometry.Add("line");
    } else {
      geometry.Add("arc", {{"curvature", arc.curvature}});
    }
    along_m += arc.length_m;
  }
  AddPolynomial(element.Add("elevationProfile"), "elevation", "s", 0);
  element.Add("lateralProfile");
  AddLanes(element, layout);
  return document.Text();
}

std::string ToOpenScenario(const Road& road, const Domain& domain, std::string_view name,
                           std::string_view road_file) {
  const Car car = MakeCar(domain.car);
  const double speed_mps = FromKmh(domain.speed_limit_kmh);
  const XmlDocument document("OpenSCENARIO");
  const XmlElement root = document.root();
  // CARLA's ScenarioRunner takes no later version. A fixed date, so that the same road gives the
  // same file.
  root.Add("FileHeader", {{"revMajor", 1},
                          {"revMinor", 0},
                          {"date", "2000-01-01T00:00:00"},
                          {"description", fmt::format("Road {}", name)},
                          {"author", "skidpad"}});
  root.Add("CatalogLocations");
  root.Add("RoadNetwork").Add("LogicFile", {{"filepath", road_file}});
  AddVehicle(root.Add("Entities").Add("ScenarioObject", {{"name", "Ego"}}), car,
             NameOf(domain.car, kCarNames));

  const XmlElement storyboard = root.Add("Storyboard");
  const XmlElement actions =
      storyboard.Add("Init").Add("Actions").Add("Private", {{"entityRef", "Ego"}});
  actions.Add("PrivateAction")
      .Add("TeleportAction")
      .Add("Position")
      .Add("LanePosition", {{"roadId", 1},
                            {"laneId", DrivenLaneId(domain.layout)},
                            {"offset", 0},
                            {"s", StartAlongM(road, car) - car.rear_axle_m}});
  AddSpeedAction(actions, speed_mps);
  const double end_s = std::ceil(10 + 2 * road.length_m() / speed_mps);
  AddStory(storyboard, end_s);
  AddTimeTrigger(storyboard, "StopTrigger", "time is up", end_s);
  return document.Text();
}

}  // namespace skidpad
