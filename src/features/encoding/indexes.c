/* indexes.c: reading the Encoding Standard's tables out of ICU. */
#include "features/encoding/indexes.h"

#include "base/memory.h"

#include <string.h>
#include <unicode/ucnv.h>

/* From `pointer` on, `count` entries are consecutive code points; or all NO_CODE_POINT, if that is the first. */
typedef struct Correction {
    uint16_t pointer, code_point, count;
} Correction;

typedef struct IndexSource {
    /* Writes the bytes that stand for a pointer, and returns how many there are. */
    int (*spell)(uint32_t pointer, uint8_t bytes[4]);
    const char *supplement;        /* a converter for what the first one lacks, or NULL */
    bool has_private_use;          /* otherwise ICU's mappings to that area are left out */
    const Correction *corrections; /* NULL, or a list that ends with a zeroed entry */
} IndexSource;

/* clang-format off */
static const Correction koi8_u_corrections[] = {
    {46, 0x045E, 1}, {62, 0x040E, 1}, {0},
};
static const Correction windows_1253_corrections[] = {
    {42, 0x0000, 1}, {0},
};
static const Correction windows_1255_corrections[] = {
    {74, 0x05BA, 1}, {0},
};
static const Correction big5_corrections[] = {
    {1008, 0x9F97, 1}, {1016, 0x9F96, 1}, {1099, 0x31C0, 5}, {1105, 0x31C5, 1}, {1108, 0x31C6, 2},
    {1112, 0x31C8, 1}, {1114, 0x31C9, 4}, {1119, 0x31CD, 2}, {1170, 0x23DA, 2}, {1730, 0x9FA6, 1},
    {1772, 0x9FA7, 1}, {1779, 0x9FA8, 1}, {1812, 0x9FA9, 1}, {1814, 0x9FAA, 1}, {1816, 0x9FAB, 1},
    {1821, 0x9FAC, 1}, {1844, 0x9FAD, 2}, {1847, 0x9FAF, 1}, {1866, 0x9FB2, 1}, {1892, 0x9FB3, 1},
    {2082, 0x7BB8, 1}, {2088, 0x7C06, 1}, {2103, 0x7CCE, 1}, {2114, 0x7DD2, 1}, {2123, 0x7E1D, 1},
    {2148, 0x8005, 1}, {2151, 0x8028, 1}, {2221, 0x83C1, 1}, {2239, 0x84A8, 1}, {2244, 0x840F, 1},
    {2303, 0x89A6, 1}, {2304, 0x89A9, 1}, {2354, 0x8D77, 1}, {2400, 0x90FD, 1}, {2413, 0x92B9, 1},
    {2477, 0x975C, 1}, {2498, 0x97FF, 1}, {2605, 0x9F16, 1}, {2673, 0x8503, 1}, {2746, 0x5159, 1},
    {2747, 0x515B, 1}, {2748, 0x515D, 2}, {2771, 0x936E, 1}, {2780, 0x7479, 1}, {2990, 0x6D67, 1},
    {3087, 0x799B, 1}, {3259, 0x9097, 1}, {3301, 0x975D, 1}, {3436, 0x701E, 1}, {3451, 0x5B28, 1},
    {4136, 0x7201, 1}, {4138, 0x77D7, 1}, {4141, 0x7E87, 1}, {4182, 0x99D6, 1}, {4206, 0x91D4, 1},
    {4220, 0x60DE, 1}, {4230, 0x6FB6, 1}, {4241, 0x8F36, 1}, {4258, 0x4FBB, 1}, {4273, 0x71DF, 1},
    {4279, 0x9104, 1}, {4282, 0x9DF0, 1}, {4294, 0x83CF, 1}, {4329, 0x5C10, 1}, {4330, 0x79E3, 1},
    {4349, 0x5A67, 1}, {4419, 0x8F0B, 1}, {4422, 0x7B51, 1}, {4494, 0x62D0, 1}, {4624, 0x6062, 1},
    {4694, 0x75F9, 1}, {4708, 0x6C4A, 1}, {4742, 0x9B2E, 1}, {4748, 0x9F17, 1}, {4815, 0x50ED, 1},
    {4828, 0x5F0C, 1}, {4902, 0x880F, 1}, {4922, 0x62CE, 1}, {4982, 0x7468, 1}, {4992, 0x7162, 1},
    {4997, 0x7250, 1}, {5432, 0x2400, 32}, {5464, 0x2421, 1}, {10942, 0x5EF4, 1}, {10946, 0x65E0, 1},
    {10948, 0x7676, 1}, {10950, 0x96B6, 1}, {10957, 0x3003, 1}, {10958, 0x4EDD, 1}, {11204, 0x31CF, 1},
    {11210, 0x9FB0, 1}, {11212, 0x9FB1, 1}, {18996, 0xFFED, 1}, {19028, 0x5029, 1}, {19035, 0x507D, 1},
    {19088, 0x5305, 1}, {19096, 0x5344, 1}, {19112, 0x537F, 1}, {19162, 0x5605, 1}, {19240, 0x5A77, 1},
    {19299, 0x5E75, 1}, {19305, 0x5ED0, 1}, {19326, 0x5F58, 1}, {19355, 0x60A4, 1}, {19398, 0x6490, 1},
    {19439, 0x6674, 1}, {19454, 0x675E, 1}, {19553, 0x6C9C, 1}, {19554, 0x6E1D, 1}, {19557, 0x6E2F, 1},
    {19611, 0x716E, 1}, {19643, 0x732A, 1}, {19672, 0x745C, 1}, {19697, 0x74E9, 1}, {19748, 0x7809, 1},
    {0},
};
static const Correction gb18030_corrections[] = {
    {6555, 0x3000, 1}, {7182, 0xFE10, 1}, {7183, 0xFE12, 1}, {7184, 0xFE11, 1}, {7185, 0xFE13, 4},
    {7201, 0xFE17, 2}, {7208, 0xFE19, 1}, {23775, 0x9FB4, 1}, {23783, 0x9FB5, 1}, {23788, 0x9FB6, 2},
    {23795, 0x9FB8, 1}, {23812, 0x9FB9, 1}, {23829, 0x9FBA, 1}, {23845, 0x9FBB, 1}, {0},
};
static const Correction jis0212_corrections[] = {
    {7708, 0x0000, 20}, {7730, 0x0000, 1}, {0},
};
/* ICU has no converter for it, so these are its differences from Latin-1. */
static const Correction iso_8859_16_corrections[] = {
    {33, 0x0104, 2}, {35, 0x0141, 1}, {36, 0x20AC, 1}, {37, 0x201E, 1}, {38, 0x0160, 1},
    {40, 0x0161, 1}, {42, 0x0218, 1}, {44, 0x0179, 1}, {46, 0x017A, 2}, {50, 0x010C, 1},
    {51, 0x0142, 1}, {52, 0x017D, 1}, {53, 0x201D, 1}, {56, 0x017E, 1}, {57, 0x010D, 1},
    {58, 0x0219, 1}, {60, 0x0152, 2}, {62, 0x0178, 1}, {63, 0x017C, 1}, {67, 0x0102, 1},
    {69, 0x0106, 1}, {80, 0x0110, 1}, {81, 0x0143, 1}, {85, 0x0150, 1}, {87, 0x015A, 1},
    {88, 0x0170, 1}, {93, 0x0118, 1}, {94, 0x021A, 1}, {99, 0x0103, 1}, {101, 0x0107, 1},
    {112, 0x0111, 1}, {113, 0x0144, 1}, {117, 0x0151, 1}, {119, 0x015B, 1}, {120, 0x0171, 1},
    {125, 0x0119, 1}, {126, 0x021B, 1}, {0},
};
/* clang-format on */

