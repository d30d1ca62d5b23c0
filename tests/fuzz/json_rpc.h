/* json_rpc.h: the natives of the json_rpc target, which reach the parts of `mayfly sandbox` that read what a client
 * sends. */
#pragma once

#include "mayfly.h"

/* readRpcLine(bytes), readRpcValue(json) and writeRpcValue(value). */
mf_native read_rpc_line, read_rpc_value, write_rpc_value;
