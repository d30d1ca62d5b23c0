/* parse_module.c: import and export declarations. */
#include "base/sort.h"
#include "syntax/parser.h"

#include <stdlib.h>

static Word *parse_string(Parser *p) {
    if (!at(p, TOKEN_STRING)) parser_fail_unexpected(p);
    return parse_literal(p)->word;
}

static Word *parse_name_or_string(Parser *p) {
    if (!token_is_identifier_name(current(p))) return parse_string(p);
    Word *name = p->lexer.token.name;
    advance(p);
    return name;
}

static Word *parse_export_name(Parser *p) {
    if (at(p, TOKEN_STRING)) {
        Chars text = p->lexer.token.name->text;
        for (uint32_t i = 0; i < text.length;)
            if (is_surrogate(chars_next_code_point(text, &i)))
                FAIL(p, "Invalid module export name: contains unpaired surrogate");
    }
    return parse_name_or_string(p);
}

/* Requests */

static int compare_attributes(const void *a, const void *b) {
    return chars_compare(((const AttributeSyntax *)a)->key->text, ((const AttributeSyntax *)b)->key->text);
}

static void parse_attributes(Parser *p, RequestSyntax *request) {
    STACK(AttributeSyntax) attributes = {0};
    uint32_t visit = session_new_visit(p->session);
    expect(p, TOKEN_LEFT_BRACE);
    while (!eat(p, TOKEN_RIGHT_BRACE)) {
        Token token = p->lexer.token;
        Word *key = parse_name_or_string(p);
        if (key->visit == visit) FAIL_AT(p, &token, "Import attributes has duplicate key '%s'", quote(p, key));
        key->visit = visit;
        expect(p, TOKEN_COLON);
        Word *value = parse_string(p);
        STACK_PUSH(p->session, &attributes, (AttributeSyntax){key, value});
        if (!at(p, TOKEN_RIGHT_BRACE)) expect(p, TOKEN_COMMA);
    }
    if (!sort_polling(attributes.items, attributes.count, sizeof *attributes.items, compare_attributes,
                      p->session->safepoint))
        session_abort(p->session, COMPILE_STOPPED);
    request->attributes = attributes.items;
    request->attribute_count = attributes.count;
}

static bool requests_are_equal(const RequestSyntax *a, const RequestSyntax *b) {
    if (a->specifier != b->specifier || a->attribute_count != b->attribute_count) return false;
    for (uint32_t i = 0; i < a->attribute_count; i++)
        if (a->attributes[i].key != b->attributes[i].key || a->attributes[i].value != b->attributes[i].value)
            return false;
    return true;
}

/* From the specifier to the end of the declaration. Gives the request to the entries of `list` from `first` on. */
static void parse_request(Parser *p, EntryList *list, uint32_t first) {
    RequestSyntax request = {.offset = here(p)};
    request.specifier = parse_string(p);
    if (eat(p, TOKEN_WITH)) parse_attributes(p, &request);
    expect_semicolon(p);
    uint32_t index = 0;
    while (index < p->module.requests.count && !requests_are_equal(&p->module.requests.items[index], &request)) index++;
    if (index == p->module.requests.count) STACK_PUSH(p->session, &p->module.requests, request);
    for (uint32_t i = first; i < list->count; i++) list->items[i].request = index;
}

/* Imports */

static void parse_import_binding(Parser *p, Word *import_name, uint32_t offset) {
    Variable *variable = block_declare(p, parse_binding_identifier(p), import_name ? BINDING_IMPORT : BINDING_CONST);
    variable->is_captured = true;
    STACK_PUSH(p->session, &p->module.imports,
               (EntrySyntax){
                   .import_name = import_name, .local_name = variable->name, .variable = variable, .offset = offset});
}

