/* parse_expression.c: identifiers, operators, member access and calls.
 *
 * An arrow's parameters are first read as an expression. When `=>` follows, the parser forgets what it learnt from them
 * and reads them again as parameters, inside the arrow's own scope. Converting the expression in place would save that
 * second reading, but would have to move scopes, references and outlines into a function that did not exist yet.
 *
 * How deeply expressions can nest depends on the frames that lie between one level and the next. So whatever follows a
 * first operand is parsed in a function that is kept out of line, and has no frame while that operand is parsed. */
#include "syntax/parser.h"

/* For an `await` that ends at `end`, and cannot be an operator there, but is followed by `next` as if it were one. */
static void reject_misplaced_await(Parser *p, uint32_t end, TokenKind next) {
    if (token_is_identifier_name(next) || next == TOKEN_NUMBER || next == TOKEN_STRING)
        session_fail(p->session, end - (uint32_t)(sizeof "await" - 1), end,
                     "await is only valid in async functions and the top level bodies of modules");
}

void parser_fail_unexpected(Parser *p) {
    const Token *token = &p->lexer.token;
    if (p->await_name_end != 0 && p->await_name_end == p->lexer.previous_end)
        reject_misplaced_await(p, p->await_name_end, token->kind);
    switch (token->kind) {
    case TOKEN_END: FAIL(p, "Unexpected end of input");
    case TOKEN_NUMBER:
    case TOKEN_BIGINT: FAIL(p, "Unexpected number");
    case TOKEN_STRING: FAIL(p, "Unexpected string");
    case TOKEN_TEMPLATE: FAIL(p, "Unexpected template string");
    case TOKEN_ESCAPED_RESERVED_WORD: FAIL(p, "Keyword must not contain escaped characters");
    case TOKEN_AWAIT:
    case TOKEN_ENUM: FAIL(p, "Unexpected reserved word");
    default: break;
    }
    if (token_is_strict_reserved(token->kind) && is_strict(p)) FAIL(p, "Unexpected strict mode reserved word");
    if (token_is_identifier(token->kind) || token->kind == TOKEN_PRIVATE_NAME)
        FAIL(p, "Unexpected identifier '%s'", quote(p, token->name));
    FAIL(p, "Unexpected token '%s'", token_text(token->kind));
}

void identifier_check(Parser *p, const Word *name, uint32_t start, uint32_t end) {
    const Function *function = p->function;
    TokenKind keyword = name->keyword;
    if (keyword == TOKEN_AWAIT && p->is_module && !function->await_is_operator && here(p) == start)
        reject_misplaced_await(p, end, lexer_peek(&p->lexer).kind);
    if (keyword == TOKEN_AWAIT && (function->await_is_operator || function->await_is_reserved || p->is_module))
        session_fail(p->session, start, end, "Unexpected reserved word");
    if (keyword == TOKEN_AWAIT) p->await_name_end = end;
    if (token_is_strict_reserved(keyword) && is_strict(p))
        session_fail(p->session, start, end, "Unexpected strict mode reserved word");
    if (keyword == TOKEN_YIELD && function->yield_is_operator)
        session_fail(p->session, start, end, "Unexpected identifier 'yield'");
    if (keyword == TOKEN_ARGUMENTS && (function->context & EVAL_NO_ARGUMENTS))
        session_fail(p->session, start, end,
                     "'arguments' is not allowed in class field initializer or static initialization block");
}

Word *parse_identifier(Parser *p) {
    const Token *token = &p->lexer.token;
    if (!token_is_identifier(token->kind)) parser_fail_unexpected(p);
    Word *name = token->name;
    if (name->keyword != TOKEN_IDENTIFIER) identifier_check(p, name, token->start, token->end);
    advance(p);
    return name;
}

/* Each mention of `arguments` counts as an escape until it turns out to be read in a way that cannot leak the object.
 */

static bool is_arguments(const Parser *p, const Node *node) {
    return node->kind == NODE_IDENTIFIER && node->name.word == p->arguments_word;
}

static bool is_member_named(const Node *node, const char *name) {
    return node->kind == NODE_MEMBER && chars_equal(node->right->word->text, chars_from_ascii(name));
}

void arguments_note_read(Parser *p, const Node *node) { p->function->escaping_arguments -= is_arguments(p, node); }

