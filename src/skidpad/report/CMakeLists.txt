skidpad_layer(report SOURCES drive_exhibit.cpp page.cpp svg.cpp USES drivers run LIBRARIES pantor::inja)
skidpad_embed(skidpad_report page.html page.css page.js)
