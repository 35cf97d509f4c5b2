/* Kubernetes resource quantities ("250m", "1.5Gi", "1e3"), parsed in exact decimal arithmetic as the API
 * server does. Conversions round away from zero and saturate at the ends of int64_t. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t milli; /* thousandths */
    int64_t whole; /* whole units */
    double real;   /* the double that a controller would compute with */
} Quantity;

/* False if `text` is not a quantity. */
bool quantity_parse(const char *text, Quantity *quantity);

typedef struct {
    char text[32];
} QuantityText;

/* As kubectl prints it: with the largest suffix of the decimal or binary family that leaves an integer. */
QuantityText quantity_format(int64_t milli, bool binary);
