/* arguments.h: what a script asks the HTTP client to send. */
#pragma once

#include "features/http_client/client.h"

/* Fills in all but `owner`. Fails unless the request is valid, and the realm may make it. Its texts are in the heap. */
MUST_USE bool args_http_request(Context *cx, Args args, HttpRequest *request);
