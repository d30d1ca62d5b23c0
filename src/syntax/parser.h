/* parser.h: the state and the helpers that the files of the recursive-descent parser share. */
#pragma once

#include "syntax/lexer.h"
#include "syntax/parse.h"

/* A use of a name that no closed scope declares. */
typedef struct Reference {
    Word *name;
    Node *node; /* NULL if it comes from an inner function or an eval */
    uint32_t offset;
    bool is_assigned;
} Reference;

struct JumpTarget {
    JumpTarget *outer;
    Node *statement;
    Word *label;         /* NULL for a loop or a switch */
    uint32_t body_start; /* after a label */
};

/* An error unless the literal that holds it turns out to be a pattern. */
typedef struct CoverError {
    const char *message; /* NULL for none */
    uint32_t start, end;
} CoverError;

typedef struct Parser {
    Lexer lexer;
    Session *session;
    Function *function;
    Block *block;
    STACK(Reference) references;
    STACK(Node *) candidates; /* sloppy functions in blocks that may also become vars; NULL once ruled out */
    CoverError cover_error;
    uint8_t *known_arrows;   /* NULL, or a bit for each offset: see parse_assignment() */
    uint32_t await_name_end; /* of the latest `await` that was read as a name, or 0 */
    bool is_module, is_parsing_again;
    bool forbids_in;
    Word *this_word, *new_target_word, *callee_word, *arguments_word;
    ModuleSyntax module;
} Parser;

typedef struct NodeList {
    Node *first, *last;
    uint32_t count;
} NodeList;

static inline void node_list_add(NodeList *list, Node *node) {
    *(list->last ? &list->last->next : &list->first) = node;
    list->last = node;
    list->count++;
}

/* Tokens and errors */

#define FAIL_AT(p, range, ...) session_fail((p)->session, (range)->start, (range)->end, __VA_ARGS__)
#define FAIL(p, ...) FAIL_AT(p, &(p)->lexer.token, __VA_ARGS__)
NORETURN void parser_fail_unexpected(Parser *p);

static inline const char *quote(Parser *p, const Word *word) { return session_quote(p->session, word->text); }
static inline TokenKind current(const Parser *p) { return p->lexer.token.kind; }
static inline uint32_t here(const Parser *p) { return p->lexer.token.start; }
static inline bool at(const Parser *p, TokenKind kind) { return current(p) == kind; }
static inline void advance(Parser *p) { lexer_next(&p->lexer); }
static inline bool eat(Parser *p, TokenKind kind) {
    if (!at(p, kind)) return false;
    advance(p);
    return true;
}
static inline void expect(Parser *p, TokenKind kind) {
    if (!eat(p, kind)) parser_fail_unexpected(p);
}
static inline void expect_semicolon(Parser *p) {
    if (!eat(p, TOKEN_SEMICOLON) && !p->lexer.token.follows_newline && !at(p, TOKEN_RIGHT_BRACE) && !at(p, TOKEN_END))
        parser_fail_unexpected(p);
}
static inline bool is_strict(const Parser *p) { return p->function->context & EVAL_STRICT; }
static inline bool at_async_function(Parser *p) {
    if (!at(p, TOKEN_ASYNC)) return false;
    Token next = lexer_peek(&p->lexer);
    return next.kind == TOKEN_FUNCTION && !next.follows_newline;
}

/* Nodes */

static inline Node *node_new(Parser *p, NodeKind kind, uint32_t start) {
    Node *node = session_alloc(p->session, &p->session->tree, sizeof *node);
    *node = (Node){.kind = kind, .start = start, .end = start, .offset = start, .loop = {0}};
    return node;
}
/* Ends the node with the token just consumed. */
static inline Node *node_finish(Parser *p, Node *node) {
    node->end = p->lexer.previous_end;
    return node;
}
static inline Node *node_pair(Parser *p, NodeKind kind, Node *left, Node *right) {
    Node *node = node_new(p, kind, left->start);
    node->left = left;
    node->right = right;
    return node_finish(p, node);
}
static inline Node *node_with_list(Parser *p, Node *node, NodeList list) {
    node->list.first = list.first;
    node->list.count = list.count;
    return node_finish(p, node);
}

/* scope.c */

Block *block_open(Parser *p, ScopeKind kind);
void block_close(Parser *p);
/* Adds a variable without looking for conflicts. */
Variable *block_add_variable(Parser *p, Block *block, Word *name, BindingKind kind, uint32_t offset);
/* Declares the NODE_IDENTIFIER, or reports a conflict. */
Variable *block_declare(Parser *p, Node *identifier, BindingKind kind);
void block_declare_function(Parser *p, Node *identifier, Node *declaration);
Node *identifier_new(Parser *p, Word *name, uint32_t start);
/* A NODE_IDENTIFIER that is resolved as its scopes close. */
Node *reference_new(Parser *p, Word *name, uint32_t start);
void reference_add(Parser *p, Reference reference);
void block_note_direct_eval(Parser *p);
void block_note_inner_eval(Parser *p);
/* Moves what is unresolved in the function just closed to its outline, leaving one reference to each name. */
void references_outline(Parser *p, Function *function);

