/* Blocks as Markdown for a comment on a forge. Users' text never becomes markup, a link or a mention. */
#pragma once

#include "sim/output/formats/block.h"

/* Whether both are lines of one listing. `previous` may be NULL. */
bool markdown_continues(const Block *previous, const Block *block);

/* After an empty line, unless it continues `previous`. A long table is cut short. */
void markdown_append(GString *text, const Block *previous, const Block *block);
