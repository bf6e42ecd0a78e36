/* The kernels for any processor, and the choice among the sets. */
#include "kernel/table_of_kernels.h"

#define EVERY_BYTE(byte) (0x0101010101010101U * (unsigned char)(byte))

/* Little-endian whatever the machine; compilers see a plain load in it. */
INLINE uint64_t load_word(const char *text) {
    uint64_t word = 0;
    UNROLLED_FOR (int i = 0; i < 8; i++)
        word |= (uint64_t)(unsigned char)text[i] << 8 * i;
    return word;
}

/* The top bit of each byte that is not 0. */
INLINE uint64_t nonzero_bytes(uint64_t word) {
    return ((word & EVERY_BYTE(0x7f)) + EVERY_BYTE(0x7f)) | word;
}

/* The top bits of the eight bytes, side by side. */
INLINE uint64_t gather_top_bits(uint64_t word) {
    return (word & EVERY_BYTE(0x80)) * 0x0002040810204081U >> 56;
}

INLINE ByteClasses classify_bytes(const char *text, char delimiter, char other_delimiter) {
    ByteClasses classes = {0, 0};
    UNROLLED_FOR (int at = 0; at < STRETCH; at += 8) {
        const uint64_t word = load_word(text + at);
        const uint64_t ordinary = nonzero_bytes(word ^ EVERY_BYTE(delimiter)) &
                                  nonzero_bytes(word ^ EVERY_BYTE(other_delimiter)) &
                                  nonzero_bytes(word ^ EVERY_BYTE('"')) &
                                  nonzero_bytes(word ^ EVERY_BYTE('\n')) &
                                  nonzero_bytes(word ^ EVERY_BYTE('\r'));
        classes.marks |= gather_top_bits(~ordinary) << at;
        classes.unusual |= gather_top_bits(word | ~nonzero_bytes(word)) << at;
    }
    return classes;
}

INLINE uint32_t *list_bits(uint32_t *places, uint64_t bits, uint32_t base) {
    for (; bits; bits &= bits - 1)
        *places++ = base + (uint32_t)trailing_zeros(bits);
    return places;
}

/* Appends the digits that start the text, eight at a time, and returns how many there were. */
INLINE size_t append_digits(const char *text, size_t size, uint64_t *digits) {
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    for (size_t done = 0;; done += 8) {
        uint64_t word = load_word(text + done) ^ EVERY_BYTE('0');
        const uint64_t others = (word | (word + EVERY_BYTE(0x76))) & EVERY_BYTE(0x80);
        size_t count = others ? (size_t)trailing_zeros(others) / 8 : 8;
        count = count < size - done ? count : size - done;
        word = count ? word << (64 - 8 * count) : 0;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
        *digits = *digits * powers[count] + (uint32_t)(word * 10000 + (word >> 32));
        if (count < 8)
            return done + count;
    }
}

INLINE bool read_digits(const char *text, size_t size, char mark, Digits *out) {
    *out = (Digits){0, 0};
    const size_t whole = append_digits(text, size, &out->digits);
    const size_t significant = out->digits ? whole : 0;
    if (whole == size)
        return size <= 19;
    const size_t decimals = append_digits(text + whole + 1, size - whole - 1, &out->digits);
    out->decimals = (int)decimals;
    return text[whole] == mark && whole + 1 + decimals == size && size > 1 && whole <= 19 &&
           significant + decimals <= 19;
}

INLINE unsigned read_four(const NumberColumn *, size_t) {
    return 0xf;
}

static const Kernels portable_kernels = TABLE_OF_KERNELS("portable");

const Kernels *lr_kernels([[maybe_unused]] const lrtrain_context *context) {
#ifdef HAVE_X86_KERNELS
    if (context->kernels != LRTRAIN_KERNELS_PORTABLE && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
        const bool has_avx512 =
            __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
            __builtin_cpu_supports("avx512vbmi2");
        return has_avx512 && context->kernels != LRTRAIN_KERNELS_AVX2 ? &lr_avx512_kernels
                                                                      : &lr_avx2_kernels;
    }
#endif
    return &portable_kernels;
}
