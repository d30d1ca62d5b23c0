/* lexer.h: turns source text into tokens, one at a time. Where the grammar decides what a character starts (a regular
 * expression, the rest of a template), the parser asks for the current token to be scanned again. */
#pragma once

#include "syntax/session.h"

/* Something that only sloppy code, or only a tagged template, may contain. */
typedef enum __attribute__((packed)) {
    FLAW_NONE,
    FLAW_OCTAL_LITERAL,
    FLAW_LEADING_ZERO,
    FLAW_OCTAL_ESCAPE,
    FLAW_ESCAPED_8_OR_9,
    FLAW_HEX_ESCAPE,
    FLAW_UNICODE_ESCAPE,
    FLAW_CODE_POINT,
} TokenFlaw;

typedef struct Token {
    TokenKind kind;
    TokenFlaw flaw;
    bool follows_newline;
    bool ends_template;
    uint32_t start, end;
    union {
        double number;
        Word *name; /* of a word, string or template part; with its '#'; a BigInt's prefix and digits */
    };
} Token;

typedef struct Lexer {
    Session *session;
    Chars source;
    Token token;
    uint32_t previous_end; /* of the token before */
    bool allows_html_comments;
    UrlComments urls;          /* those that open a comment, as in V8 */
    UrlComments debugger_urls; /* and also those anywhere in a block comment */
    STACK(uint16_t) buffer;
} Lexer;

/* Makes the first token at or after `offset` current, as if the one before had ended there. */
void lexer_seek(Lexer *lexer, uint32_t offset);
void lexer_next(Lexer *lexer);
Token lexer_peek(Lexer *lexer);
/* The current token is `/` or `/=`. Extends it to the end of the flags. */
void lexer_rescan_regexp(Lexer *lexer, Chars *pattern, Chars *flags);
/* The current token is `}`. Replaces it with the template part that starts there. */
void lexer_rescan_template(Lexer *lexer);
/* The current template part as it is written, with line ends normalised. */
Word *lexer_raw_template(Lexer *lexer);
NORETURN void lexer_reject_flaw(Lexer *lexer, const Token *token);
