/* --vary. The expected values are arithmetic on the units of Go's durations and Kubernetes' quantities. */
#include <criterion/criterion.h>

#include "sim/input/settings/vary.h"

static GPtrArray *parse(const char *text, GError **error)
{
    return vary_parse_all((char *[]){(char *)text, NULL}, NULL, error);
}

Test(vary, values_are_written_as_a_user_would)
{
    static const char *const CASES[][2] = {
        {"hpa.target=40..65:10", "[40, 50, 60]"},
        {"x=0..0.3:0.1", "[0, 0.1, 0.2, 0.3]"},
        {"x=-0.3..0:0.1", "[-0.3, -0.2, -0.1, 0]"},
        {"app.startup=30s..2m:45s", "[30s, 75s, 120s]"},
        {"app.startup=0..2m:1m", "[0m, 1m, 2m]"},
        {"app.startup=1m..120:30", "[60s, 90s, 120s]"},
        {"app.startup=1h..1h30m:15m", "[60m, 75m, 90m]"},
        {"requests.cpu=500m..1:250m", "[500m, 750m, 1000m]"},
        {"limits.memory=512Mi..1Gi:256Mi", "[512Mi, 768Mi, 1024Mi]"},
        {"x=5%..0.15:5%", "[5%, 10%, 15%]"},
        {"x= a , 2,null", "[a, 2, null]"},
        {"x={a: 1, b: [2, 3]},'c,d'", "[{a: 1, b: [2, 3]}, c,d]"},
        {"app.load=curve.sine{low=1,high=2,period=60}", "[curve.sine{low=1,high=2,period=60}]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) all = parse(CASES[i][0], &error);
        cr_assert(all, "%s", error ? error->message : "");
        g_autofree char *text = vary_value_text(((const Vary *)all->pdata[0])->shown);
        cr_assert_str_eq(text, CASES[i][1], "%s gave %s", CASES[i][0], text);
    }
}

Test(vary, a_decimal_range_ends_exactly_at_its_top)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++) {
        const int low = g_rand_int_range(random, 0, 500);
        const int step = g_rand_int_range(random, 1, 90);
        const int steps = g_rand_int_range(random, 0, 40);
        const double high = (low + step * steps) / 100.0;
        g_autofree char *text = g_strdup_printf("x=%.2f..%.2f:%.2f", low / 100.0, high, step / 100.0);
        g_autoptr(GPtrArray) all = parse(text, NULL);
        const Value *values = ((const Vary *)all->pdata[0])->values;
        cr_assert_eq(value_count(values), (size_t)steps + 1, "%s", text);
        cr_assert_eq(value_number(value_at(values, (size_t)steps)), high, "%s", text);
    }
}

Test(vary, a_mistake_is_named)
{
    static const char *const CASES[][2] = {
        {"hpa.target", "PATH="},       {"x=", "no value"},
        {"x=1,,2", "no value"},        {"x=1,1.0", "twice"},
        {"x=5..1:1", "lower end"},     {"x=1..5:0", "above 0"},
        {"x=1..", "LOW..HIGH"},        {"x=1..5:", "LOW..HIGH"},
        {"x=1s..1Gi:1", "one kind"},   {"x=1..inf:1", "LOW..HIGH"},
        {"x=1..1e12:1", "a million"},  {"x=1..3:1,9", "in a list"},
        {"x=1ns..1e300", "LOW..HIGH"}, {"x=-1.7e308..1.7e308:1e308", "LOW..HIGH"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(parse(CASES[i][0], &error), "%s", CASES[i][0]);
        cr_assert(strstr(error->message, CASES[i][1]), "%s", error->message);
    }
}
