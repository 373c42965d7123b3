skidpad_layer(stats SOURCES intervals.cpp regression.cpp USES base)
