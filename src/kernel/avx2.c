/* The kernels for x86 processors with AVX2 and FMA. */
#include "kernel/kernel.h"

#ifdef HAVE_X86_KERNELS

#include <immintrin.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi,bmi2,popcnt"))),                  \
                             apply_to = function)
#else
#pragma GCC target("avx2,fma,bmi,bmi2,popcnt")
#endif

#define USE_AVX2
#include "kernel/scanning_x86.h"
#include "kernel/table_of_kernels.h"

const Kernels lr_avx2_kernels = TABLE_OF_KERNELS("avx2");

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