void arguments_note_escape(Parser *p, const Node *member) {
    if (member->kind == NODE_MEMBER || member->kind == NODE_INDEX)
        p->function->escaping_arguments += is_arguments(p, member->left);
}

void cover_error_report(Parser *p) {
    if (p->cover_error.message) FAIL_AT(p, &p->cover_error, "%s", p->cover_error.message);
}

/* Primary expressions */

static Node *parse_spread_or_element(Parser *p) { return at(p, TOKEN_ELLIPSIS) ? parse_spread(p) : parse_element(p); }

/* Consumes the `)` of a list whose elements were allowed to be patterns. */
static void close_possible_parameters(Parser *p, CoverError outer) {
    expect(p, TOKEN_RIGHT_PAREN);
    if (!at(p, TOKEN_ARROW)) cover_error_report(p);
    p->cover_error = outer;
}

static NOINLINE Node *parse_parenthesized(Parser *p) {
    uint32_t start = here(p);
    CoverError outer = p->cover_error;
    p->cover_error.message = NULL;
    NodeList list = {0};
    uint32_t misfit = 0; /* the offset of a token that only parameters may have there */
    advance(p);
    do {
        if (!misfit && (at(p, TOKEN_RIGHT_PAREN) || at(p, TOKEN_ELLIPSIS))) misfit = here(p);
        if (at(p, TOKEN_RIGHT_PAREN)) break;
        node_list_add(&list, parse_spread_or_element(p));
    } while (eat(p, TOKEN_COMMA));
    Node *node = list.count == 1
                     ? list.first
                     : node_with_list(p, node_new(p, NODE_SEQUENCE, list.first ? list.first->start : start), list);
    close_possible_parameters(p, outer);
    if (misfit) {
        if (at(p, TOKEN_ARROW)) return node_new(p, NODE_ELISION, start);
        lexer_seek(&p->lexer, misfit);
        parser_fail_unexpected(p);
    }
    node->is_parenthesized = true;
    return node;
}

/* Fills the `call` member, which need not be that of a NODE_CALL. */
static void parse_arguments(Parser *p, Node *call) {
    CoverError outer = p->cover_error;
    p->cover_error.message = NULL;
    NodeList list = {0};
    advance(p);
    while (!at(p, TOKEN_RIGHT_PAREN)) {
        call->has_spread |= at(p, TOKEN_ELLIPSIS);
        node_list_add(&list, parse_spread_or_element(p));
        if (!eat(p, TOKEN_COMMA) && !at(p, TOKEN_RIGHT_PAREN))
            session_fail(p->session, list.last->start, list.last->end, "missing ) after argument list");
    }
    if (list.count > UINT16_MAX) FAIL_AT(p, list.last, "Too many arguments in function call (only 65535 allowed)");
    close_possible_parameters(p, outer);
    call->call.arguments = list.first;
    call->call.count = list.count;
    node_finish(p, call);
}

static Node *parse_property_name(Parser *p) {
    if (!token_is_identifier_name(current(p))) parser_fail_unexpected(p);
    Node *node = node_new(p, NODE_STRING, here(p));
    node->word = p->lexer.token.name;
    advance(p);
    return node_finish(p, node);
}

static NOINLINE Node *parse_super(Parser *p, bool allows_call) {
    uint32_t start = here(p);
    advance(p);
    bool is_call = at(p, TOKEN_LEFT_PAREN) && allows_call;
    bool is_member = at(p, TOKEN_DOT) || at(p, TOKEN_LEFT_BRACKET);
    if (!(p->function->context & (is_call ? EVAL_SUPER_CALL : is_member ? EVAL_SUPER_PROPERTY : 0)))
        session_fail(p->session, start, p->lexer.previous_end, "'super' keyword unexpected here");
    Node *node = node_new(p, is_call ? NODE_SUPER_CALL : NODE_SUPER_MEMBER, start);
    Node *this = reference_new(p, p->this_word, start), *callee = reference_new(p, p->callee_word, start);
    Node *new_target = NULL, *operand;
    if (is_call) {
        new_target = reference_new(p, p->new_target_word, start);
        parse_arguments(p, node);
        operand = node->call.arguments;
    } else if (eat(p, TOKEN_DOT)) {
        operand = parse_property_name(p);
        node->offset = operand->start;
    } else {
        advance(p);
        operand = parse_nested_expression(p);
        expect(p, TOKEN_RIGHT_BRACKET);
    }
    node->super.operand = operand;
    node->super.this = this;
    node->super.callee = callee;
    node->super.new_target = new_target;
    return node_finish(p, node);
}

