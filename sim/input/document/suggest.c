#include "sim/input/document/suggest.h"

#include <glib.h>
#include <string.h>

enum {
    LONGEST_WORD = 63,
    MOST_LISTED = 24,
};

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t changed = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            const size_t gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(gap, cost[i - 1][j - 1] + changed);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

const char *suggest_nearest(const char *typed, const char *const *words)
{
    const size_t length = strlen(typed);
    const char *nearest = NULL;
    size_t least = length / 3 + 2;
    for (; *words && length <= LONGEST_WORD; words++) {
        const size_t word_length = strlen(*words);
        const size_t distance =
            word_length <= LONGEST_WORD ? edit_distance(typed, length, *words, word_length) : least;
        if (distance < least && distance < length) {
            least = distance;
            nearest = *words;
        }
    }
    return nearest;
}

char *suggest_text(const char *typed, const char *const *words)
{
    const char *nearest = suggest_nearest(typed, words);
    if (nearest) {
        return g_strdup_printf("did you mean \"%s\"?", nearest);
    }
    GString *text = g_string_new(words[0] ? "expected " : "there is none to choose from");
    for (size_t i = 0; words[i]; i++) {
        if (i == MOST_LISTED) {
            g_string_append(text, ", ...");
            break;
        }
        g_string_append_printf(text, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    }
    return g_string_free(text, FALSE);
}
