# Each hook runs once for all files, because one run reads the project once and uses every core.
- id: buildlint-fix
  name: buildlint fix
  description: Apply buildlint's safe fixes to CMake, autotools, make and Spack files.
  entry: buildlint fix
  language: python
  require_serial: true
  files: &build_files >-
    (?x)(^|/)(
    CMakeLists\.txt(\.in)? | [^/]*\.(cmake|mk)(\.in)? | [^/]*\.pc\.in
    | configure\.(ac|in) | [^/]*\.(m4|am)
    | (GNUm|M|m)akefile(\.[^/]*)? | Make\.[^/]*
    | package\.py
    )$

- id: buildlint
  name: buildlint check
  description: Report what breaks builds in CMake, autotools, make and Spack files.
  entry: buildlint check
  language: python
  require_serial: true
  files: *build_files
