/* token.h: the kinds of token, in ranges that the predicates below rely on. */
#pragma once

#include "base/common.h"

/* clang-format off */
#define PUNCTUATOR_TOKENS(X)                                                                                           \
    X(LEFT_PAREN, "(") X(RIGHT_PAREN, ")") X(LEFT_BRACKET, "[") X(RIGHT_BRACKET, "]") X(LEFT_BRACE, "{")               \
    X(RIGHT_BRACE, "}") X(DOT, ".") X(ELLIPSIS, "...") X(SEMICOLON, ";") X(COMMA, ",") X(COLON, ":")                   \
    X(QUESTION, "?") X(QUESTION_DOT, "?.") X(ARROW, "=>") X(NOT, "!") X(BIT_NOT, "~") X(INCREMENT, "++")               \
    X(DECREMENT, "--") X(ASSIGN, "=")

/* Each also has a compound assignment form, NAME_ASSIGN. */
#define COMPOUNDABLE_TOKENS(X) /* name, text, precedence */                                                            \
    X(COALESCE, "??", 1) X(OR, "||", 2) X(AND, "&&", 3) X(BIT_OR, "|", 4) X(BIT_XOR, "^", 5) X(BIT_AND, "&", 6)        \
    X(SHIFT_LEFT, "<<", 9) X(SHIFT_RIGHT, ">>", 9) X(SHIFT_RIGHT_UNSIGNED, ">>>", 9) X(PLUS, "+", 10)                  \
    X(MINUS, "-", 10) X(STAR, "*", 11) X(SLASH, "/", 11) X(PERCENT, "%", 11) X(POWER, "**", 12)

#define COMPARISON_TOKENS(X)                                                                                           \
    X(EQUAL, "==", 7) X(NOT_EQUAL, "!=", 7) X(STRICT_EQUAL, "===", 7) X(STRICT_NOT_EQUAL, "!==", 7) X(LESS, "<", 8)    \
    X(GREATER, ">", 8) X(LESS_EQUAL, "<=", 8) X(GREATER_EQUAL, ">=", 8)

/* Identifiers that mean something in some places. From IMPLEMENTS on, strict code reserves them. */
#define CONTEXTUAL_WORDS(X)                                                                                            \
    X(ARGUMENTS, "arguments") X(AS, "as") X(ASYNC, "async") X(AWAIT, "await") X(CONSTRUCTOR, "constructor")            \
    X(EVAL, "eval") X(FROM, "from") X(GET, "get") X(META, "meta") X(OF, "of") X(PROTO, "__proto__")                    \
    X(PROTOTYPE, "prototype") X(SET, "set") X(TARGET, "target") X(UNDEFINED, "undefined") X(USING, "using")            \
    X(IMPLEMENTS, "implements") X(INTERFACE, "interface") X(LET, "let") X(PACKAGE, "package") X(PRIVATE, "private")    \
    X(PROTECTED, "protected") X(PUBLIC, "public") X(STATIC, "static") X(YIELD, "yield")

#define RESERVED_WORDS(X)                                                                                              \
    X(BREAK, "break") X(CASE, "case") X(CATCH, "catch") X(CLASS, "class") X(CONST, "const") X(CONTINUE, "continue")    \
    X(DEBUGGER, "debugger") X(DEFAULT, "default") X(DELETE, "delete") X(DO, "do") X(ELSE, "else") X(ENUM, "enum")      \
    X(EXPORT, "export") X(EXTENDS, "extends") X(FALSE, "false") X(FINALLY, "finally") X(FOR, "for")                    \
    X(FUNCTION, "function") X(IF, "if") X(IMPORT, "import") X(IN, "in") X(INSTANCEOF, "instanceof") X(NEW, "new")      \
    X(NULL, "null") X(RETURN, "return") X(SUPER, "super") X(SWITCH, "switch") X(THIS, "this") X(THROW, "throw")        \
    X(TRUE, "true") X(TRY, "try") X(TYPEOF, "typeof") X(VAR, "var") X(VOID, "void") X(WHILE, "while")                  \
    X(WITH, "with")
/* clang-format on */

#define TOKEN_ENUM(name, ...) TOKEN_##name,
#define TOKEN_ASSIGN_ENUM(name, ...) TOKEN_##name##_ASSIGN,
// clang-format off
typedef enum __attribute__((packed)) {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_BIGINT,
    TOKEN_STRING,
    TOKEN_TEMPLATE, /* one literal part, with its delimiters */
    TOKEN_PRIVATE_NAME,
    PUNCTUATOR_TOKENS(TOKEN_ENUM)
    COMPOUNDABLE_TOKENS(TOKEN_ASSIGN_ENUM)
    COMPOUNDABLE_TOKENS(TOKEN_ENUM)
    COMPARISON_TOKENS(TOKEN_ENUM)
    TOKEN_IDENTIFIER, /* also a contextual word that is spelled with an escape */
    CONTEXTUAL_WORDS(TOKEN_ENUM)
    TOKEN_ESCAPED_RESERVED_WORD,
    RESERVED_WORDS(TOKEN_ENUM)
    TOKEN_COUNT
} TokenKind;
// clang-format on

static inline bool token_is_identifier(TokenKind kind) { return kind >= TOKEN_IDENTIFIER && kind <= TOKEN_YIELD; }
static inline bool token_is_identifier_name(TokenKind kind) { return kind >= TOKEN_IDENTIFIER; }
static inline bool token_is_strict_reserved(TokenKind kind) { return kind >= TOKEN_IMPLEMENTS && kind <= TOKEN_YIELD; }
static inline bool token_is_reserved(TokenKind kind) { return kind > TOKEN_YIELD; }
static inline bool token_is_assignment(TokenKind kind) { return kind >= TOKEN_ASSIGN && kind <= TOKEN_POWER_ASSIGN; }
static inline bool token_is_logical(TokenKind kind) { return kind >= TOKEN_COALESCE && kind <= TOKEN_AND; }
static inline TokenKind token_with_assignment(TokenKind kind) { return kind - TOKEN_COALESCE + TOKEN_COALESCE_ASSIGN; }
static inline TokenKind token_without_assignment(TokenKind kind) {
    return kind - TOKEN_COALESCE_ASSIGN + TOKEN_COALESCE;
}

/* How a punctuator or word is spelled; NULL for other kinds. */
const char *token_text(TokenKind kind);
