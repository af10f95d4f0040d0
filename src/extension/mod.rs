//! The PHP extension: the module and its functions, the settings, and the hooks that feed the optimizer and the JIT.

mod autoloader;
mod cache;
mod control;
mod explain;
mod history;
mod hooks;
mod in_force;
mod late_start;
mod loading;
mod metrics;
mod neighbours;
mod opcache;
mod patterns;
mod pool;
mod refusals;
mod report;
mod request;
mod restarts;
mod server;
mod settings;
mod status;
mod values;
mod warmth;

use crate::ffi::{engine, host, huge_pages, ini, reflection, release, sys, threads};
use ext_php_rs::boxed::ZBox;
use ext_php_rs::prelude::*;
use ext_php_rs::types::{ZendHashTable, Zval};
use ext_php_rs::zend::ModuleEntry;

/// What is on, what is off and why, and the counters of the optimizer and the JIT.
#[php_function]
fn tusk_status() -> PhpResult<ZBox<ZendHashTable>> {
    Ok(status::to_array(status::gather())?)
}

/// What the optimizer and the JIT did with one function.
#[php_function]
fn tusk_explain(function: &Zval) -> PhpResult<ZBox<ZendHashTable>> {
    Ok(reflection::user_function(function).map_or_else(|| Ok(ZendHashTable::new()), explain::to_array)?)
}

/// A page of HTML about everything that has run since PHP started.
#[php_function]
fn tusk_report() -> String {
    request::mark_as_monitoring();
    report::page(status::notes)
}

/// The status, in Prometheus's text format.
#[php_function]
fn tusk_metrics() -> String {
    request::mark_as_monitoring();
    metrics::render(status::gather())
}

/// No extension has started yet, and no setting is registered.
fn library_loaded() {
    let is_disabled = ini::configured("tusk.enable").is_some_and(|value| values::is_off(&value));
    if host::is_command_line() && host::is_starting() && !is_disabled {
        huge_pages::prepare_c_heap();
    }
}

extern "C" fn start_module(module_type: i32, module: i32) -> i32 {
    threads::start();
    engine::locate_globals();
    settings::register(request::change_setting, module, module_type);
    reflection::declare_callable_or_string(c"tusk_explain");
    if module_type as u32 == sys::MODULE_PERSISTENT {
        report::start(settings::report());
    }
    if module_type as u32 != sys::MODULE_PERSISTENT {
        server::stay_out("it was loaded by dl(), and needs extension=tusk in php.ini");
    } else if !settings::switches().enable {
        server::stay_out("tusk.enable was off when PHP started");
    } else if let Err(reason) = release::check() {
        server::stay_out(&reason);
    } else {
        server::stay_out("PHP is still starting");
        // A command has no workers to share it with, and mostly optimizes nothing.
        if !host::is_command_line() {
            history::start();
        }
        let settings = settings::snapshot();
        cache::prepare(settings.cache, settings.cache_size);
        hooks::register();
    }
    sys::SUCCESS
}

extern "C" fn stop_module(module_type: i32, module: i32) -> i32 {
    report::finish(status::notes);
    hooks::unregister();
    ini::unregister(module, module_type);
    threads::stop();
    sys::SUCCESS
}

extern "C" fn start_request(_module_type: i32, _module: i32) -> i32 {
    request::begin();
    report::request_begins();
    sys::SUCCESS
}

extern "C" fn stop_request(_module_type: i32, _module: i32) -> i32 {
    report::request_ends();
    sys::SUCCESS
}

unsafe extern "C" fn print_info(module: *mut ModuleEntry) {
    let mut rows = vec![("version".to_owned(), env!("CARGO_PKG_VERSION").to_owned())];
    status::append_rows(&mut rows, "", status::gather());
    host::print_info_table(&rows);
    drop(rows);
    // SAFETY: the engine passes our own module entry.
    unsafe { sys::display_ini_entries(module.cast()) };
}

#[php_module]
fn module(module: ModuleBuilder) -> ModuleBuilder {
    library_loaded();
    module
        .startup_function(start_module)
        .shutdown_function(stop_module)
        .request_startup_function(start_request)
        .request_shutdown_function(stop_request)
        .info_function(print_info)
        .function(wrap_function!(tusk_status))
        .function(wrap_function!(tusk_explain))
        .function(wrap_function!(tusk_report))
        .function(wrap_function!(tusk_metrics))
}
