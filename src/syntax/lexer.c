/* lexer.c: the scanner. Its hot paths are instantiated once for each width of source text. Scanning a token starts at
 * the end of the current one, so the lexer's whole position is `token`. */
#include "syntax/lexer.h"

#include "base/number_text.h"

#include <math.h>
#include <unicode/uchar.h>

enum { END_OF_SOURCE = 0x110000, MAX_CODE_POINT = 0x10FFFF };

static ALWAYS_INLINE uint32_t unit_in(const Lexer *lexer, uint32_t offset, bool is_wide) {
    if (UNLIKELY(offset >= lexer->source.length)) return END_OF_SOURCE;
    return is_wide ? lexer->source.utf16[offset] : lexer->source.latin1[offset];
}

static inline uint32_t unit_at(const Lexer *lexer, uint32_t offset) {
    return unit_in(lexer, offset, lexer->source.is_wide);
}

static bool has_text_at(const Lexer *lexer, uint32_t offset, const char *text) {
    for (; *text; text++)
        if (unit_at(lexer, offset++) != (uint8_t)*text) return false;
    return true;
}

static NORETURN COLD void fail(Lexer *lexer, uint32_t start, uint32_t end, const char *message) {
    session_fail(lexer->session, start, MIN(end, lexer->source.length), "%s", message);
}

static NORETURN COLD void fail_illegal(Lexer *lexer, uint32_t start, uint32_t end) {
    fail(lexer, start, end, "Invalid or unexpected token");
}

static const char *flaw_message(TokenFlaw flaw, bool in_template) {
    switch (flaw) {
    case FLAW_OCTAL_LITERAL: return "Octal literals are not allowed in strict mode.";
    case FLAW_LEADING_ZERO: return "Decimals with leading zeros are not allowed in strict mode.";
    case FLAW_OCTAL_ESCAPE:
        return in_template ? "Octal escape sequences are not allowed in template strings"
                           : "Octal escape sequences are not allowed in strict mode.";
    case FLAW_ESCAPED_8_OR_9:
        return in_template ? "\\8 and \\9 are not allowed in template strings."
                           : "\\8 and \\9 are not allowed in strict mode.";
    case FLAW_HEX_ESCAPE: return "Invalid hexadecimal escape sequence";
    case FLAW_UNICODE_ESCAPE: return "Invalid Unicode escape sequence";
    default: return "Undefined Unicode code-point";
    }
}

void lexer_reject_flaw(Lexer *lexer, const Token *token) {
    fail(lexer, token->start, token->end, flaw_message(token->flaw, token->kind == TOKEN_TEMPLATE));
}

static void buffer_add(Lexer *lexer, uint32_t code_point) {
    if (code_point > 0xFFFF) {
        STACK_PUSH(lexer->session, &lexer->buffer, lead_surrogate_of(code_point));
        code_point = trail_surrogate_of(code_point);
    }
    STACK_PUSH(lexer->session, &lexer->buffer, (uint16_t)code_point);
    session_poll(lexer->session);
}

static Word *buffer_intern(Lexer *lexer) {
    STACK_RESERVE(lexer->session, &lexer->buffer, 1);
    return word_intern_copy(lexer->session, chars_utf16(lexer->buffer.items, lexer->buffer.count));
}

/* Identifiers */

static const bool ascii_word_units[128] = {
    ['$'] = true, ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true};

static inline bool is_ascii_word_unit(uint32_t c) { return c < 128 && ascii_word_units[c]; }

static bool is_identifier_start(uint32_t c) {
    if (c < 128) return ascii_word_units[c] && !is_ascii_digit(c);
    return c <= MAX_CODE_POINT && u_hasBinaryProperty((UChar32)c, UCHAR_ID_START);
}

static bool is_identifier_part(uint32_t c) {
    if (c < 128) return ascii_word_units[c];
    return c == 0x200C || c == 0x200D || (c <= MAX_CODE_POINT && u_hasBinaryProperty((UChar32)c, UCHAR_ID_CONTINUE));
}

static uint32_t next_code_point(const Lexer *lexer, uint32_t *offset) {
    return *offset < lexer->source.length ? chars_next_code_point(lexer->source, offset) : END_OF_SOURCE;
}

