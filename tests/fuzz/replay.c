/* Runs a fuzz target on each file that is named, with no need of libFuzzer. */
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **paths) {
    static uint8_t bytes[1 << 20];
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        if (!file)
            return EXIT_FAILURE;
        const size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return EXIT_SUCCESS;
}
