/* Blocks as Markdown for a comment on a forge. Users' text never becomes markup, a link or a mention. */
#pragma once

#include "sim/output/formats/block.h"

/* After an empty line. A long table is cut short. */
void markdown_append(GString *text, const Block *block);
