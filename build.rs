//! Generates the bindings for the PHP that `PHP_CONFIG` names, and compiles the C shim against it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const OLDEST_PHP: u32 = 80200;
/// Each becomes a `cfg` that holds from that version on.
const VERSION_CFGS: [(&str, u32); 3] = [("php83", 80300), ("php84", 80400), ("php85", 80500)];
const SHIM: &str = "src/ffi/shim";

fn php_config(option: &str) -> String {
    let program = env::var("PHP_CONFIG").unwrap_or_else(|_| "php-config".into());
    let output = Command::new(&program)
        .arg(option)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {program} ({error}): install php-dev, or set PHP_CONFIG"));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn declare_version() {
    let version: u32 = php_config("--vernum").parse().expect("php-config --vernum prints a number");
    assert!(version >= OLDEST_PHP, "tusk needs PHP 8.2 or later, not {}", php_config("--version"));
    for (name, since) in VERSION_CFGS {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if version >= since {
            println!("cargo::rustc-cfg={name}");
        }
    }
}

fn generate_bindings(includes: &[&str], output: &Path) {
    bindgen::Builder::default()
        .header("wrapper.h")
        .clang_args(includes)
        .clang_arg("-D_GNU_SOURCE")
        .allowlist_file(r".*/(Zend|main|ext/standard|shim)/.*\.h")
        .blocklist_file(r".*/(php_config|snprintf|spprintf)\.h")
        .blocklist_item("SAPI_HEADER_.*")
        .clang_macro_fallback()
        .clang_macro_fallback_build_dir(output)
        .prepend_enum_name(false)
        .layout_tests(false)
        .derive_debug(false)
        .generate_comments(false)
        .generate()
        .expect("bindgen reads PHP's headers (is libclang-dev installed?)")
        .write_to_file(output.join("sys.rs"))
        .expect("the build directory is writable");
}

fn compile_shim(includes: &[&str]) {
    let files = fs::read_dir(SHIM).expect("the shim's folder exists").flatten().map(|entry| entry.path());
    let mut build = cc::Build::new();
    for include in includes {
        build.flag(include);
    }
    build
        .files(files.filter(|path| path.extension().is_some_and(|extension| extension == "c")))
        .include(".")
        .define("_GNU_SOURCE", None)
        .flag("-fvisibility=hidden")
        .flag("-fno-plt")
        .flag("-Wno-unused-parameter")
        .opt_level(2)
        .compile("tusk_shim");
}

fn main() {
    println!("cargo::rerun-if-env-changed=PHP_CONFIG");
    println!("cargo::rerun-if-changed=wrapper.h");
    println!("cargo::rerun-if-changed={SHIM}");
    println!("cargo::rerun-if-changed={}/main/php_version.h", php_config("--include-dir"));
    // The build id keys opcache's file cache.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--build-id");
    declare_version();

    let includes = php_config("--includes");
    let includes: Vec<&str> = includes.split_whitespace().collect();
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    generate_bindings(&includes, &output);
    compile_shim(&includes);
}
