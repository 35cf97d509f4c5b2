#include "models/base/digest.h"

#include <string.h>

void digest_whole(GChecksum *sum, uint64_t whole)
{
    const uint64_t little_endian = GUINT64_TO_LE(whole);
    g_checksum_update(sum, (const guchar *)&little_endian, sizeof little_endian);
}

void digest_number(GChecksum *sum, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    digest_whole(sum, bits);
}

void digest_numbers(GChecksum *sum, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        digest_number(sum, numbers[i]);
    }
}

void digest_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}
