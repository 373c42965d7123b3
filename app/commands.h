#pragma once

#include "flags.h"

namespace skidpad::app {

Command TestCommand();
Command DoctorCommand();
Command DriveCommand();
Command ReplayCommand();
Command ReportCommand();
Command ShrinkCommand();
Command RegressCommand();
Command ExportCommand();
Command CollectCommand();
Command HardenCommand();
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
Command TrainDriverCommand();
Command TrainRigaaCommand();
Command TrainPlannerCommand();
std::vector<Command> ParkingCommands();
std::vector<Command> AssessmentCommands();

}  // namespace skidpad::app
