/* Fuzz targets. Each aborts if lrtrain misbehaves on the bytes that it is given. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

/* FUZZ_TARGET names the target: csv, number, model, curve or formula. FUZZ_FILE names a scratch
 * file. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
