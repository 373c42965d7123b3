skidpad_layer(search SOURCES covering_array.cpp evolution_strategy.cpp pareto.cpp USES base)
