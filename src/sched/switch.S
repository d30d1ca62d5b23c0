/* switch.S: the context switch. The frame is SavedContext in fiber.c.
 *
 * The floating-point control registers are left to fiber_resume(). The object carries no shadow-stack
 * property note, so a program that links it runs without a hardware shadow stack. */

#define FUNCTION(name) .globl name; .hidden name; .type name, %function; .p2align 4; name:

    .text

#if defined(__x86_64__)

FUNCTION(context_switch)
    pushq %rbp
    pushq %rbx
    pushq %r12
    pushq %r13
    pushq %r14
    pushq %r15
    movq %rsp, (%rdi)
    movq %rsi, %rsp
.Lrestore:
    popq %r15
    popq %r14
    popq %r13
    popq %r12
    popq %rbx
    popq %rbp
    ret
    .size context_switch, . - context_switch

FUNCTION(context_begin)
    .cfi_startproc
    .cfi_undefined rip /* backtraces end here */
    movq %r12, %rdi
    call *%r13
    movq %rax, %rsp
    jmp .Lrestore
    .cfi_endproc
    .size context_begin, . - context_begin

#elif defined(__aarch64__)

FUNCTION(context_switch)
    sub sp, sp, #160
    stp x19, x20, [sp, #0]
    stp x21, x22, [sp, #16]
    stp x23, x24, [sp, #32]
    stp x25, x26, [sp, #48]
    stp x27, x28, [sp, #64]
    stp x29, x30, [sp, #80]
    stp d8, d9, [sp, #96]
    stp d10, d11, [sp, #112]
    stp d12, d13, [sp, #128]
    stp d14, d15, [sp, #144]
    mov x2, sp
    str x2, [x0]
    mov sp, x1
.Lrestore:
    ldp x19, x20, [sp, #0]
    ldp x21, x22, [sp, #16]
    ldp x23, x24, [sp, #32]
    ldp x25, x26, [sp, #48]
    ldp x27, x28, [sp, #64]
    ldp x29, x30, [sp, #80]
    ldp d8, d9, [sp, #96]
    ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]
    ldp d14, d15, [sp, #144]
    add sp, sp, #160
    ret
    .size context_switch, . - context_switch

FUNCTION(context_begin)
    .cfi_startproc
    .cfi_undefined x30 /* backtraces end here */
    mov x0, x20
    blr x19
    mov sp, x0
    b .Lrestore
    .cfi_endproc
    .size context_begin, . - context_begin

#endif

    .section .note.GNU-stack, "", %progbits
