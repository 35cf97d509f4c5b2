#include "sim/spec/words.h"

#include <math.h>
#include <string.h>

static Words words(const char *format, ...) G_GNUC_PRINTF(1, 2);
static Words words(const char *format, ...)
{
    Words result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Commas between the thousands of a number written without a sign. */
static Words grouped(Words plain)
{
    Words result = {{0}};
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
Words words_number(double number)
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
    Words plain = words("%.*f", decimals, size);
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

static Words with_unit(double number, const char *unit)
{
    return words("%s%s", words_number(number).text, isnan(number) ? "" : unit);
}

Words words_time(double seconds)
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
    Words result = words("%s", seconds < 0 ? "-" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (rest_ms >= UNITS[i].ms) {
            result = words("%s%lld%c", result.text, rest_ms / UNITS[i].ms, UNITS[i].letter);
            rest_ms %= UNITS[i].ms;
        }
    }
    return rest_ms > 0 ? words("%s%gs", result.text, (double)rest_ms / 1000) : result;
}

Words words_duration(double seconds)
{
    const double size = fabs(seconds);
    if (size > 0 && size < 0.9995) {
        return with_unit(seconds * 1000, "ms");
    }
    if (!(size >= 59.95)) {
        return with_unit(seconds, "s");
    }
    const double grain_s = size < 3600 ? 1 : size < 86400 ? 60 : 3600;
    return words_time(round(seconds / grain_s) * grain_s);
}

Words words_percent(double share)
{
    return with_unit(share * 100, "%");
}

Words words_cores(double cores)
{
    return cores != 0 && fabs(cores) < 0.9995 ? with_unit(cores * 1000, "m") : words_number(cores);
}

Words words_bytes(double bytes)
{
    static const char *const UNITS[] = {"", "Ki", "Mi", "Gi", "Ti"};
    size_t unit = 0;
    while (fabs(bytes) >= 1023.5 && unit + 1 < G_N_ELEMENTS(UNITS)) {
        bytes /= 1024;
        unit++;
    }
    return with_unit(bytes, UNITS[unit]);
}

/* Cents; under a dollar, enough digits to tell the costs of two short runs apart. */
Words words_money(double dollars)
{
    const double size = fabs(dollars);
    if (isnan(dollars)) {
        return words("-");
    }
    Words amount = words_number(size);
    if (size < 1e15 && (size >= 1 || strlen(amount.text) < strlen("0.00"))) {
        amount = grouped(words("%.2f", size));
    }
    return words("%s$%s", dollars < 0 ? "-" : "", amount.text);
}

Words words_ms(TimeMs span_ms)
{
    return words_duration(time_to_s(span_ms));
}

Words words_cpu(double cores)
{
    const Words words = words_cores(cores);
    return g_str_has_suffix(words.text, "m") ? words : words_count(cores, "core");
}

Words words_count(double count, const char *noun)
{
    Words words;
    g_snprintf(words.text, sizeof words.text, "%.22s %.12s%s", words_number(count).text, noun,
               count == 1 ? "" : "s");
    return words;
}

Words words_resource(ResourceKind kind, int64_t amount)
{
    return kind == RESOURCE_CPU      ? words_cores((double)amount / 1000)
           : kind == RESOURCE_MEMORY ? words_bytes((double)amount)
                                     : words_number((double)amount);
}

char *words_list(const GPtrArray *names, guint most, const char *quote)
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
