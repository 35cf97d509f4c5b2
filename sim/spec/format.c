#include "sim/spec/format.h"

#include <math.h>
#include <string.h>

static ShortText words(const char *format, ...) G_GNUC_PRINTF(1, 2);
static ShortText words(const char *format, ...)
{
    ShortText result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Commas between the thousands of a number written without a sign. */
static ShortText grouped(ShortText plain)
{
    ShortText result = {{0}};
    const size_t digits = strcspn(plain.text, ".");
    size_t length = 0;
    for (size_t i = 0; plain.text[i] && length + 2 < sizeof result.text; i++) {
        if (i > 0 && i < digits && (digits - i) % 3 == 0) {
            result.text[length++] = ',';
        }
        result.text[length++] = plain.text[i];
    }
    return result;
}

/* Three significant digits, and all of those before the point; no trailing zeros. */
ShortText format_number(double number)
{
    if (isnan(number)) {
        return words("-");
    }
    const double size = fabs(number);
    if (size == 0) {
        return words("0");
    }
    if (size >= 1e15 || size < 1e-9) {
        return words("%.3g", number);
    }
    const int decimals = MAX(0, 2 - (int)floor(log10(size)));
    ShortText plain = words("%.*f", decimals, size);
    if (decimals > 0) {
        char *end = plain.text + strlen(plain.text) - 1;
        while (*end == '0') {
            *end-- = '\0';
        }
        if (*end == '.') {
            *end = '\0';
        }
    }
    return words("%s%s", number < 0 ? "-" : "", grouped(plain).text);
}

static ShortText with_unit(double number, const char *unit)
{
    return words("%s%s", format_number(number).text, isnan(number) ? "" : unit);
}

ShortText format_time(double seconds)
{
    static const struct {
        long long ms;
        char letter;
    } UNITS[] = {{86400000, 'd'}, {3600000, 'h'}, {60000, 'm'}};
    if (!(fabs(seconds) < 1e12)) {
        return with_unit(seconds, "s");
    }
    long long rest_ms = llround(fabs(seconds) * 1000);
    if (rest_ms == 0) {
        return words("0s");
    }
    ShortText result = words("%s", seconds < 0 ? "-" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (rest_ms >= UNITS[i].ms) {
            result = words("%s%lld%c", result.text, rest_ms / UNITS[i].ms, UNITS[i].letter);
            rest_ms %= UNITS[i].ms;
        }
    }
    return rest_ms > 0 ? words("%s%gs", result.text, (double)rest_ms / 1000) : result;
}

ShortText format_duration(double seconds)
{
    const double size = fabs(seconds);
    if (size > 0 && size < 0.9995) {
        return with_unit(seconds * 1000, "ms");
    }
    if (!(size >= 59.95)) {
        return with_unit(seconds, "s");
    }
    const double grain_s = size < 3600 ? 1 : size < 86400 ? 60 : 3600;
    return format_time(round(seconds / grain_s) * grain_s);
}

ShortText format_percent(double share)
{
    return with_unit(share * 100, "%");
}

ShortText format_cores(double cores)
{
    return cores != 0 && fabs(cores) < 0.9995 ? with_unit(cores * 1000, "m") : format_number(cores);
}

ShortText format_bytes(double bytes)
{
    static const char *const UNITS[] = {"", "Ki", "Mi", "Gi", "Ti"};
    size_t unit = 0;
    while (fabs(bytes) >= 1023.5 && unit + 1 < G_N_ELEMENTS(UNITS)) {
        bytes /= 1024;
        unit++;
    }
    return with_unit(bytes, UNITS[unit]);
}

/* Cents below $100; under a dollar, enough digits to tell the costs of two short runs apart. */
ShortText format_money(double dollars)
{
    const double size = fabs(dollars);
    if (isnan(dollars)) {
        return words("-");
    }
    ShortText amount = format_number(size);
    if (size < 100 && (size >= 1 || strlen(amount.text) < strlen("0.00"))) {
        amount = words("%.2f", size);
    }
    return words("%s$%s", dollars < 0 ? "-" : "", amount.text);
}

ShortText format_ms(TimeMs span_ms)
{
    return format_duration(time_to_s(span_ms));
}

ShortText format_cpu(double cores)
{
    const ShortText words = format_cores(cores);
    return g_str_has_suffix(words.text, "m") ? words : format_count(cores, "core");
}

ShortText format_count(double count, const char *noun)
{
    ShortText words;
    g_snprintf(words.text, sizeof words.text, "%.22s %.12s%s", format_number(count).text, noun,
               count == 1 ? "" : "s");
    return words;
}

ShortText format_resource(ResourceKind kind, int64_t amount)
{
    return kind == RESOURCE_CPU      ? format_cores((double)amount / 1000)
           : kind == RESOURCE_MEMORY ? format_bytes((double)amount)
                                     : format_number((double)amount);
}

char *format_list(const GPtrArray *names, guint most, const char *quote)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, most); i++) {
        g_string_append_printf(text, "%s%s%s%s", i ? ", " : "", quote, (const char *)names->pdata[i], quote);
    }
    if (names->len > most) {
        g_string_append_printf(text, " and %u more", names->len - most);
    }
    return g_string_free(text, FALSE);
}

void sentences_add(GPtrArray *sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
