# The browser in which the tests open reports. Firefox's package does not declare its libraries.
name: skidpad-browser
channels: [conda-forge, nodefaults]
dependencies:
  - firefox=157.0
  - geckodriver=0.37.1
  - gtk3
  - alsa-lib
  - nss
  - dbus
  - xorg-libxcomposite
  - xorg-libxdamage
  - xorg-libxrandr
  - xorg-libxtst
  - fonts-conda-forge
