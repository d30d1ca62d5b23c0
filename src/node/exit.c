/* exit.c: how a worker of the command ends: by an uncaught error, by process.exit(), or with nothing left to do. */
#include "node/inspector/server.h"
#include "node/modules/loader.h"
#include "vm/exec/stack_trace.h"
#include "vm/worker/interrupt.h"

enum { EXIT_HANDLER_FAILED = 7, EXIT_UNSETTLED_AWAIT = 13 };

/* The source line to show above an error: where it was thrown, or if that is in lib/, where it was made. */
static String *blame(Context *cx, Value error, bool was_thrown) {
    if (!node_is_main(cx)) return ATOM(empty);
    if (was_thrown && cx->throw_script && !cx->throw_script->source->is_hidden) return throw_site_excerpt(cx);
    CallSite site;
    return value_is_object(error) && stack_trace_top(cx, value_as_object(error), &site)
               ? script_excerpt(cx, site.script, site.pc)
               : ATOM(empty);
}

static Value call_reporter(Context *cx, const char *function, Value error, Value promise) {
    String *excerpt;
    TRY(excerpt, blame(cx, error, value_is_undefined(promise)));
    Value shown;
    TRY(shown, loader_map_excerpt(cx, excerpt));
    return library_call(cx, "internal/node/uncaught", function, ARGS(error, shown, promise));
}

bool exit_on_uncaught(Context *cx, Value error, Promise *promise) {
    Value rejected = promise ? value_from_promise(promise) : VALUE_UNDEFINED;
    if (!FAILED(call_reporter(cx, promise ? "onRejection" : "onException", error, rejected))) return true;
    /* A listener has thrown in its turn. If even that cannot be shown, the worker still has to end. */
    if (!error_catch(cx, &error)) return false;
    if (FAILED(call_reporter(cx, "onHandlerError", error, VALUE_UNDEFINED)) && !error_catch(cx, &error)) return false;
    node_worker(cx)->exit.code = EXIT_HANDLER_FAILED;
    return FAIL(false, context_stop(cx, STOP_EXIT));
}

Value exit_now(Context *cx) {
    ExitState *exit = &node_worker(cx)->exit;
    if (!exit->is_under_way) {
        exit->is_under_way = true;
        CHECK(process_emit(cx, "exit", value_from_int(exit->code)));
    }
    CHECK(target_finish(cx));
    return context_stop(cx, STOP_EXIT);
}

static void finish(Context *cx, NodeWorker *node) {
    if (node->exit.awaits_entry && !node->exit.has_code) {
        node->exit.code = EXIT_UNSETTLED_AWAIT;
        if (!node->parent &&
            !loop_settle(cx, !FAILED(library_call(cx, "internal/node/uncaught", "onUnsettledAwait", NO_ARGS))))
            return;
    }
    exit_now(cx);
    if (loop_report(cx)) context_stop(cx, STOP_EXIT);
}

LoopStep exit_next_step(Context *cx, bool has_work) {
    NodeWorker *node = node_worker(cx);
    if (node->base.loop.references != 0) {
        if (has_work) return STEP_ROUND;
        /* The main worker keeps its stack while it has children, lest they take every one and it be unable to hear of
         * their failure. */
        return node->parent || list_is_empty(&node->children) ? STEP_IDLE : STEP_PARK;
    }
    if (!loop_settle(cx, process_emit(cx, "beforeExit", value_from_int(node->exit.code)))) return STEP_END;
    if (node->base.loop.references != 0) return STEP_ROUND;
    finish(cx, node);
    return STEP_END;
}
