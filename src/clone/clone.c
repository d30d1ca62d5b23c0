/* clone.c: a Clone's lifetime, and the marks that keep an object from being cloned or transferred. */
#include "clone/format.h"

const CloneErrorType clone_error_types[CLONE_ERROR_TYPE_COUNT] = {
    {"Error", INTRINSIC_ERROR_PROTOTYPE},
    {"EvalError", INTRINSIC_EVAL_ERROR_PROTOTYPE},
    {"RangeError", INTRINSIC_RANGE_ERROR_PROTOTYPE},
    {"ReferenceError", INTRINSIC_REFERENCE_ERROR_PROTOTYPE},
    {"SyntaxError", INTRINSIC_SYNTAX_ERROR_PROTOTYPE},
    {"TypeError", INTRINSIC_TYPE_ERROR_PROTOTYPE},
    {"URIError", INTRINSIC_URI_ERROR_PROTOTYPE},
};

size_t clone_charge(const Clone *clone) { return clone->charge; }
uint32_t clone_transfer_count(const Clone *clone) { return clone->transfer_count; }
Transferable *clone_transferred_object(const Clone *clone, uint32_t index) {
    return clone->attachments.items[index].object;
}

Clone *clone_retain(Clone *clone) {
    atomic_fetch_add_explicit(&clone->references, 1, memory_order_relaxed);
    return clone;
}

void clone_release(Clone *clone) {
    if (!clone || atomic_fetch_sub_explicit(&clone->references, 1, memory_order_acq_rel) != 1) return;
    for (size_t i = 0; i < clone->attachments.count; i++) {
        const Attachment *attachment = &clone->attachments.items[i];
        if (attachment->store) buffer_store_release(attachment->store);
        if (attachment->object) attachment->object->discard(attachment->object);
    }
    VEC_FREE(&clone->attachments);
    if (clone->bytes != clone->own_bytes) mem_free(clone->bytes);
    gc_remove_external(&clone->payer->cx.heap, clone->charge);
    worker_release(clone->payer);
    mem_free(clone);
}

bool clone_forbid_copy(Context *cx, Object *o) {
    return object_put(cx, o, SYMBOL_KEY(uncloneable), VALUE_TRUE, ATTR_WRITABLE);
}

bool clone_forbid_transfer(Context *cx, Object *o) {
    if (object_kind(o) == KIND_ARRAY_BUFFER) ((ArrayBuffer *)o)->is_pinned = true;
    return object_put(cx, o, SYMBOL_KEY(untransferable), VALUE_TRUE, ATTR_WRITABLE);
}

bool clone_is_transfer_forbidden(Context *cx, Object *o) {
    return (object_kind(o) == KIND_ARRAY_BUFFER && ((ArrayBuffer *)o)->is_pinned) ||
           !value_is_hole(object_peek_own(cx, o, SYMBOL_KEY(untransferable)));
}

bool clone_describe_class(Context *cx, Object *prototype, Value describe, Value module, Value name, Value depart) {
    const Value parts[] = {
        [PLATFORM_DESCRIBE] = describe, [PLATFORM_MODULE] = module, [PLATFORM_NAME] = name, [PLATFORM_DEPART] = depart};
    Array *record = array_from_values(cx, parts, COUNT_OF(parts));
    return object_put(cx, prototype, SYMBOL_KEY(platform), value_from_array(record), ATTR_WRITABLE);
}
