/* helpers.h: the C functions that native code calls with values. A helper is as code.h says; a leaf is pure. */
#pragma once

#include "jit/code.h"

/* Each takes what its name says, and declines anything that could run script. */
Helper help_concat, help_add, help_to_string, help_strict_equal, help_loose_equal;
Helper help_order;        /* c is the Opcode */
Helper help_flatten;      /* a */
Helper help_unit_string;  /* for the code unit a */
Helper help_reserve_slot; /* number b, in the object a */
Helper help_make_room;    /* for the element b of the array a, and gives it elements up to that one */
Helper help_trim;         /* the elements of a */
Helper help_look_up, help_put, help_get_keyed, help_has_own;
Helper help_collection_get, help_collection_has, help_collection_put;
Helper help_new_array;  /* of the length a */
Helper help_array_like; /* what a.map() would fill, of the length b */

/* `count` if the value has no case. */
int32_t leaf_switch_index(Value value, int32_t low, int32_t count);
Value leaf_typeof(Value value);
double leaf_remainder(double dividend, double divisor);
int32_t leaf_clamp(double number);
/* Of two numbers of which neither is greater. */
double leaf_max_of_tied(double a, double b);
double leaf_min_of_tied(double a, double b);
