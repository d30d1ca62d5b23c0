/* hosts.c: domains, IP addresses and opaque hosts. https://url.spec.whatwg.org/#host-parsing */
#include "features/url/parser.h"

#include <stdio.h>
#include <unicode/uidna.h>

#define B BYTE_BIT
#define FORBIDDEN_LOW \
    (B(0) | B('\t') | B('\n') | B('\r') | B(' ') | B('#') | B('/') | B(':') | B('<') | B('>') | B('?'))
#define FORBIDDEN_HIGH (B('@') | B('[') | B('\\') | B(']') | B('^') | B('|'))

static const ByteSet forbidden_in_host = {{FORBIDDEN_LOW, FORBIDDEN_HIGH}};
static const ByteSet forbidden_in_domain = {{FORBIDDEN_LOW | (B(' ') - 1) | B('%'), FORBIDDEN_HIGH | B(0x7F)}};
static const ByteSet non_ascii = {{0, 0, UINT64_MAX, UINT64_MAX}};
static const ByteSet non_digits = {{~((B('9') << 1) - B('0')), UINT64_MAX, UINT64_MAX, UINT64_MAX}};

enum { IPV6_PIECES = 8 };
#define IPV4_TOO_LARGE ((uint64_t)1 << 32)

static Chars keep(Context *cx, const char *text) { return string_chars(string_from_ascii(cx, text)); }

/* Decimal, octal or hexadecimal. It goes no higher than IPV4_TOO_LARGE. */
static bool parse_ipv4_number(Context *cx, Chars text, uint64_t *number) {
    unsigned radix = text_peek(text, 0) != '0' ? 10 : text_peek(text, 1) == 'x' ? 16 : 8;
    *number = 0;
    for (uint32_t i = radix == 16 ? 2 : 0; i < text.length && url_goes_on(cx); i++) {
        unsigned digit = digit_value(text.latin1[i]);
        if (digit >= radix) return false;
        *number = MIN(*number * radix + digit, IPV4_TOO_LARGE);
    }
    return text.length > 0;
}

static bool ends_in_number(Context *cx, Chars domain) {
    Chars last = text_from(domain, text_after_last(cx, domain, '.'));
    uint64_t number;
    if (!is_ascii_digit((uint32_t)text_peek(last, 0))) return false;
    return text_find_any(cx, last, &non_digits) == last.length || parse_ipv4_number(cx, last, &number);
}

/* The last number fills all the bytes that are left. */
static bool parse_ipv4(Context *cx, Chars text, Chars *host) {
    uint64_t address = 0, number;
    for (unsigned bits_left = 32;; bits_left -= 8) {
        uint32_t end = text_find(cx, text, '.');
        if (bits_left == 0 || !parse_ipv4_number(cx, text_until(text, end), &number)) return false;
        if (end == text.length) {
            if (number >> bits_left) return false;
            break;
        }
        if (number > UINT8_MAX) return false;
        address |= number << (bits_left - 8);
        text = text_from(text, end + 1);
    }
    address |= number;
    char spelling[sizeof "255.255.255.255"];
    snprintf(spelling, sizeof spelling, "%u.%u.%u.%u", (uint8_t)(address >> 24), (uint8_t)(address >> 16),
             (uint8_t)(address >> 8), (uint8_t)address);
    *host = keep(cx, spelling);
    return true;
}

/* The "1.2.3.4" that may end an IPv6 address, which allows only plain decimal. */
static bool parse_embedded_ipv4(Chars text, uint16_t pieces[2]) {
    uint32_t at = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (i > 0 && text_peek(text, at++) != '.') return false;
        uint32_t start = at, number = 0;
        while (at < start + 3 && is_ascii_digit((uint32_t)text_peek(text, at)))
            number = number * 10 + digit_value(text.latin1[at++]);
        bool has_leading_zero = at > start + 1 && text.latin1[start] == '0';
        if (at == start || has_leading_zero || number > UINT8_MAX) return false;
        pieces[i / 2] = (uint16_t)(pieces[i / 2] << 8 | number);
    }
    return at == text.length;
}

