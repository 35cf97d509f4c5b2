/* Test data that is stored compressed. */
#pragma once

/* The text of a gzip file. For the caller to free. */
char *gunzip_text(const char *path);
