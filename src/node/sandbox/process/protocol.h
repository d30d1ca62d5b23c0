/* protocol.h: reading one line of JSON-RPC 2.0, as docs/sandbox.md describes it. Nothing here has any effect, and each
 * JsonText points into the line. https://www.jsonrpc.org/specification */
#pragma once

#include "node/sandbox/json_text.h"
#include "node/sandbox/options.h"

#include <limits.h>

typedef enum {
    RPC_RUN_FAILED = 1,
    RPC_WRONG_STATE = 2,
    RPC_NOT_FOUND = 3, /* a package */
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
} RpcCode;

typedef enum {
    MESSAGE_CREATE,
    MESSAGE_RUN,
    MESSAGE_SESSION,
    MESSAGE_CLOSE_SESSION,
    MESSAGE_ABORT,
    MESSAGE_PROBE,
    MESSAGE_ANSWER, /* the client's response to a call of a tool */
} MessageKind;

enum { LONGEST_ID = 256 };

typedef struct Message {
    MessageKind kind;
    JsonText id;     /* a string or a number; absent in a notification, and null if it cannot be told */
    JsonText params; /* an object; in an answer, the result or the error */
    bool is_error;
} Message;

/* Returns 0 or the code of the error. `out->id` is set in either case. */
RpcCode message_read(const char *line, size_t size, Message *out, Problem *problem);

typedef struct CreateParams {
    SandboxOptions options; /* to be freed after a failure too */
    char folder[PATH_MAX];
    JsonText setup; /* a string, or absent */
} CreateParams;

typedef struct RunParams {
    JsonText source, input, session;
    RunLimits limits; /* the caller fills in the defaults */
} RunParams;

MUST_USE bool params_read_create(JsonText params, CreateParams *out, Problem *problem);
MUST_USE bool params_read_run(JsonText params, RunParams *out, Problem *problem);
