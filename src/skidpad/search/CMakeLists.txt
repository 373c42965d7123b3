skidpad_layer(search SOURCES evolution_strategy.cpp USES base)
