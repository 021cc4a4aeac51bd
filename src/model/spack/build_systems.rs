//! Spack's own base classes, for trees that do not hold them.
//!
//! Source: `repos/spack_repo/builtin/build_systems` in spack/spack-packages. `IntelPackage` is from
//! the releases of Spack that had it.

const CMAKE: &[&str] = &["build_type", "generator", "ipo"];

/// The classes that declare no variant.
const PLAIN: &[&str] = &[
    "AspellDictPackage",
    "AutotoolsPackage",
    "BundlePackage",
    "CargoPackage",
    "CompilerPackage",
    "GNUMirrorPackage",
    "GoPackage",
    "LuaPackage",
    "MSBuildPackage",
    "MakefilePackage",
    "MavenPackage",
    "NMakePackage",
    "OctavePackage",
    "Package",
    "PackageBase",
    "PerlPackage",
    "PythonExtension",
    "PythonPackage",
    "QMakePackage",
    "ROCmLibrary",
    "RPackage",
    "RacketPackage",
    "RubyPackage",
    "SConsPackage",
    "SIPPackage",
    "SourceforgePackage",
    "SourcewarePackage",
    "WafPackage",
    "XorgPackage",
    "object",
];

/// The variants that one of Spack's classes declares.
pub(super) fn variants(class: &str) -> Option<&'static [&'static str]> {
    Some(match class {
        "CMakePackage" | "CachedCMakePackage" => CMAKE,
        "CudaPackage" => &["cuda", "cuda_arch"],
        "ROCmPackage" => &["rocm", "amdgpu_target"],
        "MesonPackage" => &["buildtype", "default_library", "strip"],
        "IntelPackage" => &["auto_dispatch"],
        "IntelOneApiPackage" | "IntelOneApiLibraryPackage" | "IntelOneApiLibraryPackageWithSdk" => {
            &["envmods"]
        }
        _ if PLAIN.contains(&class) => &[],
        _ => return None,
    })
}

/// The variants that the class's builder reads if the package happens to declare them.
pub(super) fn optional_variants(class: &str) -> &'static [&'static str] {
    match class {
        "CMakePackage" => &["cuda_arch", "amdgpu_target"],
        "CachedCMakePackage" => &["cuda", "cuda_arch", "rocm", "amdgpu_target"],
        "IntelPackage" => &["ilp64", "shared", "threads", "mpi", "tbb", "newdtags"],
        _ => &[],
    }
}

/// Whether the module is Spack's, so that the tables above describe its classes.
pub(super) fn is_spack_module(module: &str) -> bool {
    matches!(
        module,
        "spack" | "spack.package" | "spack.package_base" | "spack.pkgkit"
    ) || module.starts_with("spack.build_systems.")
        || module.starts_with("spack_repo.builtin.build_systems.")
}
