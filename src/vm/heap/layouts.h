/* layouts.h: the references in each kind's struct. Marking, heap snapshots and fields.h all work from these lists.
 *
 * A struct's strong references (Values or cell pointers, which may be 0) come straight after its Cell or Object header.
 * LAYOUT_Struct names them in order, with what a heap snapshot calls each, and then says what follows:
 *
 *   REF(member, "name")        one reference
 *   REFS(member, n, "name")    an array of them
 *   DATA(member)               the first member that is no reference
 *   SPECIAL(member)            a weak or conditional reference, with a case in trace.c and one in fields.c
 *   END()                      nothing, or only an array that VARIABLE_PARTS describes
 *
 * One file that can see the struct says CHECK_LAYOUT(Struct), which does not compile unless the two agree. The test of
 * fields.h does not link unless every struct has that line. */
#pragma once

#include "vm/heap/kinds.h"

/* clang-format off */
#define LAYOUT_String(REF, REFS, DATA, SPECIAL, END) DATA(text)
#define LAYOUT_Symbol(REF, REFS, DATA, SPECIAL, END) REF(description, "name") REF(brand, "brand") REF(method, "method") END()
#define LAYOUT_Shape(REF, REFS, DATA, SPECIAL, END)                                                                     \
    REF(table, "descriptors") REF(prototype, "prototype") REF(realm, "realm") REF(key_cache, "enum_cache")              \
    SPECIAL(transitions)
#define LAYOUT_PropertyTable(REF, REFS, DATA, SPECIAL, END) DATA(capacity)
#define LAYOUT_TransitionTable(REF, REFS, DATA, SPECIAL, END) DATA(capacity)
#define LAYOUT_Accessor(REF, REFS, DATA, SPECIAL, END) REF(getter, "getter") REF(setter, "setter") END()
#define LAYOUT_Env(REF, REFS, DATA, SPECIAL, END) REF(parent, "previous") REF(script, "shared") END()
#define LAYOUT_Source(REF, REFS, DATA, SPECIAL, END)                                                                    \
    REF(reference, "code") REF(name, "name") REF(host, "host") REF(module, "module") REF(introducer, "eval_from")       \
    REF(debug, "debug") DATA(unit)
#define LAYOUT_Script(REF, REFS, DATA, SPECIAL, END)                                                                    \
    REF(debug, "breakpoints") REF(source, "script") REF(data, "data") REF(realm, "realm") REF(links, "links")             \
    DATA(register_count)
#define LAYOUT_LinkTable(REF, REFS, DATA, SPECIAL, END) REF(script, "shared") REF(sibling, "links") DATA(entry)
#define LAYOUT_ScriptData(REF, REFS, DATA, SPECIAL, END) DATA(cache_count)
#define LAYOUT_Realm(REF, REFS, DATA, SPECIAL, END)                                                                     \
    REF(global, "global_object") REF(lexicals, "global_lexicals") REF(jobs, "jobs") REF(debuggers, "debuggers")         \
    REFS(memos, MEMO_COUNT, "memo") DATA(intrinsics)
#define LAYOUT_Module(REF, REFS, DATA, SPECIAL, END)                                                                    \
    REF(realm, "realm") REF(script, "shared") REF(env, "context") REF(requested, "requested_modules")                   \
    REF(export_names, "export_names") REF(evaluator, "evaluator") REF(host, "host") REF(namespace, "namespace")         \
    REF(meta, "import_meta") REF(error, "exception") REF(cycle_root, "cycle_root") REF(promise, "promise")              \
    REF(async_parents, "async_parents") REF(dependents, "dependents") DATA(status)
#define LAYOUT_ImportBinding(REF, REFS, DATA, SPECIAL, END) REF(env, "context") END()
#define LAYOUT_Job(REF, REFS, DATA, SPECIAL, END)                                                                       \
    REF(next, "next") REF(realm, "realm") REF(flow, "flow") REF(data[0], "callback") REF(data[1], "data")               \
    REF(data[2], "data") REF(argument, "argument") DATA(run)
