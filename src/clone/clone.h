/* clone.h: structured cloning. https://html.spec.whatwg.org/multipage/structured-data.html
 *
 * A Clone is off-heap, so any worker can read it. Until it is released, the worker that wrote it is charged for it,
 * with the buffers that it holds. Plain objects, arrays, Maps, Sets, Dates, RegExps, errors, wrapped primitives,
 * buffers and views are copied; shared buffers are shared; ArrayBuffers and the host's own objects can be transferred.
 */
#pragma once

#include "vm/object/array.h"

typedef struct Clone Clone;

/* What is left of a host's object on its way to another worker. Exactly one of its callbacks is called. */
typedef struct Transferable {
    Value (*adopt)(Context *cx, struct Transferable *self); /* takes it over, also on failure; runs no script */
    void (*discard)(struct Transferable *self);             /* on any thread */
} Transferable;

typedef struct CloneHost {
    /* Throws a DataCloneError, or what the host has for one. */
    Value (*refuse)(Context *cx, String *message);
    /* Makes an object of a class that clone_describe_class() was told of, from its state. It must trust none of that.
     */
    Value (*revive)(Context *cx, String *module, String *name, Value state);
    /* The rest are optional, together. The name of the object's class if it is one that can be transferred, or NULL. */
    const char *(*transferable_name)(Object *o);
    bool (*is_detached)(Object *o);
    Transferable *(*detach)(Context *cx, Object *o); /* cannot fail, and runs no script */
} CloneHost;

/* `transfers` is a list without holes that no script has, or NULL. Nothing in it is detached unless this succeeds. */
Clone *clone_write(Context *cx, Value value, Array *transfers, const CloneHost *host);
/* Makes the value in the current realm. A clone with transfers can be read once. The host's objects among them are
 * added to `*adopted`, a list that is made if need be; `adopted` may be NULL. Runs no script but lib/'s. */
Value clone_read(Context *cx, Clone *clone, Array **adopted);
/* The bytes that its writer is charged. */
size_t clone_charge(const Clone *clone);
uint32_t clone_transfer_count(const Clone *clone);
/* NULL if that transfer is a buffer, or has been read. */
Transferable *clone_transferred_object(const Clone *clone, uint32_t index);
/* Any thread. Releasing NULL does nothing. */
Clone *clone_retain(Clone *clone);
void clone_release(Clone *clone);

/* For a class whose objects keep their state where cloning cannot see it. With `describe` undefined they are refused.
 * Otherwise it is called with one, and gives the state from which the export `name` of `module` makes the copy.
 * Unless `depart` is undefined, they can be transferred. It is called with one, changes nothing, and gives a list: the
 * state; a function to call once the clone has been written; and the host's objects that are to carry it. */
MUST_USE bool clone_describe_class(Context *cx, Object *prototype, Value describe, Value module, Value name,
                                   Value depart);
/* Makes cloning a plain object, or transferring any, fail. */
MUST_USE bool clone_forbid_copy(Context *cx, Object *o);
MUST_USE bool clone_forbid_transfer(Context *cx, Object *o);
bool clone_is_transfer_forbidden(Context *cx, Object *o);
