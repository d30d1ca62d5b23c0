/* schema.c: the names of the methods and events that lib/internal/inspector has, from which some clients build their
 * API. tests/inspector checks that they agree. */
#include "node/inspector/internal.h"

static const struct {
    const char *name, *commands, *events;
} domains[] = {
    {"Runtime",
     "awaitPromise callFunctionOn compileScript disable discardConsoleEntries enable evaluate getHeapUsage "
     "getExceptionDetails getIsolateId getProperties globalLexicalScopeNames queryObjects releaseObject "
     "releaseObjectGroup "
     "runIfWaitingForDebugger runScript terminateExecution",
     "consoleAPICalled exceptionThrown executionContextCreated executionContextDestroyed"},
    {"Debugger",
     "continueToLocation disable enable evaluateOnCallFrame getPossibleBreakpoints getScriptSource pause "
     "removeBreakpoint "
     "resume searchInContent setAsyncCallStackDepth setBlackboxPatterns setBlackboxedRanges setBreakpoint "
     "setBreakpointByUrl setBreakpointsActive setInstrumentationBreakpoint setPauseOnExceptions setSkipAllPauses "
     "setVariableValue stepInto stepOut stepOver",
     "breakpointResolved paused resumed scriptParsed"},
    {"Profiler", "disable enable setSamplingInterval start stop", ""},
    {"HeapProfiler", "collectGarbage disable enable getHeapObjectId getObjectByHeapObjectId takeHeapSnapshot",
     "addHeapSnapshotChunk reportHeapSnapshotProgress"},
    {"NodeRuntime", "disable enable notifyWhenWaitingForDisconnect", "waitingForDebugger waitingForDisconnect"},
    {"NodeWorker", "detach disable enable sendMessageToWorker",
     "attachedToWorker detachedFromWorker receivedMessageFromWorker"},
};

static void print_names(FILE *out, const char *names) {
    for (size_t size; (size = strcspn(names, " ")) != 0; names += size + (names[size] == ' '))
        fprintf(out, "{\"name\":\"%.*s\"}%s", (int)size, names, names[size] ? "," : "");
}

void schema_print(FILE *out) {
    fputs("{\"version\":{\"major\":\"1\",\"minor\":\"3\"},\"domains\":[", out);
    for (size_t i = 0; i < COUNT_OF(domains); i++) {
        fprintf(out, "%s\n{\"domain\":\"%s\",\"commands\":[", i == 0 ? "" : ",", domains[i].name);
        print_names(out, domains[i].commands);
        fputs("],\"events\":[", out);
        print_names(out, domains[i].events);
        fputs("]}", out);
    }
    fputs("\n]}\n", out);
}
