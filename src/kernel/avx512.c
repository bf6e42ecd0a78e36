/* The kernels for x86 processors with AVX-512. Asking for VBMI2 also leaves out the early
 * ones, which slow their clock to run it. */
#include "kernel/kernel.h"

#ifdef HAVE_X86_KERNELS

#include <immintrin.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(                                                                      \
    __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,avx512vbmi2,fma,bmi,bmi2,popcnt"))), \
    apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,avx512bw,avx512vl,avx512vbmi2,fma,bmi,bmi2,popcnt")
#endif

#define USE_AVX512
#include "kernel/scanning_x86.h"
#include "kernel/table_of_kernels.h"

const Kernels lr_avx512_kernels = TABLE_OF_KERNELS("avx512");

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