#define LAYOUT_JobQueue(REF, REFS, DATA, SPECIAL, END) REF(first, "first") REF(last, "last") END()
#define LAYOUT_ForIn(REF, REFS, DATA, SPECIAL, END) REF(object, "object") REF(shape, "map") REF(keys, "keys") END()
#define LAYOUT_Disposer(REF, REFS, DATA, SPECIAL, END) REF(resources, "resources") REF(error, "exception") DATA(needs_await)
#define LAYOUT_WeakList(REF, REFS, DATA, SPECIAL, END) DATA(capacity)
#define LAYOUT_Tuple(REF, REFS, DATA, SPECIAL, END) END()

/* Objects */
#define LAYOUT_Object(REF, REFS, DATA, SPECIAL, END) END()
#define LAYOUT_Function(REF, REFS, DATA, SPECIAL, END)                                                                  \
    REF(script, "shared") REF(env, "context") REF(home, "home_object") REF(initializer, "initializer") END()
#define LAYOUT_NativeFunction(REF, REFS, DATA, SPECIAL, END) DATA(spec)
#define LAYOUT_BoundFunction(REF, REFS, DATA, SPECIAL, END)                                                             \
    REF(target, "bound_function") REF(receiver, "bound_this") REF(arguments, "bindings") END()
#define LAYOUT_Array(REF, REFS, DATA, SPECIAL, END) DATA(length)
#define LAYOUT_Proxy(REF, REFS, DATA, SPECIAL, END) REF(target, "target") REF(handler, "handler") END()
#define LAYOUT_PrimitiveObject(REF, REFS, DATA, SPECIAL, END) REF(value, "value") END()
#define LAYOUT_MappedArguments(REF, REFS, DATA, SPECIAL, END) REF(env, "context") REF(slots, "mapping") END()
#define LAYOUT_Namespace(REF, REFS, DATA, SPECIAL, END) REF(bindings, "bindings") REF(names, "names") END()
#define LAYOUT_HostExotic(REF, REFS, DATA, SPECIAL, END) REFS(data, 2, "data") DATA(methods)
#define LAYOUT_Promise(REF, REFS, DATA, SPECIAL, END) REF(result, "result") REF(reactions, "reactions") DATA(state)
#define LAYOUT_Coroutine(REF, REFS, DATA, SPECIAL, END)                                                                 \
    REF(script, "shared") REF(env, "context") REF(promise, "promise") REF(requests, "queue")                            \
    REF(last_request, "queue_end") REF(debug_frames, "debug") REF(registers, "registers") DATA(saved_count)
#define LAYOUT_AsyncFromSyncIterator(REF, REFS, DATA, SPECIAL, END) REF(iterator, "iterator") REF(next, "next") END()
#define LAYOUT_Wrapper(REF, REFS, DATA, SPECIAL, END) REFS(values, 2, "value") DATA(type)
#define LAYOUT_Instance(REF, REFS, DATA, SPECIAL, END) DATA(type)
#define LAYOUT_ArrayBuffer(REF, REFS, DATA, SPECIAL, END) DATA(data)
#define LAYOUT_BufferView(REF, REFS, DATA, SPECIAL, END) REF(buffer, "buffer") DATA(byte_offset)
#define LAYOUT_ArrayIterator(REF, REFS, DATA, SPECIAL, END) REF(target, "target") DATA(index)
#define LAYOUT_Collection(REF, REFS, DATA, SPECIAL, END)                                                                \
    REF(entries, "table") REF(buckets, "buckets") REF(serials, "serials") DATA(serial_base)
#define LAYOUT_CollectionIterator(REF, REFS, DATA, SPECIAL, END) REF(collection, "collection") DATA(cursor)
#define LAYOUT_WeakTable(REF, REFS, DATA, SPECIAL, END) REF(entries, "table") DATA(count)
#define LAYOUT_WeakRef(REF, REFS, DATA, SPECIAL, END) SPECIAL(target)
#define LAYOUT_Registry(REF, REFS, DATA, SPECIAL, END)                                                                  \
    REF(callback, "callback") REF(flow, "flow") REF(records, "records") REF(tokens, "tokens") REF(next_due, "next_due") DATA(used)

