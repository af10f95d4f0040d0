//! Leaving for the interpreter through a snapshot, and keeping registers in the native frame.

use super::writer::Writer;
use crate::ffi::layout::globals;
use crate::jit::abi::{ExitRecord, NativeFrame, Origin, RegionState};
use crate::jit::compiler::machine::Location::{self, Float, Int};
use crate::jit::compiler::machine::{MacroAssembler, Memory, Register, Target};
use crate::jit::ir::{Departure, Request, Routine, Saved, Snapshot, Step, Value, Width};

/// A region's exit records. Guards in a row often have the same, and then share it and its stub.
pub struct Exits {
    pub bytes: Vec<u8>,
    address: usize,
    region: &'static RegionState,
    last_record: Option<(Departure, Vec<Step<Origin>>, usize)>,
    last_stub: Option<(usize, Target)>,
}

impl Exits {
    pub fn new(address: usize, region: &'static RegionState) -> Self {
        Self { bytes: Vec::new(), address, region, last_record: None, last_stub: None }
    }

    /// Returns the record's address.
    pub fn record(&mut self, snapshot: &Snapshot, locate: impl Fn(Value) -> Location) -> usize {
        let origin = |source| match locate(source) {
            Int(register) => Origin::Word(NativeFrame::int_register(register)),
            Float(register) => Origin::Word(NativeFrame::float_register(register)),
            Location::Spill(slot) => Origin::Word(slot),
            Location::Constant(bits) => Origin::Constant(bits),
        };
        let steps: Vec<_> = snapshot.steps.iter().map(|step| step.map(origin)).collect();
        if let Some(last) = self.last_record.as_ref().filter(|last| last.0 == snapshot.departure && last.1 == steps) {
            return last.2;
        }
        let address = self.address + self.bytes.len();
        ExitRecord::write(&mut self.bytes, snapshot.departure, self.region, &steps);
        self.last_record = Some((snapshot.departure, steps, address));
        address
    }

    /// Where to jump to take the exit.
    pub fn stub<M: MacroAssembler>(&mut self, w: &mut Writer<M>, record: usize) -> Target {
        if let Some((_, stub)) = self.last_stub.filter(|last| last.0 == record) {
            return stub;
        }
        let stub = w.out_of_line(move |w| {
            w.a.address(M::A, Memory::at(record));
            w.jump_to_routine(Routine::Exit);
        });
        self.last_stub = Some((record, stub));
        stub
    }
}

/// An integer register's word in the native frame.
pub fn home_of(register: Register) -> Location {
    Location::Spill(NativeFrame::int_register(register))
}

/// The registers in use that C may clobber, each with its word in the native frame.
fn clobbered_by_c<M: MacroAssembler>(saved: Saved) -> impl Iterator<Item = (Location, Location)> {
    let floats = if saved == Saved::IntsAndFloats { M::MACHINE.floats } else { &[] };
    let ints = M::MACHINE.caller_saved.iter().map(|&register| (Int(register), home_of(register)));
    ints.chain(floats.iter().map(|&register| (Float(register), Location::Spill(NativeFrame::float_register(register)))))
}

/// This and the next keep the scratch registers.
pub fn save<M: MacroAssembler>(w: &mut Writer<M>) {
    clobbered_by_c::<M>(w.saved).for_each(|(register, home)| w.a.transfer(home, register));
}

pub fn restore<M: MacroAssembler>(w: &mut Writer<M>) {
    clobbered_by_c::<M>(w.saved).for_each(|(register, home)| w.a.transfer(register, home));
}

/// Saves all that an exit record can name. Keeps the scratch registers.
pub fn save_for_exit<M: MacroAssembler>(w: &mut Writer<M>) {
    save(w);
    M::MACHINE.callee_saved.iter().for_each(|&register| w.a.transfer(home_of(register), Int(register)));
    w.store_word(Memory::Based(M::NATIVE_FRAME, NativeFrame::FRAME), M::FRAME);
}

/// After the runtime has carried out a snapshot: goes on at the opline in `A`, in the engine's current frame.
pub fn resume<M: MacroAssembler>(w: &mut Writer<M>) {
    w.a.copy(M::OPLINE, M::A);
    w.a.load(Width::Word, M::FRAME, w.global(globals::CURRENT_FRAME));
    w.jump_to_routine(Routine::Step);
}

/// `Save` and `Restore` are called around a call of C. `Exit` is jumped to, with an exit record in `A`.
pub fn routines<M: MacroAssembler>(w: &mut Writer<M>) {
    w.begin_routine(Routine::Save);
    save(w);
    w.a.return_from_routine();

    w.begin_routine(Routine::Restore);
    restore(w);
    w.a.return_from_routine();

    w.begin_routine(Routine::Exit);
    save_for_exit(w);
    w.call_c(Request::OnExit { native: Int(M::NATIVE_FRAME), exit: Int(M::A) });
    resume(w);
}
