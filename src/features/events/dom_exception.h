/* dom_exception.h: the DOMException class. */
#pragma once

#include "host/library.h"

/* For COMPUTED_PROPERTY. */
Value dom_exception_constructor(Context *cx, const PropertySpec *spec);
