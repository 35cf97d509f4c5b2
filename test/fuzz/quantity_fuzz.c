/* The file is one quantity. */
#include "models/base/quantity.h"
#include "test/fuzz/harness.h"

static void check_printed(int64_t milli, bool binary)
{
    Quantity again;
    g_assert_true(quantity_parse(quantity_format(milli, binary).text, &again));
    g_assert_cmpint(again.milli, ==, milli);
}

bool fuzz_one(const FuzzInput *input)
{
    Quantity quantity;
    if (!quantity_parse(input->bytes, &quantity)) {
        return false;
    }
    g_assert_false(isnan(quantity.real));
    g_assert_true((quantity.milli > 0) == (quantity.real > 0) && (quantity.milli < 0) == (quantity.real < 0));
    const int64_t milli = ABS(quantity.milli);
    if (milli < INT64_MAX) {
        g_assert_cmpint(ABS(quantity.whole), ==, milli / 1000 + (milli % 1000 > 0));
        g_assert_cmpfloat_with_epsilon(fabs(quantity.real) * 1000, (double)milli, 1 + 1e-12 * (double)milli);
    }
    check_printed(quantity.milli, false);
    check_printed(quantity.milli, true);
    return true;
}
