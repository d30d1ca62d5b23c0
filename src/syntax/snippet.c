#include "syntax/snippet.h"

#include "syntax/parse.h"

static void blank(Session *session, Chars source, void *copy, uint32_t start, uint32_t end) {
    for (uint32_t i = start; i < end; i++) {
        session_poll(session);
        if (is_line_terminator(chars_at(source, i))) continue;
        if (source.is_wide)
            ((uint16_t *)copy)[i] = ' ';
        else
            ((uint8_t *)copy)[i] = ' ';
    }
}

/* Apart from its caller, whose variables setjmp() would otherwise leave indeterminate. */
static NOINLINE ImportsResult keep_imports(Session *session, Chars source, void *copy) {
    if (setjmp(session->escape)) return IMPORTS_FAILED;
    const ModuleSyntax module = parse_unit(session, source, &SNIPPET_OPTIONS).module;
    const uint32_t *bounds = module.import_bounds.items, count = module.import_bounds.count;
    if (count == 0) return IMPORTS_NONE;
    for (uint32_t i = 0; i <= count; i += 2)
        blank(session, source, copy, i == 0 ? 0 : bounds[i - 1], i == count ? source.length : bounds[i]);
    return IMPORTS_FOUND;
}

ImportsResult snippet_keep_imports(Chars source, void *copy, Safepoint *safepoint, CompileError *error) {
    Session session;
    session_init(&session, safepoint);
    ImportsResult result = keep_imports(&session, source, copy);
    if (result == IMPORTS_FAILED) *error = session.error;
    session_free(&session);
    return result;
}