static bool scan_hex_digits(const Lexer *lexer, uint32_t *offset, unsigned count, uint32_t *value) {
    for (*value = 0; count > 0; count--, ++*offset) {
        unsigned digit = digit_value(unit_at(lexer, *offset));
        if (digit >= 16) return false;
        *value = *value * 16 + digit;
    }
    return true;
}

/* `*offset` is just after the `\u`. */
static TokenFlaw scan_unicode_escape(const Lexer *lexer, uint32_t *offset, uint32_t *value) {
    if (unit_at(lexer, *offset) != '{')
        return scan_hex_digits(lexer, offset, 4, value) ? FLAW_NONE : FLAW_UNICODE_ESCAPE;
    uint32_t first = ++*offset;
    *value = 0;
    for (unsigned digit; (digit = digit_value(unit_at(lexer, *offset))) < 16; ++*offset) {
        *value = *value * 16 + digit;
        if (*value > MAX_CODE_POINT) return FLAW_CODE_POINT;
    }
    if (*offset == first || unit_at(lexer, *offset) != '}') return FLAW_UNICODE_ESCAPE;
    ++*offset;
    return FLAW_NONE;
}

/* Any word or private name, whatever its escapes and alphabet. */
static NOINLINE void scan_general_word(Lexer *lexer, uint32_t start) {
    bool is_private = unit_at(lexer, start) == '#', has_escape = false;
    uint32_t first = start + is_private, offset = first;
    lexer->buffer.count = 0;
    if (is_private) buffer_add(lexer, '#');
    for (;;) {
        uint32_t next = offset, c = next_code_point(lexer, &next);
        bool is_escape = c == '\\';
        if (is_escape) {
            TokenFlaw flaw =
                unit_at(lexer, next++) == 'u' ? scan_unicode_escape(lexer, &next, &c) : FLAW_UNICODE_ESCAPE;
            if (flaw) fail(lexer, offset, next, flaw_message(flaw, false));
            has_escape = true;
        }
        if (!(offset == first ? is_identifier_start(c) : is_identifier_part(c))) {
            if (is_escape) fail(lexer, offset, next, flaw_message(FLAW_UNICODE_ESCAPE, false));
            if (offset == first) fail_illegal(lexer, start, next);
            break;
        }
        buffer_add(lexer, c);
        offset = next;
    }
    Token *token = &lexer->token;
    token->end = offset;
    token->name = buffer_intern(lexer);
    token->kind = is_private ? TOKEN_PRIVATE_NAME : token->name->keyword;
    if (has_escape && !is_private)
        token->kind = token_is_reserved(token->kind) ? TOKEN_ESCAPED_RESERVED_WORD : TOKEN_IDENTIFIER;
}

static ALWAYS_INLINE void scan_word(Lexer *lexer, uint32_t start, bool is_wide) {
    uint32_t offset = start, hash = 0, c;
    for (; is_ascii_word_unit(c = unit_in(lexer, offset, is_wide)); offset++) hash = word_hash_add(hash, c);
    if (UNLIKELY(c == '\\' || (c >= 128 && c != END_OF_SOURCE))) {
        scan_general_word(lexer, start);
        return;
    }
    lexer->token.end = offset;
    lexer->token.name = word_intern_hashed(lexer->session, chars_slice(lexer->source, start, offset), hash);
    lexer->token.kind = lexer->token.name->keyword;
}

/* Numbers */

/* Copies a run of digits to the buffer, without separators. */
static uint32_t scan_digits(Lexer *lexer, uint32_t offset, unsigned radix, bool allows_separators) {
    for (uint32_t first = offset;; offset++) {
        uint32_t c = unit_at(lexer, offset);
        if (digit_value(c) < radix) {
            buffer_add(lexer, c);
        } else if (c == '_' && allows_separators && offset > first) {
            uint32_t next = unit_at(lexer, offset + 1);
            if (next == '_') fail(lexer, offset + 1, offset + 2, "Only one underscore is allowed as numeric separator");
            if (digit_value(next) >= radix)
                fail(lexer, offset, offset + 1, "Numeric separators are not allowed at the end of numeric literals");
        } else {
            return offset;
        }
    }
}

