/* The `show` of a Progress that is there only to interrupt. */
#pragma once

#include "sim/study/runner.h"

static inline void show_nothing(Progress *progress G_GNUC_UNUSED, size_t done G_GNUC_UNUSED,
                                size_t count G_GNUC_UNUSED)
{
}
