/* parse_literal.c: numbers, strings, regular expressions, templates, arrays, objects and property keys. */
#include "base/number_text.h"
#include "regexp/regexp.h"
#include "syntax/parser.h"

Node *parse_literal(Parser *p) {
    const Token *token = &p->lexer.token;
    if (token->flaw && is_strict(p)) lexer_reject_flaw(&p->lexer, token);
    Node *node = node_new(p,
                          at(p, TOKEN_NUMBER)   ? NODE_NUMBER
                          : at(p, TOKEN_STRING) ? NODE_STRING
                                                : NODE_BIGINT,
                          token->start);
    if (node->kind == NODE_NUMBER)
        node->number = token->number;
    else
        node->word = token->name;
    advance(p);
    return node_finish(p, node);
}

static void check_regexp(Parser *p, Chars pattern, Chars flag_text) {
    RegExpFlags flags;
    if (!regexp_parse_flags(flag_text, &flags)) FAIL(p, "Invalid regular expression flags");
    const char *message;
    switch (regexp_check(pattern, flags, p->session->safepoint, &message)) {
    case REGEXP_SYNTAX_ERROR:
        FAIL(p, "Invalid regular expression: /%s/%s: %s", session_quote(p->session, pattern),
             session_quote(p->session, flag_text), message);
    case REGEXP_TOO_COMPLEX: session_abort(p->session, COMPILE_TOO_DEEP);
    case REGEXP_NO_MEMORY: session_abort(p->session, COMPILE_NO_MEMORY);
    case REGEXP_STOPPED: session_abort(p->session, COMPILE_STOPPED);
    default: break;
    }
}

Node *parse_regexp(Parser *p) {
    Node *node = node_new(p, NODE_REGEXP, here(p));
    Chars pattern, flags;
    lexer_rescan_regexp(&p->lexer, &pattern, &flags);
    if (!p->is_parsing_again) check_regexp(p, pattern, flags);
    node->texts.first = word_intern(p->session, pattern);
    node->texts.second = word_intern(p->session, flags);
    advance(p);
    return node_finish(p, node);
}

/* The two lists are one for a template without a tag. */
static void parse_template_parts(Parser *p, NodeList *parts, NodeList *values) {
    const Token *token = &p->lexer.token;
    bool is_tagged = parts != values;
    for (;;) {
        if (token->flaw && !is_tagged) lexer_reject_flaw(&p->lexer, token);
        Node *part = node_new(p, NODE_TEMPLATE_PART, token->start);
        part->texts.first = token->flaw ? NULL : token->name;
        if (is_tagged) part->texts.second = lexer_raw_template(&p->lexer);
        node_list_add(parts, part);
        bool is_last = token->ends_template;
        advance(p);
        if (is_last) return;
        node_list_add(values, parse_nested_expression(p));
        if (at(p, TOKEN_END)) parser_fail_unexpected(p);
        if (!at(p, TOKEN_RIGHT_BRACE)) FAIL(p, "Missing } in template expression");
        lexer_rescan_template(&p->lexer);
    }
}

Node *parse_template(Parser *p) {
    Node *node = node_new(p, NODE_TEMPLATE, here(p));
    NodeList list = {0};
    parse_template_parts(p, &list, &list);
    return node_with_list(p, node, list);
}

void parse_tagged_template(Parser *p, Node *call) {
    Node *object = node_new(p, NODE_TEMPLATE_OBJECT, here(p));
    NodeList parts = {0}, arguments = {object, object, 1};
    parse_template_parts(p, &parts, &arguments);
    call->is_tagged = true;
    call->call.arguments = node_with_list(p, object, parts);
    call->call.count = arguments.count;
    node_finish(p, call);
}

Node *parse_spread(Parser *p) {
    Node *node = node_new(p, NODE_SPREAD, here(p));
    advance(p);
    node->operand = parse_element(p);
    arguments_note_read(p, node->operand);
    return node_finish(p, node);
}

Node *parse_array(Parser *p) {
    Node *node = node_new(p, NODE_ARRAY, here(p));
    NodeList list = {0};
    advance(p);
    while (!at(p, TOKEN_RIGHT_BRACKET)) {
        if (at(p, TOKEN_ELLIPSIS)) {
            node->has_spread = true;
            node_list_add(&list, parse_spread(p));
        } else {
            node_list_add(&list, at(p, TOKEN_COMMA) ? node_new(p, NODE_ELISION, here(p)) : parse_element(p));
        }
        node->ends_with_comma = !at(p, TOKEN_RIGHT_BRACKET);
        if (node->ends_with_comma) expect(p, TOKEN_COMMA);
    }
    advance(p);
    return node_with_list(p, node, list);
}

