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
Command RoadsCompeteCommand();
Command RoadsScoreCommand();
Command SelectCommand();
Command PrioritizeCommand();
Command TrainSelectorCommand();
Command EvaluateCommand();
Command ServeCommand();
Command BillboardAttackCommand();
Command BillboardStudyCommand();
Command MergeCommand();
Command RayJobCommand();
// `all` is read when the command runs.
Command CompletionCommand(const std::vector<Command>& all);
Command TrainDriverCommand();
Command TrainRigaaCommand();
Command TrainPlannerCommand();
std::vector<Command> ParkingCommands();
std::vector<Command> AssessmentCommands();

}  // namespace skidpad::app
