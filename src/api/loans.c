/* loans.c: a callback's loans are roots, and a buffer's also holds its store, which outlasts being detached.
 *
 * One callback may go through any number of objects in a loop, and must not run out of memory for that. So once it has
 * borrowed much, the loans that its stack no longer mentions are ended early. */
#include "api/loans.h"

#include "base/memory.h"

#define MOST_OWING (32 * MIB)
#define WRAPPED_SIZE_GUESS (4 * KIB) /* how far into a wrapper's data the host may be pointing */

typedef struct Loan {
    Link link;
    Root object;
    const Borrower *borrower;
    BufferStore *store; /* NULL for a wrapper */
    uintptr_t start, size;
} Loan;

static Loan *loan_of(Link *link) { return CONTAINER_OF(link, Loan, link); }

static void end_loan(Context *cx, Loan *loan) {
    list_remove(&loan->link);
    root_remove(&loan->object);
    if (loan->store) {
        buffer_store_release(loan->store);
        array_buffer_end_loan(cx, value_as_buffer(loan->object.value));
    } else {
        Wrapper *wrapper = (Wrapper *)value_as_object(loan->object.value);
        Wrapped *wrapped = wrapper->data;
        wrapped->loan = NULL;
        if (wrapped->is_released) wrapper_release(cx, wrapper);
    }
    gc_remove_external(&cx->heap, sizeof *loan);
    mem_free(loan);
}

void loans_end_all(Context *cx, Borrower *borrower) {
    LIST_FOR_EACH (link, &borrower->loans) end_loan(cx, loan_of(link));
}

typedef struct Mentions {
    WordVisitor visitor;
    Borrower *borrower;
    Link loans;
} Mentions;

static void note_word(WordVisitor *visitor, uintptr_t word) {
    Mentions *mentions = CONTAINER_OF(visitor, Mentions, visitor);
    LIST_FOR_EACH (link, &mentions->borrower->loans) {
        const Loan *loan = loan_of(link);
        if (word != loan->object.value.bits && word - loan->start > loan->size) continue;
        list_remove(link);
        list_push_back(&mentions->loans, link);
    }
}

static void review_loans(Context *cx, Borrower *borrower) {
    Mentions mentions = {.visitor.visit = note_word, .borrower = borrower};
    list_init(&mentions.loans);
    gc_visit_stack_words(&cx->heap, &mentions.visitor);
    loans_end_all(cx, borrower);
    for (Link *link; (link = list_pop_front(&mentions.loans));) list_push_back(&borrower->loans, link);
    borrower->owing = 0;
}

static Loan *lend(Context *cx, Object *o, size_t size) {
    enum { LEAST_SIZE = 4 * KIB }; /* bounds the number of loans too */
    Borrower *borrower = api_worker(cx)->borrower;
    if (borrower->owing > MIN(cx->heap.cap / 4, MOST_OWING)) review_loans(cx, borrower);
    borrower->owing += MAX(size, (size_t)LEAST_SIZE);
    Loan *loan = MEM_NEW(Loan);
    if (!loan) return FAIL(NULL, throw_out_of_memory(cx));
    loan->borrower = borrower;
    root_add(cx, &loan->object, value_from_object(o));
    list_push_front(&borrower->loans, &loan->link);
    gc_add_external(&cx->heap, sizeof *loan);
    return loan;
}

bool lend_wrapper(Context *cx, Wrapper *wrapper) {
    Wrapped *wrapped = wrapper->data;
    if (wrapped->loan) return true;
    Loan *loan;
    TRY_OR(false, loan, lend(cx, &wrapper->object, wrapper->external_size));
    loan->start = (uintptr_t)wrapped->data;
    loan->size = WRAPPED_SIZE_GUESS;
    wrapped->loan = loan;
    return true;
}

bool lend_buffer(Context *cx, ArrayBuffer *buffer) {
    const Link *loans = &api_worker(cx)->borrower->loans;
    Loan *loan = list_is_empty(loans) ? NULL : loan_of(loans->next);
    if (!loan || loan->store != buffer->store) {
        TRY_OR(false, loan, lend(cx, &buffer->object, buffer->charged_size));
        loan->store = array_buffer_lend(buffer);
        loan->start = (uintptr_t)buffer->data;
    }
    loan->size = MAX(loan->size, array_buffer_length(buffer));
    return true;
}

void release_unless_lent(Context *cx, Wrapper *wrapper) {
    if (!wrapper->node) return;
    Wrapped *wrapped = wrapper->data;
    wrapped->is_released = true;
    if (!wrapped->loan)
        wrapper_release(cx, wrapper);
    else if (wrapped->loan->borrower == api_worker(cx)->borrower)
        end_loan(cx, wrapped->loan); /* the borrower itself has said that it is done with it */
}
