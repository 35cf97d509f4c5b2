#include "sim/input/scenario/expect.h"

#include <string.h>

#include "sim/spec/limits.h"

Expect expect_read(const Field *expect)
{
    const char *keys[EXPECT_KINDS + 2] = {[EXPECT_KINDS] = "window"};
    memcpy((void *)keys, EXPECT_NAMES, sizeof EXPECT_NAMES);
    field_allow_keys(expect, keys);
    const Field window = field_get(expect, "window");
    Expect result = {.window_ms = field_duration(&window, 0, SECOND_MS, LIMIT_DURATION_MS)};
    for (int kind = 0; kind < EXPECT_KINDS; kind++) {
        const Field limit = field_get(expect, EXPECT_NAMES[kind]);
        result.has[kind] = field_present(&limit);
        result.limit[kind] = kind <= EXPECT_P99      ? field_seconds(&limit, 0)
                             : kind == EXPECT_FAILED ? field_share(&limit, 0, 1)
                                                     : field_number(&limit, 0, 0, INFINITY);
    }
    const bool *has = result.has;
    if (field_present(&window) && !has[EXPECT_P50] && !has[EXPECT_P95] && !has[EXPECT_P99] &&
        !has[EXPECT_FAILED]) {
        field_fail(&window, "a window alone checks nothing, expected p50, p95, p99 or failed beside it");
    }
    return result;
}