/* parse_expression.c */

Node *parse_expression(Parser *p);
/* As parse_expression(), with `in` allowed whatever surrounds it. */
Node *parse_nested_expression(Parser *p);
Node *parse_assignment(Parser *p);
Node *parse_nested_assignment(Parser *p);
/* As parse_nested_assignment(), but a literal that only a pattern could be leaves `cover_error` set. */
Node *parse_element(Parser *p);
/* The expression after `for (`, which may leave `cover_error` set likewise. */
Node *parse_for_expression(Parser *p);
Node *parse_left_hand_side(Parser *p);
void cover_error_report(Parser *p);
/* Consumes an identifier that may be used here. */
Word *parse_identifier(Parser *p);
void identifier_check(Parser *p, const Word *name, uint32_t start, uint32_t end);
void arguments_note_read(Parser *p, const Node *node);
void arguments_note_escape(Parser *p, const Node *member);

/* parse_literal.c */

Node *parse_literal(Parser *p); /* a number, a BigInt or a string */
Node *parse_regexp(Parser *p);
Node *parse_template(Parser *p);
void parse_tagged_template(Parser *p, Node *call);
Node *parse_spread(Parser *p);
Node *parse_array(Parser *p);
Node *parse_object(Parser *p);
Node *parse_shorthand(Parser *p, const Node *property, TokenKind key_kind);

typedef struct MethodModifiers {
    bool is_async, is_generator;
} MethodModifiers;

/* Any modifiers and the key. The kind is PROPERTY_VALUE unless a modifier says otherwise. */
Node *parse_property_head(Parser *p, MethodModifiers *modifiers, bool allows_private);
void parse_property_key(Parser *p, Node *property, bool allows_private);

/* parse_pattern.c */

/* Checks an expression that is assigned to, which may be a call in sloppy code. */
void target_check_simple(Parser *p, Node *node, const char *message);
/* Likewise, but it may also be a literal to be read as a pattern. */
void target_check(Parser *p, Node *node, const char *message);
Node *parse_binding_identifier(Parser *p);
void binding_name_check_strict(Parser *p, const Word *name, uint32_t start);
Node *parse_binding_target(Parser *p, BindingKind kind);
/* A target and any default. */
Node *parse_binding_element(Parser *p, BindingKind kind);
/* Marks the variables that the current block has gained since `previous` as initialised from here on. */
void bindings_become_ready(Parser *p, Variable *previous);

/* parse_function.c */

/* Adds a child to the current function or, when parsing again, gives its next one. */
Outline *outline_next(Parser *p, FunctionKind kind, uint32_t start);
/* When parsing again: makes the references that the child's text would make. */
void outline_replay(Parser *p, const Outline *outline);
/* Names `value` if it is anonymous. */
void function_infer_name(Node *value, Word *name);
void function_infer_from_key(Node *value, const Node *property);
void function_infer_from_target(Parser *p, Node *value, const Node *target);
Function *function_open(Parser *p, Outline *outline);
void function_close(Parser *p);
Node *parse_function_expression(Parser *p);
/* `default_name` is bound if the function has no name, and is NULL if it needs one. */
Node *parse_function_declaration(Parser *p, Word *default_name);
Node *parse_arrow(Parser *p);
void parse_method(Parser *p, Node *property, FunctionKind kind, MethodModifiers modifiers);
/* From the parameters to the end. Accessors are checked according to `property_kind`. */
Function *parse_function_text(Parser *p, Outline *outline, PropertyKind property_kind);
Function *parse_arrow_text(Parser *p, Outline *outline);
void parse_directives(Parser *p, NodeList *list);
void parse_function_body(Parser *p, TokenKind closer);

/* parse_class.c */

Node *parse_class_expression(Parser *p);
Node *parse_class_declaration(Parser *p, Word *default_name);
Function *parse_initializer_again(Parser *p, Outline *outline);

/* parse_statement.c */

Node *parse_statement_list_item(Parser *p);
void parse_statement_list(Parser *p, NodeList *list, TokenKind closer);
Node *parse_variable_statement(Parser *p);
void parser_note_await(Parser *p);

/* parse_module.c */

Node *parse_module_items(Parser *p);
Node *parse_snippet_items(Parser *p);
