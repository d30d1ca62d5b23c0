/* numbers.c: binding('numbers'): primes, exponentiation in constant time, and points on named curves. Numbers are
 * big-endian bytes. */
#include "features/crypto/openssl/openssl.h"

/* The arguments of one native, of which those that were undefined are NULL, and what it works with. */
typedef struct Workspace {
    BIGNUM *operands[3], *result;
    BN_CTX *scratch;
    BN_GENCB *progress;
} Workspace;

/* As poll_in_search() in key_operations.c. */
static int poll_between_tests(UNUSED int stage, UNUSED int count, BN_GENCB *progress) {
    Context *cx = ssl.BN_GENCB_get_arg(progress);
    return cx->unwind == UNWIND_NONE && context_poll(cx);
}

/* The first `required` arguments may not be undefined. The caller closes the zeroed `space`, also on failure. */
static bool workspace_open(Context *cx, Workspace *space, Args args, uint32_t count, uint32_t required) {
    for (uint32_t i = 0; i < count; i++) {
        if (i < required || !value_is_undefined(args_get(args, i)))
            TRY_OR(false, space->operands[i], number_of(cx, args_get(args, i)));
    }
    space->result = ssl.BN_new();
    space->scratch = ssl.BN_CTX_new();
    space->progress = ssl.BN_GENCB_new();
    CHECK_OR(false, openssl_check(cx, space->result && space->scratch && space->progress));
    ssl.BN_GENCB_set(space->progress, poll_between_tests, cx);
    return context_poll(cx);
}

static void workspace_close(Workspace *space) {
    for (size_t i = 0; i < COUNT_OF(space->operands); i++) ssl.BN_clear_free(space->operands[i]);
    ssl.BN_clear_free(space->result);
    ssl.BN_CTX_free(space->scratch);
    ssl.BN_GENCB_free(space->progress);
}

static Value close_with_result(Context *cx, Workspace *space, bool has_succeeded) {
    Value result = VALUE_EXCEPTION;
    if (openssl_check(cx, has_succeeded && cx->unwind == UNWIND_NONE)) {
        result = result_from_number(cx, space->result);
        space->result = NULL;
    }
    workspace_close(space);
    return result;
}

/* power(base, exponent, oddModulus) */
static Value numbers_power(Context *cx, Args args) {
    Workspace space = {0};
    BIGNUM **n = space.operands;
    CHECK(openssl_load(cx));
    return close_with_result(cx, &space,
                             workspace_open(cx, &space, args, 3, 3) &&
                                 ssl.BN_mod_exp_mont_consttime(space.result, n[0], n[1], n[2], space.scratch, NULL));
}

/* generatePrime(add, remainder, bits, isSafe). The caller has made sure that there are such primes. */
static Value numbers_generate_prime(Context *cx, Args args) {
    Workspace space = {0};
    size_t bits;
    CHECK(openssl_load(cx));
    CHECK(size_of(cx, args_get(args, 2), &bits));
    if (bits > MAX_NUMBER_BITS) return throw_range_error(cx, "A prime may have at most %d bits", MAX_NUMBER_BITS);
    return close_with_result(cx, &space,
                             workspace_open(cx, &space, args, 2, 0) &&
                                 ssl.BN_generate_prime_ex(space.result, (int)bits, value_is_truthy(args_get(args, 3)),
                                                          space.operands[0], space.operands[1], space.progress));
}

/* isPrime(candidate) */
static Value numbers_is_prime(Context *cx, Args args) {
    Workspace space = {0};
    CHECK(openssl_load(cx));
    int verdict = workspace_open(cx, &space, args, 1, 1)
                      ? ssl.BN_check_prime(space.operands[0], space.scratch, space.progress)
                      : -1;
    workspace_close(&space);
    return verdict < 0 || cx->unwind != UNWIND_NONE ? throw_openssl(cx) : value_from_bool(verdict == 1);
}