static uint32_t scan_required_digits(Lexer *lexer, uint32_t offset, unsigned radix) {
    uint32_t end = scan_digits(lexer, offset, radix, true);
    if (end == offset) fail_illegal(lexer, lexer->token.start, offset + 1);
    return end;
}

/* The buffer from `first` on, in a radix that is a power of two. Digits past 60 bits only decide the rounding. */
static double buffer_binary_value(const Lexer *lexer, uint32_t first, unsigned digit_bits) {
    uint64_t bits = 0;
    int exponent = 0;
    for (uint32_t i = first; i < lexer->buffer.count; i++) {
        unsigned digit = digit_value(lexer->buffer.items[i]);
        if (bits >> 60 == 0) {
            bits = bits << digit_bits | digit;
        } else {
            bits |= digit != 0;
            exponent = MIN(exponent + (int)digit_bits, 2048);
        }
    }
    return ldexp((double)bits, exponent);
}

static uint32_t scan_decimal(Lexer *lexer, uint32_t start) {
    Token *token = &lexer->token;
    bool has_leading_zero = unit_at(lexer, start) == '0';
    uint32_t offset = scan_digits(lexer, start, 10, !has_leading_zero);
    if (has_leading_zero && offset > start + 1) {
        token->flaw = FLAW_OCTAL_LITERAL;
        for (uint32_t i = 0; i < lexer->buffer.count; i++)
            if (lexer->buffer.items[i] >= '8') token->flaw = FLAW_LEADING_ZERO;
        if (token->flaw == FLAW_OCTAL_LITERAL) {
            token->number = buffer_binary_value(lexer, 0, 3);
            return offset;
        }
    } else if (has_leading_zero && unit_at(lexer, offset) == '_') {
        fail(lexer, offset, offset + 1, "Numeric separator can not be used after leading 0");
    } else if (unit_at(lexer, offset) == 'n') {
        token->kind = TOKEN_BIGINT;
        return offset + 1;
    }
    if (unit_at(lexer, offset) == '.') {
        buffer_add(lexer, '.');
        offset = scan_digits(lexer, offset + 1, 10, true);
    }
    if ((unit_at(lexer, offset) | 0x20) == 'e') {
        buffer_add(lexer, 'e');
        uint32_t sign = unit_at(lexer, ++offset);
        if (sign == '+' || sign == '-') buffer_add(lexer, unit_at(lexer, offset++));
        offset = scan_required_digits(lexer, offset, 10);
    }
    uint32_t used;
    token->number = number_text_parse_utf16(lexer->buffer.items, lexer->buffer.count, &used);
    return offset;
}

static NOINLINE void scan_general_number(Lexer *lexer, uint32_t start) {
    Token *token = &lexer->token;
    uint32_t offset, prefix = unit_at(lexer, start) == '0' ? unit_at(lexer, start + 1) | 0x20 : 0;
    unsigned digit_bits = prefix == 'x' ? 4 : prefix == 'o' ? 3 : prefix == 'b' ? 1 : 0;
    lexer->buffer.count = 0;
    token->kind = TOKEN_NUMBER;
    if (digit_bits) {
        buffer_add(lexer, '0');
        buffer_add(lexer, prefix);
        offset = scan_required_digits(lexer, start + 2, 1u << digit_bits);
        token->number = buffer_binary_value(lexer, 2, digit_bits);
        if (unit_at(lexer, offset) == 'n') token->kind = TOKEN_BIGINT, offset++;
    } else {
        offset = scan_decimal(lexer, start);
    }
    if (token->kind == TOKEN_BIGINT) token->name = buffer_intern(lexer);
    token->end = offset;
    uint32_t next = next_code_point(lexer, &offset);
    if (is_ascii_digit(next) || next == '\\' || is_identifier_start(next)) fail_illegal(lexer, start, offset);
}

static ALWAYS_INLINE void scan_number(Lexer *lexer, uint32_t start, bool is_wide) {
    uint32_t offset = start, value = 0, c;
    for (; is_ascii_digit(c = unit_in(lexer, offset, is_wide)) && offset - start < 9; offset++)
        value = value * 10 + c - '0';
    if (c >= 128 || ascii_word_units[c] || c == '.' || c == '\\' ||
        (offset > start + 1 && unit_in(lexer, start, is_wide) == '0')) {
        scan_general_number(lexer, start);
        return;
    }
    lexer->token.kind = TOKEN_NUMBER;
    lexer->token.number = value;
    lexer->token.end = offset;
}

