#include "sim/output/formats/csv_cells.h"

#include <csv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/output/formats/plain_text.h"

char *csv_text(const char *text)
{
    g_autofree char *plain = plain_text(text);
    const char first = plain[strspn(plain, " ")];
    g_autofree char *inert = g_strconcat(first && strchr("=+-@", first) ? "'" : "", plain, NULL);
    if (!strpbrk(inert, "\",; ")) {
        return g_steal_pointer(&inert);
    }
    const size_t size = csv_write(NULL, 0, inert, strlen(inert));
    char *quoted = g_malloc0(size + 1);
    csv_write(quoted, size, inert, strlen(inert));
    return quoted;
}

void csv_append_number(GString *text, double number)
{
    char cell[32];
    if (!isfinite(number)) {
        return;
    }
    if (fabs(number) < 0x1p53 && (number == floor(number) || fabs(number) >= 1e5)) {
        snprintf(cell, sizeof cell, "%lld", llround(number));
    } else {
        snprintf(cell, sizeof cell, "%.6g", number);
    }
    g_string_append(text, cell);
}
