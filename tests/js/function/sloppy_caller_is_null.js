print(function () {}.caller, function () {}.arguments); // expect: null null
try { (() => {}).caller; } catch (e) { print(e.name); } // expect: TypeError
