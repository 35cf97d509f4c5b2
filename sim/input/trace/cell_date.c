#include "sim/input/trace/cell_date.h"

#include <string.h>

#include "sim/input/trace/cell_number.h"
#include "sim/input/trace/series.h"

#define DIGITS "0123456789"

enum {
    MONTHS = 12
};

typedef struct {
    int number;
    size_t digits; /* 0 for a month's name */
} Part;

static bool take_part(const char **text, Part *part)
{
    static const char *const NAMES[MONTHS] = {"january",   "february", "march",    "april",
                                              "may",       "june",     "july",     "august",
                                              "september", "october",  "november", "december"};
    size_t length = strspn(*text, DIGITS);
    *part = (Part){length <= 4 ? (int)g_ascii_strtoll(*text, NULL, 10) : 0, length};
    while (part->digits == 0 && g_ascii_isalpha((*text)[length])) {
        length++;
    }
    for (int month = 0; part->digits == 0 && length >= 3 && month < MONTHS; month++) {
        part->number = g_ascii_strncasecmp(*text, NAMES[month], length) == 0 ? month + 1 : part->number;
    }
    *text += length + strspn(*text + length, "./-, ");
    return part->number > 0;
}

/* `clock` may have AM or PM, and a zone. */
static bool parse_at(int year, int month, int day, const char *clock, Timestamp *time)
{
    clock += *clock == ':';
    g_autoptr(GString) rest = g_string_new(clock + strspn(clock, DIGITS));
    g_string_ascii_up(rest);
    if (g_string_replace(rest, "GMT+", "+", 1) + g_string_replace(rest, "GMT-", "-", 1) > 0) {
        g_string_truncate(rest, strcspn(rest->str, "(")); /* the zone's name */
    }
    gint64 hour = g_ascii_strtoll(clock, NULL, 10);
    const bool morning = g_string_replace(rest, "AM", "", 1) > 0,
               afternoon = g_string_replace(rest, "PM", "", 1) > 0;
    if ((*clock && !g_ascii_isdigit(*clock)) || ((morning || afternoon) && (hour < 1 || hour > 12))) {
        return false;
    }
    hour = morning || afternoon ? hour % 12 + (afternoon ? 12 : 0) : hour;
    g_autofree char *text = g_strdup_printf("%04d-%02d-%02d %02" G_GINT64_FORMAT "%s", year, month, day, hour,
                                            *g_strchomp(rest->str) ? rest->str : ":00");
    return timestamp_parse(text, time);
}

static const char *past_weekday(const char *text)
{
    static const char *const NAMES[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};
    const size_t length = strcspn(text, ", ");
    for (size_t i = 0; length >= 3 && i < G_N_ELEMENTS(NAMES); i++) {
        if (g_ascii_strncasecmp(text, NAMES[i], length) == 0) {
            return text + length + strspn(text + length, ", ");
        }
    }
    return text;
}

CellDate cell_date_parse(const char *text, TraceDates *order, Timestamp *time)
{
    text = past_weekday(text);
    const bool points = text[strspn(text, DIGITS)] == '.';
    Part first, second, year;
    if (!take_part(&text, &first) || !take_part(&text, &second) || !take_part(&text, &year)) {
        return CELL_DATE_NONE;
    }
    if (first.digits == 4) {
        return year.digits > 0 && parse_at(first.number, second.number, year.number, text, time)
                   ? CELL_DATE_READ
                   : CELL_DATE_NONE;
    }
    if (year.digits != 4 && year.digits != 2) {
        return CELL_DATE_NONE;
    }
    bool day_first = *order != TRACE_MONTH_FIRST;
    if (first.digits == 0 || second.digits == 0) {
        day_first = first.digits > 0;
    } else if (*order == TRACE_DATES_UNSAID && !points) {
        if (year.digits == 2 ||
            (MAX(first.number, second.number) <= MONTHS && first.number != second.number)) {
            return CELL_DATE_AMBIGUOUS;
        }
        day_first = first.number > MONTHS;
        if (first.number != second.number) {
            *order = day_first ? TRACE_DAY_FIRST : TRACE_MONTH_FIRST;
        }
    }
    const int century = year.digits == 4 ? 0 : year.number < 70 ? 2000 : 1900;
    return parse_at(century + year.number, day_first ? second.number : first.number,
                    day_first ? first.number : second.number, text, time)
               ? CELL_DATE_READ
               : CELL_DATE_NONE;
}

bool cell_time_from_unix(double number, Timestamp *time)
{
    static const double PER_SECOND[] = {1, 1e3, 1e6, 1e9};
    for (size_t i = 0; i < G_N_ELEMENTS(PER_SECOND); i++) {
        *time = (Timestamp){.unix_s = number / PER_SECOND[i], .has_zone = true};
        if (time->unix_s >= 6e8 && time->unix_s < LATEST_UNIX_S) {
            return true;
        }
    }
    return false;
}

bool cell_time_parse(const char *text, double unit_s, Timestamp *time, bool *dated)
{
    CellNumber number;
    *dated = true;
    if (!cell_number_parse(text, &number)) {
        return timestamp_parse(text, time);
    }
    if (cell_time_from_unix(number.value, time)) {
        return true;
    }
    *dated = false;
    time->unix_s = number.value * unit_s;
    return fabs(time->unix_s) < 1e8;
}