/* Objects of src/builtins */
#define LAYOUT_DateObject(REF, REFS, DATA, SPECIAL, END) DATA(time)
#define LAYOUT_RegExpObject(REF, REFS, DATA, SPECIAL, END) REF(source, "source") REF(code, "code") DATA(flags)
#define LAYOUT_RegExpStringIterator(REF, REFS, DATA, SPECIAL, END) REF(regexp, "regexp") REF(subject, "string") DATA(flags)
#define LAYOUT_StringIterator(REF, REFS, DATA, SPECIAL, END) REF(string, "string") DATA(index)
#define LAYOUT_IteratorHelper(REF, REFS, DATA, SPECIAL, END)                                                            \
    REF(source.object, "iterator") REF(source.next, "next") REF(source.done, "done")                                    \
    REF(inner.object, "inner_iterator") REF(inner.next, "inner_next") REF(inner.done, "inner_done")                     \
    REF(argument, "argument") REF(list, "list") REF(zipped, "zipped") DATA(step)
#define LAYOUT_WrappedIterator(REF, REFS, DATA, SPECIAL, END) REF(iterator, "iterator") REF(next, "next") END()
#define LAYOUT_DisposableStack(REF, REFS, DATA, SPECIAL, END) REF(disposer, "disposer") END()

/* Objects of src/debug */
#define LAYOUT_Debugger(REF, REFS, DATA, SPECIAL, END)                                                                  \
    REFS(hooks, 8, "hook") REF(uncaught_hook, "hook") REF(prototypes, "prototypes") REF(debuggees, "debuggees")         \
    REF(mirrors, "mirrors") REF(scripts, "scripts") REF(suspended, "suspended") REF(promises, "promises")               \
    REF(sites, "sites") REF(coverage, "coverage") REF(memory, "memory") DATA(allows_unobserved[0])
#define LAYOUT_DebugMemory(REF, REFS, DATA, SPECIAL, END)                                                               \
    REF(mirror.debugger, "debugger") REF(log, "log") REF(ids, "ids") DATA(id_count)
#define LAYOUT_DebugFrame(REF, REFS, DATA, SPECIAL, END)                                                                \
    REF(mirror.debugger, "debugger") REF(activation, "activation") REF(on_step, "onStep") REF(on_pop, "onPop")          \
    REF(arguments, "arguments") END()
#define LAYOUT_DebugObject(REF, REFS, DATA, SPECIAL, END)                                                               \
    REF(mirror.debugger, "debugger") REF(referent, "referent") REF(next, "next") DATA(compartment)
#define LAYOUT_DebugEnvironment(REF, REFS, DATA, SPECIAL, END) REF(mirror.debugger, "debugger") REF(view, "scope") END()
#define LAYOUT_DebugScript(REF, REFS, DATA, SPECIAL, END) REF(mirror.debugger, "debugger") REF(script, "shared") END()
#define LAYOUT_DebugSource(REF, REFS, DATA, SPECIAL, END)                                                               \
    REF(mirror.debugger, "debugger") REF(source, "script") REF(realm, "realm") END()
#define LAYOUT_DebugArguments(REF, REFS, DATA, SPECIAL, END) REF(frame, "frame") END()

/* The arrays of strong references that end a struct: kind, struct, array, the reference in each item, how many items.
 * An object's slots and elements are not among them, since they need not be inside it. */
#define INTERNAL_VARIABLE_PARTS(X)                                                                                      \
    X(PROPERTY_TABLE, PropertyTable, entries, .key, self->cell.count)                                                   \
    X(ENV, Env, slots, , env_size(self))                                                                                \
    X(SCRIPT_DATA, ScriptData, values, , self->cell.count)                                                              \
    X(TUPLE, Tuple, items, , self->cell.count)
