#include "commands.h"

namespace skidpad::app {

std::vector<Command> Commands() {
  std::vector<Command> commands{TestCommand(),
                                DoctorCommand(),
                                ConvertCommand(),
                                DriveCommand(),
                                ReplayCommand(),
                                ReportCommand(),
                                ShrinkCommand(),
                                RegressCommand(),
                                EnvelopeCommand(),
                                ExportCommand(),
                                CollectCommand(),
                                WorldCommand(),
                                HardenCommand(),
                                RoadsCheckCommand(),
                                RoadsSearchCommand(),
                                RoadsCompeteCommand(),
                                RoadsScoreCommand(),
                                TrainDriverCommand(),
                                TrainRigaaCommand(),
                                TrainSelectorCommand(),
                                SelectCommand(),
                                PrioritizeCommand(),
                                EvaluateCommand(),
                                TrainPlannerCommand(),
                                BillboardAttackCommand(),
                                BillboardStudyCommand()};
  for (const auto& group : {ParkingCommands(), AssessmentCommands()})
    commands.insert(commands.end(), group.begin(), group.end());
  return commands;
}

}  // namespace skidpad::app