static void parse_named_imports(Parser *p) {
    expect(p, TOKEN_LEFT_BRACE);
    while (!eat(p, TOKEN_RIGHT_BRACE)) {
        uint32_t offset = here(p);
        if (token_is_identifier(current(p)) && lexer_peek(&p->lexer).kind != TOKEN_AS) {
            parse_import_binding(p, p->lexer.token.name, offset);
        } else {
            Word *name = parse_export_name(p);
            expect(p, TOKEN_AS);
            parse_import_binding(p, name, offset);
        }
        if (!at(p, TOKEN_RIGHT_BRACE)) expect(p, TOKEN_COMMA);
    }
}

static void parse_import(Parser *p) {
    uint32_t first = p->module.imports.count;
    advance(p);
    if (!at(p, TOKEN_STRING)) {
        bool has_default = token_is_identifier(current(p));
        if (has_default) parse_import_binding(p, word_from_ascii(p->session, "default"), here(p));
        if (!has_default || eat(p, TOKEN_COMMA)) {
            if (eat(p, TOKEN_STAR)) {
                expect(p, TOKEN_AS);
                parse_import_binding(p, NULL, here(p));
            } else {
                parse_named_imports(p);
            }
        }
        expect(p, TOKEN_FROM);
    }
    parse_request(p, &p->module.imports, first);
}

/* Exports */

static void add_export(Parser *p, EntryList *list, EntrySyntax entry) {
    Word *name = entry.export_name;
    if (name->is_exported)
        session_fail(p->session, entry.offset, entry.offset + name->text.length, "Duplicate export of '%s'",
                     quote(p, name));
    name->is_exported = true;
    STACK_PUSH(p->session, list, entry);
}

static void export_local(Parser *p, Word *export_name, Word *local_name, uint32_t offset) {
    add_export(p, &p->module.local_exports,
               (EntrySyntax){.export_name = export_name, .local_name = local_name, .offset = offset});
}

static void export_bound_names(Parser *p, const Node *node) {
    session_check_stack(p->session);
    switch (node->kind) {
    case NODE_IDENTIFIER: export_local(p, node->name.word, node->name.word, node->start); break;
    case NODE_FUNCTION_DECLARATION:
        export_local(p, node->function.variable->name, node->function.variable->name, node->start);
        break;
    case NODE_CLASS_DECLARATION:
    case NODE_DECLARATOR:
    case NODE_ASSIGN: export_bound_names(p, node->left); break;
    case NODE_PROPERTY: export_bound_names(p, node->property.value); break;
    case NODE_SPREAD: export_bound_names(p, node->operand); break;
    case NODE_ELISION: break;
    default:
        for (const Node *item = node->list.first; item; item = item->next) export_bound_names(p, item);
    }
}

static Node *parse_export_default(Parser *p, uint32_t start) {
    Word *export_name = p->lexer.token.name, *local_name = word_from_ascii(p->session, "<default>");
    uint32_t offset = here(p);
    if (export_name->is_exported) FAIL(p, "Duplicate export of 'default'");
    advance(p);
    Node *node;
    if (at(p, TOKEN_FUNCTION) || at_async_function(p)) {
        node = parse_function_declaration(p, local_name);
        local_name = node->function.variable->name;
    } else if (at(p, TOKEN_CLASS)) {
        node = parse_class_declaration(p, local_name);
        local_name = node->left->name.word;
    } else {
        Node *name = identifier_new(p, local_name, start);
        Node *declarator = node_pair(p, NODE_DECLARATOR, name, parse_assignment(p));
        function_infer_name(declarator->right, export_name);
        block_declare(p, name, BINDING_LET)->ready_start = declarator->end;
        expect_semicolon(p);
        node = node_with_list(p, node_new(p, NODE_DECLARATION, start), (NodeList){declarator, declarator, 1});
        node->op = TOKEN_LET;
    }
    export_local(p, export_name, local_name, offset);
    return node;
}

static void parse_export_star(Parser *p) {
    EntrySyntax entry = {.offset = here(p)};
    advance(p);
    EntryList *list = &p->module.star_exports;
    if (eat(p, TOKEN_AS)) {
        list = &p->module.indirect_exports;
        entry.offset = here(p);
        entry.export_name = parse_export_name(p);
        add_export(p, list, entry);
    } else {
        STACK_PUSH(p->session, list, entry);
    }
    expect(p, TOKEN_FROM);
    parse_request(p, list, list->count - 1);
}

