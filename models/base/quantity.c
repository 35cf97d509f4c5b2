#include "models/base/quantity.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

/* Each is 1000 or 1024 times the one before. */
static const char *const DECIMAL_SUFFIXES[] = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
static const char *const BINARY_SUFFIXES[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

enum {
    DECIMAL_MILLI = 2, /* the place of "m" */
    NANO_EXPONENT = -9,
};

static void multiply_digits(GString *digits, int factor)
{
    int carry = 0;
    for (size_t i = digits->len; i-- > 0;) {
        carry += (digits->str[i] - '0') * factor;
        digits->str[i] = (char)('0' + carry % 10);
        carry /= 10;
    }
    for (; carry > 0; carry /= 10) {
        g_string_prepend_c(digits, (char)('0' + carry % 10));
    }
}

/* Scales digits x 10^exponent by the suffix. */
static bool apply_suffix(const char *suffix, GString *digits, int64_t *exponent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DECIMAL_SUFFIXES); i++) {
        if (g_str_equal(suffix, DECIMAL_SUFFIXES[i])) {
            *exponent += NANO_EXPONENT + 3 * (int64_t)i;
            return true;
        }
    }
    for (size_t i = 1; i < G_N_ELEMENTS(BINARY_SUFFIXES); i++) {
        if (g_str_equal(suffix, BINARY_SUFFIXES[i])) {
            for (size_t step = 0; step < i; step++) {
                multiply_digits(digits, 1024);
            }
            return true;
        }
    }
    gint64 power = 0;
    if (g_ascii_tolower(suffix[0]) != 'e' ||
        !g_ascii_string_to_signed(suffix + 1, 10, INT32_MIN, INT32_MAX, &power, NULL)) {
        return false;
    }
    *exponent += power;
    return true;
}

/* digits x 10^exponent, rounded up and saturated. The digits neither start nor end with a zero. */
static int64_t round_up(const GString *digits, int64_t exponent)
{
    const int64_t length = (int64_t)digits->len;
    int64_t result = 0;
    for (int64_t i = 0; i < length + exponent; i++) {
        const int digit = i < length ? digits->str[i] - '0' : 0;
        if (result > (INT64_MAX - digit) / 10) {
            return INT64_MAX;
        }
        result = result * 10 + digit;
    }
    return result + (exponent < 0 && result < INT64_MAX);
}

/* Quantity.AsApproximateFloat64 of the canonical form, whose exponent is a multiple of three: 0.07 is stored
 * as 70m and read as 70 x 0.001, which need not be the double nearest to 0.07. */
static double approximate(const GString *digits, int64_t exponent)
{
    const int64_t canonical = MAX(exponent - (exponent % 3 + 3) % 3, NANO_EXPONENT);
    const int64_t mantissa = round_up(digits, exponent - canonical);
    if (mantissa == INT64_MAX) {
        g_autofree char *text = g_strdup_printf("%se%" PRId64, digits->str, exponent);
        return g_ascii_strtod(text, NULL);
    }
    const double power = pow(10, fabs((double)canonical));
    return (double)mantissa * (canonical < 0 ? 1 / power : power);
}

bool quantity_parse(const char *text, Quantity *quantity)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    const char *at = trimmed;
    if (!*at) {
        return false;
    }
    const int sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';

    g_autoptr(GString) digits = g_string_new(NULL);
    int64_t exponent = 0;
    for (bool fraction = false; g_ascii_isdigit(*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        if (digits->len > 0 || *at != '0') {
            g_string_append_c(digits, *at);
        }
        exponent -= fraction;
    }
    if (!apply_suffix(at, digits, &exponent)) {
        return false;
    }
    for (; digits->len > 0 && digits->str[digits->len - 1] == '0'; exponent++) {
        g_string_truncate(digits, digits->len - 1);
    }
    *quantity = (Quantity){0};
    if (digits->len > 0) {
        quantity->milli = sign * round_up(digits, exponent + 3);
        quantity->whole = sign * round_up(digits, exponent);
        quantity->real = sign * approximate(digits, exponent);
    }
    return true;
}

QuantityText quantity_format(int64_t milli, bool binary)
{
    int64_t mantissa = milli;
    const char *suffix = "";
    if (binary && milli % 1000 == 0 && imaxabs(milli / 1000) >= 1024) {
        size_t step = 0;
        for (mantissa /= 1000; mantissa % 1024 == 0; mantissa /= 1024) {
            step++;
        }
        suffix = BINARY_SUFFIXES[step];
    } else if (milli != 0) {
        size_t step = DECIMAL_MILLI;
        for (; mantissa % 1000 == 0; mantissa /= 1000) {
            step++;
        }
        suffix = DECIMAL_SUFFIXES[step];
    }
    QuantityText result;
    g_snprintf(result.text, sizeof result.text, "%" PRId64 "%s", mantissa, suffix);
    return result;
}