/* groupPrime(number): of the MODP group of that number in RFC 2409 or RFC 3526, or undefined. */
static Value numbers_group_prime(Context *cx, Args args) {
    size_t group;
    CHECK(openssl_load(cx));
    CHECK(size_of(cx, args_get(args, 0), &group));
    BIGNUM *(*const makers[])(BIGNUM *) = {
        [1] = ssl.BN_get_rfc2409_prime_768,   [2] = ssl.BN_get_rfc2409_prime_1024,
        [5] = ssl.BN_get_rfc3526_prime_1536,  [14] = ssl.BN_get_rfc3526_prime_2048,
        [15] = ssl.BN_get_rfc3526_prime_3072, [16] = ssl.BN_get_rfc3526_prime_4096,
        [17] = ssl.BN_get_rfc3526_prime_6144, [18] = ssl.BN_get_rfc3526_prime_8192,
    };
    if (group >= COUNT_OF(makers) || !makers[group]) return VALUE_UNDEFINED;
    BIGNUM *prime = makers[group](NULL);
    return prime ? result_from_number(cx, prime) : throw_openssl(cx);
}

/* ---- Curves ---- */

enum { MAX_POINT_SIZE = 256 };

/* curveName(name): OpenSSL's own name for it, or undefined. */
static Value numbers_curve_name(Context *cx, Args args) {
    const char *name;
    CHECK(openssl_load(cx));
    TRY(name, name_of(cx, args_get(args, 0)));
    int nid = ssl.EC_curve_nist2nid(name);
    if (nid == NID_undef) nid = ssl.OBJ_sn2nid(name);
    EC_GROUP *group = ssl.EC_GROUP_new_by_curve_name(nid);
    bool exists = group != NULL;
    ssl.EC_GROUP_free(group);
    CHECK(openssl_accept_answer(cx));
    return exists ? value_from_ascii(cx, ssl.OBJ_nid2sn(nid)) : VALUE_UNDEFINED;
}

static Value numbers_curves(Context *cx, UNUSED Args args) {
    NameList list = {0};
    EC_builtin_curve curves[COUNT_OF(list.names)];
    CHECK(openssl_load(cx));
    size_t count = ssl.EC_get_builtin_curves(curves, COUNT_OF(curves));
    for (size_t i = 0; i < MIN(count, COUNT_OF(curves)); i++) name_list_add(&list, ssl.OBJ_nid2sn(curves[i].nid));
    return result_from_names(cx, &list);
}

/* (curve, input, form): a point in that point_conversion_form_t. The variant says that the input is a private key,
 * and not a point already. */
static Value numbers_point(Context *cx, Args args) {
    const char *name;
    Octets input;
    size_t form;
    BIGNUM *scalar = NULL;
    CHECK(openssl_load(cx));
    CHECK(size_of(cx, args_get(args, 2), &form));
    CHECK(octets_up_to(cx, args_get(args, 1), MAX_POINT_SIZE, "A key on a curve", &input));
    TRY(name, name_of(cx, args_get(args, 0)));
    if (args_variant(args)) TRY(scalar, number_of(cx, args.values[1]));
    EC_GROUP *group = ssl.EC_GROUP_new_by_curve_name(ssl.OBJ_sn2nid(name));
    EC_POINT *point = group ? ssl.EC_POINT_new(group) : NULL;
    bool is_set = point && (scalar ? ssl.EC_POINT_mul(group, point, scalar, NULL, NULL, NULL)
                                   : ssl.EC_POINT_oct2point(group, point, input.data, input.size, NULL));
    uint8_t out[MAX_POINT_SIZE];
    size_t size =
        is_set ? ssl.EC_POINT_point2oct(group, point, (point_conversion_form_t)form, out, sizeof out, NULL) : 0;
    ssl.EC_POINT_free(point);
    ssl.EC_GROUP_free(group);
    ssl.BN_clear_free(scalar);
    return size > 0 ? result_from_octets(cx, out, size) : throw_openssl(cx);
}

static const PropertySpec natives[] = {
    METHOD("convertPoint", 3, numbers_point, .variant = false),
    METHOD("curveName", 1, numbers_curve_name),
    METHOD("curves", 0, numbers_curves),
    METHOD("generatePrime", 4, numbers_generate_prime),
    METHOD("groupPrime", 1, numbers_group_prime),
    METHOD("isPrime", 1, numbers_is_prime),
    METHOD("power", 3, numbers_power),
    METHOD("publicPoint", 3, numbers_point, .variant = true),
};

const BindingSpec numbers_binding = {.name = "numbers", PROPERTIES(natives), .slot = &(RealmSlot){0}};
