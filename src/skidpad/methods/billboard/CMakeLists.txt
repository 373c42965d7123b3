skidpad_layer(billboard
  SOURCES approach.cpp billboard_case.cpp deepbillboard.cpp deepmaneuver.cpp injector.cpp patch.cpp
          patch_source.cpp probe.cpp published_parts.cpp rollout.cpp scenario.cpp technique.cpp
          billboard_attack.cpp billboard_study.cpp billboard_tables.cpp
  USES drivers report)
skidpad_embed(skidpad_billboard scenarios.toml)
