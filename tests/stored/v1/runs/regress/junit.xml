<?xml version="1.0"?>
<testsuites>
  <testsuite name="skidpad regress: dave2" tests="5" failures="0" errors="0" skipped="1">
    <testcase classname="skidpad.road" name="case 000002">
      <skipped message="Known failure: Runs wide in a tight right bend after a left one" />
    </testcase>
    <testcase classname="skidpad.road" name="case 000003" />
    <testcase classname="skidpad.road" name="case 000004" />
    <testcase classname="skidpad.road" name="case 000001" />
    <testcase classname="skidpad.road" name="case 000000" />
  </testsuite>
</testsuites>