/* Strings and templates */

/* `*offset` is just after the backslash. Adds the escape's value to the buffer. */
static TokenFlaw scan_escape(Lexer *lexer, uint32_t *offset) {
    uint32_t c = unit_at(lexer, (*offset)++);
    TokenFlaw flaw = FLAW_NONE;
    switch (c) {
    case END_OF_SOURCE: --*offset; return FLAW_NONE;
    case '\r': *offset += unit_at(lexer, *offset) == '\n'; return FLAW_NONE;
    case '\n':
    case 0x2028:
    case 0x2029: return FLAW_NONE;
    case 'b': c = '\b'; break;
    case 'f': c = '\f'; break;
    case 'n': c = '\n'; break;
    case 'r': c = '\r'; break;
    case 't': c = '\t'; break;
    case 'v': c = '\v'; break;
    case 'x':
        if (!scan_hex_digits(lexer, offset, 2, &c)) return FLAW_HEX_ESCAPE;
        break;
    case 'u':
        flaw = scan_unicode_escape(lexer, offset, &c);
        if (flaw) return flaw;
        break;
    case '0' ... '7':
        c -= '0';
        if (c != 0 || is_ascii_digit(unit_at(lexer, *offset))) flaw = FLAW_OCTAL_ESCAPE;
        for (unsigned more = c < 4 ? 2 : 1; more > 0 && unit_at(lexer, *offset) - '0' < 8; more--)
            c = c * 8 + unit_at(lexer, (*offset)++) - '0';
        break;
    case '8':
    case '9': flaw = FLAW_ESCAPED_8_OR_9; break;
    default: break;
    }
    buffer_add(lexer, c);
    return flaw;
}

static NOINLINE void scan_general_string(Lexer *lexer, uint32_t start) {
    uint32_t quote = unit_at(lexer, start), offset = start + 1;
    lexer->buffer.count = 0;
    for (uint32_t c; (c = unit_at(lexer, offset++)) != quote;) {
        if (c == '\n' || c == '\r' || c == END_OF_SOURCE) fail_illegal(lexer, start, offset - 1);
        if (c != '\\') {
            buffer_add(lexer, c);
            continue;
        }
        uint32_t escape_start = offset - 1;
        TokenFlaw flaw = scan_escape(lexer, &offset);
        if (flaw >= FLAW_HEX_ESCAPE) fail(lexer, escape_start, offset, flaw_message(flaw, false));
        if (!lexer->token.flaw) lexer->token.flaw = flaw;
    }
    lexer->token.end = offset;
    lexer->token.name = buffer_intern(lexer);
}

static ALWAYS_INLINE void scan_string(Lexer *lexer, uint32_t start, uint32_t quote, bool is_wide) {
    uint32_t offset = start + 1, hash = 0;
    lexer->token.kind = TOKEN_STRING;
    for (uint32_t c; (c = unit_in(lexer, offset, is_wide)) != quote; offset++) {
        if (UNLIKELY(c == '\\' || c <= '\r' || c == END_OF_SOURCE)) {
            scan_general_string(lexer, start);
            return;
        }
        hash = word_hash_add(hash, c);
    }
    lexer->token.end = offset + 1;
    lexer->token.name = word_intern_hashed(lexer->session, chars_slice(lexer->source, start + 1, offset), hash);
}

/* Adds the unit at `offset`, with any line end as a line feed. */
static uint32_t add_template_unit(Lexer *lexer, uint32_t offset) {
    uint32_t c = unit_at(lexer, offset++);
    buffer_add(lexer, c == '\r' ? '\n' : c);
    return offset + (c == '\r' && unit_at(lexer, offset) == '\n');
}

