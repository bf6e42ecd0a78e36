/* The steps of scanning.h, in AVX2. */
#ifndef KERNEL_SCANNING_X86_H
#define KERNEL_SCANNING_X86_H

#include "kernel/scanning.h"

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

_Alignas(64) static const int64_t edge[8] = {0, 0, 0, 0, -1, -1, -1, -1};

/* Ones in the last `count` bytes. */
INLINE __m256i last_bytes(size_t count) {
    return load_bytes((const char *)edge + count);
}

INLINE __m256i group_in_fours(__m256i digits) {
    const __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    return _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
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
    const __m256i fours = group_in_fours(digits);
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

/* Two numbers of up to 15 bytes, one in each half of a vector. */
typedef struct {
    __m256i fours;        /* the digits, in groups of four */
    __m256i mark_place;   /* from 1, or 0 if there is no mark */
    __m256i minus, flaws; /* not zero where there is one */
} NumberPair;

INLINE __m256i load_halves(const char *low, const char *high) {
    return _mm256_loadu2_m128i((const void *)high, (const void *)low);
}

/* As read_digits does, but with nothing leaving the vector: a sum over the bytes finds the mark,
 * and one shuffle closes its gap. */
INLINE NumberPair read_pair(const char *text, Span low, Span high, char mark) {
    const __m256i places = _mm256_set_epi64x(0x0f0e0d0c0b0a0908, 0x0706050403020100,
                                             0x0f0e0d0c0b0a0908, 0x0706050403020100);
    const __m256i zero = _mm256_setzero_si256(),
                  final_byte = _mm256_set_epi64x(-(1LL << 56), 0, -(1LL << 56), 0);
    const __m256i live = load_halves((const char *)edge + 16 + (low.end - low.start),
                                     (const char *)edge + 16 + (high.end - high.start));
    const __m256i raw = _mm256_sub_epi8(load_halves(text + low.end - 16, text + high.end - 16),
                                        _mm256_set1_epi8('0'));
    const __m256i values = raw & live;
    const __m256i minus =
        _mm256_andnot_si256(_mm256_slli_si256(live, 1), bytes_equal(values, '-' - '0'));
    const __m256i marks = bytes_equal(values, (char)(mark - '0'));
    const __m256i half_sums =
        _mm256_sad_epu8(marks & _mm256_add_epi8(places, _mm256_set1_epi8(1)), zero);
    const __m256i mark_place = half_sums + _mm256_shuffle_epi32(half_sums, 0x4e);
    const __m256i moves = _mm256_cmpgt_epi8(_mm256_shuffle_epi8(mark_place, zero), places);
    const __m256i digits =
        _mm256_shuffle_epi8(_mm256_andnot_si256(minus, values), _mm256_add_epi8(places, moves));
    /* A second mark is still there to be seen, and a number must end in a digit. */
    const __m256i flaws =
        _mm256_subs_epu8(_mm256_max_epu8(digits, raw & final_byte), _mm256_set1_epi8(9));
    return (NumberPair){group_in_fours(digits), mark_place, minus, flaws};
}

/* Ones for each of the four numbers whose 16 bytes are all zero. */
INLINE __m256i are_clear(__m256i even, __m256i odd) {
    return _mm256_cmpeq_epi64(_mm256_unpacklo_epi64(even, odd) | _mm256_unpackhi_epi64(even, odd),
                              _mm256_setzero_si256());
}

INLINE unsigned read_four(const NumberColumn *column, size_t first) {
    const size_t stride = column->cell_stride;
    const Span *cells = column->cells + first * stride;
    const Span a = cells[0], b = cells[stride], c = cells[2 * stride], d = cells[3 * stride];
    if (((a.end - a.start) | (b.end - b.start) | (c.end - c.start) | (d.end - d.start)) >= 16)
        return 0xf;
    const NumberPair even = read_pair(column->text, a, c, column->mark),
                     odd = read_pair(column->text, b, d, column->mark);
    const __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(even.fours, odd.fours),
                                             _mm256_set1_epi32(1 << 16 | 10000));
    const __m256i whole =
        _mm256_mul_epu32(eights, _mm256_set1_epi32(100000000)) + _mm256_srli_epi64(eights, 32);
    const __m256d two_to_52 = _mm256_set1_pd(0x1p52);
    const __m256d digits = (__m256d)(whole | (__m256i)two_to_52) - two_to_52;
    /* Three bits of the count of decimals pick from 1 to 10^7, and the fourth adds 10^8. */
    const __m256i decimals = -_mm256_unpacklo_epi64(even.mark_place, odd.mark_place);
    const __m256i small_powers = _mm256_permutevar8x32_epi32(
        _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000), decimals);
    const __m256d power =
        ((__m256d)_mm256_blend_epi32(small_powers, (__m256i)two_to_52, 0xaa) - two_to_52) *
        _mm256_blendv_pd(_mm256_set1_pd(1), _mm256_set1_pd(1e8),
                         (__m256d)_mm256_slli_epi64(decimals, 60));
    const __m256d sign =
        _mm256_andnot_pd((__m256d)are_clear(even.minus, odd.minus), _mm256_set1_pd(-0.0));
    const __m256d values = _mm256_or_pd(digits / power, sign);
    UNROLLED for (size_t i = 0; i < 4; i++) column->values[(first + i) * column->value_stride] =
        values[i];
    return 0xf ^ (unsigned)_mm256_movemask_pd((__m256d)are_clear(even.flaws, odd.flaws));
}

#endif