static NOINLINE Node *parse_import_expression(Parser *p, bool allows_call) {
    Node *node = node_new(p, NODE_IMPORT, here(p));
    advance(p);
    node_finish(p, node);
    if (eat(p, TOKEN_DOT)) {
        expect(p, TOKEN_META);
        node->kind = NODE_IMPORT_META;
        if (!p->is_module) FAIL_AT(p, node_finish(p, node), "Cannot use 'import.meta' outside a module");
        return node_finish(p, node);
    }
    if (!at(p, TOKEN_LEFT_PAREN) && !p->is_module) FAIL_AT(p, node, "Cannot use import statement outside a module");
    if (!allows_call) FAIL_AT(p, node, "Cannot use new with import");
    expect(p, TOKEN_LEFT_PAREN);
    if (at(p, TOKEN_RIGHT_PAREN)) FAIL(p, "import() requires a specifier");
    node->left = parse_nested_assignment(p);
    if (eat(p, TOKEN_COMMA) && !at(p, TOKEN_RIGHT_PAREN)) {
        node->right = parse_nested_assignment(p);
        eat(p, TOKEN_COMMA);
    }
    expect(p, TOKEN_RIGHT_PAREN);
    return node_finish(p, node);
}

static ALWAYS_INLINE Node *parse_member_or_call(Parser *p, bool allows_call);

static NOINLINE Node *parse_new(Parser *p) {
    session_check_stack(p->session);
    uint32_t start = here(p);
    advance(p);
    if (eat(p, TOKEN_DOT)) {
        expect(p, TOKEN_TARGET);
        Node *node = reference_new(p, p->new_target_word, start);
        if (!(p->function->context & EVAL_NEW_TARGET)) FAIL_AT(p, node, "new.target expression is not allowed here");
        return node;
    }
    Node *node = node_new(p, NODE_NEW, start);
    node->call.callee = parse_member_or_call(p, false);
    if (at(p, TOKEN_LEFT_PAREN))
        parse_arguments(p, node);
    else if (at(p, TOKEN_QUESTION_DOT))
        FAIL(p, "Invalid optional chain from new expression");
    return node_finish(p, node);
}

static NOINLINE Node *parse_keyword_literal(Parser *p, NodeKind kind) {
    Node *node = node_new(p, kind, here(p));
    advance(p);
    return node_finish(p, node);
}

static NOINLINE Node *parse_this(Parser *p) {
    uint32_t start = here(p);
    advance(p);
    return reference_new(p, p->this_word, start);
}

static NOINLINE Node *parse_reference(Parser *p) {
    uint32_t start = here(p);
    Word *name = parse_identifier(p);
    p->function->escaping_arguments += name == p->arguments_word;
    return reference_new(p, name, start);
}

static NOINLINE Node *parse_async_primary(Parser *p) {
    return at_async_function(p) ? parse_function_expression(p) : parse_reference(p);
}

/* Each case is a tail call, so this takes no stack. */
static NOINLINE Node *parse_primary(Parser *p, bool allows_call) {
    switch (current(p)) {
    case TOKEN_NUMBER:
    case TOKEN_BIGINT:
    case TOKEN_STRING: return parse_literal(p);
    case TOKEN_THIS: return parse_this(p);
    case TOKEN_NULL: return parse_keyword_literal(p, NODE_NULL);
    case TOKEN_TRUE: return parse_keyword_literal(p, NODE_TRUE);
    case TOKEN_FALSE: return parse_keyword_literal(p, NODE_FALSE);
    case TOKEN_TEMPLATE: return parse_template(p);
    case TOKEN_SLASH:
    case TOKEN_SLASH_ASSIGN: return parse_regexp(p);
    case TOKEN_LEFT_PAREN: return parse_parenthesized(p);
    case TOKEN_LEFT_BRACKET: return parse_array(p);
    case TOKEN_LEFT_BRACE: return parse_object(p);
    case TOKEN_FUNCTION: return parse_function_expression(p);
    case TOKEN_CLASS: return parse_class_expression(p);
    case TOKEN_NEW: return parse_new(p);
    case TOKEN_SUPER: return parse_super(p, allows_call);
    case TOKEN_IMPORT: return parse_import_expression(p, allows_call);
    case TOKEN_ASYNC: return parse_async_primary(p);
    default: return parse_reference(p);
    }
}

