/* unit.h: cmocka, after the headers that it needs. */
#pragma once

#include "base/common.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
