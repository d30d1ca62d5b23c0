/* ast.h: the syntax tree of one function, with its scopes and variables.
 *
 * The functions inside it appear only as outlines. A pattern uses the nodes of the literal that it looks like:
 * NODE_ARRAY or NODE_OBJECT, with NODE_ASSIGN for a default and NODE_SPREAD for a rest element. Lists are linked
 * through `next`. */
#pragma once

#include "syntax/kinds.h"
#include "syntax/session.h"

typedef struct Node Node;
typedef struct Block Block;

typedef struct Variable {
    Word *name;
    Block *block;
    struct Variable *next;     /* in its block, in order of declaration */
    struct Variable *shadowed; /* while its block is open */
    Node *element;             /* of a private name: its one declaration so far, or NULL after two */
    uint32_t offset;           /* of its latest declaration */
    /* Code at these offsets, and closures made there, run only after it is initialised. */
    uint32_t ready_start, ready_end;
    uint32_t next_write; /* scratch, while references are resolved */
    uint16_t position;   /* of a parameter that is a plain name, plus one */
    BindingKind kind;
    bool is_captured : 1;       /* must live in an environment */
    bool is_external : 1;       /* a script or a sloppy eval binds it outside itself */
    bool is_assigned : 1;       /* somewhere other than a lexical declaration */
    bool is_used_early : 1;     /* perhaps before it is initialised, by its own function */
    bool is_function : 1;       /* a declaration initialises it on entry to its block */
    bool is_plain_function : 1; /* and is neither async nor a generator */
    bool is_annex_b_only : 1;   /* a var that only a function in a block declares */
    /* Set by the compiler, on entry to the block */
    uint16_t index;
    uint32_t binding;
} Variable;

/* A scope. */
struct Block {
    Block *parent;
    Variable *variables, *last_variable;
    Node *functions, *last_function; /* its NODE_FUNCTION_DECLARATIONs, linked through `next_hoisted` */
    uint32_t start, depth;
    uint32_t first_reference, first_candidate; /* the parser's */
    ScopeKind kind;
    bool contains_eval : 1;
    bool has_eval_vars : 1;
    bool has_using : 1, has_await_using : 1;
    bool is_catch_head : 1, is_catch_body : 1;
    uint16_t env_depth; /* set by the compiler, on entry */
};

typedef struct FreeName {
    Word *name;
    bool is_assigned;
} FreeName;

/* What is left of a function once its tree is gone. FunctionCode describes the fields that they share. */
typedef struct Outline {
    Word *name, *display_name;
    STACK(struct Outline *) children;
    STACK(FreeName) free_names;
    STACK(Piece) pieces;
    uint32_t index; /* among its parent's children */
    uint32_t start, end, parameters_start;
    uint16_t length;
    FunctionKind kind;
    bool is_generator, is_async, has_computed_name;
    FunctionTraits traits;
} Outline;

