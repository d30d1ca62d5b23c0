/* What capstone reads in the assembler's output: the instruction that was meant, in its shortest form. */
#include "trial.h"

#include <stdio.h>

static Assembler *as;
static AsmLabel end;

static void begin(void) {
    as = asm_new(KIB);
    asm_use_baseline(as);
    end = asm_new_label(as);
}

static void expect_text(const char *expected) {
    asm_bind(as, end);
    CodePiece piece = finish(as);
    assert_string_equal(disassemble(&piece), expected);
    code_memory_free(&piece);
}

#define EXPECT(operations, text) (begin(), (operations), expect_text(text))

#ifdef __x86_64__

static void every_address_is_encoded(UNUSED void **state) {
    static const char *const names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                        "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
    static const struct {
        int32_t value;
        const char *text;
    } offsets[] = {{0, ""}, {127, " + 0x7f"}, {128, " + 0x80"}, {-128, " - 0x80"}, {-129, " - 0x81"}};
    for (unsigned base = 0; base < GPR_COUNT; base++) {
        for (unsigned index = 0; index < GPR_COUNT; index++) {
            for (unsigned i = 0; i < COUNT_OF(offsets); i++) {
                Gpr dest = (Gpr)((base + index + i) % GPR_COUNT);
                Address address =
                    address_indexed((Gpr)base, index == RSP ? GPR_NONE : (Gpr)index, i % 4, offsets[i].value);
                char scaled[16] = "", text[80];
                if (index != RSP) sprintf(scaled, i % 4 ? " + %s*%d" : " + %s", names[index], 1 << i % 4);
                sprintf(text, "mov %s, qword ptr [%s%s%s]", names[dest], names[base], scaled, offsets[i].text);
                EXPECT(asm_load(as, W64, dest, address), text);
            }
        }
    }
}

static void operations_take_the_best_form(UNUSED void **state) {
    EXPECT(asm_move(as, W64, R9, asm_imm(0)), "xor r9d, r9d");
    EXPECT(asm_move(as, W64, RAX, asm_imm(0xFFFFFFFF)), "mov eax, 0xffffffff");
    EXPECT(asm_add(as, W32, RAX, RBX, asm_reg(RCX)), "lea eax, [rbx + rcx]");
    EXPECT(asm_sub(as, W64, RAX, RBX, asm_imm(8)), "lea rax, [rbx - 8]");
    EXPECT(asm_add(as, W32, RAX, RBX, asm_reg(RAX)), "add eax, ebx");
    EXPECT(asm_add(as, W32, RAX, RAX, asm_untrusted(1000)), "add eax, 0x3e8");
    EXPECT(asm_and(as, W64, RAX, RSI, asm_imm(0xFF)), "movzx eax, sil");
    EXPECT(asm_mul(as, W32, RAX, RDI, asm_imm(5)), "lea eax, [rdi + rdi*4]");
    EXPECT(asm_shift_left(as, W32, RAX, RDI, asm_reg(RCX)), "mov eax, edi; shl eax, cl");
    EXPECT(asm_store(as, W8, address_at(RAX, 0), asm_reg(RDI)), "mov byte ptr [rax], dil");
    EXPECT(asm_store(as, W16, address_at(RAX, 0), asm_imm(7)), "mov word ptr [rax], 7");
    EXPECT(asm_branch(as, W64, IF_EQUAL, asm_reg(RAX), asm_imm(0), end), "test rax, rax; je 5");
    EXPECT(asm_branch(as, W32, IF_ANY_SET, asm_at(RAX, 0), asm_imm(0x400), end), "test byte ptr [rax + 1], 4; jne 6");
    EXPECT(asm_branch(as, W64, IF_NOT_EQUAL, asm_reg(RAX), asm_at(RBX, 8), end), "cmp rax, qword ptr [rbx + 8]; jne 6");
    EXPECT(asm_double_add(as, 1, 9, 1), "addsd xmm1, xmm9");
    EXPECT(asm_double_branch(as, IF_DOUBLE_LESS, 1, 2, end), "ucomisd xmm2, xmm1; ja 6");
    EXPECT((asm_return(as), asm_jump(as, end)), "ret");
    EXPECT((asm_return(as), asm_align(as, 8)), "ret; nop dword ptr [rax]");
    EXPECT(asm_enter(as, (RegisterSet){.gprs = REGISTER_BIT(RBX) | REGISTER_BIT(R12)}, 8),
           "push rbp; mov rbp, rsp; push r12; push rbx; sub rsp, 0x10");
}

