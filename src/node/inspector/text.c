/* text.c: printing JSON outside any worker. */
#include "node/inspector/internal.h"

#include <stdlib.h>

bool printout_begin(Printout *printout) {
    *printout = (Printout){0};
    return (printout->file = open_memstream(&printout->text, &printout->size)) != NULL;
}

void printout_end(Printout *printout) {
    bool has_failed = ferror(printout->file);
    if (fclose(printout->file) == 0 && !has_failed) return;
    free(printout->text);
    printout->text = NULL;
}

void print_json_text(FILE *out, const char *text, size_t size) {
    for (const unsigned char *c = (const unsigned char *)text; size-- > 0; c++) {
        if (*c == '"' || *c == '\\') putc_unlocked('\\', out);
        if (*c < ' ')
            fprintf(out, "\\u%04x", *c);
        else
            putc_unlocked(*c, out);
    }
}

void print_url_path(FILE *out, const char *path) {
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        fprintf(out, *c > ' ' && *c <= '~' && !strchr("\"#%<>?\\`{}", *c) ? "%c" : "%%%02X", *c);
}
