# What `cmake --install` puts where. Only the program is needed to run: lessons and the playground are compiled in.
include(GNUInstallDirs)

# print_after_build(FILE ARGUMENT...) keeps what `hpasim ARGUMENT...` prints as printed/FILE in the build folder. It is a
# step of the program's own target, so that building that alone is enough to install.
set(PRINTED ${PROJECT_BINARY_DIR}/printed)
function(print_after_build file)
  add_custom_command(TARGET hpasim POST_BUILD BYPRODUCTS ${PRINTED}/${file} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PRINTED}
    COMMAND hpasim ${ARGN} > ${PRINTED}/${file})
endfunction()

print_after_build(hpasim.1 manpage)
print_after_build(hpasim.bash completion bash)
print_after_build(hpasim.zsh completion zsh)
print_after_build(hpasim.fish completion fish)

install(TARGETS hpasim)
install(FILES ${PRINTED}/hpasim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PRINTED}/hpasim.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME hpasim)
install(FILES ${PRINTED}/hpasim.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _hpasim)
install(FILES ${PRINTED}/hpasim.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES scripts/packaging/copyright TYPE DOC)

# Laid out as in the source, so that the manual's links and commands work there. Not under doc/, which slim images drop.
set(SHARE ${CMAKE_INSTALL_DATADIR}/hpasim)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${SHARE})
install(DIRECTORY docs scenarios sim/learn/lessons DESTINATION ${SHARE})
install(DIRECTORY results/reference DESTINATION ${SHARE}/results OPTIONAL)
install(DIRECTORY scripts/recipes DESTINATION ${SHARE}/scripts USE_SOURCE_PERMISSIONS)
# Pipelines call the recipes by this shorter path.
file(CREATE_LINK scripts/recipes ${PROJECT_BINARY_DIR}/recipes SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/recipes DESTINATION ${SHARE})