typedef enum __attribute__((packed)) {
    /* Expressions, each with the member of Node that it uses */
    NODE_NUMBER, /* number */
    NODE_STRING, /* word */
    NODE_BIGINT, /* word */
    NODE_NULL,
    NODE_TRUE,
    NODE_FALSE,
    NODE_ELISION,         /* in an array; while parsing, also a list that can only be an arrow's parameters */
    NODE_REGEXP,          /* texts */
    NODE_TEMPLATE,        /* list: a NODE_TEMPLATE_PART, then pairs of an expression and a part */
    NODE_TEMPLATE_PART,   /* texts */
    NODE_TEMPLATE_OBJECT, /* list of parts: the first argument of a tag */
    NODE_IDENTIFIER,      /* name; also `this`, new.target and private names, which are pseudo-variables */
    NODE_IMPORT_META,
    NODE_ARRAY,          /* list */
    NODE_OBJECT,         /* list of NODE_PROPERTY and NODE_SPREAD */
    NODE_PROPERTY,       /* property */
    NODE_SPREAD,         /* operand */
    NODE_FUNCTION,       /* function */
    NODE_CLASS,          /* class */
    NODE_MEMBER,         /* left.right, where right is a NODE_STRING */
    NODE_INDEX,          /* left[right] */
    NODE_PRIVATE_MEMBER, /* left.right, where right is a NODE_IDENTIFIER */
    NODE_SUPER_MEMBER,   /* super: `operand` is the key */
    NODE_SUPER_CALL,     /* super: `operand` is the list of arguments */
    NODE_CALL,           /* call */
    NODE_NEW,            /* call */
    NODE_CHAIN,          /* operand: where a nullish `?.` inside it goes on */
    NODE_IMPORT,         /* import(left, right) */
    NODE_UNARY,          /* op operand */
    NODE_UPDATE,         /* op operand */
    NODE_BINARY,         /* left op right */
    NODE_LOGICAL,        /* left op right */
    NODE_PRIVATE_IN,     /* left in right */
    NODE_CONDITIONAL,    /* branch */
    NODE_ASSIGN,         /* left op right */
    NODE_SEQUENCE,       /* list */
    NODE_YIELD,          /* operand, or NULL */
    NODE_YIELD_STAR,     /* operand */
    NODE_AWAIT,          /* operand */
    /* Statements */
    NODE_EMPTY,
    NODE_EXPRESSION,           /* operand */
    NODE_DECLARATION,          /* list of NODE_DECLARATOR; op is var, let, const or using */
    NODE_DECLARATOR,           /* left = right, or NULL */
    NODE_FUNCTION_DECLARATION, /* function */
    NODE_CLASS_DECLARATION,    /* left = right */
    NODE_BLOCK,                /* scoped */
    NODE_IF,                   /* branch */
    NODE_FOR,                  /* loop; also `while` */
    NODE_DO_WHILE,             /* loop */
    NODE_FOR_IN,               /* loop: `init` is a declaration or a target, and `test` the subject */
    NODE_FOR_OF,               /* likewise */
    NODE_SWITCH,               /* scoped: the body is a list of NODE_CASE */
    NODE_CASE,                 /* scoped: `head` is NULL for the default */
    NODE_WITH,                 /* scoped */
    NODE_LABELLED,             /* operand */
    NODE_BREAK,                /* operand is the statement that it leaves */
    NODE_CONTINUE,             /* operand is the loop */
    NODE_RETURN,               /* operand, or NULL */
    NODE_THROW,                /* operand */
    NODE_TRY,                  /* attempt */
    NODE_CATCH,                /* scoped: `head` is the parameter, or NULL */
    NODE_DEBUGGER,
} NodeKind;

typedef enum __attribute__((packed)) {
    PROPERTY_VALUE,
    PROPERTY_PROTO,
    PROPERTY_METHOD,
    PROPERTY_GETTER,
    PROPERTY_SETTER,
    PROPERTY_FIELD,
} PropertyKind;

typedef struct Class {
    Block *block;      /* of its own name */
    Block *body_block; /* of its private names and computed keys; the same block if it has no heritage */
    Variable *binding, *brand;
    Node *heritage;
    Node *elements; /* NODE_PROPERTY. A field's value is the pseudo-variable that keeps its computed key, or NULL. */
    Outline *constructor, *initializer, *static_initializer;
    bool has_static_brand;
} Class;