void lexer_rescan_template(Lexer *lexer) {
    Token *token = &lexer->token;
    uint32_t offset = token->start + 1, c;
    lexer->buffer.count = 0;
    while ((c = unit_at(lexer, offset)) != '`' && !(c == '$' && unit_at(lexer, offset + 1) == '{')) {
        if (c == END_OF_SOURCE) fail(lexer, offset, offset, "Unexpected end of input");
        if (c == '\\') {
            offset++;
            TokenFlaw flaw = scan_escape(lexer, &offset);
            if (!token->flaw) token->flaw = flaw;
        } else {
            offset = add_template_unit(lexer, offset);
        }
    }
    token->kind = TOKEN_TEMPLATE;
    token->ends_template = c == '`';
    token->end = offset + (token->ends_template ? 1 : 2);
    token->name = buffer_intern(lexer);
}

Word *lexer_raw_template(Lexer *lexer) {
    uint32_t end = lexer->token.end - (lexer->token.ends_template ? 1 : 2);
    lexer->buffer.count = 0;
    for (uint32_t offset = lexer->token.start + 1; offset < end;) offset = add_template_unit(lexer, offset);
    return buffer_intern(lexer);
}

void lexer_rescan_regexp(Lexer *lexer, Chars *pattern, Chars *flags) {
    uint32_t start = lexer->token.start, offset = start + 1;
    bool in_class = false, is_escaped = false;
    for (;; offset++) {
        uint32_t c = unit_at(lexer, offset);
        if (c == END_OF_SOURCE || is_line_terminator(c))
            fail(lexer, start, offset, "Invalid regular expression: missing /");
        if (is_escaped)
            is_escaped = false;
        else if (c == '\\')
            is_escaped = true;
        else if (c == '[' || c == ']')
            in_class = c == '[';
        else if (c == '/' && !in_class)
            break;
    }
    *pattern = chars_slice(lexer->source, start + 1, offset);
    uint32_t flags_start = ++offset;
    for (uint32_t next = offset; is_identifier_part(next_code_point(lexer, &next));) offset = next;
    *flags = chars_slice(lexer->source, flags_start, offset);
    lexer->token.end = offset;
}

/* Comments */

/* The comment's text ends at `end`. Returns the offset up to which it has read. */
static COLD uint32_t note_url_comment(Lexer *lexer, UrlComments *urls, uint32_t offset, uint32_t end) {
    Chars *url;
    if (has_text_at(lexer, offset, " sourceURL="))
        url = &urls->source;
    else if (has_text_at(lexer, offset, " sourceMappingURL="))
        url = &urls->source_map;
    else
        return offset;
    while (unit_at(lexer, offset++) != '=') {
    }
    while (offset < end && is_white_space(unit_at(lexer, offset))) offset++;
    uint32_t start = offset;
    while (offset < end && !is_white_space(unit_at(lexer, offset)) && !is_line_terminator(unit_at(lexer, offset)))
        offset++;
    if (offset > start) *url = chars_slice(lexer->source, start, offset);
    return offset;
}

static bool opens_url_comment(uint32_t unit) { return unit == '#' || unit == '@'; }

static COLD void note_block_comment_urls(Lexer *lexer, uint32_t start, uint32_t end) {
    if (opens_url_comment(unit_at(lexer, start))) note_url_comment(lexer, &lexer->urls, start + 1, end);
    for (uint32_t offset = start; offset < end;) {
        if (opens_url_comment(unit_at(lexer, offset++)))
            offset = note_url_comment(lexer, &lexer->debugger_urls, offset, end);
        session_poll(lexer->session);
    }
}

/* `start` is just after the two characters that open the comment. */
static ALWAYS_INLINE uint32_t skip_line_comment(Lexer *lexer, uint32_t start, bool is_wide) {
    uint32_t offset = start, first = unit_in(lexer, start, is_wide);
    for (uint32_t c; (c = unit_in(lexer, offset, is_wide)) != END_OF_SOURCE && !is_line_terminator(c);) offset++;
    if (opens_url_comment(first)) {
        note_url_comment(lexer, &lexer->urls, start + 1, offset);
        note_url_comment(lexer, &lexer->debugger_urls, start + 1, offset);
    }
    session_poll(lexer->session);
    return offset;
}

static NOINLINE uint32_t skip_rare_line_comment(Lexer *lexer, uint32_t start) {
    return skip_line_comment(lexer, start, lexer->source.is_wide);
}