static void parse_export_list(Parser *p) {
    EntryList *list = &p->module.indirect_exports;
    uint32_t first = list->count;
    Token not_local = {0}; /* the first name that no binding could have */
    advance(p);
    while (!eat(p, TOKEN_RIGHT_BRACE)) {
        if (!not_local.kind && !token_is_identifier(current(p))) not_local = p->lexer.token;
        EntrySyntax entry = {.offset = here(p)};
        entry.export_name = entry.import_name = parse_export_name(p);
        if (eat(p, TOKEN_AS)) entry.export_name = parse_export_name(p);
        add_export(p, list, entry);
        if (!at(p, TOKEN_RIGHT_BRACE)) expect(p, TOKEN_COMMA);
    }
    if (eat(p, TOKEN_FROM)) {
        parse_request(p, list, first);
        return;
    }
    if (not_local.kind == TOKEN_STRING) FAIL_AT(p, &not_local, "Invalid module export name without 'from' clause");
    if (not_local.kind) FAIL_AT(p, &not_local, "Unexpected reserved word");
    expect_semicolon(p);
    for (uint32_t i = first; i < list->count; i++) {
        const EntrySyntax *entry = &list->items[i];
        STACK_PUSH(p->session, &p->module.local_exports,
                   (EntrySyntax){
                       .export_name = entry->export_name, .local_name = entry->import_name, .offset = entry->offset});
    }
    list->count = first;
}

/* The statement that it contains, or NULL. */
static Node *parse_export(Parser *p) {
    uint32_t start = here(p);
    advance(p);
    Node *node;
    switch (current(p)) {
    case TOKEN_DEFAULT: return parse_export_default(p, start);
    case TOKEN_STAR: parse_export_star(p); return NULL;
    case TOKEN_LEFT_BRACE: parse_export_list(p); return NULL;
    case TOKEN_VAR:
    case TOKEN_LET:
    case TOKEN_CONST: node = parse_variable_statement(p); break;
    case TOKEN_CLASS: node = parse_class_declaration(p, NULL); break;
    default:
        if (!at(p, TOKEN_FUNCTION) && !at_async_function(p)) parser_fail_unexpected(p);
        node = parse_function_declaration(p, NULL);
    }
    export_bound_names(p, node);
    return node;
}

/* Finds the variable of each local export. One that is an import becomes an indirect export. */
static void resolve_exports(Parser *p) {
    ModuleSyntax *module = &p->module;
    uint32_t visit = session_new_visit(p->session), count = 0;
    for (uint32_t i = 0; i < module->imports.count; i++) {
        module->imports.items[i].local_name->visit = visit;
        module->imports.items[i].local_name->visit_index = i;
    }
    for (uint32_t i = 0; i < module->local_exports.count; i++) {
        EntrySyntax entry = module->local_exports.items[i];
        Word *name = entry.local_name;
        if (!name->variable)
            session_fail(p->session, entry.offset, entry.offset + name->text.length,
                         "Export '%s' is not defined in module", quote(p, name));
        if (name->visit == visit) {
            const EntrySyntax *import = &module->imports.items[name->visit_index];
            entry.import_name = import->import_name;
            entry.request = import->request;
            STACK_PUSH(p->session, &module->indirect_exports, entry);
        } else {
            entry.variable = name->variable;
            entry.variable->is_captured = true;
            module->local_exports.items[count++] = entry;
        }
    }
    module->local_exports.count = count;
}

static bool at_import_declaration(Parser *p) {
    if (!at(p, TOKEN_IMPORT)) return false;
    TokenKind next = lexer_peek(&p->lexer).kind;
    return next != TOKEN_LEFT_PAREN && next != TOKEN_DOT;
}

