#pragma once

#include "flags.h"

namespace skidpad::app {

// Those that Python can run too. The others take over the process.
std::vector<Command> Commands();

Command TestCommand();
Command DoctorCommand();
Command ConvertCommand();
Command DriveCommand();
Command ReplayCommand();
Command ReportCommand();
Command ShrinkCommand();
Command RegressCommand();
Command EnvelopeCommand();
Command ExportCommand();
Command CollectCommand();
Command WorldCommand();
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
Command MergeCommand();
Command RayJobCommand();
// `all` is read when the command runs.
Command CompletionCommand(const std::vector<Command>& all);
Command TrainDriverCommand();
Command TrainRigaaCommand();
Command TrainPlannerCommand();
Command SbftCommand();
Command ConfirmCommand();
std::vector<Command> ParkingCommands();
std::vector<Command> AssessmentCommands();

}  // namespace skidpad::app
