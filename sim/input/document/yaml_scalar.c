#include "sim/input/document/yaml_scalar.h"

#include <math.h>
#include <string.h>

#include "sim/input/document/field.h"

static bool parse_integer(const char *digits, double *number)
{
    guint base = 10;
    if (digits[0] == '0' && digits[1] != '\0') {
        const char mark = g_ascii_tolower(digits[1]);
        base = mark == 'x' ? 16 : mark == 'b' ? 2 : 8;
        digits += mark == 'x' || mark == 'b' || mark == 'o' ? 2 : 1;
    }
    guint64 whole = 0;
    const bool parsed = g_ascii_string_to_unsigned(digits, base, 0, G_MAXUINT64, &whole, NULL);
    *number = (double)whole;
    return parsed;
}

static bool parse_decimal(const char *digits, double *number)
{
    if (digits[strspn(digits, "0123456789.eE+-")] != '\0') {
        return false;
    }
    char *end;
    *number = g_ascii_strtod(digits, &end);
    /* An overflow, as in the commit hash 12e4567, is text. */
    return end > digits && *end == '\0' && isfinite(*number);
}

static bool parse_number(const char *text, double *number)
{
    const double sign = text[0] == '-' ? -1 : 1;
    text += text[0] == '-' || text[0] == '+';
    if (!g_ascii_isdigit(text[0]) && text[0] != '.') {
        return false;
    }
    if (g_strv_contains(FIELD_WORDS(".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"), text)) {
        *number = g_ascii_tolower(text[1]) == 'i' ? sign * INFINITY : NAN;
        return true;
    }
    g_autofree char *digits = g_malloc0(strlen(text) + 1);
    for (char *next = digits; *text; text++) {
        if (*text != '_') {
            *next++ = *text;
        }
    }
    const bool parsed = parse_integer(digits, number) || parse_decimal(digits, number);
    *number *= sign;
    return parsed;
}

Value *yaml_scalar_value(const char *text, Origin origin)
{
    static const char *const NOTHING[] = {"", "~", "null", "Null", "NULL", NULL};
    static const char *const YES[] = {"y",  "Y",  "yes",  "Yes",  "YES",  "on",
                                      "On", "ON", "true", "True", "TRUE", NULL};
    static const char *const NO[] = {"n",   "N",   "no",    "No",    "NO",    "off",
                                     "Off", "OFF", "false", "False", "FALSE", NULL};
    double number;
    if (parse_number(text, &number)) {
        return value_new_number(origin, number);
    }
    if (g_strv_contains(NOTHING, text)) {
        return value_new_null(origin);
    }
    const bool truth = g_strv_contains(YES, text);
    return truth || g_strv_contains(NO, text) ? value_new_bool(origin, truth)
                                              : value_new_string(origin, text);
}