Node *parse_module_items(Parser *p) {
    NodeList list = {0};
    while (!at(p, TOKEN_END)) {
        if (at_import_declaration(p)) {
            parse_import(p);
            continue;
        }
        Node *node = at(p, TOKEN_EXPORT) ? parse_export(p) : parse_statement_list_item(p);
        if (node) node_list_add(&list, node);
    }
    resolve_exports(p);
    return list.first;
}

/* Snippets */

static void skip_braces(Parser *p) {
    expect(p, TOKEN_LEFT_BRACE);
    while (!eat(p, TOKEN_RIGHT_BRACE)) {
        if (at(p, TOKEN_END)) parser_fail_unexpected(p);
        advance(p);
    }
}

/* It is checked in full when it is compiled as part of a module. */
static void skip_import(Parser *p) {
    uint32_t start = here(p);
    advance(p);
    while (!eat(p, TOKEN_STRING)) {
        if (at(p, TOKEN_LEFT_BRACE))
            skip_braces(p);
        else if (token_is_identifier_name(current(p)) || at(p, TOKEN_STAR) || at(p, TOKEN_COMMA))
            advance(p);
        else
            parser_fail_unexpected(p);
    }
    if (eat(p, TOKEN_WITH)) skip_braces(p);
    expect_semicolon(p);
    STACK_PUSH(p->session, &p->module.import_bounds, start);
    STACK_PUSH(p->session, &p->module.import_bounds, p->lexer.previous_end);
}

static bool at_named_declaration(Parser *p) {
    if (at_async_function(p)) return true;
    TokenKind next = lexer_peek(&p->lexer).kind;
    return (at(p, TOKEN_FUNCTION) && next != TOKEN_LEFT_PAREN) ||
           (at(p, TOKEN_CLASS) && next != TOKEN_LEFT_BRACE && next != TOKEN_EXTENDS);
}

static Node *parse_value_statement(Parser *p) {
    Node *node = node_new(p, NODE_EXPRESSION, here(p));
    node->operand = parse_assignment(p);
    expect_semicolon(p);
    return node_finish(p, node);
}

/* After a brace: whether what follows would be of no use in a block, as in `{ a, b }` or `{ a: 1 }`. It moves on. */
static bool looks_like_properties(Parser *p) {
    if (eat(p, TOKEN_ELLIPSIS)) return true;
    bool is_name = token_is_identifier(current(p));
    if (!is_name && !at(p, TOKEN_STRING)) return false;
    advance(p);
    if (at(p, TOKEN_COMMA) || at(p, TOKEN_RIGHT_BRACE)) return is_name;
    bool has_colon = eat(p, TOKEN_COLON);
    return has_colon && !at(p, TOKEN_FOR) && !at(p, TOKEN_WHILE) && !at(p, TOKEN_DO) && !at(p, TOKEN_SWITCH);
}

static bool at_object_literal(Parser *p) {
    Token token = p->lexer.token;
    uint32_t previous_end = p->lexer.previous_end;
    bool is_literal = eat(p, TOKEN_LEFT_BRACE) && looks_like_properties(p);
    p->lexer.token = token;
    p->lexer.previous_end = previous_end;
    return is_literal;
}

/* The statement that is left without it, or NULL. A default export is an expression like any other. */
static Node *parse_ignored_export(Parser *p) {
    advance(p);
    if (at(p, TOKEN_LEFT_BRACE)) {
        skip_braces(p);
        expect_semicolon(p);
        return NULL;
    }
    if (!eat(p, TOKEN_DEFAULT) || at_named_declaration(p)) return parse_statement_list_item(p);
    return parse_value_statement(p);
}

Node *parse_snippet_items(Parser *p) {
    NodeList list = {0};
    parse_directives(p, &list);
    while (!at(p, TOKEN_END)) {
        if (at_import_declaration(p)) {
            skip_import(p);
            continue;
        }
        Node *node = at(p, TOKEN_EXPORT)    ? parse_ignored_export(p)
                     : at_object_literal(p) ? parse_value_statement(p)
                                            : parse_statement_list_item(p);
        if (node) node_list_add(&list, node);
    }
    return list.first;
}
