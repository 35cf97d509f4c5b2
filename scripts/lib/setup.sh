# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. Source it from the project's root.

# For what | how to tell that it is there | Debian and Ubuntu | Fedora | Homebrew
PACKAGES='
build     | header stdio.h         | gcc libc6-dev     | gcc                 | gcc
build     | program make           | make              | make                | make
build     | program cmake          | cmake             | cmake               | cmake
build     | program pkg-config     | pkg-config        | pkgconf             | pkgconf
build     | library gio-2.0        | libglib2.0-dev    | glib2-devel         | glib
build     | library gsl            | libgsl-dev        | gsl-devel           | gsl
build     | library yaml-0.1       | libyaml-dev       | libyaml-devel       | libyaml
build     | library jansson        | libjansson-dev    | jansson-devel       | jansson
build     | library icu-uc         | libicu-dev        | libicu-devel        | icu4c
build     | lua                    | liblua5.4-dev     | lua-devel           | lua
build     | header csv.h           | libcsv-dev        | libcsv-devel        | libcsv
build     | library libmicrohttpd  | libmicrohttpd-dev | libmicrohttpd-devel | libmicrohttpd
build     | library libcurl        | libcurl4-gnutls-dev | libcurl-devel       | curl
build     | zones                  | tzdata            | tzdata              | (part of macOS)
serve     | dygraphs               | libjs-dygraphs    | (dygraphs, in DYGRAPHS_DIR) | (dygraphs, in DYGRAPHS_DIR)
plots     | program gnuplot        | gnuplot-nox       | gnuplot             | gnuplot
package   | program dpkg-shlibdeps | dpkg-dev          | dpkg-dev            | dpkg
package   | program file           | file              | file                | file-formula
test      | library criterion      | libcriterion-dev  | (Criterion, from its source) | criterion
tools     | program parallel       | parallel          | parallel            | parallel
tools     | program git            | git               | git                 | git
tools     | program jq             | jq                | jq                  | jq
tools     | program man            | man-db            | man-db              | man-db
tools     | program zsh            | zsh               | zsh                 | zsh
tools     | program fish           | fish              | fish                | fish
lint      | program clang-format   | clang-format      | clang-tools-extra   | clang-format
lint      | program clang-tidy     | clang-tidy        | clang-tools-extra   | llvm
lint      | program shellcheck     | shellcheck        | ShellCheck          | shellcheck
lint      | program luacheck       | lua-check         | luacheck            | luacheck
lint      | pyflakes               | pyflakes3         | python3-pyflakes    | pyflakes
node      | program npm            | nodejs npm        | nodejs-npm          | node
browser   | program chromium       | chromium          | chromium            | chromium
browser   | program python3        | python3           | python3             | python
installed | program curl           | curl              | curl                | curl
installed | program strace         | strace            | strace              | (strace is for Linux)
fuzz      | program clang          | clang             | clang               | llvm
fuzz      | libfuzzer              | libclang-rt-dev   | compiler-rt         | llvm
ci        | program python3        | python3           | python3             | python
ci        | program ninja          | ninja-build       | ninja-build         | ninja
ci        | program ccache         | ccache            | ccache              | ccache
ci        | program openssl        | openssl           | openssl             | openssl
ci        | program promtool       | prometheus        | golang-github-prometheus | prometheus
'

cores() {
    getconf _NPROCESSORS_ONLN
}

# has KIND [NAME]: the second column of PACKAGES.
has() {
    case $1 in
    program) command -v "$2" ;;
    library) pkg-config --exists "$2" ;;
    header) echo "#include <$2>" | "${CC:-cc}" -E - ;;
    lua) has library lua5.4 || has library lua-5.4 || has library 'lua >= 5.4' ;;
    dygraphs) [[ -e /usr/share/javascript/dygraphs/dygraph.min.js ]] ;;
    zones) [[ -e /usr/share/zoneinfo/Europe/Berlin ]] ;;
    libfuzzer) compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*" ;;
    pyflakes) has program pyflakes3 || has program pyflakes ;;
    *) false ;;
    esac >/dev/null 2>&1
}

# missing COLUMN PURPOSE...: prints that column's names for what the machine lacks.
missing() {
    local column=$1 row kind name
    shift
    while IFS='|' read -ra row; do
        [[ ${#row[@]} -gt 0 && " $* " == *" ${row[0]// /} "* ]] || continue
        read -r kind name <<<"${row[1]}"
        has "$kind" "$name" || echo "${row[column]}"
    done <<<"$PACKAGES" | xargs
}

# as_root COMMAND...
as_root() {
    if [[ $(id -u) -eq 0 ]]; then
        "$@"
    elif has program sudo; then
        sudo "$@"
    else
        echo "This needs root, and there is no sudo. As root, run: $*" >&2
        return 1
    fi
}

# apt_install PACKAGE...
apt_install() {
    echo "Installing with apt-get: $*"
    if [[ $(id -u) -eq 0 ]] || has program sudo; then
        # One unreachable source, of any other software, fails the update but not the install.
        as_root apt-get -q update || true
    fi
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends "$@"
}

# need PURPOSE...: installs what is missing where there is apt-get, and names it elsewhere.
need() {
    local debian
    read -ra debian <<<"$(missing 2 "$@")"
    if [[ ${#debian[@]} -eq 0 ]]; then
        return 0
    elif has program apt-get; then
        apt_install "${debian[@]}"
        return
    fi
    cat >&2 <<END
Packages are missing. Their names:
  Debian, Ubuntu: ${debian[*]}
  Fedora:         $(missing 3 "$@")
  Homebrew:       $(missing 4 "$@")
END
    # Without these, the plots, the playground or some tests are left out, and the rest works.
    local purpose
    for purpose in "$@"; do
        [[ $purpose =~ ^(plots|serve|tools)$ || -z $(missing 2 "$purpose") ]] || return 1
    done
}

# need_node_packages: those of package.json, which check the pages' code.
need_node_packages() {
    need node
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund --ignore-scripts
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    cmake -S . -B "$1" --log-level=WARNING "${@:2}"
}

# build FOLDER [BUILD_OPTION...]
build() {
    cmake --build "$1" --parallel "$(cores)" "${@:2}"
}

# build_package FOLDER: leaves one .deb and one .tar.gz in FOLDER/package, from a configured build folder.
build_package() {
    build "$1"
    rm -rf "$1/package"
    (cd "$1" && cpack -B package)
    scripts/packaging/archive "$1" "$1/package"
}

# build_and_test FOLDER [CMAKE_OPTION...]
build_and_test() {
    configure "$1" -DHPASIM_TESTS=ON "${@:2}"
    build "$1"
    ctest --test-dir "$1" --parallel "$(cores)" --output-on-failure --no-tests=error
}