/* Members and calls */

static Node *parse_private_name(Parser *p) {
    uint32_t start = here(p);
    Word *name = p->lexer.token.name;
    advance(p);
    return reference_new(p, name, start);
}

static Node *parse_member_name(Parser *p, Node *object) {
    Node *node = at(p, TOKEN_PRIVATE_NAME) ? node_pair(p, NODE_PRIVATE_MEMBER, object, parse_private_name(p))
                                           : node_pair(p, NODE_MEMBER, object, parse_property_name(p));
    node->offset = node->right->start;
    if (is_arguments(p, object) && is_member_named(node, "length")) arguments_note_read(p, object);
    return node;
}

static Node *parse_index(Parser *p, Node *object) {
    uint32_t offset = here(p);
    advance(p);
    Node *key = parse_nested_expression(p);
    expect(p, TOKEN_RIGHT_BRACKET);
    Node *node = node_pair(p, NODE_INDEX, object, key);
    node->offset = offset;
    arguments_note_read(p, object);
    return node;
}

static Node *parse_call(Parser *p, Node *callee, bool is_optional) {
    Node *node = node_new(p, NODE_CALL, callee->start);
    node->offset = here(p);
    node->call.callee = callee;
    arguments_note_escape(p, callee);
    if (at(p, TOKEN_TEMPLATE)) {
        parse_tagged_template(p, node);
        return node;
    }
    parse_arguments(p, node);
    if (callee->kind == NODE_IDENTIFIER && callee->name.word->keyword == TOKEN_EVAL && !is_optional) {
        node->is_eval = true;
        node->call.context = p->function->context;
        block_note_direct_eval(p);
    } else if (node->call.count == 2 && is_arguments(p, node->call.arguments->next) &&
               is_member_named(callee, "apply")) {
        arguments_note_read(p, node->call.arguments->next);
    }
    return node;
}

/* The members and calls that follow `node`, whose text, with any parentheses, begins at `start`. */
static NOINLINE Node *parse_suffixes(Parser *p, Node *node, uint32_t start, bool allows_call) {
    bool is_chain = false;
    for (;; node->start = start) {
        bool is_optional = allows_call && eat(p, TOKEN_QUESTION_DOT);
        is_chain |= is_optional;
        if (at(p, TOKEN_TEMPLATE) && is_chain) FAIL(p, "Invalid tagged template on optional chain");
        if (at(p, TOKEN_LEFT_BRACKET))
            node = parse_index(p, node);
        else if ((at(p, TOKEN_LEFT_PAREN) && allows_call) || at(p, TOKEN_TEMPLATE))
            node = parse_call(p, node, is_optional);
        else if (is_optional || eat(p, TOKEN_DOT))
            node = parse_member_name(p, node);
        else
            break;
        node->is_optional = is_optional;
    }
    if (!is_chain) return node;
    Node *chain = node_new(p, NODE_CHAIN, start);
    chain->operand = node;
    return node_finish(p, chain);
}

static ALWAYS_INLINE Node *parse_member_or_call(Parser *p, bool allows_call) {
    uint32_t start = here(p);
    return parse_suffixes(p, parse_primary(p, allows_call), start, allows_call);
}

Node *parse_left_hand_side(Parser *p) { return parse_member_or_call(p, true); }

/* Operators */

static void check_delete_operand(Parser *p, const Node *operand) {
    if (operand->kind == NODE_IDENTIFIER && !word_is_pseudo(operand->name.word) && is_strict(p))
        FAIL_AT(p, operand, "Delete of an unqualified identifier in strict mode.");
    if (operand->kind == NODE_CHAIN) operand = operand->operand;
    if (operand->kind == NODE_PRIVATE_MEMBER) FAIL_AT(p, operand, "Private fields can not be deleted");
    arguments_note_escape(p, operand);
}

