target_sources(skidpad PRIVATE app/parking_commands.cpp)
target_sources(skidpad_workflows PRIVATE src/skidpad/workflows/parking_kind.cpp)
