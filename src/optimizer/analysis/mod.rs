//! What can be known about a function, one analysis to a file.

pub mod cfg;
pub mod dominators;
pub mod dynamic_locals;
pub mod lists;
pub mod liveness;
pub mod loops;
