//! The values that a pool or a directory gave a setting in vain. The warning comes before any script, and few see it.

use crate::ffi::threads::per_thread;
use std::cell::RefCell;

#[derive(PartialEq)]
struct Refusal {
    reason: String,
    /// An FPM pool's is made once for each worker, and the others for each request.
    is_lasting: bool,
}

per_thread! {
    static REFUSALS: RefCell<Vec<Refusal>> = RefCell::new(Vec::new());
}

pub fn add(reason: &str, is_lasting: bool) {
    let (mut all, refusal) = (REFUSALS.borrow_mut(), Refusal { reason: reason.into(), is_lasting });
    if !all.contains(&refusal) {
        all.push(refusal);
    }
}

pub fn end_request() {
    REFUSALS.borrow_mut().retain(|refusal| refusal.is_lasting);
}

pub fn notes() -> Vec<String> {
    REFUSALS.borrow().iter().map(|refusal| format!("a setting is ignored: {}", refusal.reason)).collect()
}
