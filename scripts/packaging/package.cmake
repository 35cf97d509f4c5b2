# The Debian package: `cpack` in the build folder packs what scripts/cmake/install.cmake installs.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)

set(CPACK_PACKAGE_CONTACT "hpasim maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Given Kubernetes manifests and a load curve, hpasim plays out the metrics
delay, the HorizontalPodAutoscaler, cold starts and node provisioning without
a cluster. It says what will happen, why, and which settings would do better.
.
The manual, example scenarios and recipes are in /usr/share/hpasim.")

# dpkg-shlibdeps finds the libraries. gnuplot draws the plots, and KEDA's cron triggers name time zones.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, git, jq, parallel")

include(CPack)
