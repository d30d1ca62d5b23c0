/* loans.h: what a host callback has unwrapped, or has taken the bytes of, stays valid until the callback returns,
 * whatever a script does to it meanwhile. */
#pragma once

#include "api/api.h"
#include "vm/heap/wrapper.h"
#include "vm/object/buffer.h"

/* One callback of the host's that is under way. It is a local of the function that calls it. */
struct Borrower {
    Borrower *outer;
    Link loans;   /* newest first */
    size_t owing; /* the bytes lent since its loans were last reviewed */
};

/* What mf_wrap() gives a wrapper as its data. */
typedef struct Wrapped {
    const mf_class *type;
    void *data;
    struct Loan *loan; /* the outermost callback's, or NULL */
    bool is_released;  /* but for its loan, which keeps it from being destroyed */
} Wrapped;

void loans_end_all(Context *cx, Borrower *borrower);

static inline void borrower_enter(Context *cx, Borrower *borrower) {
    mf_worker *worker = api_worker(cx);
    *borrower = (Borrower){.outer = worker->borrower};
    list_init(&borrower->loans);
    worker->borrower = borrower;
}

static inline void borrower_leave(Context *cx, Borrower *borrower) {
    if (UNLIKELY(!list_is_empty(&borrower->loans))) loans_end_all(cx, borrower);
    api_worker(cx)->borrower = borrower->outer;
    float_mode_reset();
}

/* Both lend to the innermost callback. */
MUST_USE bool lend_wrapper(Context *cx, Wrapper *wrapper);
MUST_USE bool lend_buffer(Context *cx, ArrayBuffer *buffer);
/* Destroys it now, or if a callback further out has borrowed it, when that returns. */
void release_unless_lent(Context *cx, Wrapper *wrapper);
