/* The steps of scanning.h, for x86. */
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

#ifdef USE_AVX512

INLINE ByteClasses classify_bytes(const char *text, char delimiter, char other_delimiter) {
    const __m512i bytes = _mm512_loadu_si512(text);
    const char wanted[] = {delimiter, other_delimiter, '"', '\n', '\r'};
    __mmask64 ordinary = UINT64_MAX;
    UNROLLED_FOR (size_t i = 0; i < sizeof wanted; i++)
        ordinary = _mm512_mask_cmpneq_epi8_mask(ordinary, bytes, _mm512_set1_epi8(wanted[i]));
    return (ByteClasses){~ordinary, _mm512_cmple_epi8_mask(bytes, _mm512_setzero_si512())};
}

INLINE uint32_t *list_bits(uint32_t *places, uint64_t bits, uint32_t base) {
    const __m512i every_place = _mm512_set1_epi64(0x0706050403020100) +
                                (__m512i){0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808;
    uint32_t *const end = places + _mm_popcnt_u64(bits);
    __m512i found = _mm512_maskz_compress_epi8(bits, every_place);
    do {
        _mm512_storeu_si512(places,
                            _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(found)),
                                             _mm512_set1_epi32((int)base)));
        found = _mm512_alignr_epi32(found, found, 4);
        places += 16;
    } while (places < end);
    return end;
}

#else

INLINE ByteClasses classify_bytes(const char *text, char delimiter, char other_delimiter) {
    ByteClasses classes = {0, 0};
    UNROLLED_FOR (int at = 0; at < STRETCH; at += 32) {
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
        UNROLLED_FOR (int i = 0; i < 10; i++) {
            *(volatile uint32_t *)places++ =
                base + (uint32_t)_tzcnt_u64(bits); /* faster unvectorised */
            bits = _blsr_u64(bits);
        }
    } while (bits);
    return end;
}

#endif

alignas(64) static const int64_t edge[8] = {0, 0, 0, 0, -1, -1, -1, -1};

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
    const size_t after = (size_t)leading_zeros((uint64_t)others << 32 | 1U << 31);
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

/* Two numbers side by side, each right-aligned in one or two parts of 16 bytes. */
typedef struct {
    __m256i fours[2];     /* the digits of each part, in groups of four */
    __m256i mark_place;   /* from 1, or 0 if there is no mark */
    __m256i minus, flaws; /* not zero where there is one */
} NumberPair;

INLINE __m256i load_halves(const char *low, const char *high) {
    return _mm256_loadu2_m128i((const void *)high, (const void *)low);
}

/* Each byte's neighbour to the left, which for the first is in the part before. */
INLINE __m256i bytes_before(const __m256i *parts, size_t part) {
    return _mm256_alignr_epi8(parts[part], part ? parts[part - 1] : _mm256_setzero_si256(), 15);
}

INLINE __m256i places_in(size_t part) {
    const __m128i places = _mm_setr_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
    return _mm256_add_epi8(_mm256_set_m128i(places, places), _mm256_set1_epi8((char)(16 * part)));
}

/* As read_digits does, but with nothing leaving the vectors: a sum over the bytes finds the mark.
 */
INLINE NumberPair read_pair(const char *text, Span low, Span high, char mark, size_t parts) {
    const __m256i zero = _mm256_setzero_si256(),
                  final_byte = _mm256_set_epi64x(-(1LL << 56), 0, -(1LL << 56), 0);
    NumberPair pair = {.minus = zero};
    __m256i live[2], values[2], marks = zero, worst = zero;
    UNROLLED_FOR (size_t part = 0; part < parts; part++) {
        const size_t back = 16 * (parts - part);
        const char *const ones = (const char *)edge + 32 - back;
        const __m256i raw = _mm256_sub_epi8(
            load_halves(text + low.end - back, text + high.end - back), _mm256_set1_epi8('0'));
        live[part] = load_halves(ones + (low.end - low.start), ones + (high.end - high.start));
        const __m256i own = raw & live[part];
        const __m256i minus =
            _mm256_andnot_si256(bytes_before(live, part), bytes_equal(own, '-' - '0'));
        pair.minus |= minus;
        values[part] = _mm256_andnot_si256(minus, own);
        marks |= bytes_equal(own, (char)(mark - '0')) & places_in(part);
        worst = raw & final_byte; /* a number must end in a digit */
    }
    const __m256i half_sums = _mm256_sad_epu8(marks, zero);
    pair.mark_place = half_sums + _mm256_shuffle_epi32(half_sums, 0x4e);
    UNROLLED_FOR (size_t part = 0; part < parts; part++) {
        const __m256i stays =
            _mm256_cmpgt_epi8(places_in(part), _mm256_shuffle_epi8(pair.mark_place, zero));
        const __m256i digits = _mm256_blendv_epi8(bytes_before(values, part), values[part], stays);
        worst = _mm256_max_epu8(worst, digits); /* a second mark is still there to be seen */
        pair.fours[part] = group_in_fours(digits);
    }
    pair.flaws = _mm256_subs_epu8(worst, _mm256_set1_epi8(9));
    return pair;
}

