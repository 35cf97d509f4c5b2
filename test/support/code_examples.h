/* For every finding code, one small set-up that raises it. */
#pragma once

#include <stdbool.h>

/* Runs the example of that code. False if it has none, or if the run does not raise it. */
bool code_is_raised(const char *code);
