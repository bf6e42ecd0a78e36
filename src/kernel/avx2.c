/* The kernels for x86 processors with AVX2 and FMA. */
#include "kernel/kernel.h"

#ifdef HAVE_AVX2_KERNELS

#include <immintrin.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi,bmi2,lzcnt,popcnt"))),            \
                             apply_to = function)
#else
#pragma GCC target("avx2,fma,bmi,bmi2,lzcnt,popcnt")
#endif

#define USE_AVX2
#include "kernel/table_of_kernels.h"

INLINE __m256i load_bytes(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE __m256i bytes_equal(__m256i bytes, char wanted) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted));
}

INLINE uint32_t top_bits(__m256i bytes) {
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

INLINE ByteClasses classify_bytes(const char *text, char delimiter, char other_delimiter) {
    ByteClasses classes = {0, 0};
    UNROLLED for (int at = 0; at < STRETCH; at += 32) {
        const __m256i bytes = load_bytes(text + at);
        const __m256i marks = bytes_equal(bytes, delimiter) | bytes_equal(bytes, other_delimiter) |
                              bytes_equal(bytes, '"') | bytes_equal(bytes, '\n') |
                              bytes_equal(bytes, '\r');
        classes.marks |= (uint64_t)top_bits(marks) << at;
        classes.unusual |= (uint64_t)top_bits(bytes | bytes_equal(bytes, 0)) << at;
    }
    return classes;
}

/* In fixed batches, because a loop that stops at the last bit is mispredicted every time. */
INLINE uint32_t *list_bits(uint32_t *places, uint64_t bits, uint32_t base) {
    uint32_t *const end = places + _mm_popcnt_u64(bits);
    do {
        UNROLLED for (int i = 0; i < 10; i++) {
            *(volatile uint32_t *)places++ =
                base + (uint32_t)_tzcnt_u64(bits); /* faster unvectorised */
            bits = _blsr_u64(bits);
        }
    } while (bits);
    return end;
}

/* Ones in the last `count` bytes. */
INLINE __m256i last_bytes(size_t count) {
    _Alignas(64) static const int64_t edge[8] = {0, 0, 0, 0, -1, -1, -1, -1};
    return load_bytes((const char *)edge + count);
}

/* Works on the 32 bytes that end with the number, so each digit's place value is fixed. Those
 * before the mark are taken from one byte earlier, which closes the gap. */
INLINE bool read_digits(const char *text, size_t size, char mark, Digits *out) {
    const char *const window = text + size - 32;
    const __m256i zeros = _mm256_set1_epi8('0');
    const __m256i values = _mm256_sub_epi8(load_bytes(window), zeros);
    const uint32_t others =
        top_bits(_mm256_adds_epu8(values, _mm256_set1_epi8(0x76)) & last_bytes(size));
    const size_t has_mark = others != 0;
    const size_t after = _lzcnt_u32(others);
    const __m256i earlier = _mm256_sub_epi8(load_bytes(window - 1), zeros);
    const __m256i digits =
        _mm256_blendv_epi8(earlier, values, last_bytes(after)) & last_bytes(size - has_mark);
    const __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    const __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
    const __m128i packed =
        _mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256(fours, 1));
    const __m128i eights = _mm_madd_epi16(packed, _mm_set1_epi32(1 << 16 | 10000));
    const __m128i sixteens =
        _mm_add_epi64(_mm_mul_epu32(eights, _mm_set1_epi32(100000000)), _mm_srli_epi64(eights, 32));
    const uint64_t leading = (uint64_t)_mm_cvtsi128_si64(sixteens);
    out->digits = leading * 10000000000000000U + (uint64_t)_mm_extract_epi64(sixteens, 1);
    out->decimals = (int)(after % 32);
    /* Of the bits in `others`, negation keeps only the lowest. */
    const uint32_t first_mark = top_bits(bytes_equal(load_bytes(window), mark)) & (0 - others);
    return (others & ~first_mark) == 0 && leading < 1000 && size > has_mark;
}

const Kernels lr_avx2_kernels = TABLE_OF_KERNELS("avx2");

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
