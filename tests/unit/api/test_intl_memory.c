/* Counts what ICU allocates, to check the estimates at which a worker is charged for Intl's objects, and that a script
 * cannot make ICU's caches, which no worker pays for, grow without end. */
#include "fixture.h"

#include <malloc.h>
#include <stdlib.h>
#include <unicode/uclean.h>

static atomic_long icu_bytes;

static void *icu_resize(UNUSED const void *context, void *block, size_t size) {
    long before = (long)malloc_usable_size(block);
    block = realloc(block, size);
    icu_bytes += (long)malloc_usable_size(block) - before;
    return block;
}

static void *icu_allocate(const void *context, size_t size) { return icu_resize(context, NULL, size); }

static void icu_free(UNUSED const void *context, void *block) {
    icu_bytes -= (long)malloc_usable_size(block);
    free(block);
}

typedef struct Held {
    long in_icu, charged;
} Held;

static mf_value collect(mf_context *cx, void *held) {
    mf_collect(cx);
    *(Held *)held = (Held){icu_bytes, (long)heap_usage(&context_of(cx)->heap).external};
    return mf_undefined();
}

/* What a new worker holds once it has run `statement` for each `i` from `first` up to `end`. */
static Held growth_of(const char *statement, int first, int end) {
    char source[1024];
    snprintf(source, sizeof source,
             "var kept = [], keep = (o) => (kept.push(o), o), locales = 'en de ja ar th zh he hi ru fr'.split(' ');"
             "var word = (i, length) => i.toString(26).padStart(length, 0).replace(/./g, (c) => String.fromCharCode(97 "
             "+ parseInt(c, 26)));"
             "for (let i = %d; i < %d; i++) { const locale = locales[i %% 10]; %s; } 0",
             first, end, statement);
    Held before, after;
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, collect, &before), MF_OK, NULL);
    EXPECT_EVAL(worker, source, "0");
    EXPECT_RESULT(mf_worker_run(worker, collect, &after), MF_OK, NULL);
    mf_worker_free(worker);
    return (Held){after.in_icu - before.in_icu, after.charged - before.charged};
}

static void test_a_worker_is_charged_for_what_its_objects_hold(UNUSED void **state) {
    static const char *const uses[] = {
        "keep(new Intl.Collator(locale, { numeric: true })).compare('\\xe4', '\\u0416')",
        "keep(new Intl.DateTimeFormat(locale, { dateStyle: 'full', timeStyle: 'long' })).format(0)",
        "keep(new Intl.DateTimeFormat(locale, { timeZoneName: 'longGeneric', timeZone: 'Asia/Tokyo' })).format(0)",
        "keep(new Intl.DateTimeFormat(locale, { dateStyle: 'full', calendar: 'japanese' })).format(0)",
        "keep(new Intl.DateTimeFormat(locale, { dateStyle: 'full', calendar: 'hebrew' })).format(0)",
        "keep(new Intl.DateTimeFormat(locale, { dateStyle: 'full', calendar: 'chinese' })).format(0)",
        "keep(new Intl.DateTimeFormat(locale, { dateStyle: 'long', timeStyle: 'full' })).formatRange(0, 1e9)",
        "keep(new Intl.DateTimeFormat(locale, { dateStyle: 'long', calendar: 'japanese' })).formatRange(0, 1e9)",
        "keep(new Intl.DisplayNames(locale, { type: 'language' })).of('de-CH')",
        "keep(new Intl.DisplayNames(locale, { type: 'dateTimeField' })).of('year')",
        "keep(new Intl.DurationFormat(locale, { style: 'long' })).format({ days: 1, hours: 2, seconds: 3 })",
        "keep(new Intl.ListFormat(locale)).format(['a', 'b', 'c'])",
        "[1, 2, 3, 4].map(keep(new Intl.NumberFormat(locale, { style: 'unit', unit: 'mile-per-day' })).format)",
        "keep(new Intl.NumberFormat(locale, { style: 'unit', unit: 'day', notation: 'compact' })).formatRange(1, 1e9)",
        "keep(new Intl.PluralRules(locale)).selectRange(1, 2)",
        "keep(new Intl.RelativeTimeFormat(locale)).format(2, 'day')",
        "[...keep(new Intl.Segmenter(locale, { granularity: 'word' })).segment('\\u5929\\u6c17'.repeat(3000))]",
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        growth_of(uses[i], 0, 10); /* which loads what the process shares */
        Held growth = growth_of(uses[i], 0, 10);
        if (growth.in_icu > growth.charged * 5 / 4) /* which leaves room for other versions of ICU */
            fail_msg("%ld bytes are charged as %ld: %s", growth.in_icu, growth.charged, uses[i]);
    }
}

static void test_made_up_names_leave_nothing_in_icu(UNUSED void **state) {
    enum { COUNT = 100 };
    static const char *const uses[] = {
        "new Intl.Locale(word(i, 5)).getWeekInfo()",
        "new Intl.Locale(word(i, 5) + '-DE').getHourCycles()",
        "new Intl.Locale(word(i, 5)).getCalendars()",
        "new Intl.Locale(word(i, 5)).getCollations()",
        "new Intl.Locale(word(i, 5)).getNumberingSystems()",
        "new Intl.Locale(word(i, 5)).maximize().minimize().getTextInfo()",
        "new Intl.DisplayNames('en', { type: 'language' }).of(word(i, 5))",
        "new Intl.DisplayNames('en', { type: 'currency' }).of(word(i, 3))",
        "new Intl.DisplayNames('en', { type: 'calendar' }).of(word(i, 5))",
        "(1).toLocaleString('en', { style: 'currency', currency: word(i, 3), currencyDisplay: 'name' })",
        "new Date(0).toLocaleString(`en-u-ca-${word(i, 5)}-nu-${word(i, 5)}`)",
        "'a'.localeCompare('\\xe4', `${word(i, 5)}-u-co-${word(i, 5)}`), '\\xe4'.toLocaleUpperCase(word(i, 5))",
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        growth_of(uses[i], 0, COUNT);
        long before = icu_bytes;
        growth_of(uses[i], COUNT, 2 * COUNT);
        if (icu_bytes - before > 16 * COUNT) fail_msg("ICU has kept %ld bytes: %s", icu_bytes - before, uses[i]);
    }
}

int main(void) {
    UErrorCode error = U_ZERO_ERROR;
    u_setMemoryFunctions(NULL, icu_allocate, icu_resize, icu_free, &error);
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_worker_is_charged_for_what_its_objects_hold),
        API_TEST(test_made_up_names_leave_nothing_in_icu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