static ALWAYS_INLINE uint32_t skip_block_comment(Lexer *lexer, uint32_t start, bool is_wide) {
    uint32_t offset = start;
    bool has_newline = false, may_have_url = false;
    for (uint32_t c; (c = unit_in(lexer, offset, is_wide)) != '*' || unit_in(lexer, offset + 1, is_wide) != '/';
         offset++) {
        if (c > '=' && c <= UINT8_MAX) continue; /* most of its text, which is none of what follows */
        if (c == END_OF_SOURCE) fail_illegal(lexer, start - 2, offset);
        has_newline |= is_line_terminator(c);
        if (c == '=' && unit_in(lexer, offset - 1, is_wide) == 'L') may_have_url = true; /* as in "URL=" */
    }
    lexer->token.follows_newline |= has_newline;
    if (may_have_url) note_block_comment_urls(lexer, start, offset);
    session_poll(lexer->session);
    return offset + 2;
}

/* Tokens */

static inline void set_token(Token *token, TokenKind kind, uint32_t length) {
    token->kind = kind;
    token->end = token->start + length;
}

/* An operator of `length` units, or its compound assignment if `=` follows. */
static ALWAYS_INLINE void set_operator(Lexer *lexer, TokenKind kind, uint32_t length, bool is_wide) {
    bool assigns = unit_in(lexer, lexer->token.start + length, is_wide) == '=';
    set_token(&lexer->token, assigns ? token_with_assignment(kind) : kind, length + assigns);
}

