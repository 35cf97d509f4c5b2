/* Playing what the readers accepted, so that absurd values meet the assertions of the engine and the output.
 */
#pragma once

#include "test/fuzz/harness.h"

/* The most requests that the spec's loads can send, noise aside. */
double short_run_requests(const Spec *spec);

/* Whether it starts with so many pods or nodes that a run would hold the fuzzer up. */
bool short_run_is_crowded(const Spec *spec);

/* Resolves the inputs under a policy, which may be NULL, and plays their first minutes. False if they are
 * refused. */
bool short_run(const Inputs *inputs, const Policy *policy, const Options *options);

/* The same for `file` with the options, and under each of its policies. */
bool short_run_of_file(char *file, const Options *options);
