#include "sim/input/trace/options.h"

#include "sim/input/document/timestamp.h"
#include "sim/spec/limits.h"

// clang-format off
const KeySection TRACE_KEYS = {"Trace", .keys = KEY_ROWS(
    {"file", KEY_OWN("string"), NULL, "relative to the scenario", .required = true},
    {"column", KEY_TEXT(TraceOptions, column), NULL, "the column or series", .usual = "the load, else the sum of all"},
    {"values", KEY_CHOICE(TraceOptions, values, FIELD_WORDS("rate", "count", "counter")), .usual = "as the file says"},
    {"gaps", KEY_CHOICE(TraceOptions, gaps, FIELD_WORDS("hold", "zero")), NULL, "the load where rows are missing"},
    {"dates", KEY_CHOICE(TraceOptions, dates, FIELD_WORDS("day-first", "month-first")), NULL, "how to read 01/02/2024"},
    {"scale", KEY_NUMBER(TraceOptions, scale, 0, LIMIT_RPS), "1", "multiplies the values"},
    {"from", KEY_OWN("hpasim.Duration"), NULL, "where to begin: a date, or a duration after the first row"})};
// clang-format on

TraceOptions trace_options_read(const char *path, const Field *keys)
{
    TraceOptions options = TRACE_OPTIONS(path);
    for (const Key *key = TRACE_KEYS.keys + 1; key->name; key++) { /* all but `file` */
        const Field field = field_get(keys, key->name);
        key_store(key, &field, &options);
    }
    const Field from = field_get(keys, "from");
    const char *start = value_string(from.value);
    Timestamp date;
    options.from_is_date = start && timestamp_parse(start, &date);
    options.from_s = options.from_is_date ? date.unix_s : field_seconds(&from, 0);
    return options;
}

static void put_flag(Value *keys, const char *key, const char *text, bool may_be_number)
{
    if (!text) {
        return;
    }
    g_autofree char *flag = g_strconcat("--load-", key, NULL);
    const Origin origin = {g_intern_string(flag), 0};
    char *end;
    const double number = g_ascii_strtod(text, &end);
    value_put(keys, key,
              may_be_number && !*end ? value_new_number(origin, number) : value_new_string(origin, text));
}

Value *trace_flags_keys(const TraceFlags *flags)
{
    Value *keys = value_new_map((Origin){g_intern_static_string("--load"), 0});
    put_flag(keys, "column", flags->column, false);
    put_flag(keys, "values", flags->values, false);
    put_flag(keys, "gaps", flags->gaps, false);
    put_flag(keys, "dates", flags->dates, false);
    put_flag(keys, "scale", flags->scale, true);
    put_flag(keys, "from", flags->from, true);
    return keys;
}
