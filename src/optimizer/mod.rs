//! The bytecode optimizer.
