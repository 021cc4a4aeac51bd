//! Tells compilers and linkers by the names of their programs and variables.

use crate::model::facts::Language;

/// A compiler or linker, with its language where the name tells.
#[derive(Clone, Copy)]
pub struct Compiler(pub Option<Language>);

/// The compiler that a variable such as `HOST_CXX` holds by custom.
pub fn compiler_variable(name: &str) -> Option<Compiler> {
    let language = match name
        .rsplit('_')
        .next()?
        .trim_start_matches("HOST")
        .trim_start_matches("MPI")
    {
        "NVCC" | "CUDACXX" => Language::Cuda,
        "HIPCC" => Language::Hip,
        "CXX" | "CCC" | "CXXLD" | "CXXLINK" | "CXXCOMPILE" | "COMPILE.cc" | "COMPILE.cpp"
        | "LINK.cc" | "LINK.cpp" => Language::Cxx,
        "CC" | "CCLD" | "COMPILE.c" | "LINK.c" => Language::C,
        "FC" | "F77" | "F90" => Language::Fortran,
        "LD" | "LINK" | "LINKER" | "LINK.o" | "COMPILE" | "LTCOMPILE" => {
            return Some(Compiler(None));
        }
        _ => return None,
    };
    Some(Compiler(Some(language)))
}

/// The compiler that a command such as `/usr/bin/x86_64-linux-gnu-g++-12` runs.
pub fn compiler_program(command: &str) -> Option<Compiler> {
    let name = command.rsplit('/').next()?.trim_end_matches(".exe");
    let is_version = |part: &&str| part.starts_with(|first: char| first.is_ascii_digit());
    let language = match name.rsplit('-').find(|part| !is_version(part))? {
        "nvcc" => Language::Cuda,
        "hipcc" => Language::Hip,
        "g++" | "c++" | "clang++" | "icpc" | "icpx" | "mpicxx" | "mpic++" | "nvc++" => {
            Language::Cxx
        }
        "gcc" | "cc" | "clang" | "icc" | "icx" | "mpicc" | "nvc" => Language::C,
        "gfortran" | "ifort" | "ifx" | "mpif90" | "mpifort" | "nvfortran" | "flang" => {
            Language::Fortran
        }
        "ld" => return Some(Compiler(None)),
        _ => return None,
    };
    Some(Compiler(Some(language)))
}
