AC_INIT([demo], [1.0])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
AC_PROG_RANLIB

AC_ARG_ENABLE([tracing],
  [AS_HELP_STRING([--enable-tracing=nvtx|none], [mark ranges for a profiler])],
  [tracing=$enableval], [tracing=none])
case $tracing in
  nvtx)
    AC_DEFINE([DEMO_NVTX], [1], [Mark ranges with NVTX])
    LIBS="$LIBS -lnvToolsExt64_1"
    ;;
esac

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