#else

static void every_address_is_encoded(UNUSED void **state) {
    EXPECT(asm_load(as, W64, 1, address_at(2, 32760)), "ldr x1, [x2, #0x7ff8]");
    EXPECT(asm_load(as, W32, 1, address_at(XSP, 2)), "ldur w1, [sp, #2]");
    EXPECT(asm_load(as, W8, 1, address_at(2, -256)), "ldurb w1, [x2, #-0x100]");
    EXPECT(asm_load(as, W16, 1, address_indexed(2, 3, 1, 0)), "ldrh w1, [x2, x3, lsl #1]");
    EXPECT(asm_load(as, W64, 1, address_indexed(2, 3, 3, 16)), "add x16, x2, x3, lsl #3; ldr x1, [x16, #0x10]");
    EXPECT(asm_load(as, W64, 1, address_at(2, 32768)), "movz w16, #0x8000; ldr x1, [x2, x16]");
    EXPECT(asm_load_signed(as, W32, W64, 1, address_indexed(2, 3, 0, 0)), "ldrsw x1, [x2, x3]");
    EXPECT(asm_store(as, W64, address_at(2, 8), asm_imm(0)), "str xzr, [x2, #8]");
}

static void operations_take_the_best_form(UNUSED void **state) {
    EXPECT(asm_move(as, W64, 1, asm_imm(-2)), "movn x1, #0x1");
    EXPECT(asm_move(as, W64, 1, asm_imm(0x5000000000007)), "movz x1, #0x7; movk x1, #0x5, lsl #48");
    EXPECT(asm_add(as, W32, 1, 2, asm_imm(-4096)), "sub w1, w2, #1, lsl #12");
    EXPECT(asm_and(as, W64, 1, 2, asm_imm(0xFFFFFFFFFFF8)), "and x1, x2, #0xfffffffffff8");
    EXPECT(asm_xor(as, W32, 1, 2, asm_imm(0x55555555)), "eor w1, w2, #0x55555555");
    EXPECT(asm_mul(as, W32, 1, 2, asm_imm(8)), "lsl w1, w2, #3");
    EXPECT(asm_rem(as, W32, 1, 2, asm_reg(3)), "sdiv w16, w2, w3; msub w1, w16, w3, w2");
    EXPECT(asm_branch(as, W64, IF_EQUAL, asm_reg(1), asm_imm(0), end), "cbz x1, #4");
    EXPECT(asm_branch(as, W64, IF_LESS, asm_reg(1), asm_imm(0), end), "tbnz x1, #0x3f, #4");
    EXPECT(asm_branch(as, W32, IF_BELOW, asm_reg(1), asm_imm(9), end), "cmp w1, #9; b.lo #8");
    EXPECT(asm_double_branch(as, IF_DOUBLE_LESS, 1, 2, end), "fcmp d1, d2; b.mi #8");
    EXPECT((asm_return(as), asm_jump(as, end)), "ret");
    EXPECT((asm_return(as), asm_align(as, 8)), "ret; nop");
    EXPECT(asm_enter(as, (RegisterSet){.gprs = REGISTER_BIT(19) | REGISTER_BIT(20)}, 0),
           "stp x29, x30, [sp, #-0x10]!; mov x29, sp; sub sp, sp, #0x10; stp x19, x20, [sp]");
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_address_is_encoded),
        cmocka_unit_test(operations_take_the_best_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
