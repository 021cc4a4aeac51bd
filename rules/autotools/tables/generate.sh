#!/bin/sh
# Lists the names that Autoconf, Automake, Libtool and pkg-config bring into a build.
# Usage: generate.sh PREFIX, where PREFIX/share holds those tools' m4 and am files.
set -eu
export LC_ALL=C
share=$1/share
here=$(dirname "$0")
name='[A-Za-z][A-Za-z0-9_]*'

m4_code() {
    cat "$share"/autoconf/autoconf/*.m4 "$share"/autoconf/m4sugar/m4sh.m4 "$share"/aclocal-*/*.m4 \
        "$share"/aclocal/lt*.m4 "$share"/aclocal/libtool.m4 "$share"/aclocal/pkg.m4 |
        sed -e '/^[[:space:]]*#/d' -e 's/\bdnl\b.*//'
}

first_arguments() {
    m4_code | grep -oE "\b($1)\(\[?${name}[],)]" | sed -E 's/^[^(]*\(\[?//; s/.$//'
}

# Names with these prefixes are the tools' own, whatever their version.
public() {
    grep -vE '^(ac|as|am|lt|pkg)_' | sort -u
}

substituted() {
    first_arguments 'AC_SUBST|AC_SUBST_FILE|AC_ARG_VAR|AM_MISSING_PROG|AM_CONDITIONAL|AC_(CHECK|PATH)_(PROG|TOOL)S?'
    grep -oE "s[&|]@$name@" "$share"/autoconf/autoconf/status.m4 | sed -E 's/^s.@//; s/@$//'
    cat "$share"/aclocal-*/python.m4 | grep -oE '\b(PYTHON[A-Z_]*|(pkg)?py(thon|exec)dir)\b'
    # These names are computed.
    printf '%s\n' LIBOBJS INSTALL srcdir top_srcdir builddir abs_srcdir abs_top_srcdir abs_builddir \
        abs_top_builddir build_cpu build_vendor build_os host_cpu host_vendor host_os target_cpu \
        target_vendor target_os build host target OPENMP_CFLAGS OPENMP_CXXFLAGS OPENMP_FCFLAGS OPENMP_FFLAGS \
        FLIBS FCLIBS
}

first_arguments 'AC_DEFUN|AC_DEFUN_ONCE|AU_DEFUN|AU_ALIAS|m4_define|m4_defun|m4_defun_once|m4_defun_init' |
    grep -E '^(A[CHMSU]|LT|LTDL|PKG)_' | sort -u >"$here/macros.txt"

substituted | sort -u >"$here/substitutions.txt"

{
    substituted
    m4_code | grep -oE "(^|[[:space:];[{])$name=" | sed -E 's/^[^A-Za-z]//; s/=$//'
    first_arguments AC_ARG_ENABLE | sed 's/^/enable_/'
    m4_code | grep -oE '\b(enable|with)_[a-z_]+'
} | public >"$here/shell-variables.txt"

{
    sed '/^##/d' "$share"/automake-*/am/*.am | grep -oE "\\$\($name\)|^(\?!?[A-Z_-]+\?)*$name *\+?=" |
        sed -E 's/^\$\(//; s/\)$//; s/^.*\?//; s/ *\+?=$//'
    grep -oE "\\$\($name\)|(var|variable|variable_value) \(['\"]${name}['\"]" "$1/bin/automake" |
        sed -E "s/^.*[('\"]($name).$/\1/"
} | public >"$here/make-variables.txt"