static NOINLINE Node *parse_postfix(Parser *p, Node *operand) {
    target_check_simple(p, operand, "Invalid left-hand side expression in postfix operation");
    Node *node = node_new(p, NODE_UPDATE, operand->start);
    node->op = current(p);
    node->operand = operand;
    advance(p);
    return node_finish(p, node);
}

static ALWAYS_INLINE Node *parse_update(Parser *p) {
    Node *operand = parse_member_or_call(p, true);
    bool has_postfix = (at(p, TOKEN_INCREMENT) || at(p, TOKEN_DECREMENT)) && !p->lexer.token.follows_newline;
    return has_postfix ? parse_postfix(p, operand) : operand;
}

/* The kind of node that the current token starts if it is a prefix operator, and otherwise NODE_EMPTY. */
static ALWAYS_INLINE NodeKind prefix_kind(const Parser *p) {
    switch (current(p)) {
    case TOKEN_NOT:
    case TOKEN_BIT_NOT:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TYPEOF:
    case TOKEN_VOID:
    case TOKEN_DELETE: return NODE_UNARY;
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT: return NODE_UPDATE;
    case TOKEN_AWAIT: return p->function->await_is_operator ? NODE_AWAIT : NODE_EMPTY;
    default: return NODE_EMPTY;
    }
}

static void finish_prefix(Parser *p, Node *node, Node *operand) {
    node->operand = operand;
    node_finish(p, node);
    if (node->kind == NODE_UPDATE) {
        target_check_simple(p, operand, "Invalid left-hand side expression in prefix operation");
        return;
    }
    if (node->op == TOKEN_DELETE) check_delete_operand(p, operand);
    if (at(p, TOKEN_POWER))
        session_fail(p->session, node->start, p->lexer.token.end,
                     "Unary operator used immediately before exponentiation expression. Parenthesis must be used to "
                     "disambiguate operator precedence");
    if (node->op == TOKEN_MINUS && operand->kind == NODE_NUMBER) {
        node->kind = NODE_NUMBER;
        node->number = -operand->number;
    }
}

/* A run of prefix operators, and their operand. Until it is finished, each points at the one before it. */
static NOINLINE Node *parse_prefixes(Parser *p) {
    Node *innermost = NULL;
    for (NodeKind kind; (kind = prefix_kind(p)) != NODE_EMPTY; advance(p)) {
        Node *node = node_new(p, kind, here(p));
        node->op = current(p);
        node->is_prefix = true;
        node->operand = innermost;
        innermost = node;
        if (kind == NODE_AWAIT) parser_note_await(p);
    }
    Node *operand = parse_update(p);
    while (innermost) {
        Node *node = innermost;
        innermost = node->operand;
        finish_prefix(p, node, operand);
        operand = node;
        session_poll(p->session);
    }
    return operand;
}

enum { PRECEDENCE_BIT_OR = 4, PRECEDENCE_RELATIONAL = 8 };

static unsigned current_precedence(const Parser *p) {
#define PRECEDENCE(name, text, precedence) [TOKEN_##name] = precedence,
    static const uint8_t precedences[TOKEN_COUNT] = {[TOKEN_IN] = PRECEDENCE_RELATIONAL,
                                                     [TOKEN_INSTANCEOF] = PRECEDENCE_RELATIONAL,
                                                     COMPOUNDABLE_TOKENS(PRECEDENCE) COMPARISON_TOKENS(PRECEDENCE)};
    return at(p, TOKEN_IN) && p->forbids_in ? 0 : precedences[current(p)];
}

static Node *parse_binary(Parser *p, unsigned minimum);

/* The operators that follow `left`, which `is_private` if it is a private name. */
static NOINLINE Node *parse_operators(Parser *p, Node *left, unsigned minimum, bool is_private) {
    for (unsigned precedence; (precedence = current_precedence(p)) >= minimum; is_private = false) {
        TokenKind op = current(p);
        uint32_t offset = here(p);
        bool is_logical = token_is_logical(op);
        if (is_logical && left->kind == NODE_LOGICAL && !left->is_parenthesized &&
            (left->op == TOKEN_COALESCE) != (op == TOKEN_COALESCE))
            parser_fail_unexpected(p);
        advance(p);
        Node *right = parse_binary(p, op == TOKEN_COALESCE ? PRECEDENCE_BIT_OR : precedence + (op != TOKEN_POWER));
        left = node_pair(p, is_private ? NODE_PRIVATE_IN : is_logical ? NODE_LOGICAL : NODE_BINARY, left, right);
        left->op = op;
        left->offset = offset;
    }
    return left;
}

