/* The file is a scenario. */
#include "test/fuzz/short_run.h"

bool fuzz_one(const FuzzInput *input)
{
    return short_run_of_file(fuzz_save(input, "input.lua"), &input->options);
}
