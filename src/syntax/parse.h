/* parse.h: from source text to the tree of one function, with every early error reported and every name resolved as
 * far as that function can. Failures leave through the session. */
#pragma once

#include "syntax/ast.h"

typedef struct ParsedUnit {
    Function *root;
    ModuleSyntax module;
    UrlComments urls, debugger_urls; /* as in Lexer */
} ParsedUnit;

/* Checks all of `source`, and outlines each function in it. */
ParsedUnit parse_unit(Session *session, Chars source, const CompileOptions *options);

/* Parses one function of a source that parse_unit() accepted, skipping its children. `outline` needs its pieces and its
 * children, and they need their free names and pieces. */
Function *parse_again(Session *session, Chars source, bool is_module, Outline *outline);
