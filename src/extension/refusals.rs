//! The values that a pool or a directory gave a setting in vain. The warning comes before any script, and few see it.

use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(PartialEq)]
struct Refusal {
    reason: String,
    /// An FPM pool's is made once for each worker, and the others for each request.
    is_lasting: bool,
}

fn all() -> MutexGuard<'static, Vec<Refusal>> {
    static REFUSALS: Mutex<Vec<Refusal>> = Mutex::new(Vec::new());
    REFUSALS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn add(reason: &str, is_lasting: bool) {
    let (mut all, refusal) = (all(), Refusal { reason: reason.into(), is_lasting });
    if !all.contains(&refusal) {
        all.push(refusal);
    }
}

pub fn end_request() {
    all().retain(|refusal| refusal.is_lasting);
}

pub fn notes() -> Vec<String> {
    all().iter().map(|refusal| format!("a setting is ignored: {}", refusal.reason)).collect()
}
