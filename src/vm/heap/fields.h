/* fields.h: the addresses at which a cell keeps its references, for whoever names, copies or moves them. The collector
 * reports only where references lead (gc_visit_edges). */
#pragma once

#include "vm/worker/context.h"

typedef enum {
    FIELD_STRONG,
    FIELD_WEAK,     /* does not always keep its target: it may be cleared, or be one half of an ephemeron */
    FIELD_INTERIOR, /* points into the middle of its target, which may be the cell itself */
} FieldKind;

typedef struct CellField {
    /* In the cell, or in storage that only it uses: a Vector, or a weak table's entries. Unless the field is interior,
     * the word is the target's address with a tag in its low three bits. */
    uint64_t *address;
    Cell *target; /* may be static */
    FieldKind kind;
    const char *name; /* NULL for an item of an array, and for what is interior */
} CellField;

typedef struct FieldVisitor {
    void (*visit)(struct FieldVisitor *self, CellField field);
} FieldVisitor;

/* Reports each field that refers to a cell now. The visitor must not allocate in the heap, nor change the cell.
 * Left out are a ScriptData's caches, which may be zeroed at any time, the chain of Context.sparse_tables, and whatever
 * a wrapper's native data holds. */
void cell_visit_fields(Context *cx, Cell *cell, FieldVisitor *visitor);
/* Only those that the kind's list in layouts.h names. */
void cell_visit_listed_fields(Cell *cell, FieldVisitor *visitor);

/* For the files that know a kind's special fields: reports `count` words, `stride` words apart, if they are cells. */
void fields_report(FieldVisitor *visitor, FieldKind kind, void *first, size_t count, size_t stride);
