#include "sim/input/manifests/hpa_percent.h"

#include <math.h>

Value *hpa_percent_as_number(const Field *field)
{
    const char *text = value_string(field->value);
    if (!text || !g_str_has_suffix(text, "%")) {
        return NULL;
    }
    /* Rounded to six places, since 0.07 times 100 is not quite 7. */
    return value_new_number(field_origin(field), round(field_share(field, 0, INFINITY) * 1e8) / 1e6);
}
