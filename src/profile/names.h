/* names.h: what profiles call things, found without allocating or running script. The text lies in the heap or in code,
 * so copy it at once. It may be empty. */
#pragma once

#include "vm/exec/script.h"
#include "vm/object/function.h"

Chars name_of_code(const FunctionCode *function);
Chars name_of_function(const Object *function);
/* Its constructor's name, or else its kind's. */
Chars name_of_class(const Object *o);
/* Its sourceURL, or else its path. */
Chars name_of_source(const Source *source);
/* Where tools should say that the function is. */
SourceLocation place_of_script(const Script *script);
