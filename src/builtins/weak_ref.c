/* weak_ref.c: WeakRef and FinalizationRegistry. https://tc39.es/ecma262/#sec-managing-memory */
#include "builtins/builtin.h"
#include "vm/heap/weak.h"

#define BAD_TOKEN "Invalid unregisterToken ('%V')"

static Value weak_ref_construct(Context *cx, Args args) {
    Value target = args_get(args, 0);
    Object *prototype;
    CHECK(args_require_new(cx, args));
    if (!value_can_be_weak(target)) return throw_type_error(cx, "WeakRef: invalid target");
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_WEAK_REF_PROTOTYPE));
    return result_from_object((Object *)weak_ref_new(cx, prototype, target));
}

static Value weak_ref_builtin_deref(Context *cx, Args args) {
    Object *ref;
    TRY(ref, args_this_kind(cx, args, KIND_WEAK_REF));
    return weak_ref_deref(cx, (WeakRef *)ref);
}

static Value registry_construct(Context *cx, Args args) {
    Object *prototype;
    CHECK(args_require_new(cx, args));
    if (!value_is_callable(args_get(args, 0)))
        return throw_type_error(cx, "FinalizationRegistry: cleanup must be callable");
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_FINALIZATION_REGISTRY_PROTOTYPE));
    return value_from_object((Object *)registry_new(cx, prototype, value_as_object(args.values[0])));
}

/* https://tc39.es/ecma262/#sec-finalization-registry.prototype.register */
static Value registry_builtin_register(Context *cx, Args args) {
    Value target = args_get(args, 0), held = args_get(args, 1), token = args_get(args, 2);
    Object *registry;
    TRY(registry, args_this_kind(cx, args, KIND_FINALIZATION_REGISTRY));
    if (!value_can_be_weak(target))
        return throw_type_error(cx, "FinalizationRegistry.prototype.register: invalid target");
    if (value_is(target, held))
        return throw_type_error(cx, "FinalizationRegistry.prototype.register: target and holdings must not be same");
    if (!value_is_undefined(token) && !value_can_be_weak(token)) return throw_type_error(cx, BAD_TOKEN, token);
    return result_from_success(registry_register(cx, (Registry *)registry, target, held, token));
}

static Value registry_builtin_unregister(Context *cx, Args args) {
    Value token = args_get(args, 0);
    Object *registry;
    TRY(registry, args_this_kind(cx, args, KIND_FINALIZATION_REGISTRY));
    if (!value_can_be_weak(token)) return throw_type_error(cx, BAD_TOKEN, token);
    return result_from_maybe(registry_unregister(cx, (Registry *)registry, token));
}

static const PropertySpec weak_ref_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_WEAK_REF_PROTOTYPE)};

static const PropertySpec weak_ref_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_WEAK_REF),
    METHOD("deref", 0, weak_ref_builtin_deref),
    TO_STRING_TAG("WeakRef"),
};

static const PropertySpec registry_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_FINALIZATION_REGISTRY_PROTOTYPE)};

static const PropertySpec registry_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_FINALIZATION_REGISTRY),
    METHOD("register", 2, registry_builtin_register),
    METHOD("unregister", 1, registry_builtin_unregister),
    TO_STRING_TAG("FinalizationRegistry"),
};

const IntrinsicSpec weak_ref_constructor_spec = {CONSTRUCTOR("WeakRef", 1, weak_ref_construct),
                                                 PROPERTIES(weak_ref_statics)};
const IntrinsicSpec weak_ref_prototype_spec = {PROPERTIES(weak_ref_methods)};
const IntrinsicSpec finalization_registry_constructor_spec = {
    CONSTRUCTOR("FinalizationRegistry", 1, registry_construct), PROPERTIES(registry_statics)};
const IntrinsicSpec finalization_registry_prototype_spec = {PROPERTIES(registry_methods)};
