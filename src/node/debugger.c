/* debugger.c: the binding behind mayfly:debugger. */
#include "debug/debug.h"
#include "node/node.h"

static Value make_debugger(Context *cx, UNUSED Args args) { return result_from_object(debug_constructor_new(cx)); }

static const PropertySpec properties[] = {METHOD("makeDebugger", 0, make_debugger)};
const NodeBinding debugger_binding = {PROPERTIES(properties), .reaches_system = true};
