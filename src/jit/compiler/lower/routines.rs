//! Puts together the code that all regions share.

use super::writer::{Addresses, Writer};
use super::{arrays, boundary, calls, counts, exits, frames, returns};
use crate::jit::abi::Routines;
use crate::jit::compiler::machine::{MacroAssembler, Target};
use crate::jit::ir::{CFunction, Routine, Saved, Symbol};
use std::ops::Range;

/// See `compiler::routines`.
pub fn routines<M: MacroAssembler>(addresses: Addresses, at: usize, handlers: Range<usize>) -> (Routines, Vec<u8>) {
    let mut w = Writer::<M>::for_routines(addresses, at);
    boundary::routines(&mut w);
    calls::routines(&mut w, handlers);
    frames::fit_routine(&mut w);
    counts::release_routine(&mut w);
    returns::routine(&mut w);
    let starts = Saved::ALL.map(|saved| {
        w.saved = saved;
        exits::routines(&mut w);
        counts::settling_routines(&mut w);
        arrays::routines(&mut w);
        Routine::ALL.map(|routine| w.a.address_of(w.routine(routine)).expect("every routine is written"))
    });
    let bridge = |function| {
        let start = w.a.here();
        w.a.tail_call(Target::Address(addresses(Symbol::CFunction(function))));
        start
    };
    let bridges = CFunction::all().map(bridge).collect();
    (Routines { starts, bridges }, w.finish())
}
