// mayfly:debugger. docs/debugger.md describes the API.
'use strict';

module.exports = { Debugger: binding('debugger').makeDebugger() };
