/* kinds.h: the facts about bindings, scopes and functions that the parser finds and compiled code keeps. */
#pragma once

#include "base/common.h"

typedef enum {
    BINDING_VAR, /* also a top-level function, and `arguments` */
    BINDING_PARAMETER,
    BINDING_LET, /* also a class, and a function in a block */
    BINDING_CONST,
    BINDING_CATCH,  /* a catch parameter that is a plain name */
    BINDING_CALLEE, /* a function expression's own name */
    BINDING_IMPORT, /* by name; the VM fills the slot. A namespace import is a BINDING_CONST that the VM fills. */
    BINDING_PSEUDO, /* <this>, <new.target>, <callee>, <vars>, a private name, or another name that starts with < */
} BindingKind;

typedef enum {
    SCOPE_BLOCK,      /* also a loop head, a catch clause, a class and the lexical scope of a script or an eval */
    SCOPE_FUNCTION,   /* holds a function's (or a strict eval's) vars, and perhaps its parameters and top-level lets */
    SCOPE_PARAMETERS, /* holds the parameters when they contain expressions */
    SCOPE_MODULE,     /* always scopes[0] of a module, and always has an environment, which the VM makes when linking */
    SCOPE_WITH,
} ScopeKind;

typedef enum {
    FUNCTION_NORMAL, /* a declaration or an expression */
    FUNCTION_ARROW,
    FUNCTION_METHOD, /* also an accessor */
    FUNCTION_BASE_CONSTRUCTOR,
    FUNCTION_DERIVED_CONSTRUCTOR,
    FUNCTION_INITIALIZER, /* a class's fields or static blocks */
    FUNCTION_SCRIPT,
    FUNCTION_EVAL,
    FUNCTION_MODULE,
} FunctionKind;

/* One field or static block of a FUNCTION_INITIALIZER. It starts at a literal key, at the bracket that closes a
 * computed one, or at a block's opening brace. */
typedef struct Piece {
    uint32_t start, end;
} Piece;

/* What it takes to skip a function's text, or to parse it on its own. */
typedef struct FunctionTraits {
    uint32_t body_end;
    uint8_t context; /* the EvalContext inside it */
    bool binds_own_name : 1;
    bool binds_this : 1; /* all but arrows and direct evals */
    bool allows_in : 1;  /* in an arrow's expression body */
    bool contains_eval : 1;
    bool uses_home : 1;
    bool is_default_constructor : 1;
    bool has_fields : 1; /* a constructor whose class has an initializer for instances */
    bool is_static : 1;  /* an initializer of the class itself */
    bool adds_brand : 1; /* an initializer whose class has private methods */
} FunctionTraits;
