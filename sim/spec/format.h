/* Numbers as people read them, for messages and tables. Their text is returned by value, so
 * `format_duration(90).text` can be an argument of printf. NAN gives "-". */
#pragma once

#include <glib.h>

#include "models/cluster/pod_template.h"

typedef struct {
    char text[40];
} ShortText;

ShortText format_duration(double seconds); /* "8.3ms", "42s", "5m10s", "3h20m", "2d4h" */
ShortText format_time(double seconds);     /* a moment of the run, as exact as an option needs: "6h37m15s" */
ShortText format_percent(double share);    /* "70%", "2.5%", "0.003%" */
ShortText format_number(double number);    /* "0.25", "27.5", "2,376,106" */
ShortText format_cores(double cores);      /* "250m", "1.5" */
ShortText format_bytes(double bytes);      /* "64Mi", "1.5Gi" */
ShortText format_money(double dollars);    /* "$0.0042", "$12.30", "$1,031" */

ShortText format_ms(TimeMs span_ms);                    /* as format_duration() */
ShortText format_cpu(double cores);                     /* in a sentence: "250m", "1 core", "3.52 cores" */
ShortText format_count(double count, const char *noun); /* "1 pod", "1,200 pods" */
ShortText format_resource(ResourceKind kind, int64_t amount); /* in the units of Resources */

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* "a, b and 3 more", with `quote` around each name. For the caller to free. */
char *format_list(const GPtrArray *names, guint most, const char *quote);

/* The array must free its items with g_free(). */
void sentences_add(GPtrArray *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);
