/* Random services that call each other, as the text of manifests and of a scenario. */
#pragma once

#include <glib.h>

#include "models/base/random.h"

#define ONE_OF(type, random, ...)                                                                            \
    ((type[]){__VA_ARGS__}[random_below(random, G_N_ELEMENTS(((type[]){__VA_ARGS__})))])
#define NUMBER(random, ...) ONE_OF(double, random, __VA_ARGS__)
#define TEXT(random, ...) ONE_OF(const char *, random, __VA_ARGS__)

/* Two to four workloads under HPAs, of which s0 alone has a load, and a dependency `db`. Some get an
 * overload. Both texts are for the caller to free. */
void random_graph(Random *random, int duration_s, char **manifests, char **scenario);