/* `pieces` starts zeroed. */
static bool parse_ipv6(Chars text, uint16_t pieces[IPV6_PIECES]) {
    enum { NO_GAP = -1 };
    int count = 0, gap = NO_GAP; /* the pieces from `gap` on come after the "::" */
    uint32_t at = 0;
    if (text_peek(text, 0) == ':' && text_peek(text, ++at) != ':') return false;
    while (at < text.length) {
        if (count == IPV6_PIECES) return false;
        if (text.latin1[at] == ':') {
            if (gap != NO_GAP) return false;
            at++;
            gap = ++count;
            continue;
        }
        uint32_t start = at, piece = 0;
        while (at < start + 4 && digit_value((uint32_t)text_peek(text, at)) < 16)
            piece = piece * 16 + digit_value(text.latin1[at++]);
        if (text_peek(text, at) == '.') {
            if (count > IPV6_PIECES - 2 || !parse_embedded_ipv4(text_from(text, start), pieces + count)) return false;
            count += 2;
            break;
        }
        if (at < text.length && (text.latin1[at] != ':' || ++at == text.length)) return false;
        pieces[count++] = (uint16_t)piece;
    }
    if (gap == NO_GAP) return count == IPV6_PIECES;
    int missing = IPV6_PIECES - count;
    memmove(pieces + gap + missing, pieces + gap, (size_t)(count - gap) * sizeof *pieces);
    memset(pieces + gap, 0, (size_t)missing * sizeof *pieces);
    return true;
}

/* The first of the longest runs of two or more zeros is left out. */
static Chars serialize_ipv6(Context *cx, const uint16_t pieces[IPV6_PIECES]) {
    int gap = IPV6_PIECES, gap_length = 1;
    for (int i = 0, run = 0; i < IPV6_PIECES; i++) {
        run = pieces[i] ? 0 : run + 1;
        if (run <= gap_length) continue;
        gap_length = run;
        gap = i + 1 - run;
    }
    char spelling[IPV6_PIECES * sizeof "ffff" + sizeof "[]"] = "[";
    size_t length = 1;
    for (int i = 0; i < IPV6_PIECES; i += i == gap ? gap_length : 1) {
        char *end = spelling + length;
        size_t room = sizeof spelling - length;
        length += (size_t)(i == gap ? snprintf(end, room, i == 0 ? "::" : ":")
                                    : snprintf(end, room, i == IPV6_PIECES - 1 ? "%x" : "%x:", pieces[i]));
    }
    spelling[length] = ']';
    return keep(cx, spelling);
}

bool url_map_domain(Context *cx, Chars name, DomainMapping mapping, Chars *mapped) {
    enum {
        MAX_SIZE = 8192, /* bounds a call that cannot be interrupted */
        OPTIONS =
            UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ | UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE,
        TOLERATED = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LABEL_TOO_LONG | UIDNA_ERROR_DOMAIN_NAME_TOO_LONG |
                    UIDNA_ERROR_LEADING_HYPHEN | UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4,
    };
    if (name.length > MAX_SIZE || url_has_failed(cx)) return false;
    char to[4 * MAX_SIZE];
    UErrorCode status = U_ZERO_ERROR;
    UIDNAInfo info = UIDNA_INFO_INITIALIZER;
    UIDNA *idna = uidna_openUTS46(OPTIONS, &status);
    if (U_FAILURE(status)) {
        throw_out_of_memory(cx);
        return false;
    }
    int32_t size = (mapping == DOMAIN_TO_UNICODE ? uidna_nameToUnicodeUTF8 : uidna_nameToASCII_UTF8)(
        idna, (const char *)name.latin1, (int32_t)name.length, to, sizeof to, &info, &status);
    uidna_close(idna);
    if (U_FAILURE(status) || (info.errors & ~(uint32_t)TOLERATED)) return false;
    StringBuilder copy = {.cx = cx};
    builder_append_chars(&copy, chars_latin1((const uint8_t *)to, (uint32_t)size));
    *mapped = text_built(&copy);
    return true;
}

static bool parse_domain(Context *cx, Chars text, Chars *host) {
    Chars domain = text_unescape(cx, text, false);
    if (text_find_any(cx, domain, &non_ascii) == domain.length)
        domain = text_lower(cx, domain);
    else if (!url_map_domain(cx, domain, DOMAIN_TO_ASCII, &domain))
        return false;
    if (domain.length == 0 || text_find_any(cx, domain, &forbidden_in_domain) < domain.length) return false;
    Chars labels = text_until(domain, domain.length - (domain.latin1[domain.length - 1] == '.'));
    if (ends_in_number(cx, labels)) return parse_ipv4(cx, labels, host);
    *host = domain;
    return true;
}

bool url_parse_host(Context *cx, Chars text, bool is_special, Chars *host) {
    if (text_peek(text, 0) == '[') {
        uint16_t pieces[IPV6_PIECES] = {0};
        if (text.latin1[text.length - 1] != ']' || !parse_ipv6(chars_slice(text, 1, text.length - 1), pieces))
            return false;
        *host = serialize_ipv6(cx, pieces);
        return true;
    }
    if (is_special) return parse_domain(cx, text, host);
    if (text_find_any(cx, text, &forbidden_in_host) < text.length) return false;
    *host = text_escape(cx, text, ESCAPE_CONTROL);
    return true;
}
