#pragma once

#include "flags.h"

namespace skidpad::app {

Command TestCommand();
Command DoctorCommand();
Command DriveCommand();
Command ReplayCommand();
Command ReportCommand();
Command RoadsCheckCommand();
Command RoadsSearchCommand();
Command BillboardAttackCommand();
Command BillboardStudyCommand();
Command TrainDriverCommand();
Command TrainPlannerCommand();
std::vector<Command> ParkingCommands();
std::vector<Command> AssessmentCommands();

}  // namespace skidpad::app
