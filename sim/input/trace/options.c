#include "sim/input/trace/options.h"

#include "sim/input/document/timestamp.h"
#include "sim/spec/limits.h"

TraceOptions trace_options_read(const char *path, const Field *keys)
{
    const Field column = field_get(keys, "column"), values = field_get(keys, "values"),
                gaps = field_get(keys, "gaps"), dates = field_get(keys, "dates"),
                scale = field_get(keys, "scale"), from = field_get(keys, "from");
    TraceOptions options = TRACE_OPTIONS(path);
    options.column = field_string(&column, NULL);
    options.values =
        (TraceValues)field_choice(&values, TRACE_VALUES_UNSAID, FIELD_WORDS("rate", "count", "counter"));
    options.gaps = (TraceGaps)field_choice(&gaps, TRACE_GAPS_UNSAID, FIELD_WORDS("hold", "zero"));
    options.dates =
        (TraceDates)field_choice(&dates, TRACE_DATES_UNSAID, FIELD_WORDS("day-first", "month-first"));
    options.scale = field_number(&scale, 1, 0, LIMIT_RPS);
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