void parse_property_key(Parser *p, Node *property, bool allows_private) {
    const Token *token = &p->lexer.token;
    Node *key;
    property->offset = token->start;
    if (eat(p, TOKEN_LEFT_BRACKET)) {
        property->property.is_computed = true;
        key = parse_nested_assignment(p);
        expect(p, TOKEN_RIGHT_BRACKET);
    } else if (at(p, TOKEN_NUMBER) || at(p, TOKEN_BIGINT) || at(p, TOKEN_STRING)) {
        key = parse_literal(p);
        if (key->kind == NODE_NUMBER) {
            NumberText text;
            number_text_shortest(&text, key->number);
            key->word = word_intern_copy(p->session, chars_from_ascii(text.text));
        }
        /* A BigInt in another radix becomes text when it is evaluated. */
        if (key->kind == NODE_BIGINT && key->word->text.length > 1 && chars_at(key->word->text, 0) == '0')
            property->property.is_computed = true;
        else
            key->kind = NODE_STRING;
    } else {
        bool is_private = allows_private && at(p, TOKEN_PRIVATE_NAME);
        if (!is_private && !token_is_identifier_name(token->kind)) parser_fail_unexpected(p);
        key = node_new(p, is_private ? NODE_IDENTIFIER : NODE_STRING, token->start);
        key->word = token->name;
        advance(p);
        node_finish(p, key);
    }
    property->property.key = key;
}

static bool starts_property_key(TokenKind kind) {
    return token_is_identifier_name(kind) || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_STRING ||
           kind == TOKEN_NUMBER || kind == TOKEN_BIGINT || kind == TOKEN_PRIVATE_NAME;
}

Node *parse_property_head(Parser *p, MethodModifiers *modifiers, bool allows_private) {
    Node *property = node_new(p, NODE_PROPERTY, here(p));
    *modifiers = (MethodModifiers){0};
    if (at(p, TOKEN_ASYNC)) {
        Token next = lexer_peek(&p->lexer);
        modifiers->is_async = !next.follows_newline && (next.kind == TOKEN_STAR || starts_property_key(next.kind));
        if (modifiers->is_async) advance(p);
    }
    modifiers->is_generator = eat(p, TOKEN_STAR);
    if (modifiers->is_async || modifiers->is_generator) {
        property->property.kind = PROPERTY_METHOD;
    } else if ((at(p, TOKEN_GET) || at(p, TOKEN_SET)) && starts_property_key(lexer_peek(&p->lexer).kind)) {
        property->property.kind = at(p, TOKEN_GET) ? PROPERTY_GETTER : PROPERTY_SETTER;
        advance(p);
    }
    parse_property_key(p, property, allows_private);
    if (property->property.kind == PROPERTY_VALUE && at(p, TOKEN_LEFT_PAREN)) property->property.kind = PROPERTY_METHOD;
    return property;
}

static void note_cover_error(Parser *p, uint32_t start, uint32_t end, const char *message) {
    if (!p->cover_error.message) p->cover_error = (CoverError){message, start, end};
}

/* The identifier that the key just parsed, a token of `key_kind`, also is. It is neither declared nor referenced yet.
 */
Node *parse_shorthand(Parser *p, const Node *property, TokenKind key_kind) {
    const Node *key = property->property.key;
    if (!token_is_identifier(key_kind)) parser_fail_unexpected(p);
    identifier_check(p, key->word, key->start, key->end);
    return identifier_new(p, key->word, key->start);
}

static Node *parse_shorthand_value(Parser *p, const Node *property, TokenKind key_kind) {
    Node *name = parse_shorthand(p, property, key_kind);
    reference_add(p, (Reference){name->name.word, name, name->start, false});
    p->function->escaping_arguments += name->name.word == p->arguments_word;
    if (!at(p, TOKEN_ASSIGN)) return name;
    note_cover_error(p, here(p), here(p) + 1, "Invalid shorthand property initializer");
    advance(p);
    Node *node = node_pair(p, NODE_ASSIGN, name, parse_nested_assignment(p));
    node->op = TOKEN_ASSIGN;
    function_infer_name(node->right, name->name.word);
    return node;
}

static Node *parse_object_property(Parser *p, bool *has_proto) {
    TokenKind key_kind = current(p);
    MethodModifiers modifiers;
    Node *node = parse_property_head(p, &modifiers, false);
    const Node *key = node->property.key;
    if (node->property.kind != PROPERTY_VALUE) {
        parse_method(p, node, FUNCTION_METHOD, modifiers);
    } else if (!eat(p, TOKEN_COLON)) {
        node->property.value = parse_shorthand_value(p, node, key_kind);
    } else if (!node->property.is_computed && key->word->keyword == TOKEN_PROTO) {
        if (*has_proto)
            note_cover_error(p, key->start, key->end, "Duplicate __proto__ fields are not allowed in object literals");
        *has_proto = true;
        node->property.kind = PROPERTY_PROTO;
        node->property.value = parse_element(p);
    } else {
        node->property.value = parse_element(p);
        function_infer_from_key(node->property.value, node);
    }
    return node_finish(p, node);
}

Node *parse_object(Parser *p) {
    Node *node = node_new(p, NODE_OBJECT, here(p));
    NodeList list = {0};
    bool has_proto = false;
    advance(p);
    while (!at(p, TOKEN_RIGHT_BRACE)) {
        node_list_add(&list, at(p, TOKEN_ELLIPSIS) ? parse_spread(p) : parse_object_property(p, &has_proto));
        node->ends_with_comma = !at(p, TOKEN_RIGHT_BRACE);
        if (node->ends_with_comma) expect(p, TOKEN_COMMA);
    }
    advance(p);
    return node_with_list(p, node, list);
}
