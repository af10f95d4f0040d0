//! What the optimizer changed in each function.

use crate::ffi::OpArray;
use crate::optimizer::PASS_NAMES;

pub fn remember(_: OpArray, _: &[u32; PASS_NAMES.len()]) -> usize {
    0
}
