#include "sim/input/document/timestamp.h"

#include <glib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    DATE_LENGTH = 10
};

bool timestamp_parse(const char *text, Timestamp *timestamp)
{
    if (strspn(text, DIGITS) != 4 || strspn(text, DIGITS "-/") != DATE_LENGTH || strlen(text) > 50) {
        return false;
    }
    const char *clock = text + DATE_LENGTH;
    clock += *clock == 'T' || *clock == ' ';
    const int clock_length = (int)strspn(clock, DIGITS ":.,");
    const char *zone = clock + clock_length + strspn(clock + clock_length, " ");
    timestamp->has_zone = *zone != '\0';
    if (!*zone || strcmp(zone, "UTC") == 0 || strcmp(zone, "GMT") == 0) {
        zone = "Z";
    }
    const bool short_hour = clock_length > 1 && clock[1] == ':';
    const char *padding = clock_length == 0 ? "00:00:00" : clock_length + short_hour == 5 ? ":00" : "";
    char strict[80];
    g_snprintf(strict, sizeof strict, "%.*sT%s%.*s%s%s", DATE_LENGTH, text, short_hour ? "0" : "",
               clock_length, clock, padding, zone);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(g_strdelimit(strict, "/", '-'), NULL);
    if (time) {
        timestamp->unix_s = (double)g_date_time_to_unix(time) + g_date_time_get_microsecond(time) / 1e6;
    }
    return time != NULL;
}
