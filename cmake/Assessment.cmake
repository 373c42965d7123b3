target_sources(skidpad PRIVATE app/assess.cpp)
target_sources(skidpad_workflows PRIVATE src/skidpad/workflows/assessment_kind.cpp)
