/* debugger.c: the binding behind mayfly:debugger. */
#include "debug/debug.h"
#include "node/node.h"

static Value make_debugger(Context *cx, UNUSED Args args) { return result_from_object(debug_constructor_new(cx)); }

static const PropertySpec properties[] = {METHOD("makeDebugger", 0, make_debugger)};

const Feature debugger_feature = {
    .name = "debugger",
    MODULES(LIBRARY_MODULE("mayfly/debugger")),
    BINDINGS(BINDING("debugger", properties)),
};