/* Ones for each of the four numbers whose 16 bytes are all zero. */
INLINE __m256d are_clear(__m256i even, __m256i odd) {
    return (__m256d)_mm256_cmpeq_epi64(_mm256_unpacklo_epi64(even, odd) |
                                           _mm256_unpackhi_epi64(even, odd),
                                       _mm256_setzero_si256());
}

/* Of whole numbers below 2^52. */
INLINE __m256d to_doubles(__m256i wholes) {
    const __m256d shift = _mm256_set1_pd(0x1p52);
    return (__m256d)(wholes | (__m256i)shift) - shift;
}

/* A part of the four numbers, each as two groups of eight digits. */
INLINE __m256i group_in_eights(const NumberPair *even, const NumberPair *odd, size_t part) {
    return _mm256_madd_epi16(_mm256_packus_epi32(even->fours[part], odd->fours[part]),
                             _mm256_set1_epi32(1 << 16 | 10000));
}

INLINE __m256i join_eights(__m256i eights) {
    return _mm256_mul_epu32(eights, _mm256_set1_epi32(100000000)) + _mm256_srli_epi64(eights, 32);
}

/* Three bits of the exponent pick from 1 to 10^7, and each further bit is a factor. */
INLINE __m256d powers_of_ten(__m256i exponents, size_t parts) {
    const __m256i table = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    const __m256d one = _mm256_set1_pd(1);
    const __m256d power =
        to_doubles(_mm256_permutevar8x32_epi32(table, exponents) & 0xffffffff) *
        _mm256_blendv_pd(one, _mm256_set1_pd(1e8), (__m256d)_mm256_slli_epi64(exponents, 60));
    if (parts == 1)
        return power;
    return power *
           _mm256_blendv_pd(one, _mm256_set1_pd(1e16), (__m256d)_mm256_slli_epi64(exponents, 59));
}

/* (head × 10^16 + tail) / power, from a quotient and its exact remainder. Clears `is_sure` where
 * the operands are not exact, or the result is too near a tie to call. */
INLINE __m256d divide_long(__m256i head, __m256i tail, __m256d power, __m256d *is_sure) {
    const __m256d step = _mm256_set1_pd(1e8);
    const __m256d upper = _mm256_fmadd_pd(to_doubles(_mm256_srli_epi64(head, 32)), step,
                                          to_doubles(tail & 0xffffffff));
    const __m256d product = upper * step;
    const __m256d rest =
        _mm256_fmsub_pd(upper, step, product) + to_doubles(_mm256_srli_epi64(tail, 32));
    const __m256d high = product + rest, low = rest - (high - product);
    const __m256d quotient = high / power;
    const __m256d correction = (_mm256_fnmadd_pd(quotient, power, high) + low) / power;
    const __m256d value = quotient + correction * (1 + 0x1p-40);
    const __m256i is_exact = (join_eights(head) < 10000000) & (power <= 1e22);
    *is_sure = _mm256_and_pd(
        *is_sure, (__m256d)(is_exact & (value == quotient + correction * (1 - 0x1p-40))));
    return value;
}

INLINE unsigned convert_four(const NumberColumn *column, size_t first, const Span cells[4],
                             size_t parts) {
    const NumberPair even = read_pair(column->text, cells[0], cells[2], column->mark, parts);
    const NumberPair odd = read_pair(column->text, cells[1], cells[3], column->mark, parts);
    const __m256d power =
        powers_of_ten(-_mm256_unpacklo_epi64(even.mark_place, odd.mark_place), parts);
    const __m256i tail = group_in_eights(&even, &odd, parts - 1);
    __m256d is_sure = are_clear(even.flaws, odd.flaws);
    __m256d sizes;
    if (parts == 1)
        sizes = to_doubles(join_eights(tail)) / power;
    else
        sizes = divide_long(group_in_eights(&even, &odd, 0), tail, power, &is_sure);
    const __m256d values = _mm256_or_pd(
        sizes, _mm256_andnot_pd(are_clear(even.minus, odd.minus), _mm256_set1_pd(-0.0)));
    UNROLLED_FOR (size_t i = 0; i < 4; i++)
        column->values[(first + i) * column->value_stride] = values[i];
    return 0xf ^ (unsigned)_mm256_movemask_pd(is_sure);
}

INLINE unsigned read_four(const NumberColumn *column, size_t first) {
    Span cells[4];
    uint32_t sizes = 0;
    UNROLLED_FOR (size_t i = 0; i < 4; i++) {
        cells[i] = column->cells[(first + i) * column->cell_stride];
        sizes |= cells[i].end - cells[i].start;
    }
    return sizes < 16   ? convert_four(column, first, cells, 1)
           : sizes < 32 ? convert_four(column, first, cells, 2)
                        : 0xf;
}

#endif
