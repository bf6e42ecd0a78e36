/* The one source of the kernels. A file that includes it gets a copy for its instruction set. */
#ifndef KERNEL_TABLE_OF_KERNELS_H
#define KERNEL_TABLE_OF_KERNELS_H

#include "kernel/descent.h"
#include "kernel/losses.h"
#include "kernel/products.h"
#include "kernel/records.h"
#include "kernel/scanning.h"

#define TABLE_OF_KERNELS(label)                                                                    \
    {label,                                                                                        \
     find_marks,                                                                                   \
     parse_numbers,                                                                                \
     pack,                                                                                         \
     standardise,                                                                                  \
     multiply_records,                                                                             \
     add_records,                                                                                  \
     read_slot,                                                                                    \
     add_moments,                                                                                  \
     multiply,                                                                                     \
     add_rows,                                                                                     \
     add_rows_by_band,                                                                             \
     add_gram,                                                                                     \
     prepare_gram,                                                                                 \
     add_gram_rows,                                                                                \
     dot,                                                                                          \
     add_scaled,                                                                                   \
     exact_dot,                                                                                    \
     exact_add_scaled,                                                                             \
     apply_loss,                                                                                   \
     take_step,                                                                                    \
     step_by_rows,                                                                                 \
     shrink}

#endif
