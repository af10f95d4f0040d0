//! Lists of globs that select functions by name or by file.

use super::values;
use crate::ffi::{OpArray, host};
use std::ffi::CString;

#[derive(Clone)]
pub struct Patterns(Vec<CString>);

impl Patterns {
    pub const NONE: Self = Self(Vec::new());

    pub fn parse(text: &str) -> Self {
        Self(values::items(text).filter_map(|glob| CString::new(glob.trim_start_matches('\\')).ok()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_within(&self, others: &Self) -> bool {
        self.0.iter().all(|glob| others.0.contains(glob))
    }

    /// Names match in any letter case, as PHP's do; a file matches by its whole path or by its last part.
    pub fn select(&self, function: OpArray) -> bool {
        if self.is_empty() {
            return false;
        }
        let (name, path) = (function.display_name(), function.filename().bytes());
        let file = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
        self.0.iter().any(|glob| {
            host::matches_glob(glob, name.as_bytes(), true)
                || host::matches_glob(glob, path, false)
                || host::matches_glob(glob, file, false)
        })
    }
}
