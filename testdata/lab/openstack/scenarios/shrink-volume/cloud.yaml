description: >-
  A volume is made smaller, which plans as an update in place.