struct Node {
    NodeKind kind;
    TokenKind op;
    bool is_parenthesized : 1;
    bool is_optional : 1;     /* a member or a call after `?.` */
    bool is_prefix : 1;       /* an update */
    bool is_await : 1;        /* `for await` and `await using` */
    bool is_assigned : 1;     /* an identifier that is a target */
    bool is_dynamic : 1;      /* an identifier that `with` or eval may intercept within this function */
    bool is_eval : 1;         /* a call that may be a direct eval */
    bool is_tagged : 1;       /* a call that is a tagged template */
    bool has_spread : 1;      /* an array or a call */
    bool ends_with_comma : 1; /* an array or an object */
    bool is_anonymous : 1;    /* a function or a class that takes the name of what it is assigned to */
    bool is_used_in_head : 1; /* a for-in or for-of whose subject can see the loop's bindings */
    uint32_t start, end;
    uint32_t offset; /* of its operator, property name or opening parenthesis; else its start */
    Node *next;
    union {
        double number;
        Word *word;
        Node *operand;
        struct {
            Node *left, *right;
        };
        struct {
            Node *first;
            uint32_t count;
        } list;
        struct {
            Word *first, *second; /* a pattern and its flags, or cooked (perhaps NULL) and raw text */
        } texts;
        struct {
            Word *word;
            Variable *variable;  /* NULL if this function does not declare it */
            uint32_t next_write; /* the offset at which `variable` is next assigned, or UINT32_MAX */
        } name;
        struct {
            Node *key; /* unless computed, a NODE_STRING or a private NODE_IDENTIFIER */
            Node *value;
            PropertyKind kind;
            bool is_computed, is_static;
        } property;
        struct {
            Outline *outline;
            Variable *variable;
            Variable *hoisted; /* the var that a function in a block is also assigned to, or NULL */
            Node *next_hoisted;
        } function;
        Class *class;
        struct {
            Node *callee, *arguments;
            uint32_t count;
            EvalContext context;
        } call;
        struct {
            Node *operand, *this, *callee, *new_target;
        } super;
        struct {
            Node *test, *then, *otherwise;
        } branch;
        struct {
            Block *block;
            Node *init, *test, *update, *body;
        } loop;
        struct {
            Block *block;
            Node *head, *body;
        } scoped;
        struct {
            Node *body, *handler, *finalizer;
        } attempt;
    };
};

static inline bool node_is_pattern(const Node *node) { return node->kind == NODE_ARRAY || node->kind == NODE_OBJECT; }
static inline bool word_is_pseudo(const Word *word) {
    uint16_t first = chars_at(word->text, 0);
    return first == '<' || first == '#';
}
static inline bool variable_is_ready_at(const Variable *variable, uint32_t offset) {
    return offset >= variable->ready_start && offset < variable->ready_end;
}

typedef struct JumpTarget JumpTarget;

typedef struct Function {
    Outline *outline;
    Block *callee_block;    /* NULL unless it binds its own name */
    Block *parameter_block; /* the same as `body_block` unless the parameters contain expressions */
    Block *body_block;
    Node *parameters;
    Node *body; /* statements. An initializer has a NODE_PROPERTY for a field and a NODE_BLOCK for a static block. */
    Node *brand;
    Variable *this, *new_target, *callee, *arguments; /* NULL unless used */
    uint32_t parameter_count;                         /* a rest parameter excluded */
    uint32_t parameters_end, body_start;              /* the offsets of the closing parenthesis and the opening brace */
    uint32_t escaping_arguments;                      /* uses of `arguments` that could observe its mapping */
    bool has_simple_parameters, has_expression_body;

    /* The parser's state */
    struct Function *parent;
    Block *var_block;
    JumpTarget *targets;
    Variable *duplicate_parameter;
    Arena mark;
    uint32_t first_reference;
    uint32_t next_child; /* when parsing again */
    EvalContext context;
    bool in_parameters, has_parameter_expressions;
    bool allows_return, yield_is_operator, await_is_operator, await_is_reserved;
} Function;

typedef struct AttributeSyntax {
    Word *key, *value;
} AttributeSyntax;

typedef struct RequestSyntax {
    Word *specifier;
    AttributeSyntax *attributes; /* sorted by key */
    uint32_t attribute_count, offset;
} RequestSyntax;

/* An import has a local name and a request. An export has one or the other. */
typedef struct EntrySyntax {
    Word *import_name, *export_name, *local_name;
    Variable *variable;
    uint32_t request, offset;
} EntrySyntax;

typedef STACK(EntrySyntax) EntryList;

typedef struct ModuleSyntax {
    STACK(RequestSyntax) requests;
    EntryList imports, local_exports, indirect_exports, star_exports;
    STACK(uint32_t) import_bounds; /* of a snippet: where each import declaration starts, and where it ends */
} ModuleSyntax;