static ALWAYS_INLINE void scan_token(Lexer *lexer, bool is_wide) {
#define AHEAD(distance) unit_in(lexer, offset + (distance), is_wide)
#define OPERATOR(kind, length) set_operator(lexer, kind, length, is_wide)
    Token *token = &lexer->token;
    uint32_t offset = lexer->previous_end = token->end;
    token->flaw = FLAW_NONE;
    token->follows_newline = false;
    for (;;) {
        uint32_t c;
        while ((c = AHEAD(0)) == ' ') offset++;
        token->start = offset;
        switch (c) {
        case '\n':
        case '\r': token->follows_newline = true; FALLTHROUGH;
        case '\t': offset++; continue;
        case 'a' ... 'z':
        case 'A' ... 'Z':
        case '$':
        case '_': scan_word(lexer, offset, is_wide); return;
        case '0' ... '9': scan_number(lexer, offset, is_wide); return;
        case '"':
        case '\'': scan_string(lexer, offset, c, is_wide); return;
        case '`': lexer_rescan_template(lexer); return;
        case '(': set_token(token, TOKEN_LEFT_PAREN, 1); return;
        case ')': set_token(token, TOKEN_RIGHT_PAREN, 1); return;
        case '[': set_token(token, TOKEN_LEFT_BRACKET, 1); return;
        case ']': set_token(token, TOKEN_RIGHT_BRACKET, 1); return;
        case '{': set_token(token, TOKEN_LEFT_BRACE, 1); return;
        case '}': set_token(token, TOKEN_RIGHT_BRACE, 1); return;
        case ';': set_token(token, TOKEN_SEMICOLON, 1); return;
        case ',': set_token(token, TOKEN_COMMA, 1); return;
        case ':': set_token(token, TOKEN_COLON, 1); return;
        case '~': set_token(token, TOKEN_BIT_NOT, 1); return;
        case '^': OPERATOR(TOKEN_BIT_XOR, 1); return;
        case '%': OPERATOR(TOKEN_PERCENT, 1); return;
        case '*': AHEAD(1) == '*' ? OPERATOR(TOKEN_POWER, 2) : OPERATOR(TOKEN_STAR, 1); return;
        case '&': AHEAD(1) == '&' ? OPERATOR(TOKEN_AND, 2) : OPERATOR(TOKEN_BIT_AND, 1); return;
        case '|': AHEAD(1) == '|' ? OPERATOR(TOKEN_OR, 2) : OPERATOR(TOKEN_BIT_OR, 1); return;
        case '+': AHEAD(1) == '+' ? set_token(token, TOKEN_INCREMENT, 2) : OPERATOR(TOKEN_PLUS, 1); return;
        case '-':
            if (AHEAD(1) == '-' && AHEAD(2) == '>' && lexer->allows_html_comments &&
                (token->follows_newline || lexer->previous_end == 0)) {
                offset = skip_rare_line_comment(lexer, offset + 2);
                continue;
            }
            AHEAD(1) == '-' ? set_token(token, TOKEN_DECREMENT, 2) : OPERATOR(TOKEN_MINUS, 1);
            return;
        case '/':
            if (AHEAD(1) == '/') {
                offset = skip_line_comment(lexer, offset + 2, is_wide);
                continue;
            }
            if (AHEAD(1) == '*') {
                offset = skip_block_comment(lexer, offset + 2, is_wide);
                continue;
            }
            OPERATOR(TOKEN_SLASH, 1);
            return;
        case '.':
            if (is_ascii_digit(AHEAD(1)))
                scan_general_number(lexer, offset);
            else if (AHEAD(1) == '.' && AHEAD(2) == '.')
                set_token(token, TOKEN_ELLIPSIS, 3);
            else
                set_token(token, TOKEN_DOT, 1);
            return;
        case '?':
            if (AHEAD(1) == '?')
                OPERATOR(TOKEN_COALESCE, 2);
            else if (AHEAD(1) == '.' && !is_ascii_digit(AHEAD(2)))
                set_token(token, TOKEN_QUESTION_DOT, 2);
            else
                set_token(token, TOKEN_QUESTION, 1);
            return;
        case '=':
            if (AHEAD(1) == '>')
                set_token(token, TOKEN_ARROW, 2);
            else if (AHEAD(1) != '=')
                set_token(token, TOKEN_ASSIGN, 1);
            else if (AHEAD(2) != '=')
                set_token(token, TOKEN_EQUAL, 2);
            else
                set_token(token, TOKEN_STRICT_EQUAL, 3);
            return;
        case '!':
            if (AHEAD(1) != '=')
                set_token(token, TOKEN_NOT, 1);
            else if (AHEAD(2) != '=')
                set_token(token, TOKEN_NOT_EQUAL, 2);
            else
                set_token(token, TOKEN_STRICT_NOT_EQUAL, 3);
            return;
        case '<':
            if (AHEAD(1) == '!' && lexer->allows_html_comments && has_text_at(lexer, offset, "<!--")) {
                offset = skip_rare_line_comment(lexer, offset + 2);
                continue;
            }
            if (AHEAD(1) == '<')
                OPERATOR(TOKEN_SHIFT_LEFT, 2);
            else if (AHEAD(1) == '=')
                set_token(token, TOKEN_LESS_EQUAL, 2);
            else
                set_token(token, TOKEN_LESS, 1);
            return;
        case '>':
            if (AHEAD(1) == '=')
                set_token(token, TOKEN_GREATER_EQUAL, 2);
            else if (AHEAD(1) != '>')
                set_token(token, TOKEN_GREATER, 1);
            else if (AHEAD(2) != '>')
                OPERATOR(TOKEN_SHIFT_RIGHT, 2);
            else
                OPERATOR(TOKEN_SHIFT_RIGHT_UNSIGNED, 3);
            return;
        case '#':
            if (offset == 0 && AHEAD(1) == '!') {
                offset = skip_rare_line_comment(lexer, 1);
                continue;
            }
            scan_general_word(lexer, offset);
            return;
        case END_OF_SOURCE: set_token(token, TOKEN_END, 0); return;
        default:
            if (is_white_space(c)) {
                token->follows_newline |= is_line_terminator(c);
                offset++;
                continue;
            }
            scan_general_word(lexer, offset);
            return;
        }
    }
#undef AHEAD
#undef OPERATOR
}

void lexer_next(Lexer *lexer) {
    session_poll(lexer->session);
    if (lexer->source.is_wide)
        scan_token(lexer, true);
    else
        scan_token(lexer, false);
}

void lexer_seek(Lexer *lexer, uint32_t offset) {
    lexer->token.end = offset;
    lexer_next(lexer);
}

Token lexer_peek(Lexer *lexer) {
    Token current = lexer->token;
    uint32_t previous_end = lexer->previous_end;
    lexer_next(lexer);
    Token next = lexer->token;
    lexer->token = current;
    lexer->previous_end = previous_end;
    return next;
}
