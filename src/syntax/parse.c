/* parse.c: the outermost function of each kind of unit, and of a function that is parsed again. */
#include "syntax/parser.h"

static void parser_init(Parser *p, Session *session, Chars source, bool is_module) {
    *p = (Parser){
        .lexer = {.session = session, .source = source, .allows_html_comments = !is_module},
        .session = session,
        .is_module = is_module,
        .this_word = word_from_ascii(session, "<this>"),
        .new_target_word = word_from_ascii(session, "<new.target>"),
        .callee_word = word_from_ascii(session, "<callee>"),
        .arguments_word = word_from_ascii(session, "arguments"),
    };
}

static Function *parse_top_level(Parser *p, Outline *outline, const CompileOptions *options) {
    bool is_direct = options->kind == UNIT_DIRECT_EVAL;
    outline->kind = p->is_module ? FUNCTION_MODULE : options->kind == UNIT_SCRIPT ? FUNCTION_SCRIPT : FUNCTION_EVAL;
    outline->traits.context = p->is_module ? EVAL_STRICT : options->eval_context;
    outline->traits.binds_this = !is_direct;
    Function *function = function_open(p, outline);
    function->await_is_operator |= options->allows_await;
    p->block->start = 0;
    if (p->is_module) {
        p->block->kind = SCOPE_MODULE;
        function->body = parse_module_items(p);
    } else {
        function->allows_return = options->is_snippet;
        if (options->is_snippet)
            function->body = parse_snippet_items(p);
        else
            parse_function_body(p, TOKEN_END);
        if (outline->kind == FUNCTION_SCRIPT || !is_strict(p)) p->block->kind = SCOPE_BLOCK;
    }
    function_close(p);
    return function;
}

static Function *parse_whole_function(Parser *p, Outline *outline, const CompileOptions *options) {
    outline->is_async = eat(p, TOKEN_ASYNC);
    if (!eat(p, TOKEN_FUNCTION)) FAIL(p, "Function text must start with 'function'");
    outline->is_generator = eat(p, TOKEN_STAR);
    if (token_is_identifier(current(p))) {
        outline->name = p->lexer.token.name;
        advance(p);
    }
    if (!at(p, TOKEN_LEFT_PAREN)) FAIL(p, "Function text must have parameters");
    Function *function = parse_function_text(p, outline, PROPERTY_VALUE);
    p->function = function; /* for the wording of errors */
    if (function->parameters_end != options->parameters_end)
        session_fail(p->session, function->parameters_end, function->parameters_end + 1,
                     "Arg string terminates parameters early");
    if (!at(p, TOKEN_END)) parser_fail_unexpected(p);
    return function;
}

static Function *parse_bare_body(Parser *p, Outline *outline, const CompileOptions *options) {
    Function *function = function_open(p, outline);
    NodeList parameters = {0};
    if (options->name_count >= UINT16_MAX) FAIL(p, "Too many parameters in function definition (only 65534 allowed)");
    for (uint32_t i = 0; i < options->name_count; i++) {
        if (options->names[i].length == 0) session_fail(p->session, 0, 0, "Arg string is empty");
        Node *parameter = identifier_new(p, word_intern_copy(p->session, options->names[i]), 0);
        if (word_is_pseudo(parameter->name.word)) FAIL_AT(p, parameter, "Invalid or unexpected token");
        node_list_add(&parameters, parameter);
        block_declare(p, parameter, BINDING_PARAMETER)->position = (uint16_t)parameters.count;
    }
    function->parameters = parameters.first;
    function->parameter_count = outline->length = (uint16_t)parameters.count;
    parse_function_body(p, TOKEN_END);
    function_close(p);
    return function;
}

static void check_private_names(Parser *p, const CompileOptions *options) {
    uint32_t visit = session_new_visit(p->session);
    if (options->kind == UNIT_DIRECT_EVAL)
        for (uint32_t i = 0; i < options->name_count; i++) word_intern(p->session, options->names[i])->visit = visit;
    for (uint32_t i = 0; i < p->references.count; i++) {
        const Reference *reference = &p->references.items[i];
        const Word *name = reference->name;
        if (chars_at(name->text, 0) == '#' && name->visit != visit)
            session_fail(p->session, reference->offset, reference->offset + name->text.length,
                         "Private field '%s' must be declared in an enclosing class", quote(p, name));
    }
}

ParsedUnit parse_unit(Session *session, Chars source, const CompileOptions *options) {
    Parser parser, *p = &parser;
    parser_init(p, session, source, options->kind == UNIT_MODULE);
    Outline *outline = session_alloc(session, &session->lasting, sizeof *outline);
    *outline = (Outline){
        .end = source.length,
        .traits = {.body_end = source.length, .context = EVAL_NEW_TARGET, .binds_this = true},
    };
    lexer_seek(&p->lexer, 0);
    Function *root;
    if (options->kind == UNIT_FUNCTION)
        root = parse_whole_function(p, outline, options);
    else if (options->kind == UNIT_FUNCTION_BODY)
        root = parse_bare_body(p, outline, options);
    else
        root = parse_top_level(p, outline, options);
    check_private_names(p, options);
    return (ParsedUnit){root, p->module, p->lexer.urls, p->lexer.debugger_urls};
}

Function *parse_again(Session *session, Chars source, bool is_module, Outline *outline) {
    Parser parser, *p = &parser;
    parser_init(p, session, source, is_module);
    p->is_parsing_again = true;
    if (outline->kind == FUNCTION_INITIALIZER) return parse_initializer_again(p, outline);
    if (outline->traits.is_default_constructor) {
        Function *function = function_open(p, outline);
        function_close(p);
        return function;
    }
    lexer_seek(&p->lexer, outline->parameters_start);
    if (outline->kind != FUNCTION_ARROW) return parse_function_text(p, outline, PROPERTY_VALUE);
    p->forbids_in = !outline->traits.allows_in;
    return parse_arrow_text(p, outline);
}
