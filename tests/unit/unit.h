/* unit.h: cmocka, after the headers that it needs. */
#pragma once

#include "base/common.h"

#include <setjmp.h>
#include <stdarg.h>

#define SourceLocation CMockaSourceLocation /* the VM has one too */
#include <cmocka.h>
#undef SourceLocation