#define OBJECT_VARIABLE_PARTS(X)                                                                                        \
    X(NATIVE_FUNCTION, NativeFunction, data, , self->data_count)                                                        \
    X(INSTANCE, Instance, fields, , self->count)

/* Whether an expression has the type of a reference. */
#define IS_REFERENCE(x) _Generic((x),                                                                                   \
    Value: 1, PropertyKey: 1, Cell *: 1, Object *: 1, String *: 1, Symbol *: 1, Array *: 1, Realm *: 1, Shape *: 1,     \
    struct Tuple *: 1, struct Vector *: 1, struct Resource *: 1, struct PropertyTable *: 1, struct Env *: 1,            \
    struct Script *: 1, struct ScriptData *: 1, struct Source *: 1, struct Module *: 1, struct Job *: 1,                \
    struct JobQueue *: 1, struct Promise *: 1, struct Disposer *: 1, struct ArrayBuffer *: 1, struct Collection *: 1,   \
    struct Buckets *: 1, struct Serials *: 1, struct WeakTable *: 1, struct WeakEntries *: 1, struct Records *: 1,      \
    struct Registry *: 1, struct WeakList *: 1, struct Debugger *: 1, struct DebugMemory *: 1, struct DebugFrame *: 1,  \
    struct DebugObject *: 1, struct Activation *: 1, struct ScopeView *: 1, struct LinkTable *: 1,                      \
    default: 0)

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): each of these is part of an expression */
#define LAYOUT_IGNORE(...)
#define LAYOUT_ADD_ONE(member, name) + 1
#define LAYOUT_ADD_MANY(member, count, name) + (count)
#define REFERENCE_COUNT(Struct)                                                                                         \
    (0 LAYOUT_##Struct(LAYOUT_ADD_ONE, LAYOUT_ADD_MANY, LAYOUT_IGNORE, LAYOUT_IGNORE, LAYOUT_IGNORE))

/* The pieces chain into: header's end == a's start && a is a reference && a's end == b's start && ... */
#define LAYOUT_MEMBER(member) ((Checked *)0)->member
#define LAYOUT_CHECK_REF(member, name)                                                                                  \
    == offsetof(Checked, member) && IS_REFERENCE(LAYOUT_MEMBER(member)) && offsetof(Checked, member) + sizeof(Value)
#define LAYOUT_CHECK_REFS(member, count, name)                                                                          \
    == offsetof(Checked, member) && IS_REFERENCE(LAYOUT_MEMBER(member)[0]) &&                                           \
    sizeof LAYOUT_MEMBER(member) == (count) * sizeof(Value) && offsetof(Checked, member) + (count) * sizeof(Value)
#define LAYOUT_CHECK_DATA(member) == offsetof(Checked, member) && !IS_REFERENCE(LAYOUT_MEMBER(member))
#define LAYOUT_CHECK_SPECIAL(member) == offsetof(Checked, member) && IS_REFERENCE(LAYOUT_MEMBER(member))
#define LAYOUT_CHECK_END() == sizeof(Checked)
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

#define LAYOUT_CHECK(Struct, Header)                                                                                    \
    size_t checked_size_of_##Struct(void) {                                                                             \
        typedef Struct Checked;                                                                                         \
        _Static_assert(sizeof(Header) LAYOUT_##Struct(LAYOUT_CHECK_REF, LAYOUT_CHECK_REFS, LAYOUT_CHECK_DATA,           \
                                                      LAYOUT_CHECK_SPECIAL, LAYOUT_CHECK_END),                          \
                       "LAYOUT_" #Struct " in vm/heap/layouts.h must list the struct's references");                    \
        return sizeof(Checked);                                                                                         \
    }                                                                                                                   \
    size_t checked_size_of_##Struct(void)
#define CHECK_LAYOUT(Struct) LAYOUT_CHECK(Struct, Object)
#define CHECK_INTERNAL_LAYOUT(Struct) LAYOUT_CHECK(Struct, Cell)
/* clang-format on */
