/* paths.c: the little that the loaders need to know of paths and file: URLs. */
#include "node/modules/loader.h"

String *path_directory(Context *cx, String *path) {
    uint32_t end = string_length(path);
    while (end > 0 && chars_at(string_chars(path), end - 1) != '/') end--;
    return string_slice(cx, path, 0, end > 1 ? end - 1 : end);
}

bool specifier_is_path(Chars specifier) {
    uint32_t dots = 0;
    while (dots < MIN(specifier.length, 2) && chars_at(specifier, dots) == '.') dots++;
    return dots == specifier.length ? dots != 0 : chars_at(specifier, dots) == '/';
}

String *path_resolve(Context *cx, String *directory, String *path) {
    char *text;
    size_t size, kept = 0;
    if (!chars_start_with(string_chars(path), "/")) TRY_OR(NULL, path, string_format(cx, "%S/%S", directory, path));
    TRY_OR(NULL, text, string_to_utf8(cx, path, &size));
    for (size_t start = 0, end; start < size; start = end) {
        CHECK_OR(NULL, context_poll(cx));
        const char *slash = memchr(text + start + 1, '/', size - start - 1);
        end = slash ? (size_t)(slash - text) : size;
        if (end - start == 3 && memcmp(text + start, "/..", 3) == 0) {
            while (kept > 0 && text[--kept] != '/') {
            }
        } else if (end - start > 2 || (end - start == 2 && text[start + 1] != '.')) {
            memmove(text + kept, text + start, end - start);
            kept += end - start;
        }
    }
    return kept == 0 ? string_from_ascii(cx, "/") : string_from_utf8(cx, text, kept);
}

String *path_to_url(Context *cx, String *path) {
    const char *text;
    TRY_OR(NULL, text, string_to_utf8(cx, path, NULL));
    StringBuilder url = {.cx = cx};
    builder_append_ascii(&url, "file://");
    char spelling[URL_BYTE_SIZE];
    for (; *text; text++) builder_append_ascii(&url, url_path_byte((uint8_t)*text, spelling));
    return builder_finish(&url);
}

String *path_from_url_path(Context *cx, String *encoded) {
    char *text;
    size_t size, kept = 0;
    TRY_OR(NULL, text, string_to_utf8(cx, encoded, &size));
    if (!memchr(text, '%', size)) return encoded;
    for (size_t i = 0; i < size; i++) {
        CHECK_OR(NULL, context_poll(cx));
        char byte = text[i];
        if (byte == '%' && i + 2 < size && digit_value(text[i + 1]) < 16 && digit_value(text[i + 2]) < 16) {
            byte = (char)(digit_value(text[i + 1]) << 4 | digit_value(text[i + 2]));
            i += 2;
            if (byte == '/')
                return FAIL(NULL, throw_coded_type_error(
                                      cx, "ERR_INVALID_MODULE_SPECIFIER",
                                      "Invalid module \"%S\" must not include encoded \"/\" characters", encoded));
        }
        text[kept++] = byte;
    }
    return string_from_utf8(cx, text, kept);
}
