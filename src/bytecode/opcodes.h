/* opcodes.h: the instruction set.
 *
 * An instruction is a run of 16-bit units: the opcode, then its operands, which the meanings call a to e.
 *   R  a register                          U  a 16-bit immediate
 *   I  a signed 32-bit immediate           Q  the 64 bits of a double
 *   K  an index into Code.constants (32)   C  an index into Code.cache_keys (32): an inline cache, and its key
 *   J  a signed 32-bit distance in units, from the start of this instruction
 *   L  a 16-bit count, then that many registers      T  a 16-bit count, then that many J
 * Wide operands are in host byte order and need not be aligned. An instruction reads all its operands before it writes,
 * and writes nothing if it throws, so a destination may be a source or a named variable. Every jump that is taken
 * polls, so a loop needs no instruction of its own. The hole is the value of an uninitialised binding. */
#pragma once

#include "base/common.h"

/* Every frame starts with these registers. Parameters follow; missing ones and all other registers are undefined. */
enum {
    REG_CALLEE,
    REG_NEW_TARGET, /* in a generator or an async function, its coroutine instead: there new.target is undefined */
    REG_THIS,       /* as passed; the hole in a derived constructor; the global this or undefined in top-level code */
    REG_FIRST_PARAMETER,
};

typedef enum {
    TYPEOF_UNDEFINED,
    TYPEOF_OBJECT,
    TYPEOF_BOOLEAN,
    TYPEOF_NUMBER,
    TYPEOF_STRING,
    TYPEOF_SYMBOL,
    TYPEOF_BIGINT,
    TYPEOF_FUNCTION
} TypeofResult;

typedef enum {
    ARGUMENTS_UNMAPPED, /* strict code, or parameters that are not simple */
    ARGUMENTS_COPIED,   /* sloppy code that could not observe a mapping: no parameters, or none assigned and `arguments`
                         * used only in `arguments.length`, reads of `arguments[i]`, spread and `f.apply(x, arguments)` */
    ARGUMENTS_MAPPED,   /* aliases Code.parameter_slots of the current environment */
} ArgumentsMode;

typedef enum { METHOD_PLAIN, METHOD_GETTER, METHOD_SETTER } MethodKind;

typedef enum {
    ITERATE_OPAQUE, /* only ITER_* instructions read the three registers, so the VM may keep what it likes there */
    ITERATE_SYNC,   /* the first is the iterator, the second its `next` */
    ITERATE_ASYNC,  /* likewise, for an async iterator or a wrapped sync one */
} IterateMode;

typedef enum { RESUME_NEXT, RESUME_THROW, RESUME_RETURN } ResumeMode;

typedef enum {
    THROWN_CONST_ASSIGNMENT, /* TypeError */
    THROWN_INVALID_TARGET,   /* ReferenceError: assignment to a call */
    THROWN_DELETE_SUPER,     /* ReferenceError */
    THROWN_NO_THROW_METHOD,  /* TypeError: the iterator under yield* has no `throw` */
} ThrownError;