static NOINLINE Node *parse_private_in(Parser *p, unsigned minimum) {
    Node *name = parse_private_name(p);
    if (!at(p, TOKEN_IN) || current_precedence(p) < minimum)
        FAIL_AT(p, name, "Unexpected identifier '%s'", quote(p, name->name.word));
    return parse_operators(p, name, minimum, true);
}

/* Operators of at least `minimum` precedence, which is above 0. */
static NOINLINE Node *parse_binary(Parser *p, unsigned minimum) {
    session_check_stack(p->session);
    if (at(p, TOKEN_PRIVATE_NAME)) return parse_private_in(p, minimum);
    Node *left = prefix_kind(p) != NODE_EMPTY ? parse_prefixes(p) : parse_update(p);
    return current_precedence(p) >= minimum ? parse_operators(p, left, minimum, false) : left;
}

static NOINLINE Node *parse_yield(Parser *p) {
    if (p->function->in_parameters) FAIL(p, "Yield expression not allowed in formal parameter");
    Node *node = node_new(p, NODE_YIELD, here(p));
    advance(p);
    if (p->lexer.token.follows_newline) return node_finish(p, node);
    switch (current(p)) {
    case TOKEN_END:
    case TOKEN_RIGHT_PAREN:
    case TOKEN_RIGHT_BRACKET:
    case TOKEN_RIGHT_BRACE:
    case TOKEN_SEMICOLON:
    case TOKEN_COMMA:
    case TOKEN_COLON:
    case TOKEN_IN: break;
    default:
        if (eat(p, TOKEN_STAR)) node->kind = NODE_YIELD_STAR;
        node->operand = parse_assignment(p);
    }
    return node_finish(p, node);
}

static NOINLINE bool at_simple_async_arrow(Parser *p) {
    Token async = p->lexer.token;
    uint32_t previous_end = p->lexer.previous_end;
    advance(p);
    bool is_arrow =
        token_is_identifier(current(p)) && !p->lexer.token.follows_newline && lexer_peek(&p->lexer).kind == TOKEN_ARROW;
    p->lexer.token = async;
    p->lexer.previous_end = previous_end;
    return is_arrow;
}

static bool at_known_arrow(Parser *p) {
    uint32_t start = here(p);
    if (p->is_parsing_again) {
        const Function *function = p->function;
        if (function->next_child == function->outline->children.count) return false;
        const Outline *child = function->outline->children.items[function->next_child];
        return child->start == start && child->kind == FUNCTION_ARROW;
    }
    if (p->known_arrows && (p->known_arrows[start / 8] >> (start % 8) & 1)) return true;
    return at(p, TOKEN_ASYNC) && at_simple_async_arrow(p);
}

/* An arrow with functions among its parameters is read twice only once. Otherwise each level of such nesting would
 * double the work. */
static COLD void remember_arrow(Parser *p, uint32_t start) {
    if (!p->known_arrows) {
        size_t size = p->lexer.source.length / 8 + 1;
        p->known_arrows = __builtin_memset(session_alloc(p->session, &p->session->lasting, size), 0, size);
    }
    p->known_arrows[start / 8] |= 1u << (start % 8);
}

static NOINLINE Node *parse_assigned_value(Parser *p, Node *target) {
    const char *message = "Invalid left-hand side in assignment";
    TokenKind op = current(p);
    uint32_t offset = here(p);
    bool is_logical = op != TOKEN_ASSIGN && token_is_logical(token_without_assignment(op));
    if (is_logical && target->kind == NODE_CALL) FAIL_AT(p, target, "%s", message);
    if (op == TOKEN_ASSIGN)
        target_check(p, target, message);
    else
        target_check_simple(p, target, message);
    cover_error_report(p);
    advance(p);
    Node *node = node_pair(p, NODE_ASSIGN, target, parse_assignment(p));
    node->op = op;
    node->offset = offset;
    if (op == TOKEN_ASSIGN || is_logical) function_infer_from_target(p, node->right, target);
    return node;
}

/* What it takes to read an expression again as an arrow's parameters. */
typedef struct Rewind {
    uint32_t start, reference_count, child_count;
} Rewind;