static int spell_pair(uint8_t bytes[4], uint32_t lead, uint32_t trail, uint32_t high_trail_offset) {
    bytes[0] = (uint8_t)lead;
    bytes[1] = (uint8_t)(trail + (trail < 0x3F ? 0x40 : high_trail_offset));
    return 2;
}

static int spell_single(uint32_t pointer, uint8_t bytes[4]) {
    bytes[0] = (uint8_t)(0x80 + pointer);
    return 1;
}
static int spell_big5(uint32_t pointer, uint8_t bytes[4]) {
    return spell_pair(bytes, 0x81 + pointer / 157, pointer % 157, 0x62);
}
static int spell_euc_kr(uint32_t pointer, uint8_t bytes[4]) {
    return spell_pair(bytes, 0x81 + pointer / 190, pointer % 190 + 1, 0x40);
}
static int spell_gb18030(uint32_t pointer, uint8_t bytes[4]) {
    return spell_pair(bytes, 0x81 + pointer / 190, pointer % 190, 0x41);
}
static int spell_shift_jis(uint32_t pointer, uint8_t bytes[4]) {
    return spell_pair(bytes, (pointer / 188 < 0x1F ? 0x81 : 0xC1) + pointer / 188, pointer % 188, 0x41);
}
static int spell_jis0212(uint32_t pointer, uint8_t bytes[4]) {
    memcpy(bytes, (uint8_t[]){0x8F, 0xA1 + pointer / 94, 0xA1 + pointer % 94}, 3);
    return 3;
}
static int spell_gb18030_range(uint32_t pointer, uint8_t bytes[4]) {
    memcpy(
        bytes,
        (uint8_t[]){0x81 + pointer / 12600, '0' + pointer / 1260 % 10, 0x81 + pointer / 10 % 126, '0' + pointer % 10},
        4);
    return 4;
}

/* clang-format off */
#define INDEX(name_, size_, ...) {.name = (name_), .size = (size_), .source = &(const IndexSource){.spell = __VA_ARGS__}}
#define SINGLE(name, ...) INDEX(name, 128, spell_single, __VA_ARGS__)

