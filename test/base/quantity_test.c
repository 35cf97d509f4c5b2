/* Expected values follow from the grammar in k8s.io/apimachinery/pkg/api/resource. The printed forms and the
 * refused suffixes are those of kubectl 1.34.3. */
#include "models/base/quantity.h"

#include <criterion/criterion.h>
#include <glib.h>

#include "models/base/random.h"

static Quantity parsed(const char *text)
{
    Quantity quantity;
    cr_assert(quantity_parse(text, &quantity), "%s", text);
    return quantity;
}

Test(quantity, is_exact_and_rounds_away_from_zero)
{
    static const struct {
        const char *text;
        int64_t milli, whole;
    } CASES[] = {
        {"250m", 250, 1},
        {"1.", 1000, 1},
        {".5", 500, 1},
        {" +2 ", 2000, 2},
        {"0.1", 100, 1},
        {"1n", 1, 1},
        {"-1n", -1, -1},
        {"80000001n", 81, 1},
        {"1500u", 2, 1},
        {"1E3", 1000000, 1000},
        {"12e-1", 1200, 2},
        {"0.5Ki", 512000, 512},
        {"1.5Gi", INT64_C(1610612736000), 1610612736},
        {"Mi", 0, 0},
        {"1E", INT64_MAX, INT64_C(1000000000000000000)},
        {"16Ei", INT64_MAX, INT64_MAX},
        {"1e2000000000", INT64_MAX, INT64_MAX},
        {"1e-2000000000", 1, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        cr_expect_eq(parsed(CASES[i].text).milli, CASES[i].milli, "%s", CASES[i].text);
        cr_expect_eq(parsed(CASES[i].text).whole, CASES[i].whole, "%s", CASES[i].text);
    }
}

Test(quantity, refuses_other_spellings)
{
    static const char *const TEXTS[] = {"",   " ",     "1K",    "1ki", "100Mb", "1 Gi",
                                        "1e", "1e1.5", "1.2.3", "5%",  "1,5"};
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        Quantity quantity;
        cr_expect_not(quantity_parse(TEXTS[i], &quantity), "%s", TEXTS[i]);
    }
}

Test(quantity, its_double_is_mantissa_times_a_power_of_ten)
{
    cr_expect_eq(parsed("20m").real, 20 * 0.001);
    cr_expect_eq(parsed("0.009").real, 9 * 0.001);
    cr_expect_neq(parsed("0.009").real, 0.009);
    cr_expect_eq(parsed("2k").real, 2000);
}

Test(quantity, prints_the_largest_suffix_that_leaves_an_integer)
{
    static const struct {
        const char *text, *printed;
        bool binary;
    } CASES[] = {
        {"0.1", "100m", false},    {"1000m", "1", false},
        {"1500M", "1500M", false}, {"0", "0", false},
        {"1.5Gi", "1536Mi", true}, {"1024Mi", "1Gi", true},
        {"0.5Ki", "512", true},    {"104857600500m", "104857600500m", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const QuantityText printed = quantity_format(parsed(CASES[i].text).milli, CASES[i].binary);
        cr_expect_str_eq(printed.text, CASES[i].printed);
    }
}

Test(quantity, what_is_printed_reads_back)
{
    static const int64_t UNITS[] = {1, -1, 1000, 1000000, 1024000, 1048576000};
    Random random = random_stream(1);
    for (int i = 0; i < 2000; i++) {
        const int64_t milli = random_below(&random, 5000) * UNITS[i % 6];
        const QuantityText printed = quantity_format(milli, random_below(&random, 2) == 0);
        cr_assert_eq(parsed(printed.text).milli, milli, "%s", printed.text);
    }
}