static Rewind rewind_here(const Parser *p) {
    return (Rewind){here(p), p->references.count, p->function->outline->children.count};
}

static NOINLINE Node *parse_again_as_arrow(Parser *p, Rewind rewind) {
    Outline *outline = p->function->outline;
    if (outline->children.count != rewind.child_count) remember_arrow(p, rewind.start);
    outline->children.count = rewind.child_count;
    p->references.count = rewind.reference_count;
    p->cover_error.message = NULL;
    lexer_seek(&p->lexer, rewind.start);
    return parse_arrow(p);
}

/* The rest of an assignment expression that has begun with `node`, and is no conditional. */
static ALWAYS_INLINE Node *parse_assignment_rest(Parser *p, Node *node, Rewind rewind) {
    if (at(p, TOKEN_ARROW)) return parse_again_as_arrow(p, rewind);
    if (token_is_assignment(current(p))) return parse_assigned_value(p, node);
    if (!node_is_pattern(node)) cover_error_report(p);
    return node;
}

static bool at_yield(const Parser *p) { return at(p, TOKEN_YIELD) && p->function->yield_is_operator; }

/* From the `?`. Conditionals that follow each other's colons take no stack. */
static NOINLINE Node *parse_conditional(Parser *p, Node *test) {
    Node *first = NULL;
    for (Node **link = &first;;) {
        cover_error_report(p);
        advance(p);
        Node *node = *link = node_new(p, NODE_CONDITIONAL, test->start);
        link = &node->branch.otherwise;
        node->branch.test = test;
        node->branch.then = parse_nested_assignment(p);
        expect(p, TOKEN_COLON);
        if (at_yield(p) || at_known_arrow(p)) {
            *link = parse_assignment(p);
            break;
        }
        Rewind rewind = rewind_here(p);
        test = parse_binary(p, 1);
        if (at(p, TOKEN_QUESTION)) continue;
        *link = parse_assignment_rest(p, test, rewind);
        cover_error_report(p);
        break;
    }
    for (Node *node = first; node->kind == NODE_CONDITIONAL && !node->is_parenthesized; node = node->branch.otherwise)
        node_finish(p, node);
    return first;
}

/* An assignment expression. If it is a literal with a cover error, that is kept unless there is an earlier one. */
static Node *parse_assignment_or_pattern(Parser *p) {
    if (at_yield(p)) {
        session_check_stack(p->session);
        return parse_yield(p);
    }
    if (at_known_arrow(p)) return parse_arrow(p);

    Rewind rewind = rewind_here(p);
    CoverError outer = p->cover_error;
    p->cover_error.message = NULL;
    Node *node = parse_binary(p, 1);
    node = at(p, TOKEN_QUESTION) ? parse_conditional(p, node) : parse_assignment_rest(p, node, rewind);
    if (outer.message) p->cover_error = outer;
    return node;
}

Node *parse_assignment(Parser *p) {
    CoverError outer = p->cover_error;
    p->cover_error.message = NULL;
    Node *node = parse_assignment_or_pattern(p);
    cover_error_report(p);
    p->cover_error = outer;
    return node;
}

static Node *parse_sequence_from(Parser *p, Node *first) {
    if (!at(p, TOKEN_COMMA)) return first;
    NodeList list = {first, first, 1};
    while (eat(p, TOKEN_COMMA)) node_list_add(&list, parse_assignment(p));
    return node_with_list(p, node_new(p, NODE_SEQUENCE, first->start), list);
}

Node *parse_expression(Parser *p) { return parse_sequence_from(p, parse_assignment(p)); }

Node *parse_for_expression(Parser *p) { return parse_sequence_from(p, parse_assignment_or_pattern(p)); }

static ALWAYS_INLINE Node *parse_allowing_in(Parser *p, Node *(*parse)(Parser *)) {
    bool forbids_in = p->forbids_in;
    p->forbids_in = false;
    Node *node = parse(p);
    p->forbids_in = forbids_in;
    return node;
}

Node *parse_nested_expression(Parser *p) { return parse_allowing_in(p, parse_expression); }
Node *parse_nested_assignment(Parser *p) { return parse_allowing_in(p, parse_assignment); }
Node *parse_element(Parser *p) { return parse_allowing_in(p, parse_assignment_or_pattern); }