Index big5_index = INDEX("windows-950", 19782, spell_big5, .supplement = "big5-hkscs", .corrections = big5_corrections);
Index euc_kr_index = INDEX("windows-949", 23940, spell_euc_kr);
Index gb18030_index = INDEX("gb18030", 23940, spell_gb18030, .has_private_use = true, .corrections = gb18030_corrections);
Index gb18030_ranges_index = INDEX("gb18030", 39420, spell_gb18030_range, .has_private_use = true);
Index jis0208_index = INDEX("shift_jis", 11280, spell_shift_jis);
Index jis0212_index = INDEX("euc-jp", 8836, spell_jis0212, .corrections = jis0212_corrections);

static Index single_byte_indexes[] = {
    SINGLE("ibm866"), SINGLE("iso-8859-2"), SINGLE("iso-8859-3"), SINGLE("iso-8859-4"),
    SINGLE("iso-8859-5"), SINGLE("iso-8859-6"), SINGLE("iso-8859-7"), SINGLE("iso-8859-8"),
    SINGLE("iso-8859-10"), SINGLE("iso-8859-13"), SINGLE("iso-8859-14"), SINGLE("iso-8859-15"),
    SINGLE("koi8-r"), SINGLE("windows-874"), SINGLE("windows-1250"), SINGLE("windows-1251"),
    SINGLE("windows-1252"), SINGLE("windows-1254"), SINGLE("windows-1256"), SINGLE("windows-1257"),
    SINGLE("windows-1258"), SINGLE("x-mac-cyrillic"),
    SINGLE("macintosh", .has_private_use = true),
    SINGLE("koi8-u", .corrections = koi8_u_corrections),
    SINGLE("windows-1253", .corrections = windows_1253_corrections),
    SINGLE("windows-1255", .corrections = windows_1255_corrections),
};
static Index iso_8859_16_index = SINGLE("iso-8859-1", .corrections = iso_8859_16_corrections);
static Index user_defined_index = SINGLE("iso-8859-1", .corrections = (const Correction[]){{0, 0xF780, 128}, {0}});
/* clang-format on */

Index *index_of_single_bytes(const char *name) {
    if (strcmp(name, "iso-8859-16") == 0) return &iso_8859_16_index;
    if (strcmp(name, "x-user-defined") == 0) return &user_defined_index;
    if (strcmp(name, "iso-8859-8-i") == 0) name = "iso-8859-8";
    for (Index *index = single_byte_indexes; index < single_byte_indexes + COUNT_OF(single_byte_indexes); index++) {
        if (strcmp(index->name, name) == 0) return index;
    }
    return NULL;
}

/* Fills the entries that are still empty. */
static IndexOutcome read_converter(const Index *index, const char *name, uint32_t *code_points) {
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(name, &status);
    if (U_FAILURE(status)) return status == U_MEMORY_ALLOCATION_ERROR ? INDEX_NO_MEMORY : INDEX_NOT_IN_ICU;
    ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    for (uint32_t pointer = 0; pointer < index->size; pointer++) {
        if (code_points[pointer] != NO_CODE_POINT) continue;
        uint8_t bytes[4];
        UChar units[4];
        status = U_ZERO_ERROR;
        int32_t size = index->source->spell(pointer, bytes), at = 0, found;
        int32_t length = ucnv_toUChars(converter, units, COUNT_OF(units), (const char *)bytes, size, &status);
        if (U_FAILURE(status) || length == 0) continue;
        U16_NEXT(units, at, length, found);
        bool is_private = found >= 0xE000 && found <= 0xF8FF;
        if (at == length && (!is_private || index->source->has_private_use)) code_points[pointer] = (uint32_t)found;
    }
    ucnv_close(converter);
    return INDEX_LOADED;
}

IndexOutcome index_load(Index *index) {
    if (atomic_load(&index->code_points)) return INDEX_LOADED;
    const IndexSource *source = index->source;
    uint32_t *code_points = mem_alloc_zeroed(index->size * sizeof *code_points);
    IndexOutcome outcome = code_points ? read_converter(index, index->name, code_points) : INDEX_NO_MEMORY;
    if (outcome == INDEX_LOADED && source->supplement) outcome = read_converter(index, source->supplement, code_points);
    if (outcome != INDEX_LOADED) {
        mem_free(code_points);
        return outcome;
    }
    for (const Correction *run = source->corrections; run && run->count > 0; run++) {
        for (uint32_t i = 0; i < run->count; i++)
            code_points[run->pointer + i] = run->code_point == NO_CODE_POINT ? NO_CODE_POINT : run->code_point + i;
    }
    uint32_t *none = NULL;
    if (!atomic_compare_exchange_strong(&index->code_points, &none, code_points))
        mem_free(code_points); /* another thread was quicker */
    return INDEX_LOADED;
}
