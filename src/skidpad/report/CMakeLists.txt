skidpad_layer(report SOURCES page.cpp svg.cpp USES run LIBRARIES pantor::inja)
skidpad_embed(skidpad_report page.html page.css page.js)
