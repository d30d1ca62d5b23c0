/* list.h: an intrusive, circular, doubly linked list. The head is a link like any other. */
#pragma once

#include "base/common.h"

typedef struct Link {
    struct Link *prev, *next;
} Link;

static inline void list_init(Link *head) { head->prev = head->next = head; }
static inline bool list_is_empty(const Link *head) { return head->next == head; }

static inline void list_insert_after(Link *position, Link *link) {
    link->prev = position;
    link->next = position->next;
    position->next->prev = link;
    position->next = link;
}

static inline void list_push_front(Link *head, Link *link) { list_insert_after(head, link); }
static inline void list_push_back(Link *head, Link *link) { list_insert_after(head->prev, link); }

/* Leaves `link` as an empty list, so removing it twice is harmless. */
static inline void list_remove(Link *link) {
    link->prev->next = link->next;
    link->next->prev = link->prev;
    list_init(link);
}

/* Returns NULL if the list is empty. */
static inline Link *list_pop_front(Link *head) {
    if (list_is_empty(head)) return NULL;
    Link *first = head->next;
    list_remove(first);
    return first;
}

/* The body may remove `link`, but no other. */
#define LIST_FOR_EACH(link, head)                                              \
    for (Link *link = (head)->next, *link##_next = link->next; link != (head); \
         link = link##_next, link##_next = link->next)
