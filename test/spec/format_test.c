/* The expected texts are the examples of words.h, and unit arithmetic done on paper. */
#include "sim/spec/format.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#define READS(words, wanted) cr_expect(strcmp((words).text, wanted) == 0, "%s, not %s", (words).text, wanted)

Test(words, durations_keep_two_units)
{
    READS(format_duration(0), "0s");
    READS(format_duration(0.0083), "8.3ms");
    READS(format_duration(42), "42s");
    READS(format_duration(310), "5m10s");
    READS(format_duration(12010), "3h20m");
    READS(format_duration(187300), "2d4h");
    READS(format_duration(-90), "-1m30s");
}

Test(words, rounding_carries_into_the_next_unit)
{
    READS(format_duration(0.99996), "1s");
    READS(format_duration(59.99), "1m");
    READS(format_duration(3599.7), "1h");
    READS(format_duration(86399), "1d");
    READS(format_number(999.7), "1,000");
    READS(format_cores(0.9999), "1");
    READS(format_bytes(1048575), "1Mi");
    READS(format_money(0.9999), "$1.00");
}

Test(words, a_time_is_exact)
{
    READS(format_time(23835), "6h37m15s");
    READS(format_time(86401.5), "1d1.5s");
    READS(format_time(600), "10m");
}

Test(words, amounts)
{
    READS(format_number(0.25), "0.25");
    READS(format_number(27.5), "27.5");
    READS(format_number(-2376106), "-2,376,106");
    READS(format_percent(0.7), "70%");
    READS(format_percent(0.00003), "0.003%");
    READS(format_cores(0.25), "250m");
    READS(format_bytes(1610612736), "1.5Gi");
    READS(format_money(0.0042), "$0.0042");
    READS(format_money(0.5), "$0.50");
    READS(format_money(12.3), "$12.30");
    READS(format_money(1212.3), "$1,212");
}

Test(words, what_does_not_exist_is_a_dash)
{
    ShortText (*const all[])(double) = {format_duration, format_time,  format_percent, format_number,
                                        format_cores,    format_bytes, format_money};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) {
        READS(all[i](NAN), "-");
    }
}
