# CPack runs this on the staged files, for what Debian wants otherwise than a plain prefix.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

# Debian's zsh looks in site-functions only under /usr/local.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
execute_process(COMMAND gzip -9n "${share}/man/man1/hpasim.1" COMMAND_ERROR_IS_FATAL ANY)
file(CREATE_LINK ../../hpasim "${share}/doc/hpasim/manual" SYMBOLIC)

# Whatever the umask of the build was.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