/* clang-format off */
#define OPCODES(X)                                                                                                     \
    /* Values */                                                                                                       \
    X(NOP,               _,_,_,_,_, "nothing: holds a step point")                                                     \
    X(MOVE,              R,R,_,_,_, "a = b")                                                                           \
    X(LOAD_UNDEFINED,    R,_,_,_,_, "a = undefined")                                                                   \
    X(LOAD_NULL,         R,_,_,_,_, "a = null")                                                                        \
    X(LOAD_TRUE,         R,_,_,_,_, "a = true")                                                                        \
    X(LOAD_FALSE,        R,_,_,_,_, "a = false")                                                                       \
    X(LOAD_HOLE,         R,_,_,_,_, "a = the hole")                                                                    \
    X(LOAD_INT,          R,I,_,_,_, "a = b")                                                                           \
    X(LOAD_DOUBLE,       R,Q,_,_,_, "a = b, which is no int32 and no NaN")                                             \
    X(LOAD_NAN,          R,_,_,_,_, "a = NaN")                                                                         \
    X(LOAD_CONST,        R,K,_,_,_, "a = the string, BigInt or template object b")                                     \
    /* Operators */                                                                                                    \
    X(ADD,               R,R,R,_,_, "a = b + c")                                                                       \
    X(SUB,               R,R,R,_,_, "a = b - c")                                                                       \
    X(MUL,               R,R,R,_,_, "a = b * c")                                                                       \
    X(DIV,               R,R,R,_,_, "a = b / c")                                                                       \
    X(MOD,               R,R,R,_,_, "a = b % c")                                                                       \
    X(POW,               R,R,R,_,_, "a = b ** c")                                                                      \
    X(AND,               R,R,R,_,_, "a = b & c")                                                                       \
    X(OR,                R,R,R,_,_, "a = b | c")                                                                       \
    X(XOR,               R,R,R,_,_, "a = b ^ c")                                                                       \
    X(SHL,               R,R,R,_,_, "a = b << c")                                                                      \
    X(SAR,               R,R,R,_,_, "a = b >> c")                                                                      \
    X(SHR,               R,R,R,_,_, "a = b >>> c")                                                                     \
    X(ADD_INT,           R,R,I,_,_, "a = b + c")                                                                       \
    X(SUB_INT,           R,R,I,_,_, "a = b - c")                                                                       \
    X(MUL_INT,           R,R,I,_,_, "a = b * c")                                                                       \
    X(AND_INT,           R,R,I,_,_, "a = b & c")                                                                       \
    X(OR_INT,            R,R,I,_,_, "a = b | c")                                                                       \
    X(XOR_INT,           R,R,I,_,_, "a = b ^ c")                                                                       \
    X(SHL_INT,           R,R,I,_,_, "a = b << c")                                                                      \
    X(SAR_INT,           R,R,I,_,_, "a = b >> c")                                                                      \
    X(SHR_INT,           R,R,I,_,_, "a = b >>> c")                                                                     \
    X(LT,                R,R,R,_,_, "a = b < c")                                                                       \
    X(LE,                R,R,R,_,_, "a = b <= c")                                                                      \
    X(GT,                R,R,R,_,_, "a = b > c")                                                                       \
    X(GE,                R,R,R,_,_, "a = b >= c")                                                                      \
    X(EQ,                R,R,R,_,_, "a = b == c")                                                                      \
    X(NE,                R,R,R,_,_, "a = b != c")                                                                      \
    X(STRICT_EQ,         R,R,R,_,_, "a = b === c")                                                                     \
    X(STRICT_NE,         R,R,R,_,_, "a = b !== c")                                                                     \
    X(INSTANCEOF,        R,R,R,C,_, "a = b instanceof c; the key of d is `prototype`, and d is not shared")            \
    X(IN,                R,R,R,_,_, "a = b in c")                                                                      \
    X(NOT,               R,R,_,_,_, "a = !b")                                                                          \
    X(NEGATE,            R,R,_,_,_, "a = -b")                                                                          \
    X(BIT_NOT,           R,R,_,_,_, "a = ~b")                                                                          \
    X(INC,               R,R,_,_,_, "a = ToNumeric(b) + 1")                                                            \
    X(DEC,               R,R,_,_,_, "a = ToNumeric(b) - 1")                                                            \
    X(POST_INC,          R,R,_,_,_, "a = ToNumeric(b), and b = a + 1; a is not b")                                     \
    X(POST_DEC,          R,R,_,_,_, "a = ToNumeric(b), and b = a - 1; a is not b")                                     \
    X(TYPEOF,            R,R,_,_,_, "a = typeof b")                                                                    \
    X(TO_NUMBER,         R,R,_,_,_, "a = +b")                                                                          \
    X(TO_STRING,         R,R,_,_,_, "a = ToString(b)")                                                                 \
    X(TO_KEY,            R,R,_,_,_, "a = ToPropertyKey(b); numbers may stay numbers")                                  \
    X(CONCAT,            R,L,_,_,_, "a = the strings b, joined")                                                       \
    /* Jumps */                                                                                                        \
    X(JUMP,              J,_,_,_,_, "jump")                                                                            \
    X(JUMP_TRUE,         R,J,_,_,_, "jump if a is truthy")                                                             \
    X(JUMP_FALSE,        R,J,_,_,_, "jump if a is falsy")                                                              \
    X(JUMP_NULLISH,      R,J,_,_,_, "jump if a == null")                                                               \
    X(JUMP_NOT_NULLISH,  R,J,_,_,_, "jump if a != null")                                                               \
    X(JUMP_UNDEFINED,    R,J,_,_,_, "jump if a === undefined")                                                         \
    X(JUMP_NOT_UNDEFINED,R,J,_,_,_, "jump if a !== undefined")                                                         \
    X(JUMP_NULL,         R,J,_,_,_, "jump if a === null")                                                              \
    X(JUMP_NOT_NULL,     R,J,_,_,_, "jump if a !== null")                                                              \
    X(JUMP_LT,           R,R,J,_,_, "jump if a < b")                                                                   \
    X(JUMP_LE,           R,R,J,_,_, "jump if a <= b")                                                                  \
    X(JUMP_GT,           R,R,J,_,_, "jump if a > b")                                                                   \
    X(JUMP_GE,           R,R,J,_,_, "jump if a >= b")                                                                  \
    X(JUMP_NOT_LT,       R,R,J,_,_, "jump unless a < b")                                                               \
    X(JUMP_NOT_LE,       R,R,J,_,_, "jump unless a <= b")                                                              \
    X(JUMP_NOT_GT,       R,R,J,_,_, "jump unless a > b")                                                               \
    X(JUMP_NOT_GE,       R,R,J,_,_, "jump unless a >= b")                                                              \
    X(JUMP_EQ,           R,R,J,_,_, "jump if a == b")                                                                  \
    X(JUMP_NE,           R,R,J,_,_, "jump if a != b")                                                                  \
    X(JUMP_STRICT_EQ,    R,R,J,_,_, "jump if a === b")                                                                 \
    X(JUMP_STRICT_NE,    R,R,J,_,_, "jump if a !== b")                                                                 \
    X(JUMP_LT_INT,       R,I,J,_,_, "jump if a < b")                                                                   \
    X(JUMP_LE_INT,       R,I,J,_,_, "jump if a <= b")                                                                  \
    X(JUMP_GT_INT,       R,I,J,_,_, "jump if a > b")                                                                   \
    X(JUMP_GE_INT,       R,I,J,_,_, "jump if a >= b")                                                                  \
    X(JUMP_NOT_LT_INT,   R,I,J,_,_, "jump unless a < b")                                                               \
    X(JUMP_NOT_LE_INT,   R,I,J,_,_, "jump unless a <= b")                                                              \
    X(JUMP_NOT_GT_INT,   R,I,J,_,_, "jump unless a > b")                                                               \
    X(JUMP_NOT_GE_INT,   R,I,J,_,_, "jump unless a >= b")                                                              \
    X(JUMP_EQ_INT,       R,I,J,_,_, "jump if a == b")                                                                  \
    X(JUMP_NE_INT,       R,I,J,_,_, "jump if a != b")                                                                  \
    X(JUMP_STRICT_EQ_INT,R,I,J,_,_, "jump if a === b")                                                                 \
    X(JUMP_STRICT_NE_INT,R,I,J,_,_, "jump if a !== b")                                                                 \
    X(JUMP_EQ_STRING,    R,K,J,_,_, "jump if a === the string b")                                                      \
    X(JUMP_NE_STRING,    R,K,J,_,_, "jump if a !== the string b")                                                      \
    X(JUMP_TYPEOF,       R,U,J,_,_, "jump if typeof a is the TypeofResult b")                                          \
    X(JUMP_NOT_TYPEOF,   R,U,J,_,_, "jump unless typeof a is the TypeofResult b")                                      \
    X(SWITCH_INT,        R,I,T,_,_, "if a is a number and a - b indexes c, take that jump; otherwise go on")           \
    /* Environments. Depth 0 is the frame's current environment; a function starts in its closure's. */                \
    X(PUSH_ENV,          U,_,_,_,_, "enter a new environment for Code.scopes[a]")                                      \
    X(PUSH_WITH,         U,R,_,_,_, "enter an environment for the SCOPE_WITH a, with ToObject(b) in slot 0")           \
    X(POP_ENV,           _,_,_,_,_, "leave the current environment")                                                   \
    X(COPY_ENV,          _,_,_,_,_, "replace the current environment with a copy, for a loop's next turn")             \
    X(GET_ENV,           R,U,U,_,_, "a = slot c at depth b")                                                           \
    X(GET_ENV_0,         R,U,_,_,_, "a = slot b at depth 0")                                                           \
    X(GET_ENV_1,         R,U,_,_,_, "a = slot b at depth 1")                                                           \
    X(GET_ENV_CHECKED,   R,U,U,K,_, "a = slot c at depth b, but a hole throws as CHECK_INITIALIZED d")                 \
    X(SET_ENV,           U,U,R,_,_, "slot b at depth a = c")                                                           \
    X(GET_IMPORT,        R,U,U,K,_, "a = what the BINDING_IMPORT named d, in slot c at depth b, refers to")            \
    X(CHECK_INITIALIZED, R,K,_,_,_, "a ReferenceError about the name b (which may be <this>) if a is the hole")        \
    X(CHECK_THIS_UNBOUND,R,_,_,_,_, "a ReferenceError unless a is the hole: super() was called twice")                 \
    /* Names that no enclosing scope declares */                                                                       \
    X(GET_GLOBAL,        R,C,_,_,_, "a = the global b")                                                                \
    X(GET_GLOBAL_OR_UNDEFINED, R,C,_,_,_, "likewise, for typeof; b is shared with no GET_GLOBAL")                      \
    X(SET_GLOBAL,        C,R,_,_,_, "the global a = b")                                                                \
    X(INIT_GLOBAL,       K,R,_,_,_, "initialise the global let, const or class named a to b")                          \
    X(DECLARE,           _,_,_,_,_, "check and create Code.declarations; first in a script or a sloppy eval")          \
    X(INIT_DECLARED,     K,R,_,_,_, "bind the DECLARE_FUNCTION named a to b")                                          \
    X(SET_HOISTED,       K,R,_,_,_, "assign b to the DECLARE_BLOCK_FUNCTION named a, unless DECLARE had to skip it")   \
    /* Names that `with` or eval may intercept, and the free names of eval code. Names that start with < or # are   */ \
    /* pseudo-variables, which only scopes can hold.                                                                */ \
    X(FIND_NAME,         R,K,_,_,_, "a = an opaque reference to where the name b is bound, if anywhere")               \
    X(GET_FOUND,         R,R,K,_,_, "a = the value of c at the reference b; an unbound <this> is the global this")     \
    X(GET_FOUND_OR_UNDEFINED, R,R,K,_,_, "likewise, for typeof")                                                       \
    X(SET_FOUND,         R,K,R,_,_, "assign c to b at the reference a")                                                \
    X(BIND_FOUND_THIS,   R,R,_,_,_, "initialise <this> at the reference a to b, or throw as CHECK_THIS_UNBOUND")       \
    X(FOUND_RECEIVER,    R,R,_,_,_, "a = `this` for a call through the reference b")                                   \
    X(DELETE_NAME,       R,K,_,_,_, "a = delete b, searching as FIND_NAME does")                                       \
    /* Properties. A cache's key is never an array index. Strictness is the function's; see ENTER_STRICT. */           \
    X(GET_NAMED,         R,R,C,_,_, "a = b.c")                                                                         \
    X(GET_METHOD,        R,R,C,_,_, "a = b.c, expecting to find it on a prototype")                                    \
    X(GET_LENGTH,        R,R,C,_,_, "a = b.length")                                                                    \
    X(SET_NAMED,         R,C,R,_,_, "a.b = c")                                                                         \
    X(GET_KEYED,         R,R,R,_,_, "a = b[c]")                                                                        \
    X(GET_INDEX,         R,R,U,_,_, "a = b[c]")                                                                        \
    X(SET_KEYED,         R,R,R,_,_, "a[b] = c")                                                                        \
    X(TO_KEY_OF,         R,R,R,_,_, "a TypeError if b is nullish, else as TO_KEY a, c: for b[c] op= x and b[c]++")     \
    X(DELETE,            R,R,R,_,_, "a = delete b[c]")                                                                 \
    X(ENTER_STRICT,      _,_,_,_,_, "the next instruction is strict, in a class's heritage or keys in sloppy code")    \
    X(SUPER_BASE,        R,R,_,_,_, "a = the prototype of the home object of the function b")                          \
    X(GET_SUPER,         R,R,R,R,_, "a = b[c], with the receiver d")                                                   \
    X(SET_SUPER,         R,R,R,R,_, "a[b] = c, with the receiver d")                                                   \
    /* Literals and classes */                                                                                         \
    X(NEW_OBJECT,        R,U,_,_,_, "a = {}, with room for b properties")                                              \
    X(OBJECT_LITERAL,    R,C,L,_,_, "a = an object with the values c; the key of b is a CONSTANT_KEYS (1 to 64)")      \
    X(DEFINE_NAMED,      R,C,R,_,_, "CreateDataPropertyOrThrow(a, b, c)")                                              \
    X(DEFINE_KEYED,      R,R,R,_,_, "CreateDataPropertyOrThrow(a, b, c)")                                              \
    X(DEFINE_METHOD,     R,R,R,U,U, "define a[b] by c as MethodKind d, enumerable if e; sets c's home, and its name if computed") \
    X(SET_PROTO,         R,R,_,_,_, "__proto__: b, in the literal a")                                                  \
    X(COPY_PROPERTIES,   R,R,L,_,_, "CopyDataProperties(a, b), less the keys c")                                       \
    X(CHECK_DESTRUCTURABLE, R,_,_,_,_, "a TypeError if a is nullish")                                                  \
    X(NEW_ARRAY,         R,L,_,_,_, "a = [b], in which a hole is an elision")                                          \
    X(ARRAY_APPEND,      R,R,_,_,_, "append b, perhaps a hole, to the new array a")                                    \
    X(ARRAY_SPREAD,      R,R,_,_,_, "append what iterating b gives to the new array a")                                \
    X(NEW_REGEXP,        R,K,_,_,_, "a = a new RegExp for the CONSTANT_REGEXP b")                                      \
    X(CLOSURE,           R,I,_,_,_, "a = a closure of FunctionCode.children[b] over the current environment")          \
    X(SET_HOME,          R,R,_,_,_, "the home object of the function a = b")                                           \
    X(SET_NAME,          R,R,_,_,_, "name the new anonymous function or class a after the key b")                      \
    X(NEW_CLASS,         R,R,I,R,_, "a = the constructor children[c] and b = its prototype, extending d unless a hole") \
    X(SET_INITIALIZER,   R,R,_,_,_, "the function b sets up the fields and the brand of instances of the class a")     \
    X(INIT_FIELDS,       R,R,_,_,_, "call the initializer of the class b, if it has one, on a")                        \
    X(NEW_PRIVATE_NAME,  R,K,_,_,_, "a = a new private name, spelled b; a brand is one too")                           \
    X(PRIVATE_METHOD,    R,R,R,U,_, "the private name a stands for c, as MethodKind d, on objects with the brand b")   \
    X(DEFINE_PRIVATE,    R,R,R,C,_, "add the field or brand b, with the value c, to a; d has no key")                  \
    X(GET_PRIVATE,       R,R,R,C,_, "a = b.#c, for a field, method or accessor; d has no key")                         \
    X(SET_PRIVATE,       R,R,R,C,_, "a.#b = c; d has no key")                                                          \
    X(HAS_PRIVATE,       R,R,R,_,_, "a = #b in c")                                                                     \
    /* Calls */                                                                                                        \
    X(CALL,              R,R,L,_,_, "a = b(c)")                                                                        \
    X(CALL_METHOD,       R,R,R,L,_, "a = b(d), with c as this")                                                        \
    X(CALL_SPREAD,       R,R,R,R,_, "a = b(the new array d), with c as this")                                          \
    X(CALL_EVAL,         R,R,R,R,U, "as CALL_SPREAD, or a direct eval in the EvalContext e if b is this realm's eval") \
    X(CONSTRUCT,         R,R,R,L,_, "a = Construct(b, d), with c as new.target")                                       \
    X(CONSTRUCT_SPREAD,  R,R,R,R,_, "a = Construct(b, the new array d), with c as new.target")                         \
    X(SUPER_CONSTRUCTOR, R,R,_,_,_, "a = the prototype of the function b")                                             \
    X(RETURN,            R,_,_,_,_, "return a; also ends a generator, an async function or top-level code")            \
    X(RETURN_UNDEFINED,  _,_,_,_,_, "return undefined")                                                                \
    X(RETURN_DERIVED,    R,R,_,_,_, "return a from a derived constructor whose this is b; the caller checks both")     \
    X(COERCE_THIS,       _,_,_,_,_, "make REG_THIS what a sloppy function sees")                                       \
    X(CREATE_ARGUMENTS,  R,U,_,_,_, "a = arguments, in the ArgumentsMode b; before a parameter's register changes")    \
    X(CREATE_REST,       R,_,_,_,_, "a = the arguments beyond Code.parameter_count")                                   \
    X(THROW,             R,_,_,_,_, "throw a")                                                                         \
    X(RETHROW,           R,_,_,_,_, "throw a again, after a finally block or a cleanup")                               \
    X(THROW_ERROR,       U,_,_,_,_, "throw the ThrownError a")                                                         \
    /* Iteration. An iterator takes three consecutive registers. It is done once a step has ended it or thrown. */     \
    X(ITER_OPEN,         R,R,U,_,_, "a = an iterator over b, in the IterateMode c")                                    \
    X(ITER_STEP,         R,R,J,_,_, "a = the next value of the iterator b; if it is done, leave a and jump")           \
    X(ITER_SKIP,         R,_,_,_,_, "step the iterator a, unless it is done, without reading the value")               \
    X(ITER_CLOSE,        R,_,_,_,_, "IteratorClose(a) after a normal completion, unless it is done")                   \
    X(ITER_ABORT,        R,_,_,_,_, "IteratorClose(a), unless it is done, ignoring errors: an exception is under way") \
    X(CHECK_ITER_RESULT, R,_,_,_,_, "a TypeError unless a is an object")                                               \
    X(FOR_IN_OPEN,       R,R,_,_,_, "a = an enumeration of the keys of b, which may be nullish; one register")         \
    X(FOR_IN_NEXT,       R,R,J,_,_, "a = the next key of the enumeration b, or jump")                                  \
    /* Coroutines. Being resumed with an exception throws it at the suspending instruction. */                         \
    /* A sync generator's code ends with a RETURN, where a debugger sees it closed without having started.          */ \
    X(START_ASYNC,       _,_,_,_,_, "first in an async function, or a module with await: makes the promise")           \
    X(START_GENERATOR,   _,_,_,_,_, "after the parameters of a sync or async generator: suspends, and returns it")     \
    X(YIELD,             R,R,J,_,_, "yield b; a = what is sent, and jump if by return(); awaits neither")              \
    X(YIELD_DELEGATED,   R,R,R,_,_, "for yield*: hand out c (if sync, a whole result); a = what is sent, b = its ResumeMode") \
    X(AWAIT,             R,R,_,_,_, "a = await b")                                                                     \
    /* using. However its scope is left: DISPOSE_ERROR if by an exception; DISPOSE_STEP until it jumps, awaiting    */ \
    /* each value and giving a rejection to DISPOSE_ERROR; then DISPOSE_END. Without `await using`, it always jumps. */ \
    X(NEW_DISPOSER,      R,_,_,_,_, "a = an empty stack of resources")                                                 \
    X(ADD_DISPOSABLE,    R,R,U,_,_, "push b on a, for `await using` if c")                                             \
    X(DISPOSE_ERROR,     R,R,_,_,_, "record the exception b in a")                                                     \
    X(DISPOSE_STEP,      R,R,J,_,_, "dispose of what is in b until a is to be awaited; jump when none is left")        \
    X(DISPOSE_END,       R,_,_,_,_, "throw what a has recorded, if anything")                                          \
    /* The host */                                                                                                     \
    X(IMPORT,            R,R,R,_,_, "a = import(b, c)")                                                                \
    X(IMPORT_META,       R,_,_,_,_, "a = import.meta")                                                                 \
    X(DEBUGGER,          _,_,_,_,_, "the debugger statement")                                                          \
    X(TRAP,              _,_,_,_,_, "never compiled: stands over an opcode in a debugger's private copy")
/* clang-format on */

#define OPCODE_ENUM(name, a, b, c, d, e, meaning) OP_##name,
typedef enum { OPCODES(OPCODE_ENUM) OP_COUNT } Opcode;

enum {
    UNITS__ = 0,
    UNITS_R = 1,
    UNITS_U = 1,
    UNITS_L = 1,
    UNITS_T = 1,
    UNITS_I = 2,
    UNITS_K = 2,
    UNITS_C = 2,
    UNITS_J = 2,
    UNITS_Q = 4
};

/* LENGTH_name is an instruction's length in units, less the items of its L or T. */
#define OPCODE_LENGTH(name, a, b, c, d, e, meaning) \
    LENGTH_##name = 1 + UNITS_##a + UNITS_##b + UNITS_##c + UNITS_##d + UNITS_##e,
enum { OPCODES(OPCODE_LENGTH) };

/* The whole length in units of the instruction at `pc`. */
uint32_t instruction_length(const uint16_t *pc);
