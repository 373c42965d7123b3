skidpad_layer(report
  SOURCES charts.cpp drive_exhibit.cpp page.cpp results_table.cpp summary.cpp
          svg.cpp
  USES drivers run
  LIBRARIES pantor::inja)
skidpad_embed(skidpad_report page.html page.css page.js table.html)
skidpad_compile_quickly(skidpad_report)
