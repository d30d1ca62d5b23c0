/* shortcuts.h: the built-ins that native code does itself, or knows something about. NativeSpec.shortcut names one. */
#pragma once

typedef enum {
    SHORTCUT_NONE,

    /* These are called as usual, but run no script, and change no property, element, variable or buffer. */
    SHORTCUT_QUIET,            /* whatever they are given */
    SHORTCUT_QUIET_PRIMITIVES, /* if every argument is a primitive, and so is `this` */
    SHORTCUT_QUIET_STATIC,     /* if every argument is a primitive */

    SHORTCUT_ARRAY_CONSTRUCTOR,
    SHORTCUT_ARRAY_IS_ARRAY,
    SHORTCUT_ARRAY_POP,
    SHORTCUT_ARRAY_PUSH,
    SHORTCUT_ARRAY_VALUES,
    SHORTCUT_ARRAY_ITERATOR_NEXT,
    SHORTCUT_FUNCTION_APPLY,
    SHORTCUT_FUNCTION_CALL,
    SHORTCUT_HAS_OWN_PROPERTY,
    SHORTCUT_MAP_GET,
    SHORTCUT_MAP_HAS,
    SHORTCUT_MAP_SET,
    SHORTCUT_MAP_SIZE,
    SHORTCUT_SET_ADD,
    SHORTCUT_SET_HAS,
    SHORTCUT_SET_SIZE,
    SHORTCUT_MATH_ABS,
    SHORTCUT_MATH_ATAN2,
    SHORTCUT_MATH_CEIL,
    SHORTCUT_MATH_CLZ32,
    SHORTCUT_MATH_COS,
    SHORTCUT_MATH_EXP,
    SHORTCUT_MATH_FLOOR,
    SHORTCUT_MATH_FROUND,
    SHORTCUT_MATH_IMUL,
    SHORTCUT_MATH_LOG,
    SHORTCUT_MATH_MAX,
    SHORTCUT_MATH_MIN,
    SHORTCUT_MATH_POW,
    SHORTCUT_MATH_ROUND,
    SHORTCUT_MATH_SIN,
    SHORTCUT_MATH_SQRT,
    SHORTCUT_MATH_TRUNC,
    SHORTCUT_STRING_CHAR_AT,
    SHORTCUT_STRING_CHAR_CODE_AT,
    SHORTCUT_STRING_FROM_CHAR_CODE,
    SHORTCUT_TYPED_ARRAY_LENGTH,

    /* The methods of arrays that call a function for each element. */
    SHORTCUT_ARRAY_EVERY,
    SHORTCUT_ARRAY_FILTER,
    SHORTCUT_ARRAY_FIND,
    SHORTCUT_ARRAY_FIND_INDEX,
    SHORTCUT_ARRAY_FOR_EACH,
    SHORTCUT_ARRAY_MAP,
    SHORTCUT_ARRAY_REDUCE,
    SHORTCUT_ARRAY_SOME,
    SHORTCUT_COUNT,
} Shortcut;
