//! What the report is of: a command's script and how it ended, or a server's requests and their period.

use super::widgets::counted;
use crate::ffi::{host, workers};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

pub struct Coverage {
    since: SystemTime,
    /// Those that have ended, in all workers.
    requests: &'static AtomicU64,
    /// Only a command has these two.
    script: OnceLock<String>,
    fatal_error: OnceLock<String>,
}

impl Coverage {
    pub fn new() -> io::Result<Self> {
        let requests = &workers::shared_counters(1)?[0];
        Ok(Self { since: SystemTime::now(), requests, script: OnceLock::new(), fatal_error: OnceLock::new() })
    }

    pub fn begin_request(&self) {
        if let Some(script) = host::script_path().filter(|_| host::is_command_line()) {
            self.script.get_or_init(|| script);
        }
    }

    pub fn end_request(&self) {
        self.requests.fetch_add(1, Relaxed);
        if let Some(error) = host::fatal_error().filter(|_| host::is_command_line()) {
            self.fatal_error.get_or_init(|| error);
        }
    }

    pub fn subject(&self) -> String {
        match host::is_command_line() {
            true => self.script.get().map_or("no script was run", String::as_str).into(),
            false => format!("all {} of this server", counted(self.requests.load(Relaxed), "request")),
        }
    }

    pub fn period(&self) -> String {
        format!("from {} to {} UTC", host::utc(self.since), host::utc(SystemTime::now()))
    }

    pub fn note(&self) -> Option<String> {
        self.fatal_error.get().map(|error| format!("the script ended with an error: {error}"))
    }
}
